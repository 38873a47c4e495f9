//! One check, in the order of its steps: the task, the start, the tree, then each criterion.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::criteria::run::{Receipt, Setting};
use super::criteria::{changes, data, file, run, tests};
use super::evidence::{Evidence, Unusable};
use super::finding::{Blocked, Code, Finding};
use super::judgement::Judgement;
use super::record::Record;
use super::report::{CriterionResult, Report};
use super::root::Root;
use super::scope::{Scope, Subtrees};
use super::task::Task;
use super::{paths, shell, start, tree, version_1};
use crate::fs::{Entry, Sha256, Watcher};
use crate::json::{Source, Syntax};
use crate::wire::Valid;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Criterion, Task2};
use crate::{delivery, parallel};

const RESTORE_TASK: &str =
    "restore it; only whoever sets the task may change it, and then runs `handoff start --force`";

/// What `handoff check` does. It writes nothing, starts no process and reads no environment variable.
#[derive(Clone, Debug)]
pub struct Check {
    root: PathBuf,
    task: Source,
    start_record: Option<PathBuf>,
    /// What the lines to type need after `handoff run`.
    run_flags: Vec<String>,
}

impl Check {
    /// `task` is YAML or JSON, of either version. `root` may be relative, or reached through symlinks.
    pub fn new(root: impl Into<PathBuf>, task: &[u8]) -> Self {
        Self::of_source(
            root.into(),
            Source { name: "task".into(), bytes: task.into(), syntax: Syntax::Yaml },
            Vec::new(),
        )
    }

    /// Uses this start record, which must exist, instead of `.handoff/start.json` under the root.
    pub fn start_record(self, path: impl Into<PathBuf>) -> Self {
        Self { start_record: Some(path.into()), ..self }
    }

    /// Every failure, a malformed task included, comes back in the report.
    pub fn run(&self) -> Report {
        self.run_watched(None)
    }

    pub(crate) fn of_source(root: PathBuf, task: Source, run_flags: Vec<String>) -> Self {
        Self { root, task, start_record: None, run_flags }
    }

    pub(crate) fn run_watched(&self, watcher: Watcher<'_>) -> Report {
        let sha256 = Sha256::of(&self.task.bytes);
        match Task::read(&self.task) {
            Ok(task) => Report::new(Some(task.id()), Some(sha256), self.judge(&task, sha256, watcher)),
            Err(blocked) => Report::new(None, Some(sha256), Err(blocked)),
        }
    }

    fn judge(
        &self,
        task: &Task,
        sha256: Sha256,
        watcher: Watcher<'_>,
    ) -> Result<Vec<CriterionResult>, Blocked> {
        let root = Root::open(&self.root)?;
        let task_name = self.task.name.to_string_lossy();
        let has_changes = matches!(task, Task::Two(task) if task.changes().next().is_some());
        let start =
            start::load(&root, self.start_record.as_deref(), has_changes || self.start_record.is_some())?;
        if start.as_ref().is_some_and(|start| !start.is_for_task(task.id(), sha256)) {
            let message = "is not the task that the start record was made with";
            return Err(Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK)
                .in_file(&task_name)
                .into());
        }
        match task {
            Task::One { .. } => {
                version_1::results(&delivery::Run::new(&root.path, &self.task.bytes), &task_name)
            }
            Task::Two(task) => self.judge_version_2(task, sha256, &root, start.as_ref(), watcher),
        }
    }

    fn judge_version_2(
        &self,
        task: &Valid<Task2>,
        task_sha256: Sha256,
        root: &Root,
        start: Option<&Record>,
        watcher: Watcher<'_>,
    ) -> Result<Vec<CriterionResult>, Blocked> {
        let is_whole = task.changes().next().is_some() || task.runs().next().is_some();
        let schema_files = task.schema_files();
        let entries = if is_whole {
            let scope = Scope::new(task)?;
            tree::read(&root.dir, &|path, is_directory| scope.takes(path, is_directory), watcher)?
        } else if start.is_some() && !schema_files.is_empty() {
            let only = Subtrees::new(schema_files.iter().copied());
            tree::read(&root.dir, &|path, is_directory| only.takes(path, is_directory), watcher)?
        } else {
            Vec::new()
        };
        if let Some(start) = start {
            check_schema_files(&schema_files, start, &entries)?;
        }

        let advice = |path: &str| self.advice(task, path);
        let evidence = Evidence { root: &root.dir, entries: &entries, is_whole, advice: &advice };
        let mut results = Vec::new();
        for criterion in &task.criteria {
            let judgement = match criterion {
                Criterion::Changes(criterion) => changes::judge(
                    criterion,
                    task,
                    start.ok_or_else(|| start::missing(&root.start_place(None)))?,
                    &entries,
                )?,
                Criterion::Run(criterion) => {
                    let run_line = shell::run_line(&self.run_flags, &criterion.command);
                    let setting = Setting { task, task_sha256, entries: &entries, run_line };
                    run::judge(criterion, &Receipt::load(root, criterion), &setting)?
                }
                Criterion::Tests(criterion) => or_failed(tests::judge(criterion, &evidence))?,
                Criterion::Data(criterion) => {
                    or_failed(parallel::with_deep_stack(|| data::judge(criterion, &evidence)))?
                }
                Criterion::File(criterion) => or_failed(file::judge(criterion, &evidence))?,
            };
            results.push(CriterionResult::new(criterion, judgement));
        }
        Ok(results)
    }

    /// How to come by evidence that is missing.
    fn advice(&self, task: &Task2, path: &str) -> String {
        match task.runs().find(|run| run.output_paths().any(|output| paths::is_within(path, output))) {
            Some(run) => format!(
                "the run `{}` should write it: {}",
                run.id,
                shell::run_line(&self.run_flags, &run.command)
            ),
            None => "create it at this path from the root".into(),
        }
    }
}

/// A schema file is part of the task, so it must be as it was at the start.
fn check_schema_files(paths: &[&str], start: &Record, entries: &[Entry]) -> Result<(), Blocked> {
    let mut changed = Vec::new();
    for path in BTreeSet::from_iter(paths) {
        let (before, after) = (tree::state_at(start.entries(), path), tree::state_at(entries, path));
        if before != after {
            let message = format!(
                "is a `schemaFile` of the task, and {} after the start",
                tree::Difference { path, before, after }.describe()
            );
            changed.push(Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK).about(path));
        }
    }
    if changed.is_empty() { Ok(()) } else { Err(Blocked(changed)) }
}

/// A criterion without its evidence fails.
fn or_failed(judged: Result<Judgement, Unusable>) -> Result<Judgement, Blocked> {
    match judged {
        Ok(judgement) => Ok(judgement),
        Err(Unusable::Blocks(blocked)) => Err(blocked),
        Err(Unusable::Fails(finding)) => {
            let is_missing = finding.code() == Code::Check(CheckCode::EvidenceMissing);
            Ok(Judgement::failed(if is_missing { "no evidence" } else { "unusable evidence" }, finding))
        }
    }
}
