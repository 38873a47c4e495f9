//! The Rust names for the parts of a schema.

use heck::{ToPascalCase, ToShoutySnakeCase, ToSnakeCase};
use proc_macro2::Ident;
use quote::format_ident;

/// It is a raw identifier, since a name such as `type` is a keyword.
pub fn snake_name(name: &str) -> Ident {
    format_ident!("r#{}", name.to_snake_case())
}

/// Returns the name that typify gives to a definition, or to a value of an `enum`.
pub fn type_name(name: &str) -> Ident {
    format_ident!("{}", name.to_pascal_case())
}

pub fn constant_name(name: &str) -> Ident {
    format_ident!("{}", name.to_shouty_snake_case())
}
