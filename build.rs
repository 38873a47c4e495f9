//! Generates the types and validators from `schemas/`.

#[path = "src/codegen/mod.rs"]
mod codegen;

// The generator loads and lints the schemas with the library's own code, so that the build and
// `schema check` cannot disagree. These are the files that it needs.
#[allow(dead_code, reason = "the library uses the rest")]
#[path = "src/diagnostic"]
mod diagnostic {
    mod fault;
    mod plain;
    pub mod pointer;
    mod setting;
    pub mod text;

    pub use fault::*;
    pub use setting::Setting;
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
    mod strict;
    mod syntax;
    mod syntax_error;
    mod values;
    mod yaml;
    mod yaml_stream;
    mod yaml_weight;

    pub use {
        encoding::*, limits::*, outline::*, parse::*, selection::*, source::*, syntax::*, values::*,
    };
}

#[allow(dead_code, unused_imports, reason = "the library uses the rest")]
#[path = "src/json_schema/mod.rs"]
mod json_schema;

use std::path::{Path, PathBuf};
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=schemas");
    let out = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default());
    if let Err(error) = codegen::generate(Path::new("schemas"), &out) {
        for line in error.to_string().lines() {
            println!("cargo::error={line}");
        }
    }
    if is_plain_linux_release() {
        link_unwinder();
        order_hot_code(&out);
    }
}

/// Whether this is a release build for this machine, linked as it is by default. Only then is it
/// safe to tell the linker more.
fn is_plain_linux_release() -> bool {
    let variable = |name| std::env::var(name).unwrap_or_default();
    variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("RUSTC_LINKER").is_empty()
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link")
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static")
}

/// Puts the code of a small run together, so that it loads few pages: see docs/speed.md.
fn order_hot_code(out: &Path) {
    println!("cargo::rerun-if-changed=src/hot-code.ld");
    let checkout = std::env::var("CARGO_MANIFEST_DIR").unwrap_or_default();
    let argument = format!("-T{checkout}/src/hot-code.ld");
    if links_with(&argument, out) {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

/// Tries an argument on an empty program. Some linkers, such as gold and mold, refuse our script.
fn links_with(argument: &str, out: &Path) -> bool {
    std::fs::write(out.join("empty.c"), "int main(void) { return 0; }").is_ok()
        && Command::new("cc")
            .args(["empty.c", argument])
            .current_dir(out)
            .output()
            .is_ok_and(|ran| ran.status.success())
}

/// Linking GCC's unwinder into the binary spares each run the loading of `libgcc_s`: see
/// docs/speed.md.
fn link_unwinder() {
    if let Ok(found) = Command::new("cc")
        .arg("-print-file-name=libgcc_eh.a")
        .output()
    {
        let archive = String::from_utf8_lossy(found.stdout.trim_ascii());
        if Path::new(archive.as_ref()).is_absolute() {
            println!(
                "cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,{archive},--pop-state"
            );
        }
    }
}
