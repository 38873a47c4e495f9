//! Turns an error of the JSON parser into a fault.

use serde::de::IgnoredAny;
use serde_json::Error;

use super::strict::StrictError;
use super::{Limits, position_at};
use crate::diagnostic::{Fault, ParseError};

pub fn explain(text: &str, error: &Error, limits: Limits) -> Fault<ParseError> {
    let offset = offset_of(text, error);
    let not_json = |message: &str| Fault::new("", message).code(ParseError::NotJson);
    let word = word_at(text, offset);
    let is_escape = word.is_empty() || word.contains('\\');
    let is_non_finite = word.parse().is_ok_and(|number: f64| !number.is_finite());
    let fault = match follows_grammar(text, error) {
        true if is_escape => not_json("contains a `\\u` escape that is half of a surrogate pair")
            .hint("write the whole character, or leave it out"),
        true => StrictError::Number.fault(limits),
        false if is_non_finite && !word.contains(char::is_numeric) => StrictError::NotFinite
            .fault(limits)
            .code(ParseError::NotJson),
        _ if text.trim().is_empty() => not_json("is empty").hint("write one JSON value"),
        _ => {
            // The parser's messages are fixed phrases, and quote nothing from the document.
            let place = format!(" at line {} column {}", error.line(), error.column());
            let phrase = error.to_string().replace(&place, "");
            not_json(&format!("is not JSON: {phrase}"))
                .hint("write exactly one JSON value, without comments or trailing commas")
        }
    };
    fault.at(position_at(text.as_bytes(), offset))
}

/// Returns the offset of the byte at which the parser stopped.
fn offset_of(text: &str, error: &Error) -> usize {
    let earlier_lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1)
}

/// Returns the run of characters between JSON's delimiters that has the byte at `offset`. A key
/// keeps its colon, so that it is not taken for a value.
fn word_at(text: &str, offset: usize) -> &str {
    let is_delimiter = |character: char| character.is_whitespace() || ",[]{}\"".contains(character);
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    if after.starts_with(is_delimiter) {
        return "";
    }
    let start = before.trim_end_matches(|character| !is_delimiter(character) && character != ':');
    let length = after.find(|character| is_delimiter(character) || character == '\\');
    &text[start.len()..before.len() + length.unwrap_or(after.len())]
}

/// Whether the parser stopped at a value that is grammatical but cannot be represented: a number
/// that is too large, or a lone surrogate. A parser that skips every value gets past those two.
fn follows_grammar(text: &str, error: &Error) -> bool {
    let place = |error: &Error| (error.line(), error.column());
    let gets_further = |other: Error| other.is_eof() || place(&other) > place(error);
    error.is_syntax()
        && serde_json::from_str::<IgnoredAny>(text)
            .err()
            .is_none_or(gets_further)
}

#[cfg(test)]
mod tests {
    use crate::diagnostic::ParseError;
    use crate::document::{Limits, Syntax, parse};

    #[test]
    fn the_cause_is_told_from_the_text() {
        let number = "a number of 2^53";
        let surrogate = "surrogate pair";
        let other = "is not JSON";
        for (text, cause) in [
            ("1e999", number),
            ("[-1e999]", number),
            ("[1e999", number),
            ("[1e999,]", number),
            ("{\"a\\\"\": 1e99999999999999999999\n}", number),
            ("[1e999 x]", number),
            ("[1e999x]", number),
            ("[1e999\\]", number),
            ("{nan: 1}", other),
            (r#""\ud800:1e999""#, surrogate),
            ("[1 1e999]", other),
            ("[01e999]", other),
            ("[\"1e999\n\"]", other),
            ("[1,]", other),
            ("{\"a\": 1,}", other),
            ("[1.]", other),
            ("[1e]", other),
            ("[-", other),
            (r#""\ud800""#, surrogate),
            (r#"{"\udc00": 1}"#, surrogate),
            (r#"["\ud800\n"]"#, surrogate),
            (r#"["\ud800\u0041"]"#, surrogate),
            ("[1, -Infinity]", "NaN"),
            ("\"\\\\ud800\t\"", other),
            ("\"\\ud83d\\ude00\t\"", other),
            (r#"["\uZZZZ"]"#, other),
            (r#"["\q"]"#, other),
        ] {
            let fault = parse(text.as_bytes(), Syntax::Json, Limits::strict(100)).unwrap_err();
            assert!(fault.message.contains(cause), "{text}: {}", fault.message);
            let code = if cause == number {
                ParseError::Number
            } else {
                ParseError::NotJson
            };
            assert_eq!(fault.code, code, "{text}");
        }
    }
}
