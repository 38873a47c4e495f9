//! Commands as they are typed into a shell.

use crate::json::text;

/// `handoff run`, then `flags`, then the command.
pub fn run_line(flags: &[String], command: &[String]) -> String {
    let mut words = vec!["handoff", "run"];
    words.extend(flags.iter().map(String::as_str));
    words.push("--");
    words.extend(command.iter().map(String::as_str));
    line(words)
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
