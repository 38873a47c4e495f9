//! Generates the tables of a schema's `x-code` and `x-gate` annotations, and the methods of
//! `x-effects`.

use std::error::Error;

use proc_macro2::TokenStream;
use quote::quote;
use serde_json::Value;

use super::names::{snake_name, type_name};
use crate::document::{members, strings};
use crate::json_schema::lint::directory::schema_name;
use crate::json_schema::lint::lists::{self, LabelList};
use crate::json_schema::load::Bundle;

/// Generates `CODES` and `GATES`, each only if the schema has such annotations.
pub fn tables(bundle: &Bundle, all_lists: &[LabelList]) -> Result<TokenStream, Box<dyn Error>> {
    let mut tables = TokenStream::new();
    if let Some(LabelTable { list, rows }) = table(bundle, "x-code", all_lists)? {
        let root = bundle.schema["x-code"]
            .as_str()
            .ok_or("has an `x-code`, so its root needs one too")?;
        let root = type_name(root);
        tables.extend(quote! {
            pub const CODES: crate::wire::Codes<#list> = crate::wire::Codes { root: #list::#root, places: #rows };
        });
    }
    if let Some(LabelTable { rows, .. }) = table(bundle, "x-gate", all_lists)? {
        tables.extend(quote! { pub const GATES: crate::wire::Gates = crate::wire::Gates(#rows); });
    }
    Ok(tables)
}

struct LabelTable {
    /// The path of the list's enum.
    list: TokenStream,
    rows: TokenStream,
}

fn table(
    bundle: &Bundle,
    annotation: &str,
    all_lists: &[LabelList],
) -> Result<Option<LabelTable>, Box<dyn Error>> {
    let uses = lists::uses(bundle, annotation);
    if uses.is_empty() {
        return Ok(None);
    }
    let unusable = || format!("the list for `{annotation}` must be one of the `$defs` of its file");
    let list = lists::list_for(bundle, annotation, all_lists).ok_or_else(unusable)?;
    let name = type_name(list.pointer.strip_prefix("/$defs/").ok_or_else(unusable)?);
    let module = snake_name(&schema_name(&list.file));
    let list = quote!(super::#module::#name);
    let rows = uses.iter().map(|used| {
        let place = &used.pointer;
        let variant = type_name(used.value);
        quote!((#place, #list::#variant))
    });
    Ok(Some(LabelTable {
        rows: quote!(&[#(#rows),*]),
        list,
    }))
}

/// Generates a method for each entry of `x-effects`, which says whether a code or gate is in that
/// group.
pub fn effects(name: &str, list: &Value) -> TokenStream {
    let mut methods = TokenStream::new();
    for (effect, labels) in members(&list["x-effects"]) {
        let method = snake_name(effect);
        let variants = strings(labels).map(type_name);
        methods.extend(quote! {
            pub(crate) fn #method(self) -> bool { matches!(self, #(Self::#variants)|*) }
        });
    }
    let list = type_name(name);
    quote! { impl #list { #methods } }
}
