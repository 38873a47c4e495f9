//! The files of a base, as a [`Store`].

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use gix::objs::tree::EntryKind;

use super::objects::Stored;
use super::{Base, Error};
use crate::diagnostic::{ErrorKind, Problem, text};
use crate::document::{Limits, Source, Store, StoreEntry, Syntax};
use crate::os::fs::{self, spelling};

/// Its paths are written as git writes them, such as `main:./schemas/a.json`, so that a message
/// says which version it is about.
pub struct BaseFiles {
    base: Base,
    revision: String,
}

impl BaseFiles {
    /// Finds the base in the repository that a file or directory lies in.
    pub fn around(path: &Path, revision: &str) -> Result<Self, Problem> {
        let directory = if path.is_dir() {
            path
        } else {
            fs::directory_of(path)
        };
        let real = Source::real(fs::or_here(directory))?;
        Ok(Self {
            base: Base::find(&real, revision).map_err(|error| error.problem(path))?,
            revision: revision.into(),
        })
    }

    /// Returns the path here of a file on the disk.
    pub fn path_of(&self, on_disk: &Path) -> PathBuf {
        let mut path = OsString::from(format!("{}:", self.revision));
        path.push(Path::new(".").join(on_disk.strip_prefix(".").unwrap_or(on_disk)));
        path.into()
    }

    /// Returns a note if the revision has moved on since `HEAD` left it.
    pub fn note(&self) -> Option<Problem> {
        let revision = text::quoted(&self.revision);
        let message =
            format!("OLD is the commit at which `HEAD` left {revision}, which has moved on");
        self.base.is_behind().then(|| Problem::general(message))
    }

    fn on_disk<'a>(&self, path: &'a Path) -> &'a Path {
        let prefix = format!("{}:", self.revision);
        let rest = path.as_os_str().as_bytes().strip_prefix(prefix.as_bytes());
        rest.map_or(path, |rest| OsStr::from_bytes(rest).as_ref())
    }

    fn resolve(&self, path: &Path) -> Result<Stored, Problem> {
        let found = self.base.resolve(self.base.tree, self.on_disk(path));
        let missing = || {
            Problem::with(path, "is not in that revision")
                .kind(ErrorKind::NotFound)
                .hint("correct the path; if it is new, compare the directory that has it")
        };
        found
            .map_err(|error| error.problem(path))?
            .ok_or_else(missing)
    }
}

impl Store for BaseFiles {
    fn read(&self, path: &Path, limit: u64) -> Result<Source, Problem> {
        let found = self.resolve(path)?;
        if found.kind == EntryKind::Tree {
            return Err(Problem::with(path, "is not a regular file").kind(ErrorKind::Io));
        }
        let read = self.base.repository.read_blob(found.id, limit);
        let too_large = || Problem::new(path, Limits::strict(limit).too_large());
        Ok(Source {
            name: path.into(),
            bytes: read
                .map_err(|error| error.problem(path))?
                .ok_or_else(too_large)?,
            syntax: Syntax::of(path),
        })
    }

    fn list(&self, directory: &Path) -> Result<Vec<StoreEntry>, Problem> {
        let stored = self.base.entries_of(self.resolve(directory)?.id);
        let stored = stored.map_err(|error: Error| error.problem(directory))?;
        let entry = |stored: &Stored| StoreEntry {
            path: directory.join(spelling::for_system(&stored.path)),
            // Listing a submodule then says why it cannot be read.
            is_directory: matches!(stored.kind, EntryKind::Tree | EntryKind::Commit),
        };
        let mut entries = Vec::from_iter(stored.iter().map(entry));
        entries.sort();
        Ok(entries)
    }

    fn is_file(&self, path: &Path) -> bool {
        self.resolve(path)
            .is_ok_and(|found| found.kind != EntryKind::Tree)
    }

    fn is_directory(&self, path: &Path) -> bool {
        self.resolve(path)
            .is_ok_and(|found| found.kind == EntryKind::Tree)
    }

    fn identity(&self, path: &Path) -> PathBuf {
        self.resolve(path)
            .map_or_else(|_| path.into(), |found| found.path.into())
    }
}
