//! The result of validating one file.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{ErrorKind, Problem};
use crate::wire::Kind;

/// The numbers are the exit codes.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Validity {
    Valid = 0,
    Invalid = 1,
    Unchecked = 2,
}

pub struct FileResult {
    /// It is None if it was not recognised.
    pub kind: Option<Kind>,
    pub validity: Validity,
    pub errors: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// How many documents were checked. A YAML file can have several.
    pub documents: usize,
    /// The schema that the file named for itself, if that was used.
    pub named_schema: Option<PathBuf>,
}

impl FileResult {
    /// The file is valid if there are no errors.
    pub fn checked(errors: Vec<Problem>) -> Self {
        let validity = if errors.is_empty() {
            Validity::Valid
        } else {
            Validity::Invalid
        };
        Self {
            kind: None,
            validity,
            errors,
            warnings: Vec::new(),
            documents: 1,
            named_schema: None,
        }
    }

    pub fn invalid(problem: Problem) -> Self {
        Self::checked(vec![problem])
    }

    pub fn unchecked(problem: Problem) -> Self {
        Self {
            validity: Validity::Unchecked,
            ..Self::invalid(problem)
        }
    }

    /// For a document of no known kind that could not be parsed. If it is only past our limits, it
    /// may be valid.
    pub fn unparsed(problem: Problem) -> Self {
        match problem.kind {
            ErrorKind::LimitExceeded => Self::unchecked(problem),
            _ => Self::invalid(problem),
        }
    }
}
