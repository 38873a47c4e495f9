//! One schema's types and limits, as a module.

use std::collections::HashMap;

use heck::ToSnakeCase;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use serde_json::{Map, Value, json};
use syn::ext::IdentExt;
use typify::{TypeSpace, TypeSpaceImpl, TypeSpacePatch, TypeSpaceSettings};

use super::{Result, labels, module_name, shape, type_name};
use crate::json::members;
use crate::lint::Bundle;
use crate::lint::folder::schema_name;
use crate::lint::lists::LabelList;

pub fn module(name: &str, bundle: &Bundle, all_lists: &[LabelList]) -> Result<TokenStream> {
    let root = &bundle.schema;
    let mut settings = TypeSpaceSettings::default();
    settings.with_derive("PartialEq".into());
    // An `f64` would round a whole number of more than 53 bits.
    let number = serde_json::from_value(json!({ "type": "number" }))?;
    settings.with_conversion(number, "::serde_json::Number", [TypeSpaceImpl::Display].into_iter());
    let (mut shapes, mut list_names) = (Map::new(), Vec::new());
    for (own, schema) in members(&root["$defs"]).filter(|(_, schema)| shape::has_shape(schema)) {
        let (source, at) = bundle.origin(&format!("/$defs/{own}"));
        if let Some(theirs) = at.strip_prefix("/$defs/").filter(|_| source.name != bundle.file()) {
            let path = format!("super::{}::{}", module_name(&schema_name(&source.name)), type_name(theirs));
            let impls = (schema["type"] != "object").then_some(TypeSpaceImpl::Display);
            settings.with_replacement(type_name(own), path, impls.into_iter());
        } else if schema.get("x-lists").is_some() {
            // Codes and gates appear in outputs, whose schemas are derived.
            settings
                .with_patch(type_name(own), TypeSpacePatch::default().with_derive("::schemars::JsonSchema"));
            list_names.push(type_name(own));
        }
        shapes.insert(own.clone(), shape::of(root, schema));
    }
    if shape::has_shape(root) {
        shapes.insert(name.into(), shape::of(root, root));
    }
    let mut space = TypeSpace::new(&settings);
    space.add_root_schema(serde_json::from_value(json!({ "definitions": shapes }))?)?;
    let mut file: syn::File = syn::parse2(space.to_stream())?;
    restore_field_order(&mut file, &shapes);
    keep_present_nulls(&mut file);
    open_lists(&mut file, &list_names);

    let (module, limits) = (module_name(name), limits(bundle));
    let labels = labels::tables(bundle, all_lists)?;
    let shown = quote! {
        #(impl From<#list_names> for crate::json::Label {
            fn from(code: #list_names) -> Self { Self::Text(code.to_string()) }
        })*
    };
    Ok(quote! { pub mod #module { #limits #labels #file #shown } })
}

/// typify sorts fields by name. The schema's order makes the documents that we write readable.
fn restore_field_order(file: &mut syn::File, shapes: &Map<String, Value>) {
    let shapes: HashMap<_, _> = shapes.iter().map(|(name, shape)| (type_name(name), shape)).collect();
    for item in &mut file.items {
        if let syn::Item::Struct(item) = item
            && let syn::Fields::Named(fields) = &mut item.fields
            && let Some(shape) = shapes.get(&item.ident)
        {
            let mut sorted: Vec<_> = fields.named.iter().cloned().collect();
            sorted.sort_by_key(|field| {
                let own = field.ident.as_ref().map(|ident| ident.unraw().to_string().to_snake_case());
                members(&shape["properties"]).position(|(name, _)| Some(name.to_snake_case()) == own)
            });
            fields.named = sorted.into_iter().collect();
        }
    }
}

/// Serde would read `null` in an optional field of any value as if the field were absent.
fn keep_present_nulls(file: &mut syn::File) {
    let optional_value = quote!(::std::option::Option<::serde_json::Value>).to_string().replace(' ', "");
    for item in &mut file.items {
        let syn::Item::Struct(item) = item else { continue };
        for field in &mut item.fields {
            if field.ty.to_token_stream().to_string().replace(' ', "") == optional_value {
                field
                    .attrs
                    .push(syn::parse_quote!(#[serde(default, deserialize_with = "crate::wire::present")]));
            }
        }
    }
}

/// A list of codes grows, and the library's users match on it.
fn open_lists(file: &mut syn::File, list_names: &[Ident]) {
    for item in &mut file.items {
        if let syn::Item::Enum(item) = item
            && list_names.contains(&item.ident)
        {
            item.attrs.push(syn::parse_quote!(#[non_exhaustive]));
        }
    }
}

/// A constant for each entry of `x-limits`: a number, or the value of the keyword that it names.
fn limits(bundle: &Bundle) -> TokenStream {
    let mut constants = TokenStream::new();
    for (_, node) in bundle.nodes() {
        for (name, limit) in members(&node["x-limits"]) {
            let value = limit.as_str().map_or(limit, |keyword| &node[keyword]).as_u64();
            let (name, value) = (format_ident!("MAX_{name}"), value.map(Literal::u64_unsuffixed));
            constants.extend(quote! { pub const #name: u64 = #value; });
        }
    }
    constants
}
