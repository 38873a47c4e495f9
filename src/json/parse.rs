//! Bytes to a value, or to a fault that names the cause.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::strict::{ParseState, Strict, StrictError};
use super::{Fault, Limits, ParseError, Position, Selection, Syntax, yaml, yaml_stream, yaml_weight};

/// Whole numbers come out as integers however they were spelt, so `==` is the protocol's equality.
pub fn parse(bytes: &[u8], syntax: Syntax, limits: Limits) -> Result<Value, Box<Fault<ParseError>>> {
    parse_selected(bytes, syntax, limits, &Selection::ALL)
}

/// Checks the whole text, but keeps only what is selected, which spares the memory.
pub fn parse_selected(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, selection, |text, seed| match syntax {
        Syntax::Json => json(text, seed, limits),
        Syntax::Yaml => yaml::parse(text, seed, limits),
    })
}

/// JSON Lines, as an array with an item for each line that is not blank.
pub fn parse_lines(
    bytes: &[u8],
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, selection, |text, seed| {
        let mut lines = non_blank_lines(text);
        seed.array(|seed| {
            let Some((number, line)) = lines.next() else { return Ok(None) };
            json(line, seed, limits).map(Some).map_err(|mut fault| {
                fault.position = fault.position.map(|position| Position { line: number, ..position });
                fault
            })
        })
    })
}

/// One document of a file.
pub struct ParsedDocument<'a> {
    pub value: Value,
    /// Its own text.
    pub bytes: &'a [u8],
    pub lines_before: usize,
}

/// Each document of a YAML file that is not empty, or else the file's one value. The limits hold for all together.
pub fn parse_documents(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
) -> Result<Vec<ParsedDocument<'_>>, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, &Selection::ALL, |text, seed| {
        if syntax == Syntax::Json {
            return Ok(vec![ParsedDocument { value: json(text, seed, limits)?, bytes, lines_before: 0 }]);
        }
        yaml_weight::check(text, limits)?;
        let mut documents = Vec::new();
        for yaml_stream::DocumentText { text, lines_before } in yaml_stream::documents(text) {
            let hint = "indent with spaces, write each key once, and put `---` between documents";
            let value = yaml::parse_weighed(text, seed, limits, hint).map_err(|mut fault| {
                fault.position = fault.position.map(|own| Position { line: own.line + lines_before, ..own });
                fault
            })?;
            documents.push(ParsedDocument { value, bytes: text.as_bytes(), lines_before });
        }
        Ok(documents)
    })
}

/// Each line that is not blank, after its number.
pub fn non_blank_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim_ascii().is_empty())
}

fn parse_with<'a, T>(
    bytes: &'a [u8],
    limits: Limits,
    selection: &Selection,
    parse: impl FnOnce(&'a str, Strict<'_>) -> Result<T, Box<Fault<ParseError>>>,
) -> Result<T, Box<Fault<ParseError>>> {
    if bytes.len() as u64 > limits.bytes {
        return Err(limits.too_large().into());
    }
    let text = utf8(bytes)?;
    let state = ParseState::new(limits);
    parse(text, state.root(selection)).map_err(|mut fault| {
        if let Some(refusal) = state.refusal.take() {
            *fault = Fault { position: fault.position, ..refusal.fault(limits) };
        } else if text.trim_start().starts_with("```") {
            fault.hint = Some("remove the Markdown code fence around it".into());
        } else if text.contains('\0') {
            fault.hint = Some(format!("it holds NUL bytes; {SAVE_AS_UTF8}"));
        }
        fault
    })
}

/// The text of a file that is meant to hold text. NUL bytes are what UTF-16 without a mark has.
pub fn plain_text(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let text = utf8(bytes)?;
    match text.find('\0') {
        Some(offset) => Err(not_text("holds NUL bytes", text.as_bytes(), offset)),
        None => Ok(text),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let bytes = without_bom(bytes);
    std::str::from_utf8(bytes).map_err(|error| not_text("is not UTF-8", bytes, error.valid_up_to()))
}

fn not_text(message: &str, bytes: &[u8], offset: usize) -> Box<Fault<ParseError>> {
    let fault = Fault::new("", message).code(ParseError::NotUtf8).hint(SAVE_AS_UTF8);
    Box::new(Fault { position: Some(position_at(bytes, offset)), ..fault })
}

const SAVE_AS_UTF8: &str = "save it as UTF-8, not as UTF-16 or in a legacy code page";

/// The bytes after a leading byte order mark.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// The line that holds the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

pub fn position_at(bytes: &[u8], offset: usize) -> Position {
    let before = String::from_utf8_lossy(bytes.get(..offset).unwrap_or(bytes));
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
}

fn json(text: &str, seed: Strict<'_>, limits: Limits) -> Result<Value, Box<Fault<ParseError>>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let value = seed.deserialize(&mut parser);
    let value = value.and_then(|value| parser.end().map(|()| value));
    value.map_err(|error| {
        // The parser's messages are fixed phrases that quote nothing.
        let said = error.to_string();
        let phrase = said.split(" at line ").next().unwrap_or_default();
        let earlier = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        let mut fault = match phrase {
            _ if is_non_finite_number(text, offset) => {
                StrictError::NotFinite.fault(limits).code(ParseError::NotJson)
            }
            "number out of range" => StrictError::Number.fault(limits),
            "unexpected end of hex escape" | "lone leading surrogate in hex escape" => {
                let fault = Fault::new("", "holds a `\\u` escape that is half of a surrogate pair");
                fault.code(ParseError::NotJson).hint("write the whole character, or leave it out")
            }
            _ if text.trim().is_empty() => {
                Fault::new("", "is empty").code(ParseError::NotJson).hint("write one JSON value")
            }
            _ => Fault::new("", format!("is not JSON: {phrase}"))
                .code(ParseError::NotJson)
                .hint("write exactly one JSON value, without comments or trailing commas"),
        };
        fault.position = Some(position_at(text.as_bytes(), offset));
        fault.into()
    })
}

/// Whether the word at which the parser stopped is how some language prints NaN or an infinity.
fn is_non_finite_number(text: &str, offset: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let letters_before = before.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let after = after.strip_prefix(b"+").unwrap_or(after);
    let letters_after = after.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let word = [&before[before.len() - letters_before..], &after[..letters_after]].concat();
    let is_key = after[letters_after..].trim_ascii_start().starts_with(b":");
    !is_key && matches!(&word.to_ascii_lowercase()[..], b"nan" | b"inf" | b"infinity")
}
