//! Reports a file that cannot be opened or read safely.

use std::path::PathBuf;

use super::{ErrorKind, Fault, Problem};
use crate::os::fs;

impl From<&fs::Error> for Fault {
    fn from(error: &fs::Error) -> Self {
        Self::new("", error.to_string()).hint(error.remedy())
    }
}

impl From<&fs::Error> for ErrorKind {
    fn from(error: &fs::Error) -> Self {
        match error {
            fs::Error::Missing => Self::NotFound,
            fs::Error::Denied => Self::PermissionDenied,
            fs::Error::TooLarge { .. } => Self::LimitExceeded,
            fs::Error::Changed | fs::Error::DirectoryChanged => Self::Changed,
            _ => Self::Io,
        }
    }
}

impl Problem {
    pub fn unusable(file: impl Into<PathBuf>, error: &fs::Error) -> Self {
        Self::new(file, Fault::from(error)).kind(error.into())
    }
}
