//! Why a call or a command could not do what it was asked.

use std::fmt;
use std::path::Path;

use super::{ErrorKind, Fault, Label, Problem, text};

/// A wrong argument, or a file that cannot be used. Its text names each file and place.
#[derive(Clone)]
pub struct Error {
    /// There is at least one.
    pub(crate) problems: Vec<Problem>,
}

impl Error {
    /// What went wrong. If several things did, this is about the first.
    pub fn kind(&self) -> ErrorKind {
        let first = self.problems.first();
        first.map_or(ErrorKind::InvalidArgument, |problem| problem.kind)
    }

    /// The file that it is about, if any. For bytes in memory it is a name such as `task`.
    pub fn path(&self) -> Option<&Path> {
        self.problems.first()?.file.as_deref()
    }

    /// Reports the faults of a document that has no file yet.
    pub(crate) fn in_draft<C: Into<Label>>(faults: Vec<Fault<C>>) -> Self {
        Vec::from_iter(faults.into_iter().map(Problem::in_draft)).into()
    }

    /// Fails if there is any problem.
    pub(crate) fn if_any(problems: Vec<Problem>) -> Result<(), Self> {
        if problems.is_empty() {
            Ok(())
        } else {
            Err(problems.into())
        }
    }
}

#[doc(hidden)]
impl From<Vec<Problem>> for Error {
    fn from(problems: Vec<Problem>) -> Self {
        Self { problems }
    }
}

#[doc(hidden)]
impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        vec![problem].into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::lines(&self.problems))
    }
}

/// `unwrap` and `main` print an error in this form, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
