//! Other people's text, made safe and short enough for a message.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::pointer;

const BRIEF_CHARACTERS: usize = 100;

/// The most that a fault keeps of one key or annotation.
const MAX_KEPT_BYTES: usize = 1000;

/// Bounds the search for the word that was meant, among thousands of known ones.
const MAX_COMPARED_LETTERS: usize = 500_000;

/// Ends a text that was [`shortened`].
pub const CUT: char = '…';

/// Characters that could end a line, drive a terminal, hide, or reorder what follows.
pub fn is_unsafe(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
}

/// The text on one line. Escapes are JSON's, so escaped JSON stays JSON.
pub fn escape(text: &str) -> String {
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

/// The text escaped, and cut after `most` characters.
pub fn clip(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => escape(&text[..end]) + "…",
        None => escape(text),
    }
}

/// Prose with each run of white space as one space, escaped, and cut after `most` characters.
pub fn one_line(prose: &str, most: usize) -> String {
    clip(&Vec::from_iter(prose.split_whitespace()).join(" "), most)
}

/// A name for a model to read, in quotes that it cannot close. What is invisible is escaped, and so is the end
/// of a tag, since hosts put tags around what they pass on. A long one keeps its start and its end.
pub fn quote(name: &str) -> String {
    const KEPT_BYTES: usize = 70;
    let mut name = Cow::from(name);
    if name.len() > 2 * KEPT_BYTES {
        let (start, end) =
            (name.floor_char_boundary(KEPT_BYTES), name.ceil_char_boundary(name.len() - KEPT_BYTES));
        name = format!("{}{CUT}{}", &name[..start], &name[end..]).into();
    }
    format!("{name:?}").replace("</", "<\\/")
}

pub fn brief(text: &str) -> String {
    clip(text, BRIEF_CHARACTERS)
}

pub fn value(value: &Value) -> String {
    brief(&start_of(value, BRIEF_CHARACTERS + 1))
}

/// The value as JSON, with at least its first `characters`. A large one costs no more than a small one.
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

/// The text, not escaped, and cut if it is too long for each of many faults to keep.
pub fn shortened(text: &str) -> Cow<'_, str> {
    if text.len() <= MAX_KEPT_BYTES {
        return text.into();
    }
    let end = text.floor_char_boundary(MAX_KEPT_BYTES - CUT.len_utf8());
    format!("{}{CUT}", &text[..end]).into()
}

/// Two unequal values. If either is long, only the first place where they differ is shown.
pub fn contrast(one: &Value, other: &Value) -> [String; 2] {
    let (mut sides, mut at) = ([Some(one), Some(other)], String::new());
    let is_long = |value: &Value| value.to_string().chars().nth(BRIEF_CHARACTERS).is_some();
    if is_long(one) || is_long(other) {
        while let Some((step, inner)) = first_difference(sides) {
            (sides, at) = (inner, pointer::child(&at, step));
        }
    }
    let [one, other] = sides.map(|side| side.map_or_else(|| "nothing".into(), Value::to_string));
    let alike = one.chars().zip(other.chars()).take_while(|(one, other)| one == other).count();
    let skipped = if alike < BRIEF_CHARACTERS { 0 } else { alike - BRIEF_CHARACTERS / 2 };
    let (cut, place) =
        (if skipped == 0 { "" } else { "…" }, if at.is_empty() { at } else { format!(" at {}", brief(&at)) });
    [one, other].map(|text| format!("{cut}{}{place}", brief(&text.chars().skip(skipped).collect::<String>())))
}

type Sides<'a> = [Option<&'a Value>; 2];

fn first_difference(sides: Sides<'_>) -> Option<(String, Sides<'_>)> {
    match sides {
        [Some(Value::Object(one)), Some(Value::Object(other))] => {
            let key = one.keys().chain(other.keys()).find(|key| one.get(*key) != other.get(*key))?;
            Some((key.clone(), [one.get(key), other.get(key)]))
        }
        [Some(Value::Array(one)), Some(Value::Array(other))] => {
            let index = (0..one.len().max(other.len())).find(|index| one.get(*index) != other.get(*index))?;
            Some((index.to_string(), [one.get(index), other.get(index)]))
        }
        _ => None,
    }
}

/// The path on one line, in a form that can start it.
pub fn path(path: impl AsRef<Path>) -> String {
    let path = escape(&path.as_ref().to_string_lossy());
    format!("{}{path}", line_start_guard(&path))
}

/// What to print before a path. In a workflow's log, a line that starts with `::` is a command, and one
/// colon in the path is enough, since a message puts another after it.
pub fn line_start_guard(path: &str) -> &'static str {
    if path.trim_start().starts_with(':') { "./" } else { "" }
}

/// Lines in which GitHub's runner finds no command. It obeys `##[` anywhere, and `::` after leading spaces.
/// Escapes are JSON's, and JSON stays equal.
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

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b, c`.
pub fn list<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(", ")
}

/// "did you mean …?", if `word` looks like a slip for one of the known words.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(|nearest| format!("did you mean `{}`?", brief(nearest)))
}

/// The known word that `word` looks like a slip for.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // The distance is quadratic, and nothing this long is a slip.
    if word.len() > BRIEF_CHARACTERS {
        return None;
    }
    let word = word.to_lowercase();
    let distance = |known: &str| strsim::damerau_levenshtein(&word, &known.to_lowercase());
    let most_candidates = MAX_COMPARED_LETTERS / (1 + word.len().pow(2));
    let short_enough = known.into_iter().filter(|known| known.len() <= 2 * word.len() + 2);
    let ranked = short_enough.take(most_candidates).map(|known| (distance(known), known));
    let (distance, nearest) = ranked.min()?;
    let close = distance <= nearest.len().div_ceil(3);
    close.then_some(nearest)
}

/// One item a line, without a final line end.
pub fn lines<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    items.join("\n")
}

/// Each line after `prefix`, and ended.
pub fn indent(prefix: &str, text: &str) -> String {
    text.lines().flat_map(|line| [prefix, line, "\n"]).collect()
}

/// Indented JSON with a final line end, and with what a terminal would act on written as escapes.
pub fn document(value: &impl serde::Serialize) -> String {
    // Our types have only string keys, so they always serialise.
    let json = serde_json::to_string_pretty(value).unwrap_or_default();
    json.lines().flat_map(|line| [escape(line), "\n".into()]).collect()
}
