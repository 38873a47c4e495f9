//! Parses bytes into a value, or into a fault that names the cause.

use serde::de::DeserializeSeed;
use serde_json::Value;

use super::encoding::{SAVE_AS_UTF8, non_blank_lines, utf8, without_bom};
use super::strict::{ParseState, Strict};
use super::yaml_stream::DocumentText;
use super::{Limits, Selection, Syntax, syntax_error, yaml, yaml_stream, yaml_weight};
use crate::diagnostic::{Fault, ParseError};

/// Parses a whole document. Whole numbers become integers however they are written, so `3.0 == 3`.
pub fn parse(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_selected(bytes, syntax, limits, &Selection::ALL)
}

/// Checks the whole text, but saves memory by keeping only the selected parts.
pub fn parse_selected(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, selection, |text, strict| match syntax {
        Syntax::Json => parse_json(text, strict, limits),
        Syntax::Yaml => yaml::parse(text, strict, limits),
    })
}

/// Parses JSON Lines as an array with an item for each line that is not blank.
pub fn parse_lines(
    bytes: &[u8],
    limits: Limits,
    selection: &Selection,
) -> Result<Value, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, selection, |text, strict| {
        let mut lines = non_blank_lines(text);
        strict.array(|item| {
            let Some((number, line)) = lines.next() else {
                return Ok(None);
            };
            let value = parse_json(line, item, limits);
            value.map(Some).map_err(|fault| below(number - 1, fault))
        })
    })
}

/// One document of a file.
pub struct ParsedDocument<'a> {
    pub value: Value,
    /// The text of this document alone.
    pub bytes: &'a [u8],
    pub lines_before: usize,
}

/// Parses each non-empty document of a YAML file, or the one value of a JSON file. The limits apply
/// to all the documents together.
pub fn parse_documents(
    bytes: &[u8],
    syntax: Syntax,
    limits: Limits,
) -> Result<Vec<ParsedDocument<'_>>, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, &Selection::ALL, |text, strict| {
        if syntax == Syntax::Json {
            return Ok(vec![ParsedDocument {
                value: parse_json(text, strict, limits)?,
                bytes,
                lines_before: 0,
            }]);
        }
        yaml_weight::check(text, limits)?;
        let mut documents = Vec::new();
        let mut texts = yaml_stream::documents(text);
        if texts.is_empty() {
            texts.push(DocumentText {
                text: "",
                lines_before: 0,
            });
        }
        for DocumentText { text, lines_before } in texts {
            let hint = "indent with spaces, write each key once, and put `---` between documents";
            let value = yaml::parse_after_limit_check(text, strict, limits, hint)
                .map_err(|fault| below(lines_before, fault))?;
            documents.push(ParsedDocument {
                value,
                bytes: text.as_bytes(),
                lines_before,
            });
        }
        Ok(documents)
    })
}

/// Parses each line of JSON Lines that is not blank as a document of its own.
pub fn parse_each_line(
    bytes: &[u8],
    limits: Limits,
) -> Result<Vec<ParsedDocument<'_>>, Box<Fault<ParseError>>> {
    parse_with(bytes, limits, &Selection::ALL, |text, strict| {
        let mut documents = Vec::new();
        for (number, line) in non_blank_lines(text) {
            let lines_before = number - 1;
            documents.push(ParsedDocument {
                value: parse_json(line, strict, limits)
                    .map_err(|fault| below(lines_before, fault))?,
                bytes: line.as_bytes(),
                lines_before,
            });
        }
        Ok(documents)
    })
}

/// Places the fault of a part of a text in the whole text.
fn below(lines_before: usize, mut fault: Box<Fault<ParseError>>) -> Box<Fault<ParseError>> {
    if let Some(position) = &mut fault.position {
        position.line += lines_before;
    }
    fault
}

/// Whether YAML has nothing but comments and separators. It is parsed as null, as `null` is.
pub fn is_empty_yaml(bytes: &[u8]) -> bool {
    utf8(bytes).is_ok_and(|text| yaml_stream::documents(text).is_empty())
}

/// Returns the first key of a JSON object, however large or malformed the rest is.
pub fn first_key(bytes: &[u8]) -> Option<String> {
    let members = without_bom(bytes).trim_ascii_start().strip_prefix(b"{")?;
    serde_json::Deserializer::from_slice(members)
        .into_iter()
        .next()?
        .ok()
}

/// Checks the size and the encoding, calls `parse`, and improves the fault if it fails.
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
        let stopped_at = fault
            .position
            .and_then(|at| text.lines().nth(at.line.saturating_sub(1)));
        if let Some(refusal) = state.refusal.take() {
            *fault = refusal.fault(limits).at(fault.position);
        } else if stopped_at.is_some_and(|line| line.trim_start().starts_with("```")) {
            fault.hint = Some("remove the Markdown code fence around it".into());
        } else if text.contains('\0') {
            fault.hint = Some(format!("it contains NUL bytes; {SAVE_AS_UTF8}"));
        }
        fault
    })
}

fn parse_json(
    text: &str,
    strict: Strict<'_>,
    limits: Limits,
) -> Result<Value, Box<Fault<ParseError>>> {
    let mut parser = serde_json::Deserializer::from_str(text);
    let explain = |error| syntax_error::explain(text, &error, limits);
    let value = strict.deserialize(&mut parser).map_err(explain)?;
    parser.end().map_err(explain)?;
    Ok(value)
}
