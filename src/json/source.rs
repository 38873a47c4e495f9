//! A document's bytes, with the name under which its faults are reported.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Fault, Label, Limits, Outline, Problem};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    pub fn of(path: &Path) -> Self {
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Json,
        }
    }

    /// Whether the file's name says that it is JSON or YAML.
    pub fn is_named_by(path: &Path) -> bool {
        Self::of(path) == Self::Yaml || path.extension().is_some_and(|own| own.eq_ignore_ascii_case("json"))
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub syntax: Syntax,
}

impl Source {
    /// Reads a regular file, so that a FIFO cannot make us wait.
    pub fn read(path: &Path, limit: u64) -> Result<Self, Problem> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Problem::with(path, "is not a regular file"));
        }
        Self::from_reader(path, File::open(path), limit)
    }

    /// Stops one byte past `limit`, which is enough for the parser to refuse the document.
    pub fn from_reader(name: &Path, reader: io::Result<impl Read>, limit: u64) -> Result<Self, Problem> {
        let mut bytes = Vec::new();
        let read = reader.and_then(|reader| reader.take(limit + 1).read_to_end(&mut bytes));
        read.map_err(|error| Self::unreadable(name, &error))?;
        Ok(Self { name: name.into(), bytes, syntax: Syntax::of(name) })
    }

    /// The paths in a directory that `wanted` takes, sorted. Hidden ones, which editors leave, are passed over.
    pub fn list(folder: &Path, wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Problem> {
        let entries = folder.read_dir();
        let paths = entries.and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = paths.map_err(|error| Self::unreadable(folder, &error))?;
        paths.retain(|path| !Self::is_hidden(path) && wanted(path));
        paths.sort();
        Ok(paths)
    }

    pub fn is_hidden(path: &Path) -> bool {
        path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    /// The path without symlinks.
    pub fn real(path: &Path) -> Result<PathBuf, Problem> {
        path.canonicalize().map_err(|error| Self::unreadable(path, &error))
    }

    pub fn unreadable(path: &Path, error: &io::Error) -> Problem {
        Problem::with(path, format!("cannot be read: {error}"))
    }

    pub fn unwritable(path: &Path, error: &io::Error) -> Problem {
        Problem::with(path, format!("cannot be written: {error}"))
    }

    pub fn parse(&self, limits: Limits) -> Result<Value, Problem> {
        super::parse(&self.bytes, self.syntax, limits).map_err(|fault| Problem::new(&self.name, *fault))
    }

    /// Gives faults of this document their file and position, in the order of the text.
    pub fn problems<C: Into<Label>>(&self, mut faults: Vec<Fault<C>>) -> Vec<Problem> {
        Outline::locate(&self.bytes, self.syntax, &mut faults);
        faults.sort_by_key(Fault::order);
        let problem = |fault| Problem::new(&self.name, fault);
        faults.into_iter().map(problem).collect()
    }
}
