//! The copies of the tests and of the receipts that a start keeps beside its record, each named by
//! its digest.
//!
//! They are not synced to disk, since each is checked against the record when it is read.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::check::report::Finding;
use crate::diagnostic::text;
use crate::document;
use crate::git::GITIGNORE;
use crate::os::fs::{self, Dir, Keep, OpenFile, Sha256, TreeError, spelling};
use crate::testing::Content;
use crate::testing::limits::MAX_FILE_BYTES;
use crate::wire::common::CheckCode;
use crate::wire::record::MAX_RECORD_BYTES;

/// An empty file with this after the digest stands for a file that no comparison would look into.
const NOT_KEPT: &str = ".not-kept";

/// A file of the start that needs a copy.
pub struct Wanted<'a> {
    pub path: &'a str,
    pub sha256: Sha256,
    pub kind: CopyOf,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CopyOf {
    Code,
    /// It is kept only to show its lines.
    Data,
    Receipt,
}

impl CopyOf {
    fn max_bytes(self) -> u64 {
        match self {
            Self::Code | Self::Data => MAX_FILE_BYTES,
            Self::Receipt => MAX_RECORD_BYTES,
        }
    }
}

pub struct Copies {
    dir: Result<Dir, fs::Error>,
    /// The directory, as messages name it.
    shown: PathBuf,
}

/// Returns the path of the directory for a record's copies.
pub fn directory_for(record: &Path) -> PathBuf {
    record.with_added_extension("copies")
}

impl Copies {
    /// `parent` is the directory of the record. Nothing is reported until a copy is read.
    pub fn beside(record: &Path, parent: Result<Dir, fs::Error>) -> Self {
        let shown = directory_for(record);
        Self {
            dir: parent.and_then(|parent| parent.child(shown.file_name().unwrap_or_default())),
            shown,
        }
    }

    /// Reads what the file at `path` had at the start.
    pub fn read(&self, path: &str, sha256: Sha256) -> Result<Content, Finding> {
        self.take(path, |dir| read_copy(dir, sha256, CopyOf::Code))
    }

    /// Opens the receipt that was at `path` at the start.
    pub fn open_receipt(&self, path: &str, sha256: Sha256) -> Result<OpenFile, Finding> {
        self.take(path, |dir| {
            let copy = dir.open_regular(sha256.to_string().as_ref(), MAX_RECORD_BYTES)?;
            let is_intact = copy.measure(Keep::Nothing)?.sha256 == sha256;
            is_intact.then_some(copy).ok_or(fs::Error::Changed)
        })
    }

    fn take<T>(
        &self,
        path: &str,
        read: impl FnOnce(&Dir) -> Result<T, fs::Error>,
    ) -> Result<T, Finding> {
        let why = match self.dir.as_ref().map(read) {
            Ok(Ok(content)) => return Ok(content),
            Ok(Err(fs::Error::Changed | fs::Error::TooLarge { .. })) => "was altered".into(),
            Ok(Err(error)) => error.to_string(),
            Err(error) => error.to_string(),
        };
        let message = format!(
            "cannot be compared with the start, since its copy in {} {why}",
            text::path(&self.shown)
        );
        let help = "keep that directory beside the start record; to get it back, record the start \
                    again on the tree as it was before the work";
        let finding = Finding::new(CheckCode::StartInvalid, message, help).about(path);
        Err(finding.with_safe_message(
            "cannot be compared, since its copy from the start is missing or altered",
        ))
    }
}

/// Writes the copies that are missing or damaged. `parent` is the directory of the record.
pub fn write(root: &Dir, wanted: &[Wanted<'_>], parent: &Dir, record: &Path) -> io::Result<()> {
    if wanted.is_empty() {
        return Ok(());
    }
    let dir = parent.child_or_new(directory_for(record).file_name().unwrap_or_default())?;
    dir.write_new(GITIGNORE.as_ref(), b"*\n", false)?;
    let mut seen = HashSet::default();
    let distinct = Vec::from_iter(
        wanted
            .iter()
            .filter(|file| seen.insert(file.sha256.to_string())),
    );
    let paths = Vec::from_iter(distinct.iter().map(|file| file.path));
    let written = fs::visit(root, &paths, |from, name, path| {
        let file = distinct[paths.binary_search(&path).map_err(|_| fs::Error::Missing)?];
        if read_copy(&dir, file.sha256, file.kind).is_ok() {
            return Ok(Ok(()));
        }
        let (bytes, is_private) = match from.open_regular(name, file.kind.max_bytes()) {
            Ok(open) => (Some(open.bytes()?), open.stat().is_private),
            Err(fs::Error::TooLarge { .. }) => (None, false),
            Err(error) => return Err(error),
        };
        Ok(match bytes {
            Some(bytes) if Sha256::of(&bytes) != file.sha256 => return Err(fs::Error::Changed),
            Some(bytes) if file.kind != CopyOf::Data || document::plain_text(&bytes).is_ok() => {
                dir.write_new(file.sha256.to_string().as_ref(), &bytes, is_private)
            }
            _ => dir.write_new(&stand_in_name(file.sha256), b"", false),
        })
    });
    let unreadable = |path: &str, error: &fs::Error| {
        io::Error::other(format!(
            "{} {error}",
            text::path(spelling::for_people(path))
        ))
    };
    let written = written.map_err(|error| match error {
        TreeError::Unusable { path, error } => unreadable(&path, &error),
        _ => io::Error::other("the tests cannot be copied"),
    })?;
    for (path, written) in paths.iter().zip(written) {
        written.ok_or_else(|| unreadable(path, &fs::Error::Missing))??;
    }
    Ok(())
}

/// Removes the copies of an earlier record. One that stays only takes room.
pub fn remove_others(kept: impl Iterator<Item = Sha256>, parent: &Dir, record: &Path) {
    let Ok(dir) = parent.child(directory_for(record).file_name().unwrap_or_default()) else {
        return;
    };
    let kept = HashSet::<String>::from_iter(kept.map(|sha256| sha256.to_string()));
    let mut others = Vec::new();
    let _ = dir.list(|found| {
        let digest = found
            .name
            .to_str()
            .unwrap_or_default()
            .trim_end_matches(NOT_KEPT);
        if !kept.contains(digest) && Sha256::from_hex(digest).is_some() {
            others.push(found.name.to_owned());
        }
        Ok::<_, fs::Error>(())
    });
    for name in others {
        let _ = dir.remove(&name);
    }
}

pub(super) fn read_copy(dir: &Dir, sha256: Sha256, kind: CopyOf) -> Result<Content, fs::Error> {
    match dir.open_regular(OsStr::new(&sha256.to_string()), kind.max_bytes()) {
        Err(fs::Error::Missing) => dir
            .inspect(&stand_in_name(sha256))
            .map(|_| Content::NotKept),
        copy => {
            let bytes = copy?.bytes()?;
            (Sha256::of(&bytes) == sha256)
                .then_some(Content::Bytes(bytes))
                .ok_or(fs::Error::Changed)
        }
    }
}

pub(super) fn stand_in_name(sha256: Sha256) -> OsString {
    format!("{sha256}{NOT_KEPT}").into()
}
