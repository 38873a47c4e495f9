//! Generates the list of the kinds of document: one for each schema whose root has the type
//! `object`.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::{snake_name, type_name};
use crate::json_schema::lint::SchemaDirectory;

pub fn kind_enum(directory: &SchemaDirectory) -> TokenStream {
    let documents = directory
        .schemas
        .iter()
        .filter(|schema| schema.bundle.schema["type"] == "object");
    let mut names: Vec<_> = documents.map(|schema| schema.name.as_str()).collect();
    names.sort_unstable();
    let variants: Vec<_> = names.iter().map(|name| type_name(name)).collect();
    let modules = names.iter().map(|name| snake_name(name));
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, ::serde::Serialize, ::schemars::JsonSchema)]
        pub enum Kind {
            #(#[serde(rename = #names)] #variants),*
        }

        impl Kind {
            pub const ALL: &[Self] = &[#(Self::#variants),*];

            pub fn schema(self) -> &'static crate::wire::Schema {
                match self {
                    #(Self::#variants => <#modules::#variants as crate::wire::Document>::schema()),*
                }
            }
        }
    }
}
