//! Turns bytes into text, and byte offsets into lines and columns.

use crate::diagnostic::{Fault, ParseError, Position};

pub const SAVE_AS_UTF8: &str = "save it as UTF-8, not as UTF-16 or in a legacy code page";

/// Decodes a text file. NUL bytes are refused, because they are the sign of UTF-16 without a byte
/// order mark.
pub fn plain_text(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let text = utf8(bytes)?;
    match text.find('\0') {
        Some(offset) => Err(not_text("contains NUL bytes", text.as_bytes(), offset)),
        None => Ok(text),
    }
}

pub fn utf8(bytes: &[u8]) -> Result<&str, Box<Fault<ParseError>>> {
    let bytes = without_bom(bytes);
    std::str::from_utf8(bytes).map_err(|error| not_text("is not UTF-8", bytes, error.valid_up_to()))
}

fn not_text(message: &str, bytes: &[u8], offset: usize) -> Box<Fault<ParseError>> {
    let fault = Fault::new("", message)
        .code(ParseError::NotUtf8)
        .hint(SAVE_AS_UTF8);
    Box::new(fault.at(position_at(bytes, offset)))
}

/// Removes a leading byte order mark.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Returns each line that is not blank, with its number. Any line may start with a byte order mark,
/// as it does after `cat a b`.
pub fn non_blank_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..)
        .zip(text.lines().map(|line| line.trim_start_matches('\u{feff}')))
        .filter(|(_, line)| !line.trim_ascii().is_empty())
}

/// Returns the number of the line that contains the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
}

pub fn position_at(bytes: &[u8], offset: usize) -> Position {
    let before = String::from_utf8_lossy(bytes.get(..offset).unwrap_or(bytes));
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position {
        line: before.matches('\n').count() + 1,
        column: line.chars().count() + 1,
    }
}
