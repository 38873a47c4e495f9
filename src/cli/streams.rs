//! Reads what the user named, and writes to stdout and stderr without ever panicking.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

use serde::Serialize;

use super::CommandResult;
use super::settings::{name_setting, name_settings};
use crate::delivery::draft::Drafted;
use crate::diagnostic::{self, Diagnostic, Error, Level, Problem, text};
use crate::document::Source;
use crate::os::fs::{Identity, Stat};
use crate::os::{Blocking, open_named};

/// Reads a file, a pipe, or stdin for `-`. It stops one byte past `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Source, Problem> {
    if path == "-" {
        Source::from_reader(name_of(path), Ok(Blocking(io::stdin().lock())), limit)
    } else {
        Source::from_reader(path, open_named(path), limit)
    }
}

pub fn name_of(path: &Path) -> &Path {
    if path == "-" {
        Path::new("<stdin>")
    } else {
        path
    }
}

/// Returns the file that stdout is redirected to, if any. The shell has already emptied it.
pub fn stdout_file() -> Option<Identity> {
    Stat::of(io::stdout())
        .and_then(Stat::regular)
        .ok()
        .map(|stat| stat.identity)
}

/// Prints a drafted document, with its notes on stderr.
pub fn print_draft(Drafted { text, notes }: &Drafted) -> CommandResult {
    note(notes);
    print(text).map(|()| 0)
}

pub fn note(notes: &[String]) {
    print_to_stderr(&String::from_iter(
        notes.iter().map(|note| format!("note: {note}\n")),
    ));
}

pub fn warn(mut problems: Vec<Problem>) {
    name_settings(&mut problems);
    let warnings = Vec::from_iter(
        problems
            .iter()
            .map(|problem| Diagnostic::new(Level::Warning, problem)),
    );
    print_to_stderr(&diagnostic::findings(&warnings, 0, false));
}

pub fn print_error(error: impl Into<Error>) {
    for mut problem in error.into().problems {
        name_setting(&mut problem.fault);
        print_to_stderr(&format!("error: {problem}\n"));
    }
}

/// Writes to stdout, and fails unless all of the text was written. Anything that GitHub's runner
/// would take for a command is escaped.
pub fn print(text: &str) -> Result<(), Error> {
    print_commands(&text::without_commands(text))
}

/// Like [`print`], but only warns if it fails. A command whose files are already written must still
/// exit with 0. `done` says what it did.
pub fn print_after_writing(done: &str, text: &str) {
    if let Err(error) = print(text) {
        print_to_stderr(&format!("warning: {done}, but {error}\n"));
    }
}

/// Writes text that is meant to be obeyed, without escaping it: annotations and completion scripts.
pub fn print_commands(text: &str) -> Result<(), Error> {
    // `io::Stdout` would report success on a descriptor that is not open for writing.
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    let written = stdout.and_then(|stdout| Blocking(stdout).write_all(text.as_bytes()));
    Ok(written.map_err(|error| Problem::general(format!("cannot write to stdout: {error}")))?)
}

/// Prints one line of JSON, with the characters that a terminal would act on written as escapes.
pub fn print_json(value: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_string(value).map_err(|error| Problem::general(error.to_string()))?;
    print(&(text::escape(&json) + "\n"))
}

/// Writes to stderr. If that fails there is nobody left to tell.
pub fn print_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text::without_commands(text).as_bytes());
}
