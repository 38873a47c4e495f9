//! The root directory of the work, and where its records are. No symlink under `.handoff` is
//! followed.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::subtrees::STATE_DIRECTORY;
use crate::check::report::{Blocked, Finding};
use crate::diagnostic::text;
use crate::git::GITIGNORE;
use crate::os::fs::{self, Digests, Dir, OpenFile, Staged};
use crate::wire::common::Id;
use crate::wire::record::MAX_RECORD_BYTES;

/// The names in the state directory.
pub const START_RECORD: &str = "start.json";
const START_COPIES: &str = "start.json.copies";
const RECEIPTS: &str = "receipts";
const REPORTS: &str = "reports";

#[derive(Debug)]
pub struct Root {
    pub dir: Dir,
    /// It has no symlink in it.
    pub path: PathBuf,
    /// Those that a listing of it may reuse. Only the gate has any.
    pub digests: Option<Arc<Digests>>,
}

/// Returns the path of a criterion's record, relative to the root.
pub fn receipt_path(criterion: &Id) -> PathBuf {
    receipts_directory().join(format!("{criterion}.json"))
}

pub fn receipts_directory() -> PathBuf {
    Path::new(STATE_DIRECTORY).join(RECEIPTS)
}

impl Root {
    pub fn open(named: &Path) -> Result<Self, Blocked> {
        let open = || {
            let path = fs::or_here(named).canonicalize()?;
            if !path.is_dir() {
                return Err(io::Error::from(io::ErrorKind::NotADirectory).into());
            }
            Ok(Self {
                dir: Dir::following_links(&path)?,
                path,
                digests: None,
            })
        };
        open().map_err(|error: fs::Error| {
            let message = format!("the root, {}, {error}", text::path(fs::or_here(named)));
            Finding::unreadable(&error, message, "name the directory that contains the work").into()
        })
    }

    /// The directory that holds a file, whose path is from the root.
    pub fn directory_of(&self, file: &Path) -> Result<Dir, fs::Error> {
        self.dir.descend(file.parent().unwrap_or(file), |_| Ok(()))
    }

    pub fn open_record(&self, record: &Path) -> Result<OpenFile, fs::Error> {
        self.directory_of(record)?
            .open_regular(record.file_name().unwrap_or_default(), MAX_RECORD_BYTES)
    }

    /// Like [`Self::directory_of`], but creates what is missing, including the `.gitignore` in
    /// `.handoff`.
    pub fn make_directory_of(&self, record: &Path) -> Result<Dir, fs::Error> {
        let mut dir = self.dir.child_or_new(STATE_DIRECTORY.as_ref())?;
        let gitignore = GITIGNORE.as_ref();
        if matches!(dir.inspect(gitignore), Err(fs::Error::Missing)) {
            let rules = rules_for_state(&dir)?;
            Staged::within(dir.duplicate()?, gitignore, |file| {
                file.write_all(rules.as_bytes())
            })?
            .replace()?;
        }
        for name in record.parent().unwrap_or(record).iter().skip(1) {
            dir = dir.child_or_new(name)?;
        }
        Ok(dir)
    }
}

/// Git takes an ignored file for disposable, so a user's own files there are left out of the rules.
fn rules_for_state(dir: &Dir) -> Result<String, fs::Error> {
    let ours = [GITIGNORE, START_RECORD, START_COPIES, RECEIPTS, REPORTS];
    let mut has_others = false;
    dir.list(|found| {
        has_others |= !ours.iter().any(|name| found.name == *name) && !fs::is_temporary(found.name);
        Ok::<_, fs::Error>(())
    })?;
    Ok(match has_others {
        true => ours.map(|name| format!("/{name}\n")).concat(),
        false => "*\n".into(),
    })
}
