//! Why a list of patterns could not be compiled.

use std::fmt;

use crate::diagnostic::text;

#[derive(Debug)]
pub enum PatternError {
    Glob(ignore::Error),
    UnclosedChoice,
    TooManyChoices { limit: usize },
    ChoiceNeverMatches { pattern: String },
    TooManyPatterns { limit: usize },
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Glob(ignore::Error::Glob { err, .. }) => f.write_str(&text::brief(err)),
            Self::Glob(error) => f.write_str(&text::brief(&error.to_string())),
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
            Self::TooManyPatterns { limit } => write!(
                f,
                "with their choices expanded, there are more than {limit}"
            ),
        }
    }
}
