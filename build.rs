//! Generates the types and validators from `schemas/`.

#[path = "src/codegen/mod.rs"]
mod codegen;

// The generator loads and lints the schemas with the library's own code, so that the build and
// `schema check` cannot disagree. These are the files that it needs.
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/diagnostic"]
mod diagnostic {
    mod error;
    mod fault;
    mod plain;
    pub mod pointer;
    mod problem;
    pub mod sentence;
    mod setting;
    pub mod text;

    pub use {error::*, fault::*, problem::*, setting::*};
}

#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/document"]
mod document {
    mod encoding;
    mod limits;
    mod outline;
    mod parse;
    mod selection;
    mod source;
    mod store;
    mod strict;
    mod syntax;
    mod syntax_error;
    mod values;
    mod yaml;
    mod yaml_events;
    mod yaml_numbers;
    mod yaml_stream;
    mod yaml_weight;

    pub use {
        encoding::*, limits::*, outline::*, parse::*, selection::*, source::*, store::*, syntax::*,
        values::*,
    };
}

#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
#[path = "src/json_schema/mod.rs"]
mod json_schema;

use std::path::{Path, PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=schemas");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    if let Err(error) = codegen::generate(Path::new("schemas"), &out) {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
}
