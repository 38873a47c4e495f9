//! A document's bytes, with the name under which its faults are reported.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Limits, Outline, Syntax, without_bom};
use crate::diagnostic::{ErrorKind, Fault, Label, Problem};

#[derive(Clone, Debug)]
pub struct Source {
    pub name: PathBuf,
    pub bytes: Vec<u8>,
    pub syntax: Syntax,
}

impl Source {
    /// Takes the bytes for JSON, whatever the name is.
    pub fn json(name: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            syntax: Syntax::Json,
        }
    }

    pub fn read_as(self, syntax: Syntax) -> Self {
        Self { syntax, ..self }
    }

    /// Lets the text choose between JSON and YAML if the name has no extension, as that of a pipe.
    /// What starts like JSON stays JSON, since YAML would forgive its faults.
    pub fn with_syntax_of_text(self) -> Self {
        let text = without_bom(&self.bytes).trim_ascii_start();
        let has_entry = |pair: &[u8]| matches!(pair, [b':' | b'-', b' ' | b'\r' | b'\n']);
        let is_yaml = self.name.extension().is_none()
            && !matches!(text.first(), Some(b'{' | b'['))
            && text.windows(2).any(has_entry);
        if is_yaml {
            self.read_as(Syntax::Yaml)
        } else {
            self
        }
    }

    /// Reads a regular file, so that a FIFO cannot make us wait.
    pub fn read(path: &Path, limit: u64) -> Result<Self, Problem> {
        if path.metadata().is_ok_and(|metadata| !metadata.is_file()) {
            return Err(Problem::with(path, "is not a regular file").kind(ErrorKind::Io));
        }
        Self::from_reader(path, File::open(path), limit)
    }

    /// Reads at most one byte past `limit`, which is enough for the parser to refuse the document.
    pub fn from_reader(
        name: &Path,
        reader: io::Result<impl Read>,
        limit: u64,
    ) -> Result<Self, Problem> {
        let mut bytes = Vec::new();
        let read = reader.and_then(|reader| reader.take(limit + 1).read_to_end(&mut bytes));
        read.map_err(|error| Problem::unreadable(name, &error))?;
        Ok(Self {
            name: name.into(),
            bytes,
            syntax: Syntax::of(name),
        })
    }

    /// Lists the paths in a directory for which `wanted` is true, sorted. Hidden files are skipped,
    /// because editors leave them behind.
    pub fn list(directory: &Path, wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>, Problem> {
        let unreadable = |error| Problem::unreadable(directory, &error);
        let mut paths = Vec::new();
        for entry in directory.read_dir().map_err(unreadable)? {
            let path = entry.map_err(unreadable)?.path();
            if !Self::is_hidden(&path) && wanted(&path) {
                paths.push(path);
            }
        }
        paths.sort();
        Ok(paths)
    }

    /// Whether the bytes contain a word, which must not be empty.
    pub fn mentions(&self, word: &str) -> bool {
        self.bytes
            .windows(word.len())
            .any(|text| text == word.as_bytes())
    }

    /// The bytes that stay the same whichever line ends git gives the file.
    pub fn bytes_without_carriage_returns(&self) -> impl Iterator<Item = u8> {
        self.bytes.iter().copied().filter(|byte| *byte != b'\r')
    }

    pub fn is_hidden(path: &Path) -> bool {
        path.file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    /// Resolves all symlinks in a path.
    pub fn real(path: &Path) -> Result<PathBuf, Problem> {
        path.canonicalize()
            .map_err(|error| Problem::unreadable(path, &error))
    }

    pub fn parse(&self, limits: Limits) -> Result<Value, Problem> {
        super::parse(&self.bytes, self.syntax, limits)
            .map_err(|fault| Problem::new(&self.name, *fault))
    }

    pub fn read_and_parse(path: &Path, limits: Limits) -> Result<(Self, Value), Problem> {
        let source = Self::read(path, limits.bytes)?;
        let value = source.parse(limits)?;
        Ok((source, value))
    }

    /// Adds the file's name and a position to each fault, and sorts them by position.
    pub fn problems<C: Into<Label>>(&self, mut faults: Vec<Fault<C>>) -> Vec<Problem> {
        Outline::locate(&self.bytes, self.syntax, &mut faults);
        faults.sort_by_key(Fault::order);
        let problem = |fault| Problem::new(&self.name, fault);
        faults.into_iter().map(problem).collect()
    }
}
