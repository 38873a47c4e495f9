//! Generates the types and validators from `schemas/`.

#[path = "src/codegen/mod.rs"]
mod codegen;
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
#[path = "src/json/mod.rs"]
mod json;
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
#[path = "src/lint/mod.rs"]
mod lint;
#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
#[path = "src/render/mod.rs"]
mod render;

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
