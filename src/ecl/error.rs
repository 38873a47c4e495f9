//! Why a hand-off could not be checked at all.

use std::fmt;

use crate::json::{Problem, text};

/// A wrong argument or unusable contracts. Its text names each file and place.
#[derive(Clone, Debug)]
pub struct Error(pub(crate) Vec<Problem>);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&text::lines(&self.0))
    }
}

impl std::error::Error for Error {}
