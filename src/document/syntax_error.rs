//! Turns an error of the JSON parser into a fault.
//!
//! `serde_json` does not expose which error it had, and its wording may change. So the cause is
//! worked out from the text at the error's position.

use serde::de::IgnoredAny;
use serde_json::Error;

use super::strict::StrictError;
use super::{Limits, position_at};
use crate::diagnostic::{Fault, ParseError};

pub fn explain(text: &str, error: &Error, limits: Limits) -> Fault<ParseError> {
    let offset = offset_of(text, error);
    let not_json = |message: &str| Fault::new("", message).code(ParseError::NotJson);
    let mut fault = if is_non_finite_number(text, offset) {
        StrictError::NotFinite
            .fault(limits)
            .code(ParseError::NotJson)
    } else if text.trim().is_empty() {
        not_json("is empty").hint("write one JSON value")
    } else if is_lone_surrogate(text, error, offset) {
        not_json("contains a `\\u` escape that is half of a surrogate pair")
            .hint("write the whole character, or leave it out")
    } else if is_about_a_well_formed_value(text, error) {
        StrictError::Number.fault(limits)
    } else {
        // The parser's messages are fixed phrases, and quote nothing from the document.
        let place = format!(" at line {} column {}", error.line(), error.column());
        not_json(&format!(
            "is not JSON: {}",
            error.to_string().replace(&place, "")
        ))
        .hint("write exactly one JSON value, without comments or trailing commas")
    };
    fault.position = Some(position_at(text.as_bytes(), offset));
    fault
}

/// Returns the offset of the byte at which the parser stopped.
fn offset_of(text: &str, error: &Error) -> usize {
    let earlier_lines = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    earlier_lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1)
}

/// Whether the parser stopped at a value that follows JSON's grammar but cannot be represented: a
/// number that is too large, or a string with a lone surrogate.
///
/// Skipping over a value checks only its grammar, so a parser that skips everything gets past such
/// a value.
fn is_about_a_well_formed_value(text: &str, error: &Error) -> bool {
    if !error.is_syntax() {
        return false;
    }
    match serde_json::from_str::<IgnoredAny>(text) {
        Ok(_) => true,
        Err(other) => {
            other.is_eof() || (other.line(), other.column()) > (error.line(), error.column())
        }
    }
}

fn is_lone_surrogate(text: &str, error: &Error, offset: usize) -> bool {
    if !error.is_syntax() || !is_inside_string(text, offset) {
        return false;
    }
    // The byte after the first half may break the grammar too, as a raw tab does.
    is_about_a_well_formed_value(text, error) || follows_first_half(text, offset)
}

/// Whether the byte or the escape at `offset` comes straight after one of `\uD800` to `\uDBFF`.
fn follows_first_half(text: &str, offset: usize) -> bool {
    let before = &text.as_bytes()[..offset.min(text.len())];
    let before = before.strip_suffix(b"\\").unwrap_or(before);
    let [
        rest @ ..,
        b'u',
        b'd' | b'D',
        b'8' | b'9' | b'a' | b'b' | b'A' | b'B',
        _,
        _,
    ] = before
    else {
        return false;
    };
    // After an even number of backslashes, the `u` is a plain letter.
    let backslashes = rest.iter().rev().take_while(|byte| **byte == b'\\').count();
    backslashes % 2 == 1
}

/// Whether a string is open at `offset`. The text before that must be well formed.
fn is_inside_string(text: &str, offset: usize) -> bool {
    let mut is_inside = false;
    let mut bytes = text.bytes().take(offset);
    while let Some(byte) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == b'"' {
            is_inside = !is_inside;
        }
    }
    is_inside
}

/// Whether the word at `offset` is how some language prints NaN or an infinity.
fn is_non_finite_number(text: &str, offset: usize) -> bool {
    let (before, after) = text.as_bytes().split_at(offset.min(text.len()));
    let letters_before = before
        .iter()
        .rev()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let after = after.strip_prefix(b"+").unwrap_or(after);
    let letters_after = after
        .iter()
        .take_while(|byte| byte.is_ascii_alphabetic())
        .count();
    let word = [
        &before[before.len() - letters_before..],
        &after[..letters_after],
    ]
    .concat();
    let is_key = after[letters_after..].trim_ascii_start().starts_with(b":");
    !is_key
        && matches!(
            &word.to_ascii_lowercase()[..],
            b"nan" | b"inf" | b"infinity"
        )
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
            ("\"\\ud800\t\"", surrogate),
            (r#"["\ud800\q"]"#, surrogate),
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
