//! Escapes and shortens untrusted text, and formats the parts of messages.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::text;

/// How much of a name or a value a message shows.
pub const BRIEF_CHARACTERS: usize = 100;

/// How much of one key or annotation a fault stores.
const MAX_KEPT_BYTES: usize = 1000;

/// This limits the work of finding a suggestion among thousands of known words.
const MAX_COMPARED_LETTERS: usize = 500_000;

/// Ends a text that was [`shortened`].
pub const CUT: char = '…';

/// Whether a character could end a line, control a terminal, hide text or reorder it.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// Escapes the unsafe characters, so that the text stays on one line. It uses JSON's escapes, so
/// escaped JSON is still valid JSON.
pub fn escape(text: &str) -> String {
    // Each line of a record comes through here, and nearly all are plain. The test has no branch,
    // so that it can take many bytes at once.
    let is_plain = |byte: u8| matches!(byte, b' '..=b'~') & (byte != b'#');
    if text.bytes().fold(true, |all, byte| all & is_plain(byte)) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' => escaped.push_str("\\n"),
            '\r' => escaped.push_str("\\r"),
            '\t' => escaped.push_str("\\t"),
            // GitHub's runner obeys `##[` anywhere in a line.
            '[' if escaped.ends_with("##") => escaped.push_str("\\u005b"),
            _ if is_unsafe(character) => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Escapes the text, and cuts it after `limit` characters.
pub fn clip(text: &str, limit: usize) -> String {
    match text.char_indices().nth(limit) {
        Some((end, _)) => escape(&text[..end]) + "…",
        None => escape(text),
    }
}

/// Like [`clip`], but first replaces each run of white space with one space.
pub fn one_line(prose: &str, limit: usize) -> String {
    clip(&Vec::from_iter(prose.split_whitespace()).join(" "), limit)
}

/// Quotes a name for a model to read. Quotes, invisible characters and `</` are escaped; the last
/// because hosts wrap our text in tags. A long name keeps its start and its end.
pub fn quote_for_model(name: &str) -> String {
    const KEPT_BYTES: usize = 70;
    let mut name = Cow::from(name);
    if name.len() > 2 * KEPT_BYTES {
        let start = name.floor_char_boundary(KEPT_BYTES);
        let end = name.ceil_char_boundary(name.len() - KEPT_BYTES);
        name = format!("{}{CUT}{}", &name[..start], &name[end..]).into();
    }
    let escaped = name.chars().flat_map(char::escape_debug);
    // An apostrophe needs no escape between double quotes.
    let escaped = String::from_iter(escaped).replace("\\'", "'");
    format!("\"{}\"", escaped.replace("</", "<\\/"))
}

/// Puts a name or a pattern in backticks for a message, escaped and shortened.
pub fn quoted(name: &str) -> String {
    format!("`{}`", text::clip(name, 200))
}

/// Escapes a name, and shortens it for a message.
pub fn brief(text: &str) -> String {
    clip(text, BRIEF_CHARACTERS)
}

/// Prints a value as JSON, shortened for a message.
pub fn value(value: &Value) -> String {
    brief(&start_of(value, BRIEF_CHARACTERS + 1))
}

/// Prints a value that is at fault. What an object or an array holds is left out, since that may be
/// a secret which has nothing to do with the fault.
pub fn found(found: &Value) -> String {
    match found {
        Value::Object(members) if !members.is_empty() => {
            format!("an object with {}", count(members.len(), "key"))
        }
        Value::Array(items) if !items.is_empty() => {
            format!("an array of {}", count(items.len(), "item"))
        }
        _ => value(found),
    }
}

/// Prints at least the first `characters` of a value as JSON, without the cost of printing all of
/// it.
pub fn start_of(value: &Value, characters: usize) -> String {
    if let Some(text) = value.as_str() {
        return Value::from(String::from_iter(text.chars().take(characters))).to_string();
    }
    let mut buffer = vec![0; 4 * characters];
    let mut room = &mut buffer[..];
    // It fails when the buffer is full.
    let _ = serde_json::to_writer(&mut room, value);
    let unused = room.len();
    String::from_utf8_lossy(&buffer[..buffer.len() - unused]).into_owned()
}

/// Cuts a very long text without escaping it, so that thousands of faults can each store a copy.
pub fn shortened(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_KEPT_BYTES {
        return text.into();
    }
    let end = text.floor_char_boundary(MAX_KEPT_BYTES - CUT.len_utf8());
    format!("{}{CUT}", &text[..end]).into()
}

/// Escapes a path, and makes it safe at the start of a line.
pub fn path(path: impl AsRef<Path>) -> String {
    let path = escape(&path.as_ref().to_string_lossy());
    format!("{}{path}", line_start_guard(&path))
}

/// Returns what to print before a path at the start of a line. GitHub's runner treats a line that
/// starts with `::` as a command. One leading colon is enough for that, because a message puts
/// another after the path.
pub fn line_start_guard(path: &str) -> &'static str {
    if path.trim_start().starts_with(':') {
        "./"
    } else {
        ""
    }
}

/// Escapes what GitHub's runner would obey: `##[` anywhere, and `::` at the start of a line. JSON
/// keeps its meaning.
pub fn without_commands(lines: &str) -> String {
    let mut guarded = String::with_capacity(lines.len());
    for line in lines.split_inclusive(['\n', '\r']) {
        if line.trim_start().starts_with("::") {
            guarded += &line.replacen(':', "\\u003a", 1);
        } else {
            guarded += line;
        }
    }
    guarded.replace("##[", "##\\u005b")
}

/// Returns the name that a variant has in the JSON outputs.
pub fn name(variant: impl serde::Serialize) -> String {
    let name = serde_json::to_value(variant).unwrap_or_default();
    name.as_str().unwrap_or_default().into()
}

/// Formats a count, as in `1 file` or `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins items with commas.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// Returns "did you mean …?" if `word` looks like a typo for one of the known words.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(|nearest| format!("did you mean `{}`?", brief(nearest)))
}

/// Finds the known word that `word` is probably a typo for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance is quadratic, and nothing this long is a typo.
    if word.len() > BRIEF_CHARACTERS {
        return None;
    }
    let word = word.to_lowercase();
    let distance = |known: &str| strsim::damerau_levenshtein(&word, &known.to_lowercase());
    let most_candidates = MAX_COMPARED_LETTERS / (1 + word.len().pow(2));
    let short_enough = known
        .into_iter()
        .filter(|known| known.len() <= 2 * word.len() + 2);
    let ranked = short_enough
        .take(most_candidates)
        .map(|known| (distance(known), known));
    let (distance, nearest) = ranked.min()?;
    let close = distance <= nearest.len().div_ceil(3);
    close.then_some(nearest)
}

/// Joins items with line ends, without a final one.
pub fn lines<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join("\n")
}

/// Puts `prefix` before each line, and a line end after it.
pub fn indent(prefix: &str, text: &str) -> String {
    text.lines().flat_map(|line| [prefix, line, "\n"]).collect()
}

/// Prints a whole JSON file: indented, escaped for terminals, and with a final line end.
pub fn document(value: &impl serde::Serialize) -> String {
    // Our types have only string keys, so they always serialise.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    json.lines()
        .flat_map(|line| [escape(line), "\n".into()])
        .collect()
}
