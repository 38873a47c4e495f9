//! Why the library could not do what it was asked.

use std::fmt;

use super::fault::Problem;
use super::text;

/// A wrong argument, or a file that cannot be used. Its text names each file and place.
#[derive(Clone)]
pub struct Error(pub(crate) Vec<Problem>);

impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self(vec![problem])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::lines(&self.0))
    }
}

/// `unwrap` and `main` print an error in this form, so it is the message too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
