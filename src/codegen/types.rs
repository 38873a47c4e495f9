//! Generates the module for one schema: its types, made by typify and then adjusted, and its
//! constants.

use std::collections::HashMap;
use std::error::Error;

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use serde_json::{Map, Value, json};
use syn::ext::IdentExt;
use typify::{TypeSpace, TypeSpaceImpl, TypeSpacePatch, TypeSpaceSettings};

use super::names::{snake_name, type_name};
use super::{constants, labels, shape};
use crate::document::members;
use crate::json_schema::lint::directory::schema_name;
use crate::json_schema::lint::lists::LabelList;
use crate::json_schema::load::Bundle;

pub fn module(
    name: &str,
    bundle: &Bundle,
    all_lists: &[LabelList],
) -> Result<TokenStream, Box<dyn Error>> {
    let root = &bundle.schema;
    let mut settings = TypeSpaceSettings::default();
    settings.with_derive("PartialEq".into());
    // An `f64` would round a whole number of more than 53 bits.
    let number = serde_json::from_value(json!({ "type": "number" }))?;
    settings.with_conversion(
        number,
        "::serde_json::Number",
        [TypeSpaceImpl::Display].into_iter(),
    );

    let mut shapes = Map::new();
    let mut list_impls = TokenStream::new();
    for (definition, schema) in
        members(&root["$defs"]).filter(|(_, schema)| shape::has_shape(schema))
    {
        let type_name = type_name(definition);
        if let Some(path) = type_in_other_module(bundle, definition) {
            let impls = (schema["type"] != "object").then_some(TypeSpaceImpl::Display);
            settings.with_replacement(type_name, path, impls.into_iter());
        } else if schema.get("x-lists").is_some() {
            // Codes and gates appear in outputs, whose schemas are derived.
            settings.with_patch(
                &type_name,
                TypeSpacePatch::default().with_derive("::schemars::JsonSchema"),
            );
            list_impls.extend(labels::effects(definition, schema));
            list_impls.extend(quote! {
                impl From<#type_name> for crate::diagnostic::Label {
                    fn from(code: #type_name) -> Self { Self::Text(code.to_string()) }
                }
            });
        }
        shapes.insert(definition.clone(), shape::of(root, schema));
    }
    if shape::has_shape(root) {
        shapes.insert(name.into(), shape::of(root, root));
    }

    let mut space = TypeSpace::new(&settings);
    space.add_root_schema(serde_json::from_value(json!({ "definitions": shapes }))?)?;
    let mut types: syn::File = syn::parse2(space.to_stream())?;
    restore_field_order(&mut types, &shapes);
    keep_present_nulls(&mut types);
    mark_enums_non_exhaustive(&mut types);

    let module = snake_name(name);
    let constants = constants::all(bundle);
    let tables = labels::tables(bundle, all_lists)?;
    Ok(quote! { pub mod #module { #constants #tables #types #list_impls } })
}

/// Returns the path of the existing type for a definition that was bundled in from another schema.
fn type_in_other_module(bundle: &Bundle, definition: &str) -> Option<String> {
    let (source, at) = bundle.origin(&format!("/$defs/{definition}"));
    if source.name == bundle.file() {
        return None;
    }
    let module = snake_name(&schema_name(&source.name));
    Some(format!(
        "super::{module}::{}",
        type_name(at.strip_prefix("/$defs/")?)
    ))
}

/// typify sorts fields by name. The schema's order makes the documents that we write readable.
fn restore_field_order(file: &mut syn::File, shapes: &Map<String, Value>) {
    let shapes: HashMap<_, _> = shapes
        .iter()
        .map(|(name, shape)| (type_name(name), shape))
        .collect();
    for item in &mut file.items {
        if let syn::Item::Struct(item) = item
            && let syn::Fields::Named(fields) = &mut item.fields
            && let Some(shape) = shapes.get(&item.ident)
        {
            let mut sorted: Vec<_> = fields.named.iter().cloned().collect();
            sorted.sort_by_key(|field| {
                let field_name = field
                    .ident
                    .as_ref()
                    .map(|ident| ident.unraw().to_string().to_snake_case());
                members(&shape["properties"])
                    .position(|(name, _)| Some(name.to_snake_case()) == field_name)
            });
            fields.named = sorted.into_iter().collect();
        }
    }
}

/// Serde would read `null` in an optional field of any value as if the field were absent.
fn keep_present_nulls(file: &mut syn::File) {
    let optional_value = quote!(::std::option::Option<::serde_json::Value>)
        .to_string()
        .replace(' ', "");
    for item in &mut file.items {
        let syn::Item::Struct(item) = item else {
            continue;
        };
        for field in &mut item.fields {
            if field.ty.to_token_stream().to_string().replace(' ', "") == optional_value {
                field.attrs.push(
                    syn::parse_quote!(#[serde(default, deserialize_with = "crate::wire::types::present")]),
                );
            }
        }
    }
}

/// Some enums are part of the library's interface, and a later schema may add values to them.
/// Matches inside this crate must still be exhaustive.
fn mark_enums_non_exhaustive(file: &mut syn::File) {
    for item in &mut file.items {
        if let syn::Item::Enum(item) = item {
            item.attrs.push(syn::parse_quote!(#[non_exhaustive]));
        }
    }
}
