//! Commands as they are typed into a shell.

use std::path::Path;

use crate::json::text;

/// `handoff run`, then `flags`, then the command.
pub fn run_line(flags: &[String], command: &[String]) -> String {
    let mut words = vec!["handoff", "run"];
    words.extend(flags.iter().map(String::as_str));
    words.push("--");
    words.extend(command.iter().map(String::as_str));
    line(words)
}

/// The same for whoever holds a signer's key.
pub fn signed_run_line(flags: &[String], command: &[String]) -> String {
    run_line(&[flags, &["--sign".into(), "KEY".into()]].concat(), command)
}

pub fn approve_line(flags: &[String], id: &str) -> String {
    let mut words = vec!["handoff", "approve", id];
    words.extend(flags.iter().map(String::as_str));
    words.extend(["--sign", "KEY"]);
    line(words)
}

/// A path that cannot be taken for a flag.
pub fn path_argument(path: &Path) -> String {
    let guard = if path.as_os_str().as_encoded_bytes().starts_with(b"-") { "./" } else { "" };
    format!("{guard}{}", path.to_string_lossy())
}

pub fn line<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    Vec::from_iter(words.into_iter().map(quote)).join(" ")
}

fn quote(word: &str) -> String {
    let is_plain = |character: char| character.is_ascii_alphanumeric() || "_-+=%@:,./".contains(character);
    if !word.is_empty() && !word.starts_with('=') && word.chars().all(is_plain) {
        return word.into();
    }
    if text::escape(word) == word {
        return format!("'{}'", word.replace('\'', r"'\''"));
    }
    // The renderer would escape this word, after which it would mean something else.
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
