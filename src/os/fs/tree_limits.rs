//! The limits on a tree, and the ways in which reading one can fail.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Error;

#[derive(Clone, Copy)]
pub struct TreeLimits {
    /// The limit on files. The same limit applies separately to directories.
    pub entries: u64,
    pub levels: u64,
    /// The limit on the total length of the paths, which bounds the memory.
    pub path_bytes: u64,
}

/// Why a tree could not be read. The root's own path is empty.
#[derive(Debug)]
pub enum TreeError {
    Unusable { path: String, error: Error },
    TooDeep { path: String },
    TooManyEntries,
    PathsTooLong,
}

impl TreeError {
    /// The error for a path that was listed a moment ago. If it is now missing or of another kind,
    /// it has changed.
    pub fn at(path: &str, error: Error) -> Self {
        let error = match error {
            Error::Missing | Error::NotDirectory | Error::NotRegular | Error::Symlink => {
                Error::Changed
            }
            error => error,
        };
        Self::Unusable {
            path: path.into(),
            error,
        }
    }
}

/// Counts the paths of a tree as they are found, on any thread.
pub struct TreeCounter {
    limits: TreeLimits,
    entries: AtomicU64,
    directories: AtomicU64,
    path_bytes: AtomicU64,
}

impl TreeCounter {
    pub fn new(limits: TreeLimits) -> Self {
        Self {
            limits,
            entries: 0.into(),
            directories: 0.into(),
            path_bytes: 0.into(),
        }
    }

    /// Fails if this path takes the tree past a limit.
    pub fn count(&self, path: &str, is_directory: bool) -> Result<(), TreeError> {
        if is_directory && path.split('/').count() as u64 > self.limits.levels {
            return Err(TreeError::TooDeep { path: path.into() });
        }
        let counter = if is_directory {
            &self.directories
        } else {
            &self.entries
        };
        if counter.fetch_add(1, Ordering::Relaxed) >= self.limits.entries {
            return Err(TreeError::TooManyEntries);
        }
        let length = path.len() as u64;
        if self.path_bytes.fetch_add(length, Ordering::Relaxed) + length > self.limits.path_bytes {
            return Err(TreeError::PathsTooLong);
        }
        Ok(())
    }
}
