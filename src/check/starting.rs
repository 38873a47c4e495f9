//! The public interface for recording a start.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::record::{self, StartPlace};
use super::task::Task;
use super::tree::Root;
use crate::diagnostic::{Error, Problem};
use crate::document::{Source, Syntax};
use crate::os::fs::{self, Watcher};

/// What `handoff start` does: it records the tree before the work. [`Run`](super::Run) has an
/// example.
#[derive(Clone, Debug)]
pub struct Start {
    root: PathBuf,
    task: Source,
    record: Option<PathBuf>,
    may_replace: bool,
}

/// A start that has been recorded.
#[derive(Debug)]
pub struct Started {
    path: PathBuf,
    files: usize,
    pub(crate) problems: Vec<Problem>,
}

impl Start {
    /// `task` is YAML or JSON. A check must be given the very same bytes.
    pub fn new(root: impl Into<PathBuf>, task: &[u8]) -> Self {
        Self::of_source(
            root.into(),
            Source::json("task", task).read_as(Syntax::Yaml),
        )
    }

    /// Writes the record here, instead of to `.handoff/start.json` under the root. The copies of the
    /// tests go into a directory beside it.
    pub fn start_record(self, path: impl Into<PathBuf>) -> Self {
        Self {
            record: Some(path.into()),
            ..self
        }
    }

    /// Whether to replace a record that is there, which accepts every change so far.
    pub fn replace(self, may_replace: bool) -> Self {
        Self {
            may_replace,
            ..self
        }
    }

    /// Reads the tree, and writes the record.
    pub fn write(&self) -> Result<Started, Error> {
        self.write_watched(None)
    }

    pub(crate) fn of_source(root: PathBuf, task: Source) -> Self {
        Self {
            root,
            task,
            record: None,
            may_replace: false,
        }
    }

    pub(crate) fn write_watched(&self, watcher: Watcher<'_>) -> Result<Started, Error> {
        let task = Task::read(&self.task)?;
        let root = Root::open(&self.root)?;
        let place = StartPlace::new(&root, self.record.as_deref());
        let default = || fs::normalise(&self.root.join(&place.path));
        let path = self.record.clone().unwrap_or_else(default);
        place.confirm_free(&path, &task.name, self.may_replace)?;

        let now = SystemTime::now();
        let start = record::Start::take(&root, &task, watcher)?;
        Error::if_any(start.idle_keeps()?)?;
        let written = place.write(
            &start.record(now),
            &start.files_to_copy()?,
            self.may_replace,
        );
        written.map_err(|error| Problem::unwritable(&path, &error))?;
        Ok(Started {
            path,
            files: start.paths().count(),
            problems: start
                .changing()
                .into_iter()
                .chain(start.unusable_schemas())
                .collect(),
        })
    }
}

impl Started {
    /// Where the record is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// How many entries it has.
    pub fn files(&self) -> usize {
        self.files
    }

    /// What will keep a check from passing, such as a file that never stops changing.
    pub fn warnings(&self) -> Vec<String> {
        self.problems.iter().map(Problem::to_string).collect()
    }
}
