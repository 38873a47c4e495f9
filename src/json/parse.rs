//! Bytes to a value, or to a fault that names the cause.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::strict::{Progress, Refusal, Strict};
use super::{Fault, Limits, ParseError, Position, Selection, Syntax, text, yaml_weight};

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
        Syntax::Yaml => yaml(text, seed, limits),
    })
}

/// JSON Lines, as an array with an item for each line that is not blank.
pub fn parse_lines(
    bytes: &[u8],
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, selection, |text, seed| {
        let mut lines = filled_lines(text);
        seed.array(|seed| {
            let Some((number, line)) = lines.next() else { return Ok(None) };
            json(line, seed, limits).map(Some).map_err(|mut fault| {
                fault.position = fault.position.map(|position| Position { line: number, ..position });
                fault
            })
        })
    })
}

/// Each line that is not blank, after its number.
pub fn filled_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim_ascii().is_empty())
}

fn parse_with(
    bytes: &[u8],
    limits: Limits,
    selection: &Selection,
    parse: impl FnOnce(&str, Strict<'_>) -> Result<Value, Box<Fault<ParseError>>>,
) -> Result<Value, Box<Fault<ParseError>>> {
    if bytes.len() as u64 > limits.bytes {
        return Err(limits.too_large().into());
    }
    let text = utf8(bytes)?;
    let progress = Progress::new(limits);
    parse(text, progress.root(selection)).map_err(|mut fault| {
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

/// The text of a file that is meant to hold text. NUL bytes are what UTF-16 without a mark has.
pub fn plain_text(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let text = utf8(bytes)?;
    match text.find('\0') {
        Some(offset) => Err(not_text("holds NUL bytes", text.as_bytes(), offset)),
        None => Ok(text),
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let bytes = without_mark(bytes);
    std::str::from_utf8(bytes).map_err(|error| not_text("is not UTF-8", bytes, error.valid_up_to()))
}

fn not_text(message: &str, bytes: &[u8], offset: usize) -> Box<Fault<ParseError>> {
    let fault = Fault::new("", message).code(ParseError::NotUtf8).hint(SAVE_AS_UTF8);
    Box::new(Fault { position: Some(position_at(bytes, offset)), ..fault })
}

const SAVE_AS_UTF8: &str = "save it as UTF-8, not as UTF-16 or in a legacy code page";

/// The bytes after a leading byte order mark.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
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
        let rest = text.get(offset..).unwrap_or_default();
        let mut fault = match phrase {
            _ if rest.starts_with("NaN") || rest.starts_with("Infinity") => {
                Refusal::NotFinite.fault(limits).code(ParseError::NotJson)
            }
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
        fault.position = Some(position_at(text.as_bytes(), offset));
        fault.into()
    })
}

/// `yes` and `no` stay words, and aliases cannot multiply a small file.
pub(super) fn yaml_options(limits: Limits) -> serde_saphyr::Options {
    serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough,
        alias_limits: serde_saphyr::alias_limits! { max_total_replayed_events: 100 * limits.aliases },
        // The visitor bounds the depth and the count of values, and `yaml_weight` what the parser holds.
        budget: serde_saphyr::budget! {
            max_aliases: limits.aliases,
            enforce_alias_anchor_ratio: false,
            max_total_scalar_bytes: (limits.bytes as usize).max(4 << 20),
            max_depth: limits.depth + 2,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
        },
    }
}

pub(super) fn yaml_position(location: serde_saphyr::Location) -> Position {
    Position { line: location.line().max(1) as usize, column: location.column().max(1) as usize }
}

fn yaml(text: &str, seed: Strict<'_>, limits: Limits) -> Result<Value, Box<Fault<ParseError>>> {
    yaml_weight::check(text)?;
    serde_saphyr::with_deserializer_from_str_with_options(text, yaml_options(limits), |parser| {
        seed.deserialize(parser)
    })
    .map_err(|error| {
        let said = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let phrase = said.split(" at line ").next().unwrap_or_default();
        let position = error.location().map(yaml_position);
        let character = position.and_then(|at| text.lines().nth(at.line - 1)?.chars().nth(at.column - 1));
        let hint = match character {
            Some('*') => "put it in quotes, since YAML takes a leading `*` for an alias",
            _ => "write one YAML document, indented with spaces, with each key once",
        };
        Box::new(Fault {
            position,
            ..Fault::new("", "is not valid YAML")
                .code(ParseError::NotYaml)
                .found(text::brief(phrase))
                .hint(hint)
        })
    })
}
