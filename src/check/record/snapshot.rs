//! A start record that a program keeps for itself, as the gate does for each turn.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::SystemTime;

use super::start;
use super::write::{Purpose, RecordDraft};
use crate::check::report::Blocked;
use crate::check::task::Task;
use crate::check::tree::{Root, entries};
use crate::diagnostic::Problem;
use crate::document::Source;
use crate::os::fs::{Entry, Sha256};

/// The tree as it is now.
pub struct Snapshot {
    task: Task,
    task_sha256: Sha256,
    entries: Vec<Entry>,
    /// The `keep` patterns that match nothing. `handoff start` refuses those, but here earlier
    /// work may have removed their files, and that must not switch the other criteria off.
    pub warnings: Vec<Problem>,
}

impl Snapshot {
    pub fn take(root: &Path, source: &Source) -> Result<Self, Vec<Problem>> {
        let task = Task::read(source)?;
        let entries = entries::read_whole(&Root::open(root)?.dir, &task)?;
        let mut warnings = Vec::new();
        if let Task::Two(task) = &task {
            let paths = entries.iter().map(|entry| entry.path.as_str());
            warnings = Blocked(start::unmatched_keeps(task, &source.name, paths)?).into();
        }
        Ok(Self {
            task,
            task_sha256: Sha256::of(&source.bytes),
            entries,
            warnings,
        })
    }

    pub fn has_entries_under(&self, folder: &Path) -> bool {
        self.entries
            .iter()
            .any(|entry| Path::new(&entry.path).starts_with(folder))
    }

    pub fn write(&self, file: &mut File, time: SystemTime) -> io::Result<()> {
        let Self {
            task,
            task_sha256,
            entries,
            warnings: _,
        } = self;
        RecordDraft {
            task_id: task.id(),
            task_sha256: *task_sha256,
            time,
            purpose: Purpose::Start,
            entries,
        }
        .write(file)
    }
}

/// Fails unless the task is valid, and `record` is a start record.
pub fn confirm_record(root: &Path, task: &Source, record: &Path) -> Result<(), Vec<Problem>> {
    Task::read(task)?;
    start::load(&Root::open(root)?, Some(record), true)?;
    Ok(())
}
