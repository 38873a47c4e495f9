//! Finds the inputs that a build tool may take for unchanged.
//!
//! A file that is moved back into place keeps its old mtime. Tools such as make and Cargo then
//! reuse what they built from the file that was there in between, and the run succeeds on code that
//! is not in the tree.

use std::path::Path;

use super::read::Record;
use crate::check::record;
use crate::check::tree::{Root, entries};
use crate::os::fs::{Entry, Stat};

/// The receipt that a new run is about to replace.
pub struct LastRun {
    record: Record,
    written: Stat,
}

impl LastRun {
    /// Returns None if there is no usable receipt.
    pub fn load(root: &Root, receipt: &Path) -> Option<Self> {
        let file = root.open_record(receipt).ok()?;
        Some(Self {
            written: file.stat(),
            record: record::read(&mut file.into_reader()).ok()?,
        })
    }

    /// Returns the inputs whose content has changed since this run, but whose mtime is older than
    /// the run.
    pub fn backdated(&self, root: &Root, inputs: &[Entry]) -> Vec<String> {
        let mut found = Vec::new();
        for difference in entries::differences(self.record.entries(), inputs) {
            let path = Path::new(difference.path);
            if difference.before.is_some()
                && difference.has_new_content()
                && let Ok(stat) = root
                    .directory_of(path)
                    .and_then(|dir| dir.inspect(path.file_name().unwrap_or_default()))
                && stat.mtime < self.written.mtime
            {
                found.push(difference.path.to_owned());
            }
        }
        found
    }
}
