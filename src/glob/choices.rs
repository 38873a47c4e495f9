//! Expands the `{a,b}` choices of a pattern, so that each means what it would on a line of its own.

use std::ops::Range;

use super::PatternError;

/// Each choice multiplies the patterns of its line.
const MAX_EXPANSIONS: usize = 256;

pub fn expand(line: &str) -> Result<Vec<String>, PatternError> {
    let mut pending = vec![line.to_owned()];
    let mut expanded = Vec::new();
    let mut made = 0;
    while let Some(pattern) = pending.pop() {
        let Some(Choice { span, options }) = first_choice(&pattern)? else {
            expanded.push(pattern);
            continue;
        };
        made += options.len();
        if made > MAX_EXPANSIONS {
            return Err(PatternError::TooManyChoices {
                limit: MAX_EXPANSIONS,
            });
        }
        for option in options.into_iter().rev() {
            // A choice cannot make a line a comment or a negation.
            let escape = if span.start == 0 && pattern[option.start..].starts_with(['#', '!']) {
                "\\"
            } else {
                ""
            };
            pending.push(
                [
                    &pattern[..span.start],
                    escape,
                    &pattern[option],
                    &pattern[span.end..],
                ]
                .concat(),
            );
        }
    }
    Ok(expanded)
}

struct Choice {
    /// The span includes the braces.
    span: Range<usize>,
    options: Vec<Range<usize>>,
}

fn first_choice(pattern: &str) -> Result<Option<Choice>, PatternError> {
    let mut depth = 0;
    let mut start = 0;
    let mut option_start = 0;
    let mut options = Vec::new();
    let mut bytes = pattern.bytes().enumerate().peekable();
    while let Some((index, byte)) = bytes.next() {
        match byte {
            b'\\' => {
                // Skip the escaped byte.
                bytes.next();
            }
            b'[' => {
                // In a class, braces are plain, and so is a `]` that comes first.
                bytes.next_if(|(_, byte)| matches!(byte, b'!' | b'^'));
                bytes.next();
                bytes.find(|(_, byte)| *byte == b']');
            }
            b'{' if depth == 0 => (depth, start, option_start) = (1, index, index + 1),
            b'{' => depth += 1,
            b',' | b'}' if depth == 1 => {
                options.push(option_start..index);
                option_start = index + 1;
                if byte == b'}' {
                    return Ok(Some(Choice {
                        span: start..index + 1,
                        options,
                    }));
                }
            }
            b'}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 {
        Ok(None)
    } else {
        Err(PatternError::UnclosedChoice)
    }
}
