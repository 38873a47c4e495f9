//! Generates constants for a schema's limits, versions and field names, so that no handwritten code
//! repeats them.

use std::collections::BTreeSet;

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use serde_json::Value;

use super::names::{constant_name, snake_name};
use crate::diagnostic::pointer;
use crate::document::members;
use crate::json_schema::keywords;
use crate::json_schema::lint::annotations::limit_value;
use crate::json_schema::load::Bundle;

/// How many objects deep the module `at` goes. The limit ends a recursive schema.
const MAX_POINTER_DEPTH: usize = 3;

pub fn all(bundle: &Bundle) -> TokenStream {
    let limits = limits(bundle);
    let fixed_numbers = fixed_numbers(&bundle.schema);
    let names = field_names(bundle);
    let pointers = pointers(&bundle.schema, &bundle.schema, "", MAX_POINTER_DEPTH);
    quote! {
        #limits
        #fixed_numbers
        /// The name of each field, at any depth.
        pub mod field { #names }
        /// The pointer of each field that is not inside a list.
        pub mod at { #pointers }
    }
}

/// `MAX_FILE_BYTES` for the entry `FILE_BYTES` of any `x-limits`.
fn limits(bundle: &Bundle) -> TokenStream {
    let mut constants = TokenStream::new();
    for (_, node) in bundle.nodes() {
        for (name, limit) in members(&node["x-limits"]) {
            let name = format_ident!("MAX_{name}");
            let value = limit_value(node, limit).map(Literal::u64_unsuffixed);
            constants.extend(quote! { pub const #name: u64 = #value; });
        }
    }
    constants
}

/// `SCHEMA_VERSION` for a top-level field `schemaVersion` whose `const` is a number.
fn fixed_numbers(root: &Value) -> TokenStream {
    let mut constants = TokenStream::new();
    for (name, field) in fields(root) {
        if let Some(value) = field["const"].as_u64() {
            let name = constant_name(name);
            let value = Literal::u64_unsuffixed(value);
            constants.extend(quote! { pub const #name: u64 = #value; });
        }
    }
    constants
}

/// `TASK_ID` for `"taskId"`.
fn field_names(bundle: &Bundle) -> TokenStream {
    let names = BTreeSet::from_iter(
        bundle
            .nodes()
            .flat_map(|(_, node)| fields(node))
            .map(|(name, _)| name),
    );
    let constants = names.iter().map(|name| constant_name(name));
    quote! { #(pub const #constants: &str = #names;)* }
}

/// `ARTIFACT` for `"/artifact"`, and `artifact::PATH` for `"/artifact/path"`.
fn pointers(root: &Value, object: &Value, at: &str, depth: usize) -> TokenStream {
    let mut constants = TokenStream::new();
    if depth == 0 {
        return constants;
    }
    let Some(object) =
        keywords::with_referents(root, object).find(|node| node.get("properties").is_some())
    else {
        return constants;
    };
    for (name, field) in fields(object) {
        let constant = constant_name(name);
        let at = pointer::child(at, name);
        constants.extend(quote! { pub const #constant: &str = #at; });
        let module = snake_name(name);
        let inner = pointers(root, field, &at, depth - 1);
        if !inner.is_empty() {
            constants.extend(quote! { pub mod #module { #inner } });
        }
    }
    constants
}

/// Returns an object's properties, except those such as `$schema` whose names make no identifier.
fn fields(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    members(&object["properties"])
        .filter(|(name, _)| name.starts_with(|first: char| first.is_ascii_alphabetic()))
}
