//! Schemas to Rust. Compiled into the build script only.

mod automaton;
mod labels;
mod shape;
mod types;
mod validator;

use std::path::Path;

use heck::{ToPascalCase, ToSnakeCase};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use crate::json::Problem;
use crate::lint::{SchemaFolder, lists};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Writes `types.rs`, which has a module for each schema, and `validators.rs`.
pub fn generate(schemas: &Path, out: &Path) -> Result<()> {
    let folder = SchemaFolder::load(schemas).map_err(|problem| problem.to_string())?;
    if !folder.problems.is_empty() {
        let problems: Vec<_> = folder.problems.iter().map(Problem::to_string).collect();
        return Err(problems.join("\n").into());
    }
    let all_lists: Vec<_> =
        folder.schemas.iter().flat_map(|(_, bundle, _)| lists::lists_in(bundle)).collect();
    let mut modules = TokenStream::new();
    for (name, bundle, _) in &folder.schemas {
        let module = types::module(name, bundle, &all_lists);
        modules.extend(module.map_err(|error| format!("{}: {error}", bundle.file().display()))?);
    }
    write(&out.join("types.rs"), modules)?;

    let validators = validator::all(&folder);
    let contracts = folder.contracts.iter().map(ToString::to_string);
    let tables = quote! {
        #validators
        /// The contracts of `schemas/contracts`, as JSON.
        pub const BUILT_IN_CONTRACTS: &[&str] = &[#(#contracts),*];
    };
    write(&out.join("validators.rs"), tables)
}

fn write(path: &Path, code: TokenStream) -> Result<()> {
    // prettyplease splits `=>` inside an attribute.
    let text = prettyplease::unparse(&syn::parse2(code)?).replace("\" = >", "\" =>");
    Ok(std::fs::write(path, text)?)
}

/// The module of the schema `name`.
fn module_name(name: &str) -> Ident {
    format_ident!("r#{}", name.to_snake_case())
}

/// The type that typify makes of the definition `name`.
fn type_name(name: &str) -> Ident {
    format_ident!("{}", name.to_pascal_case())
}
