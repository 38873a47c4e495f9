//! Where documents are read from: the disk, or a revision in git.

use std::path::{Path, PathBuf};

use super::Source;
use crate::diagnostic::Problem;

/// A tree of files. Each method follows symlinks.
pub trait Store {
    /// Reads a regular file. One that is larger than `limit` is cut short a byte later, or refused.
    fn read(&self, path: &Path, limit: u64) -> Result<Source, Problem>;

    /// Lists a directory, sorted, with its hidden files.
    fn list(&self, directory: &Path) -> Result<Vec<StoreEntry>, Problem>;

    fn is_file(&self, path: &Path) -> bool;

    fn is_directory(&self, path: &Path) -> bool;

    /// Returns the same path for each spelling of one file.
    fn identity(&self, path: &Path) -> PathBuf;
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct StoreEntry {
    pub path: PathBuf,
    /// It is false for a symlink to a directory.
    pub is_directory: bool,
}

pub struct Disk;

impl Store for Disk {
    fn read(&self, path: &Path, limit: u64) -> Result<Source, Problem> {
        Source::read(path, limit)
    }

    fn list(&self, directory: &Path) -> Result<Vec<StoreEntry>, Problem> {
        let unreadable = |error| Problem::unreadable(directory, &error);
        let mut entries = Vec::new();
        // The parent of a bare file name is the empty path.
        for entry in Path::new(".")
            .join(directory)
            .read_dir()
            .map_err(unreadable)?
        {
            let entry = entry.map_err(unreadable)?;
            entries.push(StoreEntry {
                path: directory.join(entry.file_name()),
                is_directory: entry.file_type().map_err(unreadable)?.is_dir(),
            });
        }
        entries.sort();
        Ok(entries)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_directory(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn identity(&self, path: &Path) -> PathBuf {
        path.canonicalize().unwrap_or_else(|_| path.into())
    }
}
