//! Formats the commands that a finding tells somebody to type, quoted for a shell.
//! These name flags although they are made in the library, because their reader is to run the
//! `handoff` command.

use std::path::Path;

use crate::diagnostic::text;
use crate::wire::task_2::{Run, Task2};

pub const TASK_FLAG: &str = "--task";
pub const ROOT_FLAG: &str = "--root";
pub const START_FLAG: &str = "--start";
pub const BASE_FLAG: &str = "--base";
pub const LOG_FLAG: &str = "--log";

/// The flags that make each command find the task and the root.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    pub flags: Vec<String>,
    /// The flag that names the start, with its value, if the user gave one.
    pub start: Vec<String>,
    /// `run` needs that flag too, since the task on disk is not the base's.
    pub runs_need_base: bool,
}

impl Commands {
    pub fn run(&self, task: &Task2, run: &Run) -> String {
        self.run_with(task, run, &[])
    }

    /// Like [`Self::run`], for somebody who has a signer's key.
    pub fn signed_run(&self, task: &Task2, run: &Run) -> String {
        self.run_with(task, run, &["--sign", "KEY"])
    }

    pub fn approve(&self, id: &str) -> String {
        self.line(&["approve", id], true, &["--sign", "KEY"], &[])
    }

    pub fn check(&self) -> String {
        self.line(&["check"], true, &[], &[])
    }

    fn run_with(&self, task: &Task2, run: &Run, flags: &[&str]) -> String {
        let is_shared = task
            .runs()
            .any(|other| other.command == run.command && other.id != run.id);
        let id = if is_shared {
            &["--id", &run.id][..]
        } else {
            &[]
        };
        self.line(
            &["run"],
            self.runs_need_base,
            &[id, flags, &["--"]].concat(),
            &run.command,
        )
    }

    fn line(
        &self,
        name: &[&str],
        names_start: bool,
        more_flags: &[&str],
        rest: &[String],
    ) -> String {
        let mut words = vec!["handoff"];
        words.extend(name);
        words.extend(self.flags.iter().map(String::as_str));
        if names_start {
            words.extend(self.start.iter().map(String::as_str));
        }
        words.extend(more_flags);
        words.extend(rest.iter().map(String::as_str));
        line(words)
    }
}

/// Returns a path in a form that cannot be mistaken for a flag.
pub fn path_argument(path: &Path) -> String {
    let guard = if path.as_os_str().as_encoded_bytes().starts_with(b"-") {
        "./"
    } else {
        ""
    };
    format!("{guard}{}", path.to_string_lossy())
}

pub fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(words.into_iter().map(quote)).join(" ")
}

fn quote(word: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "_-+=%@:,./".contains(character);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into();
    }
    if text::escape(word) == word {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    // In plain quotes, this word would be escaped again when it is printed, and would then mean
    // something else.
    let mut quoted = String::from("$'");
    for byte in word.bytes() {
        match byte {
            b'\n' => quoted += "\\n",
            b'\'' | b'\\' | b'[' | ..b' ' | 0x7f.. => quoted += &format!("\\{byte:03o}"),
            _ => quoted.push(byte.into()),
        }
    }
    quoted + "'"
}
