//! Formats the commands that a finding tells somebody to type, quoted for a shell.
//! These name flags although they are made in the library, because their reader is to run the
//! `handoff` command.

use std::path::Path;

use crate::diagnostic::text;

pub const START_FLAG: &str = "--start";
pub const TASK_FLAG: &str = "--task";
pub const ROOT_FLAG: &str = "--root";

/// Returns `handoff run FLAGS -- COMMAND`.
pub fn run_line(flags: &[String], command: &[String]) -> String {
    let mut words = vec!["handoff", "run"];
    words.extend(flags.iter().map(String::as_str));
    words.push("--");
    words.extend(command.iter().map(String::as_str));
    line(words)
}

/// Like [`run_line`], for somebody who has a signer's key.
pub fn signed_run_line(flags: &[String], command: &[String]) -> String {
    run_line(&[flags, &["--sign".into(), "KEY".into()]].concat(), command)
}

pub fn approve_line(flags: &[String], id: &str) -> String {
    let mut words = vec!["handoff", "approve", id];
    words.extend(flags.iter().map(String::as_str));
    words.extend(["--sign", "KEY"]);
    line(words)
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
