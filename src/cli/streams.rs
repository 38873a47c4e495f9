//! Reading what the user named, and writing to stdout and stderr without a panic.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

use serde::Serialize;

use super::Failure;
use crate::json::{Problem, Source, text};

/// A file, a pipe, or stdin for `-`, read to at most one byte past `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Source, Problem> {
    match path.to_str() {
        Some("-") => Source::from_reader(Path::new("<stdin>"), Ok(io::stdin().lock()), limit),
        _ => Source::from_reader(path, crate::fs::open_named(path), limit),
    }
}

/// Succeeds only if all of the text was written.
pub fn print(text: &str) -> Result<(), Failure> {
    // `io::Stdout` would report success on a descriptor that is not open for writing.
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    let written = stdout.and_then(|mut stdout| stdout.write_all(text.as_bytes()));
    written.map_err(|error| Failure(format!("cannot write to stdout: {error}")))
}

/// Prints one line of JSON, with the characters that a terminal would act on written as escapes.
pub fn print_json(value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string(value).map_err(|error| Failure(error.to_string()))?;
    print(&(text::escape(&json) + "\n"))
}

/// Writes to stderr. If that fails there is nobody left to tell.
pub fn complain(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
