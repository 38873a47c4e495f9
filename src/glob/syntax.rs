//! Splits a glob into its pieces, by git's grammar.

use std::ops::Range;

use super::PatternError;

pub enum Piece {
    /// A byte that stands for itself.
    Literal(u8),
    Slash,
    /// `*`, `?` or a class.
    Wildcard,
    Malformed(PatternError),
}

/// Returns each piece, with the bytes of `glob` that spell it.
pub fn pieces(glob: &[u8]) -> impl Iterator<Item = (Range<usize>, Piece)> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let (length, piece) = match &glob[start..] {
            [] => return None,
            [b'/', ..] => (1, Piece::Slash),
            [b'*' | b'?', ..] => (1, Piece::Wildcard),
            class @ [b'[', ..] => first_class(class),
            [b'\\'] => (1, Piece::Malformed(PatternError::DanglingEscape)),
            [b'\\', b'/', ..] => (2, Piece::Slash),
            [b'\\', byte, ..] => (2, Piece::Literal(*byte)),
            [byte, ..] => (1, Piece::Literal(*byte)),
        };
        start += length;
        Some((start - length..start, piece))
    })
}

/// Measures the class that `glob` starts with.
fn first_class(glob: &[u8]) -> (usize, Piece) {
    let first = if matches!(glob, [_, b'!' | b'^', ..]) {
        2
    } else {
        1
    };
    let mut piece = Piece::Wildcard;
    let mut end = first;
    loop {
        end += match &glob[end..] {
            [] => return (end, Piece::Malformed(PatternError::UnclosedClass)),
            // A `]` that comes first is a member.
            [b']', ..] if end > first => return (end + 1, piece),
            [b'\\', _, ..] => 2,
            [b'[', b':', name @ ..] => {
                let length = name
                    .iter()
                    .take_while(|byte| byte.is_ascii_lowercase())
                    .count();
                if name[length..].starts_with(b":]") {
                    length + "[::]".len()
                } else {
                    1
                }
            }
            [low, b'-', high, ..] if !matches!(high, b']' | b'\\') => {
                if low > high {
                    piece = Piece::Malformed(PatternError::ReversedRange);
                }
                3
            }
            _ => 1,
        };
    }
}
