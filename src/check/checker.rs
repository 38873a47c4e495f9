//! The public interface for checking work, and what the command and the gate add to it.

use std::path::{Path, PathBuf};

use super::limits::TASK_LIMITS;
use super::reading::{Reading, Request, WithoutStart};
use super::report::shell::Commands;
use super::report::{Blocked, Report};
use super::review::{self, Review};
use super::task::Task;
use crate::diagnostic::Error;
use crate::document::{Source, Syntax};
use crate::os::fs::{Sha256, Watcher};

/// What `handoff check` does. It writes nothing, starts no process and reads no environment
/// variable.
#[derive(Clone, Debug)]
pub struct Check(Request);

/// A report, and whether the worker changed anything at all.
pub struct ReportAndTreeState {
    pub report: Report,
    /// This is also false if it could not be determined.
    pub is_tree_unchanged: bool,
}

impl Check {
    /// `task` is YAML or JSON, of either version. `root` may be relative, or reached through
    /// symlinks.
    pub fn new(root: impl Into<PathBuf>, task: &[u8]) -> Self {
        let task = Source::json("task", task).read_as(Syntax::Yaml);
        Self::of_source(&root.into(), task, None, Commands::default())
    }

    /// Uses this start record, which must exist, instead of `.handoff/start.json` under the root.
    pub fn start_record(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.start_record = Some(path.into());
        self
    }

    /// Every failure, a malformed task included, comes back in the report.
    pub fn run(&self) -> Report {
        self.run_watched(None)
    }

    /// Reads the work for the signer of the `approval` criterion with this id, as `handoff approve`
    /// does.
    pub fn review(&self, id: &str) -> Result<Review, Error> {
        self.review_watched(id, None)
    }

    pub(crate) fn of_source(
        root: &Path,
        task: Source,
        start: Option<&Path>,
        commands: Commands,
    ) -> Self {
        Self(Request {
            root: root.into(),
            task,
            start_record: start.map(Into::into),
            commands,
        })
    }

    pub(crate) fn review_watched(&self, id: &str, watcher: Watcher<'_>) -> Result<Review, Error> {
        let task = Task::read(&self.0.task)?;
        let criterion = review::criterion_named(id, &task)?.clone();
        let reading = self.0.read(&task, WithoutStart::Fail, watcher)?;
        Review::new(task, criterion, reading)
    }

    pub(crate) fn run_watched(&self, watcher: Watcher<'_>) -> Report {
        self.report(|task| self.0.read(task, WithoutStart::Block, watcher))
    }

    /// Like [`Self::run`], and also compares the whole tree with the start record.
    pub(crate) fn run_and_compare(&self) -> ReportAndTreeState {
        let mut is_tree_unchanged = false;
        let report = self.report(|task| {
            let reading = self.0.read(task, WithoutStart::Block, None);
            let compared = self.0.is_tree_unchanged(task, reading.as_ref().ok());
            is_tree_unchanged = compared.unwrap_or(false);
            reading
        });
        ReportAndTreeState {
            report,
            is_tree_unchanged,
        }
    }

    fn report(&self, read: impl FnOnce(&Task) -> Result<Reading, Blocked>) -> Report {
        let bytes = &self.0.task.bytes;
        match Task::read(&self.0.task) {
            Ok(task) => {
                let results = read(&task).map(|reading| reading.results);
                Report::new(Some(task.id()), Some(task.sha256), results)
            }
            Err(blocked) => {
                // A task past the limit may not have been read to its end.
                let is_whole = bytes.len() as u64 <= TASK_LIMITS.bytes;
                Report::new(None, is_whole.then(|| Sha256::of(bytes)), Err(blocked))
            }
        }
    }
}
