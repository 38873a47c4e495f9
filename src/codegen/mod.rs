//! Generates Rust from the schemas. It is compiled into the build script only.
//!
//! To read the result, look for `types.rs` and `validators.rs` under
//! `target/*/build/handoff-verify-*/out`.

mod automaton;
mod constants;
mod kinds;
mod labels;
mod names;
mod shape;
mod types;
mod validator;

use std::error::Error;
use std::path::Path;

use proc_macro2::TokenStream;
use quote::quote;

use crate::diagnostic::text;
use crate::json_schema::lint::directory::AcceptedSchema;
use crate::json_schema::lint::{SchemaDirectory, lists};

/// Writes `types.rs`, which has a module for each schema, and `validators.rs`.
pub fn generate(schemas: &Path, out: &Path) -> Result<(), Box<dyn Error>> {
    let directory = SchemaDirectory::load(schemas).map_err(|problem| problem.to_string())?;
    if !directory.problems.is_empty() {
        return Err(text::lines(&directory.problems).into());
    }
    let all_lists: Vec<_> = directory
        .schemas
        .iter()
        .flat_map(|schema| lists::lists_in(&schema.bundle))
        .collect();
    let mut modules = kinds::kind_enum(&directory);
    for AcceptedSchema { name, bundle, .. } in &directory.schemas {
        let module = types::module(name, bundle, &all_lists);
        modules.extend(module.map_err(|error| format!("{}: {error}", bundle.file().display()))?);
    }
    write(&out.join("types.rs"), modules)?;

    let validators = validator::all(&directory);
    let contracts = directory.contracts.iter().map(ToString::to_string);
    let tables = quote! {
        #validators
        /// The contracts of `schemas/contracts`, as JSON.
        pub const BUILT_IN_CONTRACTS: &[&str] = &[#(#contracts),*];
    };
    write(&out.join("validators.rs"), tables)
}

fn write(path: &Path, code: TokenStream) -> Result<(), Box<dyn Error>> {
    // prettyplease splits `=>` inside an attribute.
    let text = prettyplease::unparse(&syn::parse2(code)?).replace("\" = >", "\" =>");
    Ok(std::fs::write(path, text)?)
}
