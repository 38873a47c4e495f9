//! The steps of one check: load the start record, hash the tree, and judge the criteria.

use std::path::PathBuf;
use std::sync::Mutex;

use super::criteria::{self, Context, Tally};
use super::record::{Receipt, Record, StartPlace};
use super::report::shell::Commands;
use super::report::{Blocked, CriterionResult, Finding, version_1};
use super::task::Task;
use super::tree::entries::{self, Difference};
use super::tree::{Evidence, Hashed, Root, Scope, Subtrees};
use crate::delivery;
use crate::document::Source;
use crate::os::fs::{Entry, Filter, Watcher};
use crate::os::parallel;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Run, Task2};

const RESTORE_TASK: &str =
    "restore it; only whoever set the task may change it, and must then record a new start";

/// The work to check, as the caller named it.
#[derive(Clone, Debug)]
pub struct Request {
    pub root: PathBuf,
    pub task: Source,
    pub start_record: Option<PathBuf>,
    pub commands: Commands,
}

/// What a `changes` criterion does if the start record is not in its default place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WithoutStart {
    Block,
    /// A reviewer's clone has no `.handoff`, and can still be approved.
    Fail,
}

/// What one check read and found.
pub struct Reading {
    pub root: Root,
    pub start: Option<Record>,
    pub hashed: Hashed,
    pub results: Vec<CriterionResult>,
}

impl Request {
    pub fn read(
        &self,
        task: &Task,
        without_start: WithoutStart,
        watcher: Watcher<'_>,
    ) -> Result<Reading, Blocked> {
        match task.version_2() {
            Some(content) => self.read_version_2(task, content, without_start, watcher),
            None => self.read_version_1(task),
        }
    }

    /// Compares the whole tree with the start record. It is hashed only if `reading` lacks it.
    pub fn is_tree_unchanged(
        &self,
        task: &Task,
        reading: Option<&Reading>,
    ) -> Result<bool, Blocked> {
        if let Some(Reading { start, hashed, .. }) = reading
            && hashed.is_whole_tree
        {
            return Ok(start.as_ref().map(Record::entries) == Some(&hashed.entries));
        }
        let root = Root::open(&self.root)?;
        let Some(start) = self.load_start(&root, task, true)? else {
            return Ok(false);
        };
        Ok(start.entries() == entries::read_whole(&root.dir, task, None)?)
    }

    fn read_version_1(&self, task: &Task) -> Result<Reading, Blocked> {
        let root = Root::open(&self.root)?;
        let start = self.load_start(&root, task, false)?;
        let run = delivery::Run::new(&root.path, &self.task.bytes);
        Ok(Reading {
            root,
            start,
            hashed: Hashed::default(),
            results: version_1::results(&run, &task.name)?,
        })
    }

    fn read_version_2(
        &self,
        task: &Task,
        content: &Task2,
        without_start: WithoutStart,
        watcher: Watcher<'_>,
    ) -> Result<Reading, Blocked> {
        // No `..` here: a field that is added to the schema must either be used, or be ignored on
        // purpose.
        let Task2 {
            task_id: _,
            criteria: _,
            // `Scope` applies this.
            ignore: _,
            schema_version: _,
            description: _,
            schema: _,
        } = content;
        let root = Root::open(&self.root)?;
        let has_changes = content.changes().next().is_some();
        let needs_start = has_changes && without_start == WithoutStart::Block;

        // Reading a record takes a quarter as long as hashing its tree, so the first receipt is
        // read beside the start. Later ones wait for their turn, which bounds the memory.
        let load_start = || self.load_start(&root, task, needs_start);
        let load_receipt = |run: &Run| Receipt::load(&root, &run.id, run.signers.as_deref());
        let (start, first_receipt) = match content.runs().next() {
            Some(run) => parallel::join(load_start, || Some(load_receipt(run))),
            None => (load_start(), None),
        };
        let start = start?;

        let is_whole_tree =
            has_changes || first_receipt.is_some() || content.approvals().next().is_some();
        let hash = |filter: Filter<'_>| entries::read(&root.dir, filter, watcher);
        let entries = if is_whole_tree {
            let scope = Scope::new(content)?;
            hash(&|path, is_directory| scope.takes(path, is_directory))?
        } else if start.is_some() && !content.schema_files().is_empty() {
            let only = Subtrees::new(content.schema_files());
            hash(&|path, is_directory| only.takes(path, is_directory))?
        } else {
            Vec::new()
        };
        if let Some(start) = &start {
            check_schema_files(content, start, &entries)?;
        }

        let hashed = Hashed {
            entries,
            is_whole_tree,
        };
        let first_receipt = Mutex::new(first_receipt);
        // The schemas of assertions need a deep stack.
        let results = parallel::with_deep_stack(|| {
            let evidence = Evidence::new(&root.dir, content, &hashed, &self.commands);
            criteria::judge_each(&Context {
                task: content,
                task_sha256: task.sha256,
                root: &root,
                start: start.as_ref(),
                entries: &hashed.entries,
                tallies: Tally::of_each(content, &evidence),
                evidence,
                first_receipt: &first_receipt,
                commands: &self.commands,
            })
        })?;

        Ok(Reading {
            root,
            start,
            hashed,
            results,
        })
    }

    /// Loads the start record, if there is one. Fails if it was made with another task.
    fn load_start(
        &self,
        root: &Root,
        task: &Task,
        is_needed: bool,
    ) -> Result<Option<Record>, Blocked> {
        let named = self.start_record.as_deref();
        match StartPlace::new(root, named).load(is_needed || named.is_some())? {
            Some(start) if !start.is_for_task(task.id(), task.sha256) => {
                let message = "is not the task that the start record was made with";
                let finding = Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK);
                Err(finding.in_file(&task.name).into())
            }
            start => Ok(start),
        }
    }
}

/// A schema file is part of the task, so it must be as it was at the start.
fn check_schema_files(task: &Task2, start: &Record, entries: &[Entry]) -> Result<(), Blocked> {
    let mut changed = Vec::new();
    for path in task.schema_files() {
        let before = entries::state_at(start.entries(), path);
        let after = entries::state_at(entries, path);
        if before != after {
            let change = Difference {
                path,
                before,
                after,
            }
            .describe();
            let message = format!("is a `schemaFile` of the task, and {change} after the start");
            changed.push(Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK).about(path));
        }
    }
    if changed.is_empty() {
        Ok(())
    } else {
        Err(Blocked(changed))
    }
}
