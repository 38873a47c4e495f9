//! Generates a validator for each schema, and ties it to the schema's type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::{Value, json};

use super::names::{snake_name, type_name};
use super::{automaton, shape};
use crate::document::members;
use crate::json_schema::keywords::{self, AppliesTo};
use crate::json_schema::lint::SchemaDirectory;
use crate::json_schema::lint::directory::AcceptedSchema;
use crate::json_schema::load::Bundle;

pub fn all(directory: &SchemaDirectory) -> TokenStream {
    let mut patterns = PatternTables::default();
    let mut code = TokenStream::new();
    let mut listed = Vec::new();
    for AcceptedSchema { name, bundle, .. } in &directory.schemas {
        code.extend(pattern_methods(name, bundle, &mut patterns));
        if !constrains(&bundle.schema) {
            continue;
        }
        let source = bundle.schema.to_string();
        let lowered = patterns.lower(bundle).to_string();
        let formats = (0..patterns.compiled.len()).map(|index| {
            let format = format!("pattern-{index}");
            let matches = format_ident!("pattern_{index}");
            quote!(#format => crate::wire::validators::#matches)
        });
        let module = snake_name(name);
        let kind = type_name(name);
        let validator = format_ident!("{kind}Validator");
        let schema = format_ident!("{}", kind.to_string().to_uppercase());
        code.extend(quote! {
            #[jsonschema::validator(
                schema = #lowered,
                draft = Draft202012,
                validate_formats = true,
                formats = { #(#formats),* },
                methods = { validate = false, iter_errors = false, evaluate = false },
            )]
            struct #validator;
            pub static #schema: Schema = Schema::new(#name, #source, #validator::is_valid);
        });
        if shape::has_shape(&bundle.schema) {
            code.extend(quote! {
                impl Document for types::#module::#kind {
                    fn schema() -> &'static Schema { &#schema }
                }
            });
        }
        listed.push(schema);
    }
    let matchers = patterns
        .compiled
        .iter()
        .enumerate()
        .map(|(index, (pattern, table))| {
            let matches = format_ident!("pattern_{index}");
            quote! {
                #[doc = #pattern]
                fn #matches(text: &str) -> bool { const { #table }.matches(text) }
            }
        });
    quote! {
        #(#matchers)*
        #code
        pub static ALL: &[&Schema] = &[#(&#listed),*];
    }
}

/// Generates `matches_pattern` for the type of each string definition that has a `pattern`.
fn pattern_methods(name: &str, bundle: &Bundle, patterns: &mut PatternTables) -> TokenStream {
    let mut code = TokenStream::new();
    for (definition, schema) in members(&bundle.schema["$defs"]) {
        let (source, _) = bundle.origin(&format!("/$defs/{definition}"));
        if source.name == bundle.file()
            && schema["type"] == "string"
            && let Some(index) = schema["pattern"]
                .as_str()
                .and_then(|pattern| patterns.index_of(pattern))
        {
            let module = snake_name(name);
            let type_name = type_name(definition);
            let matches = format_ident!("pattern_{index}");
            code.extend(quote! {
                impl types::#module::#type_name {
                    pub fn matches_pattern(text: &str) -> bool { #matches(text) }
                }
            });
        }
    }
    code
}

fn constrains(schema: &Value) -> bool {
    let mut scopes = members(schema).filter_map(|(keyword, _)| keywords::describe(keyword));
    *schema == false || scopes.any(|(_, scope)| scope != AppliesTo::Nothing)
}

/// The patterns that have been compiled to tables. The validator macro would compile each at its
/// first use, which costs more than all the rest of a small verification.
#[derive(Default)]
struct PatternTables {
    compiled: Vec<(String, TokenStream)>,
}

impl PatternTables {
    /// Compiles a pattern if it is new, and returns its number. Returns None if its table would be
    /// too large.
    fn index_of(&mut self, pattern: &str) -> Option<usize> {
        if let Some(index) = self.compiled.iter().position(|(known, _)| known == pattern) {
            return Some(index);
        }
        self.compiled
            .push((pattern.into(), automaton::table(pattern)?));
        Some(self.compiled.len() - 1)
    }

    /// Returns a schema that checks the pattern through a custom format.
    fn format(&mut self, pattern: &str) -> Option<Value> {
        Some(json!({ "format": format!("pattern-{}", self.index_of(pattern)?) }))
    }

    /// Returns the schema with custom formats in place of its patterns.
    fn lower(&mut self, bundle: &Bundle) -> Value {
        let mut schema = Value::clone(&bundle.schema);
        for (at, node) in bundle.nodes() {
            let Some(Value::Object(lowered)) = schema.pointer_mut(at) else {
                continue;
            };
            let mut rules = Vec::new();
            if let Some(format) = node["pattern"]
                .as_str()
                .and_then(|pattern| self.format(pattern))
            {
                lowered.remove("pattern");
                rules.push(format);
            }
            if let Some(names) = self.allowed_names(node) {
                lowered.remove("patternProperties");
                lowered.insert("additionalProperties".into(), true.into());
                rules.push(json!({ "propertyNames": names }));
            }
            if !rules.is_empty()
                && let Value::Array(all) = lowered.entry("allOf").or_insert(json!([]))
            {
                all.extend(rules);
            }
        }
        schema
    }

    /// Returns a schema for the keys of a closed object, if its `patternProperties` only allow more
    /// names and put no rule on their values.
    fn allowed_names(&mut self, node: &Value) -> Option<Value> {
        let patterns = node["patternProperties"].as_object()?;
        if node["additionalProperties"] != false || patterns.values().any(constrains) {
            return None;
        }
        let names: Vec<_> = members(&node["properties"]).map(|(name, _)| name).collect();
        let formats = patterns.keys().map(|pattern| self.format(pattern));
        let any: Option<Vec<_>> = [Some(json!({ "enum": names }))]
            .into_iter()
            .chain(formats)
            .collect();
        Some(json!({ "anyOf": any? }))
    }
}
