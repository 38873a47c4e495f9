//! Reading what the user named, and writing to stdout and stderr without a panic.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::Path;

use serde::Serialize;

use super::{CommandError, CommandResult};
use crate::delivery::draft::Drafted;
use crate::fs::{Blocking, Identity, Stat, open_named};
use crate::json::{Problem, Source, text};
use crate::render::{self, Diagnostic, Level};

/// A file, a pipe, or stdin for `-`, read to at most one byte past `limit`.
pub fn read(path: &Path, limit: u64) -> Result<Source, Problem> {
    match path == "-" {
        true => Source::from_reader(name_of(path), Ok(Blocking(io::stdin().lock())), limit),
        false => Source::from_reader(path, open_named(path), limit),
    }
}

pub fn name_of(path: &Path) -> &Path {
    if path == "-" { Path::new("<stdin>") } else { path }
}

/// The file that stdout leads to, which the shell has already emptied.
pub fn stdout_file() -> Option<Identity> {
    Stat::of(io::stdout()).and_then(Stat::regular).ok().map(|stat| stat.identity)
}

/// Prints a drafted document, with its notes on stderr.
pub fn hand_out(Drafted { text, notes }: &Drafted) -> CommandResult {
    note(notes);
    print(text).map(|()| 0)
}

pub fn note(notes: &[String]) {
    print_to_stderr(&String::from_iter(notes.iter().map(|note| format!("note: {note}\n"))));
}

pub fn warn(problems: &[Problem]) {
    let warnings = Vec::from_iter(problems.iter().map(|problem| Diagnostic::new(Level::Warning, problem)));
    print_to_stderr(&render::findings(&warnings, 0, false));
}

/// Succeeds only if all of the text was written. A workflow's runner finds no command in it.
pub fn print(text: &str) -> Result<(), CommandError> {
    print_commands(&text::without_commands(text))
}

/// For a command whose files are written, so that its exit code must not say otherwise. `done` names what it did.
pub fn print_after_writing(done: &str, text: &str) {
    if let Err(CommandError(whys)) = print(text) {
        print_to_stderr(&format!("warning: {done}, but {}\n", whys.concat()));
    }
}

/// For text that is meant to be obeyed: annotations, whose parts are escaped, and completion scripts.
pub fn print_commands(text: &str) -> Result<(), CommandError> {
    // `io::Stdout` would report success on a descriptor that is not open for writing.
    let stdout = io::stdout().as_fd().try_clone_to_owned().map(File::from);
    let written = stdout.and_then(|stdout| Blocking(stdout).write_all(text.as_bytes()));
    written.map_err(|error| CommandError::new(format!("cannot write to stdout: {error}")))
}

/// Prints one line of JSON, with the characters that a terminal would act on written as escapes.
pub fn print_json(value: &impl Serialize) -> Result<(), CommandError> {
    let json = serde_json::to_string(value).map_err(CommandError::new)?;
    print(&(text::escape(&json) + "\n"))
}

/// Writes to stderr. If that fails there is nobody left to tell.
pub fn print_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text::without_commands(text).as_bytes());
}
