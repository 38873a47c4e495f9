//! Why a pattern is refused.

use std::fmt;

use crate::diagnostic::text;

#[derive(Debug)]
pub enum PatternError {
    Blank,
    DanglingEscape,
    UnclosedClass,
    ReversedRange,
    UnclosedChoice,
    TooManyChoices { limit: usize },
    ChoiceNeverMatches { pattern: String },
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Blank => f.write_str("it is blank"),
            Self::DanglingEscape => f.write_str("it ends with a `\\`"),
            Self::UnclosedClass => f.write_str("a `[` is not closed"),
            Self::ReversedRange => f.write_str("a range in `[]` ends before it starts"),
            Self::UnclosedChoice => f.write_str("a `{` is not closed"),
            Self::TooManyChoices { limit } => {
                write!(f, "its choices make more than {limit} patterns")
            }
            Self::ChoiceNeverMatches { pattern } => {
                let pattern = text::quoted(pattern);
                write!(
                    f,
                    "one of its choices gives {pattern}, which would never match"
                )
            }
        }
    }
}
