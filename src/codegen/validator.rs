//! A compiled validator for each schema, bound to its type.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use serde_json::{Value, json};

use super::{automaton, module_name, shape, type_name};
use crate::json::members;
use crate::keywords;
use crate::keywords::AppliesTo;
use crate::lint::{Bundle, SchemaFolder};

pub fn all(folder: &SchemaFolder) -> TokenStream {
    let (mut patterns, mut code, mut listed) = (PatternTables::default(), TokenStream::new(), Vec::new());
    for (name, bundle, _) in folder.schemas.iter().filter(|(_, bundle, _)| constrains(&bundle.schema)) {
        let (source, lowered) = (bundle.schema.to_string(), patterns.lower(bundle).to_string());
        let formats = (0..patterns.compiled.len()).map(|index| {
            let (format, matches) = (format!("pattern-{index}"), format_ident!("pattern_{index}"));
            quote!(#format => crate::wire::validators::#matches)
        });
        let (module, kind) = (module_name(name), type_name(name));
        let (validator, schema) =
            (format_ident!("{kind}Validator"), format_ident!("{}", kind.to_string().to_uppercase()));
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
    let matchers = patterns.compiled.iter().enumerate().map(|(index, (pattern, table))| {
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

fn constrains(schema: &Value) -> bool {
    let mut scopes = members(schema).filter_map(|(keyword, _)| keywords::describe(keyword));
    *schema == false || scopes.any(|(_, scope)| scope != AppliesTo::Nothing)
}

/// The patterns that were built into tables. The macro would compile each at first use, which
/// costs more than all the rest of a small verification.
#[derive(Default)]
struct PatternTables {
    compiled: Vec<(String, TokenStream)>,
}

impl PatternTables {
    /// The schema that stands for a pattern, unless that has no small automaton.
    fn format(&mut self, pattern: &str) -> Option<Value> {
        let known = self.compiled.iter().position(|(own, _)| own == pattern);
        let index = known.unwrap_or(self.compiled.len());
        if known.is_none() {
            self.compiled.push((pattern.into(), automaton::table(pattern)?));
        }
        Some(json!({ "format": format!("pattern-{index}") }))
    }

    /// The same schema, with custom formats in place of patterns.
    fn lower(&mut self, bundle: &Bundle) -> Value {
        let mut schema = bundle.schema.clone();
        for (at, node) in bundle.nodes() {
            let Some(Value::Object(lowered)) = schema.pointer_mut(at) else { continue };
            let mut rules = Vec::new();
            if let Some(format) = node["pattern"].as_str().and_then(|pattern| self.format(pattern)) {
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

    /// The keys of a closed object whose `patternProperties` only admit further names.
    fn allowed_names(&mut self, node: &Value) -> Option<Value> {
        let patterns = node["patternProperties"].as_object()?;
        if node["additionalProperties"] != false || patterns.values().any(constrains) {
            return None;
        }
        let names: Vec<_> = members(&node["properties"]).map(|(name, _)| name).collect();
        let formats = patterns.keys().map(|pattern| self.format(pattern));
        let any: Option<Vec<_>> = [Some(json!({ "enum": names }))].into_iter().chain(formats).collect();
        Some(json!({ "anyOf": any? }))
    }
}
