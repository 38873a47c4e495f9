//! Opens the files that criteria name, and checks that they are the ones that were hashed with the
//! tree.

use std::ffi::OsStr;

use super::entries::{self, TREE_LIMITS};
use super::scope::is_never_in_tree;
use crate::check::paths;
use crate::check::report::{Blocked, Finding, quoted};
use crate::diagnostic::Fault;
use crate::document::accents;
use crate::os::fs::{
    self, Dir, Entry, EntryState, FileKind, Keep, Measurement, OpenFile, Sha256, Stat, Survey,
    TreeError,
};
use crate::wire::common::CheckCode;
use crate::wire::task_2::MAX_EVIDENCE_BYTES;

/// Why a path gives no evidence.
pub enum Unusable {
    /// The criterion fails.
    Fails(Finding),
    Blocks(Blocked),
}

impl From<TreeError> for Unusable {
    fn from(error: TreeError) -> Self {
        Self::Blocks(error.into())
    }
}

impl From<Blocked> for Unusable {
    fn from(blocked: Blocked) -> Self {
        Self::Blocks(blocked)
    }
}

impl From<Finding> for Unusable {
    fn from(finding: Finding) -> Self {
        Self::Fails(finding)
    }
}

/// Gives a criterion access to files.
pub struct Evidence<'a> {
    pub root: &'a Dir,
    /// The entries that have been hashed.
    pub entries: &'a [Entry],
    /// Whether `entries` is the whole tree.
    pub is_whole: bool,
    /// Returns the hint for a path that is missing.
    pub advice: &'a (dyn Fn(&str) -> String + Sync),
}

/// A regular file in the tree. Only [`Evidence::open`] makes one.
pub struct EvidenceFile<'a> {
    evidence: &'a Evidence<'a>,
    path: &'a str,
    file: OpenFile,
}

pub struct EvidenceBytes {
    pub bytes: Vec<u8>,
    pub sha256: Sha256,
}

impl Evidence<'_> {
    pub fn open<'a>(&'a self, path: &'a str) -> Result<EvidenceFile<'a>, Unusable> {
        let dir = self.folder_of(path)?;
        let name = OsStr::new(paths::name(path));
        let stat = self.inspect(&dir, path, path)?;
        let other_kind = match stat.kind {
            FileKind::File => {
                let file = dir
                    .open(name, stat)
                    .map_err(|error| self.unusable(path, error))?;
                return Ok(EvidenceFile {
                    evidence: self,
                    path,
                    file,
                });
            }
            FileKind::Symlink => "is a symlink, which is never followed",
            FileKind::Directory => "is a directory, not a file",
            FileKind::Other => "is a FIFO, a socket or a device, not a regular file",
        };
        Err(Finding::new(
            CheckCode::EvidenceInvalid,
            other_kind,
            "put a regular file there",
        )
        .about(path)
        .into())
    }

    /// Lists the entries under a directory, and fails if there are none. Returns None if the path
    /// is not a directory.
    pub fn list(&self, path: &str) -> Result<Option<Vec<String>>, Unusable> {
        if self.inspect(&self.folder_of(path)?, path, path)?.kind != FileKind::Directory {
            return Ok(None);
        }
        let found: Vec<_> = if self.is_whole {
            entries::within(self.entries, path)
                .map(|entry| entry.path.clone())
                .collect()
        } else {
            let filter = |path: &str, _| !is_never_in_tree(path);
            let survey = Survey::new(self.root, path, &filter, TREE_LIMITS)?;
            survey.confirm()?;
            survey.paths().map(str::to_owned).collect()
        };
        if found.is_empty() {
            return Err(self.missing(path, "is an empty directory"));
        }
        Ok(Some(found))
    }

    fn folder_of(&self, path: &str) -> Result<Dir, Unusable> {
        let mut dir = self
            .root
            .duplicate()
            .map_err(|error| self.unusable(path, error))?;
        for above in paths::directories_above(path) {
            let name = OsStr::new(paths::name(above));
            dir = match self.inspect(&dir, above, path)?.kind {
                FileKind::Directory => dir
                    .child(name)
                    .map_err(|error| self.unusable(path, error))?,
                FileKind::Symlink => {
                    let message = format!(
                        "lies behind the symlink {}, which is never followed",
                        quoted(above)
                    );
                    return Err(Finding::new(
                        CheckCode::EvidenceInvalid,
                        message,
                        "put a real directory there",
                    )
                    .about(path)
                    .into());
                }
                FileKind::File | FileKind::Other => {
                    return Err(self.missing(
                        path,
                        &format!("is missing, since {} is not a directory", quoted(above)),
                    ));
                }
            };
        }
        Ok(dir)
    }

    /// Inspects `step`, which lies in `dir` and is `path` or a directory above it.
    fn inspect(&self, dir: &Dir, step: &str, path: &str) -> Result<Stat, Unusable> {
        let name = paths::name(step);
        let exists = |form: &String| dir.inspect(form.as_ref()).is_ok();
        match dir.inspect(name.as_ref()) {
            Err(fs::Error::Missing) if accents::other_forms(name).iter().any(exists) => {
                let finding = Finding::new(CheckCode::EvidenceMissing, "is missing", accents::HELP);
                Err(finding.about(path).into())
            }
            inspected => inspected.map_err(|error| self.unusable(path, error)),
        }
    }

    fn unusable(&self, path: &str, error: fs::Error) -> Unusable {
        match error {
            fs::Error::Missing => self.missing(path, "is missing"),
            error => TreeError::at(path, error).into(),
        }
    }

    fn missing(&self, path: &str, message: &str) -> Unusable {
        Finding::new(CheckCode::EvidenceMissing, message, (self.advice)(path))
            .about(path)
            .into()
    }
}

impl EvidenceFile<'_> {
    pub fn size(&self) -> u64 {
        self.file.stat().size
    }

    /// Reads the file, and fails unless its bytes are those that were hashed with the tree.
    pub fn read(&self) -> Result<EvidenceBytes, Unusable> {
        if self.size() <= MAX_EVIDENCE_BYTES
            && let Measurement {
                bytes: Some(bytes),
                sha256,
                ..
            } = self.measure(Keep::UpTo(MAX_EVIDENCE_BYTES))?
        {
            return Ok(EvidenceBytes { bytes, sha256 });
        }
        let message = format!(
            "has {} bytes, and at most {MAX_EVIDENCE_BYTES} are parsed",
            self.size()
        );
        let finding = Finding::new(
            CheckCode::EvidenceInvalid,
            message,
            "check a smaller file, such as a summary",
        );
        Err(finding.about(self.path).into())
    }

    /// Hashes the file, whatever its size.
    pub fn sha256(&self) -> Result<Sha256, Unusable> {
        Ok(self.measure(Keep::Nothing)?.sha256)
    }

    fn measure(&self, keep: Keep) -> Result<Measurement, Unusable> {
        let measurement = self
            .file
            .measure(keep)
            .map_err(|error| TreeError::at(self.path, error))?;
        let is_same = match entries::state_at(self.evidence.entries, self.path) {
            Some(EntryState::File { sha256, .. }) => sha256 == measurement.sha256,
            Some(EntryState::Symlink { .. } | EntryState::Special) => false,
            None => !self.evidence.is_whole,
        };
        if is_same {
            Ok(measurement)
        } else {
            Err(TreeError::at(self.path, fs::Error::Changed).into())
        }
    }

    /// Returns the finding for a file that cannot be parsed.
    pub fn invalid<C>(&self, fault: &Fault<C>) -> Finding {
        Finding::of_fault(CheckCode::EvidenceInvalid, fault, "have it written again")
            .about(self.path)
    }
}
