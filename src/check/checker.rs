//! Runs one check: it reads the task, the start record and the tree, and then has `work.rs`
//! judge the criteria.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::criteria::{Work, load_receipt};
use super::record::{Record, start};
use super::report::{Blocked, CriterionResult, Finding, Report, shell, version_1};
use super::review::{self, Reading, Review};
use super::task::{TASK_LIMITS, Task};
use super::tree::{Root, Scope, Subtrees, entries};
use crate::diagnostic::Problem;
use crate::document::{Source, Syntax};
use crate::os::fs::{Entry, Sha256, Watcher};
use crate::os::parallel;
use crate::wire::Valid;
use crate::wire::common::CheckCode;
use crate::wire::task_2::Task2;
use crate::{Error, delivery};

const RESTORE_TASK: &str =
    "restore it; only whoever set the task may change it, and must then record a new start";

/// What `handoff check` does. It writes nothing, starts no process and reads no environment
/// variable.
#[derive(Clone, Debug)]
pub struct Check {
    root: PathBuf,
    task: Source,
    start_record: Option<PathBuf>,
    /// The flags that make `handoff run` find this task and root. They go into the commands that
    /// findings suggest.
    run_flags: Vec<String>,
    /// The same flags for `handoff approve`.
    approve_flags: Vec<String>,
}

/// What a `changes` criterion does if the start record is not in its default place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WithoutStart {
    Block,
    /// A reviewer's clone has no `.handoff`, and can still be approved.
    Fail,
}

/// A report, and whether the worker changed anything at all.
pub struct ReportAndTreeState {
    pub report: Report,
    /// This is also false if it could not be determined.
    pub is_tree_unchanged: bool,
}

/// The results of the criteria, and what was read to judge them.
struct Judged {
    results: Vec<CriterionResult>,
    start: Option<Record>,
    /// None if the criteria did not need it.
    whole_tree: Option<Vec<Entry>>,
}

impl Check {
    /// `task` is YAML or JSON, of either version. `root` may be relative, or reached through
    /// symlinks.
    pub fn new(root: impl Into<PathBuf>, task: &[u8]) -> Self {
        Self::of_source(
            root.into(),
            Source {
                name: "task".into(),
                bytes: task.into(),
                syntax: Syntax::Yaml,
            },
            Vec::new(),
        )
    }

    /// Uses this start record, which must exist, instead of `.handoff/start.json` under the root.
    pub fn start_record(self, path: impl Into<PathBuf>) -> Self {
        Self {
            start_record: Some(path.into()),
            ..self
        }
    }

    /// Every failure, a malformed task included, comes back in the report.
    pub fn run(&self) -> Report {
        self.run_watched(None)
    }

    /// Reads the work for the signer of the `approval` criterion with this id, as `handoff approve`
    /// does.
    pub fn review(&self, id: &str) -> Result<Review, Error> {
        self.review_watched(id, None).map_err(Error)
    }

    pub(crate) fn of_source(root: PathBuf, task: Source, run_flags: Vec<String>) -> Self {
        Self {
            root,
            task,
            start_record: None,
            approve_flags: run_flags.clone(),
            run_flags,
        }
    }

    /// Like [`Self::start_record`], for a path that the user typed. The command that a reviewer is
    /// told to run gets it too.
    pub(crate) fn typed_start_record(mut self, path: &Path) -> Self {
        self.approve_flags
            .extend([shell::START_FLAG.into(), shell::path_argument(path)]);
        self.start_record(path)
    }

    pub(crate) fn review_watched(
        &self,
        id: &str,
        watcher: Watcher<'_>,
    ) -> Result<Review, Vec<Problem>> {
        let Task::Two(task) = Task::read(&self.task)? else {
            let problem = Problem::with(
                &self.task.name,
                "is a version 1 task, which has no `approval` criteria",
            );
            return Err(problem.into());
        };
        let criterion = review::criterion_named(id, &task, &self.task.name)?;
        let root = Root::open(&self.root)?;
        let task_sha256 = Sha256::of(&self.task.bytes);
        let Judged {
            results,
            start,
            whole_tree,
        } = self.judge_version_2(&task, task_sha256, &root, WithoutStart::Fail, watcher)?;
        let reading = Reading {
            root,
            task: &task,
            task_sha256,
            results,
            start,
            tree: whole_tree.unwrap_or_default(),
        };
        Review::new(criterion, reading, &self.task.name)
    }

    pub(crate) fn run_watched(&self, watcher: Watcher<'_>) -> Report {
        let sha256 = Sha256::of(&self.task.bytes);
        match Task::read(&self.task) {
            Ok(task) => {
                let results = self
                    .judge(&task, sha256, watcher)
                    .map(|judged| judged.results);
                Report::new(Some(task.id()), Some(sha256), results)
            }
            // A task past the limit may not have been read to its end.
            Err(blocked) if self.task.bytes.len() as u64 > TASK_LIMITS.bytes => {
                Report::new(None, None, Err(blocked))
            }
            Err(blocked) => Report::new(None, Some(sha256), Err(blocked)),
        }
    }

    /// Like [`Self::run`], and also compares the whole tree with the start record. The tree is read
    /// only once.
    pub(crate) fn run_and_compare(&self) -> ReportAndTreeState {
        let Ok(task) = Task::read(&self.task) else {
            return ReportAndTreeState {
                report: self.run(),
                is_tree_unchanged: false,
            };
        };
        let sha256 = Sha256::of(&self.task.bytes);
        let judged = self.judge(&task, sha256, None);
        let is_tree_unchanged = match &judged {
            Ok(Judged {
                start: Some(start),
                whole_tree: Some(entries),
                ..
            }) => start.entries() == entries,
            _ => self.is_tree_unchanged(&task, sha256).unwrap_or(false),
        };
        let report = Report::new(
            Some(task.id()),
            Some(sha256),
            judged.map(|judged| judged.results),
        );
        ReportAndTreeState {
            report,
            is_tree_unchanged,
        }
    }

    fn is_tree_unchanged(&self, task: &Task, sha256: Sha256) -> Result<bool, Blocked> {
        let root = Root::open(&self.root)?;
        let Some(start) = self.load_start(&root, task.id(), sha256, true)? else {
            return Ok(false);
        };
        Ok(start.entries() == entries::read_whole(&root.dir, task)?)
    }

    fn judge(&self, task: &Task, sha256: Sha256, watcher: Watcher<'_>) -> Result<Judged, Blocked> {
        let root = Root::open(&self.root)?;
        match task {
            Task::One { id } => {
                let start = self.load_start(&root, id, sha256, false)?;
                let run = delivery::Run::new(&root.path, &self.task.bytes);
                let results = version_1::results(&run, &self.task.name.to_string_lossy())?;
                Ok(Judged {
                    results,
                    start,
                    whole_tree: None,
                })
            }
            Task::Two(task) => {
                self.judge_version_2(task, sha256, &root, WithoutStart::Block, watcher)
            }
        }
    }

    /// Loads the start record, if there is one. Fails if it was made with another task.
    fn load_start(
        &self,
        root: &Root,
        id: &str,
        sha256: Sha256,
        is_needed: bool,
    ) -> Result<Option<Record>, Blocked> {
        let start = start::load(
            root,
            self.start_record.as_deref(),
            is_needed || self.start_record.is_some(),
        )?;
        if start
            .as_ref()
            .is_some_and(|start| !start.is_for_task(id, sha256))
        {
            let finding = Finding::new(
                CheckCode::TaskChanged,
                "is not the task that the start record was made with",
                RESTORE_TASK,
            );
            return Err(finding.in_file(&self.task.name.to_string_lossy()).into());
        }
        Ok(start)
    }

    fn judge_version_2(
        &self,
        task: &Valid<Task2>,
        task_sha256: Sha256,
        root: &Root,
        without_start: WithoutStart,
        watcher: Watcher<'_>,
    ) -> Result<Judged, Blocked> {
        // No `..` here: a field that is added to the schema must either be used, or be ignored on
        // purpose.
        let Task2 {
            task_id,
            criteria,
            // `Scope` applies this.
            ignore: _,
            schema_version: _,
            description: _,
            schema: _,
        } = &**task;
        let has_changes = task.changes().next().is_some();
        let needs_start = has_changes && without_start == WithoutStart::Block;
        // Reading a record takes a quarter as long as hashing its tree, so the first receipt is
        // read beside the start. Later ones wait for their turn, which bounds the memory.
        let (start, first_receipt) = parallel::join(
            || self.load_start(root, task_id, task_sha256, needs_start),
            || task.runs().next().map(|run| load_receipt(root, run)),
        );
        let start = start?;
        let needs_whole_tree =
            has_changes || first_receipt.is_some() || task.approvals().next().is_some();
        let schema_files = task.schema_files();
        let entries = if needs_whole_tree {
            let scope = Scope::new(task)?;
            entries::read(
                &root.dir,
                &|path, is_directory| scope.takes(path, is_directory),
                watcher,
            )?
        } else if start.is_some() && !schema_files.is_empty() {
            let only = Subtrees::new(schema_files.iter().copied());
            entries::read(
                &root.dir,
                &|path, is_directory| only.takes(path, is_directory),
                watcher,
            )?
        } else {
            Vec::new()
        };
        if let Some(start) = &start {
            check_schema_files(&schema_files, start, &entries)?;
        }

        let work = Work {
            task,
            task_sha256,
            root,
            start: start.as_ref(),
            entries: &entries,
            is_whole_tree: needs_whole_tree,
            run_flags: &self.run_flags,
            approve_flags: &self.approve_flags,
        };
        let results = work.judge_each(criteria, first_receipt)?;
        Ok(Judged {
            results,
            start,
            whole_tree: needs_whole_tree.then_some(entries),
        })
    }
}

/// A schema file is part of the task, so it must be as it was at the start.
fn check_schema_files(paths: &[&str], start: &Record, entries: &[Entry]) -> Result<(), Blocked> {
    let mut changed = Vec::new();
    for path in BTreeSet::from_iter(paths) {
        let before = entries::state_at(start.entries(), path);
        let after = entries::state_at(entries, path);
        if before != after {
            let message = format!(
                "is a `schemaFile` of the task, and {} after the start",
                entries::Difference {
                    path,
                    before,
                    after
                }
                .describe()
            );
            changed.push(Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK).about(path));
        }
    }
    if changed.is_empty() {
        Ok(())
    } else {
        Err(Blocked(changed))
    }
}
