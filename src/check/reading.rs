//! The steps of one check: load the start, hash the tree, compare the two, and judge the criteria.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;

use super::criteria::{self, Context, Tally};
use super::origin::{Origin, OriginChoice, RESTORE_TASK};
use super::record::Receipt;
use super::report::shell::Commands;
use super::report::{Blocked, CriterionResult, Finding, version_1};
use super::suite;
use super::task::Task;
use super::tree::{
    Comparison, Coverage, Difference, Evidence, Extent, Hashed, Listing, Root, Scope, Tree,
};
use crate::delivery;
use crate::document::Source;
use crate::os::fs::{Digests, Watcher};
use crate::os::parallel;
use crate::testing::Changes;
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Run, Task2};

/// The work to check, as the caller named it.
#[derive(Clone, Debug)]
pub struct Request {
    pub root: PathBuf,
    pub task: Source,
    pub origin: OriginChoice,
    pub commands: Commands,
    /// False for a difference that somebody other than the worker made.
    pub is_work: fn(&Difference) -> bool,
    /// Only the gate has any to reuse.
    pub digests: Option<Arc<Digests>>,
}

/// What a criterion that needs a start does if the start record is not in its default place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WithoutStart {
    Block,
    /// A reviewer's clone has no `.handoff`, and can still be approved.
    Fail,
}

/// What one check read.
pub struct Reading {
    pub root: Root,
    pub tree: Tree,
    /// These two are None if there is no start.
    origin: Option<Origin>,
    pub comparison: Option<Comparison>,
    /// For each `suite` criterion, in the task's order. It is empty if there is no start.
    test_changes: Vec<Changes>,
    /// If it was not, the tree has only the task's schema files, or nothing.
    was_walked: bool,
    first_receipt: Cell<Option<Receipt>>,
}

/// The tree, and how it differs from the start if there is one.
pub struct Compared {
    pub tree: Tree,
    pub origin: Option<Origin>,
    pub comparison: Option<Comparison>,
}

impl Request {
    pub fn read(
        &self,
        task: &Task,
        without_start: WithoutStart,
        extent: Extent,
        watcher: Watcher<'_>,
    ) -> Result<Reading, Blocked> {
        let root = self.open_root()?;
        // Reading a record takes a quarter as long as hashing its tree, so the first receipt is
        // read meanwhile. Later ones wait for their turn, which bounds the memory.
        let read_tree = || {
            let compared = self.compare(&root, task, without_start, extent, watcher)?;
            self.check_schema_files(task, &compared)?;
            let test_changes = compare_tests(task, &root, &compared)?;
            Ok::<_, Blocked>((compared, test_changes))
        };
        let load_receipt = |run: &Run| Receipt::load(&root, &run.id, run.signers.as_deref());
        let (read, first_receipt) = match task.version_2().and_then(|task| task.runs().next()) {
            Some(run) => parallel::join(read_tree, || Some(load_receipt(run))),
            None => (read_tree(), None),
        };
        let (compared, test_changes) = read?;
        let Compared {
            tree,
            origin,
            comparison,
        } = compared;
        Ok(Reading {
            root,
            tree,
            origin,
            comparison,
            test_changes,
            was_walked: must_walk(task, extent),
            first_receipt: first_receipt.into(),
        })
    }

    /// Returns the results in the task's order. The schemas of assertions need a deep stack.
    pub fn judge(&self, task: &Task, reading: &Reading) -> Result<Vec<CriterionResult>, Blocked> {
        let Reading {
            root,
            tree,
            origin,
            comparison,
            test_changes,
            was_walked,
            first_receipt,
        } = reading;
        let Some(content) = task.version_2() else {
            let run = delivery::Run::new(&root.path, &self.task.bytes);
            return version_1::results(&run, &task.name);
        };
        // No `..` here: a field that is added to the schema must either be used, or be ignored on
        // purpose.
        let Task2 {
            task_id: _,
            criteria: _,
            // `Scope` applies these two.
            ignore: _,
            gitignore: _,
            schema_version: _,
            description: _,
            schema: _,
        } = content;
        let hashed = Hashed {
            entries: &tree.entries,
            is_whole_tree: *was_walked,
        };
        let evidence = Evidence::new(&root.dir, content, hashed, &self.commands);
        criteria::judge_each(&Context {
            task: content,
            task_sha256: task.sha256,
            root,
            origin: origin.as_ref(),
            comparison: comparison.as_ref(),
            test_changes,
            tree,
            is_work: self.is_work,
            tallies: Tally::of_each(content, &evidence),
            evidence,
            first_receipt,
            commands: &self.commands,
        })
    }

    pub fn open_root(&self) -> Result<Root, Blocked> {
        Ok(Root {
            digests: self.digests.clone(),
            ..Root::open(&self.root)?
        })
    }

    /// Hashes the tree, and compares it with the start if there is one.
    pub fn compare(
        &self,
        root: &Root,
        task: &Task,
        without_start: WithoutStart,
        extent: Extent,
        watcher: Watcher<'_>,
    ) -> Result<Compared, Blocked> {
        let content = task.version_2();
        let scope = Scope::of(content)?;
        let needs_start =
            content.is_some_and(Task2::needs_start) && without_start == WithoutStart::Block;
        let origin = self
            .origin
            .load(&self.root, root, task, &scope, needs_start)?;

        let (listing, coverage) = if must_walk(task, extent) {
            let known = origin.as_ref().and_then(|origin| origin.git_state(&scope));
            let listing = Listing::of(root, &scope, known)?;
            let coverage = Coverage::of_task(content, &listing.links, extent)?;
            (listing, coverage)
        } else {
            let compared = content
                .filter(|_| origin.is_some())
                .map(Task2::schema_files)
                .unwrap_or_default();
            (
                Listing::of_paths(compared.clone()),
                Coverage::of_paths(compared),
            )
        };
        let blobs = origin.as_ref().and_then(Origin::hash_kind);
        let tree = listing.hash(&root.dir, &coverage, blobs, watcher)?;

        let mut comparison = None;
        if let Some(origin) = &origin {
            let mut found = origin.compare(&tree, &root.dir, &scope, &coverage)?;
            // A schema file is part of the task, wherever it lies.
            let schema_files = content.map(Task2::schema_files).unwrap_or_default();
            found.differences.retain(|difference| {
                (self.is_work)(difference) || schema_files.contains(difference.path.as_str())
            });
            comparison = Some(found);
        }
        Ok(Compared {
            tree,
            origin,
            comparison,
        })
    }

    /// A schema file is part of the task, so it must be as it was at the start.
    fn check_schema_files(&self, task: &Task, compared: &Compared) -> Result<(), Blocked> {
        let task = task.version_2().filter(|_| self.origin.had_task());
        let Some((task, comparison)) = task.zip(compared.comparison.as_ref()) else {
            return Ok(());
        };
        let schema_files = task.schema_files();
        let mut changed = Vec::new();
        for difference in &comparison.differences {
            if schema_files.contains(difference.path.as_str()) {
                let change = difference.describe();
                let message =
                    format!("is a `schemaFile` of the task, and {change} after the start");
                let finding = Finding::new(CheckCode::TaskChanged, message, RESTORE_TASK);
                changed.push(finding.about(&difference.path));
            }
        }
        if changed.is_empty() {
            Ok(())
        } else {
            Err(Blocked(changed))
        }
    }
}

fn compare_tests(task: &Task, root: &Root, compared: &Compared) -> Result<Vec<Changes>, Blocked> {
    match (task.version_2(), &compared.origin, &compared.comparison) {
        (Some(task), Some(origin), Some(comparison)) if task.has_suite() => {
            suite::compare(task, &root.dir, &compared.tree, comparison, origin.past())
        }
        _ => Ok(Vec::new()),
    }
}

fn must_walk(task: &Task, extent: Extent) -> bool {
    extent == Extent::Whole || task.version_2().is_some_and(Task2::covers_patterns)
}
