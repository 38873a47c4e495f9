//! Bytes to a value, or to a fault that names the cause.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::strict::{Progress, Refusal, Strict};
use super::{Fault, Limits, ParseError, Position, Selection, Syntax, text};

/// Whole numbers come out as integers however they were spelt, so `==` is the protocol's equality.
pub fn parse(bytes: &[u8], syntax: Syntax, limits: Limits) -> Result<Value, Box<Fault<ParseError>>> {
    parse_selected(bytes, syntax, limits, &Selection::ALL)
}

/// Checks the whole text, but leaves null in place of what is not selected, which spares the memory.
pub fn parse_selected(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    if bytes.len() as u64 > limits.bytes {
        return Err(limits.too_large().into());
    }
    let bytes = without_mark(bytes);
    let text = std::str::from_utf8(bytes).map_err(|error| Fault {
        position: Some(position_at(bytes, error.valid_up_to())),
        ..Fault::new("", "is not UTF-8").code(ParseError::NotUtf8).hint(SAVE_AS_UTF8)
    })?;
    let progress = Progress::new(limits);
    let seed = progress.root(selection);
    match syntax {
        Syntax::Json => json(text, seed, limits),
        Syntax::Yaml => yaml(text, seed),
    }
    .map_err(|mut fault| {
        if let Some(refusal) = progress.refusal.take() {
            *fault = Fault { position: fault.position, ..refusal.fault(limits) };
        } else if text.trim_start().starts_with("```") {
            fault.hint = Some("remove the Markdown code fence around it".into());
        } else if text.contains('\0') {
            fault.hint = Some(format!("it holds NUL bytes; {SAVE_AS_UTF8}"));
        }
        fault
    })
}

const SAVE_AS_UTF8: &str = "save it as UTF-8, not as UTF-16 or in a legacy code page";

/// The bytes after a leading byte order mark.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn position_at(bytes: &[u8], offset: usize) -> Position {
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
        let mut fault = match phrase {
            "number out of range" => Refusal::Number.fault(limits),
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
        let earlier = text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = earlier.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        fault.position = Some(position_at(text.as_bytes(), offset));
        fault.into()
    })
}

/// `yes` and `no` stay words, and aliases cannot multiply a small file.
pub(super) fn yaml_options() -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 10_000 },
        budget: serde_saphyr::budget! { max_aliases: 100, max_total_scalar_bytes: 4 << 20 },
    }
}

pub(super) fn yaml_position(location: serde_saphyr::Location) -> Position {
    Position { line: location.line().max(1) as usize, column: location.column().max(1) as usize }
}

fn yaml(text: &str, seed: Strict<'_>) -> Result<Value, Box<Fault<ParseError>>> {
    serde_saphyr::with_deserializer_from_str_with_options(text, yaml_options(), |parser| {
        seed.deserialize(parser)
    })
    .map_err(|error| {
        let said = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let phrase = said.split(" at line ").next().unwrap_or_default();
        Box::new(Fault {
            position: error.location().map(yaml_position),
            ..Fault::new("", "is not valid YAML")
                .code(ParseError::NotYaml)
                .found(text::brief(phrase))
                .hint("write one YAML document, indented with spaces, with each key once")
        })
    })
}
