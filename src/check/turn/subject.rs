//! One root, and the task that its work is held to.

use std::path::PathBuf;
use std::sync::Arc;

use super::kept_start::KeptStart;
use crate::check::origin::OriginChoice;
use crate::check::reading::Request;
use crate::check::record::Receipt;
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::task::Task;
use crate::check::tree::{Difference, Root};
use crate::document::Source;
use crate::os::fs::Digests;
use crate::wire::task_2::{Run, Task2};

pub struct Subject {
    pub root: PathBuf,
    pub task: Source,
    /// They go into the commands that the agent is told to run.
    pub run_flags: Vec<String>,
    /// False for a difference that the host made.
    pub is_work: fn(&Difference) -> bool,
    pub digests: Option<Arc<Digests>>,
}

/// What an agent needs to know of a task before it begins.
#[derive(Default)]
pub struct RunAdvice {
    pub run_lines: Vec<String>,
    pub protects_tests: bool,
}

impl Subject {
    pub fn advice(&self) -> Result<RunAdvice, Blocked> {
        let task = Task::read(&self.task)?;
        let Some(task) = task.version_2() else {
            return Ok(RunAdvice::default());
        };
        let commands = self.commands();
        Ok(RunAdvice {
            run_lines: task.runs().map(|run| commands.run(task, run)).collect(),
            protects_tests: task.has_suite(),
        })
    }

    /// Whether a run with `results` has no receipt that shows what fails already.
    pub fn lacks_baseline(&self) -> Result<bool, Blocked> {
        let (task, root) = (Task::read(&self.task)?, Root::open(&self.root)?);
        let has_baseline = |run: &Run| {
            let receipt = Receipt::load(&root, &run.id, None).content;
            receipt.is_ok_and(|record| record.can_be_baseline_of(run))
        };
        let mut runs = task.version_2().into_iter().flat_map(Task2::runs);
        Ok(runs.any(|run| run.results.is_some() && !has_baseline(run)))
    }

    pub(super) fn open(&self) -> Result<(Root, Task), Blocked> {
        let task = Task::read(&self.task)?;
        let root = self.request(OriginChoice::Record(None)).open_root()?;
        Ok((root, task))
    }

    pub(super) fn request_from(&self, start: &KeptStart) -> Request {
        self.request(OriginChoice::Record(Some(start.path.clone())))
    }

    pub(super) fn request(&self, origin: OriginChoice) -> Request {
        Request {
            root: self.root.clone(),
            task: self.task.clone(),
            origin,
            commands: self.commands(),
            is_work: self.is_work,
            digests: self.digests.clone(),
        }
    }

    fn commands(&self) -> Commands {
        Commands {
            flags: self.run_flags.clone(),
            ..Commands::default()
        }
    }
}
