//! Takes the start: the tree as it is before the work. The command and the gate both take it here,
//! and differ only in where they keep it and in what they make of its warnings.

use std::time::SystemTime;

use super::copies::{CopyOf, Wanted};
use super::receipt::{self, Receipt};
use super::signers::Signers;
use super::write::{Purpose, RecordDraft};
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::suite;
use crate::check::task::{Task, patterns};
use crate::check::tree::{
    Coverage, Evidence, Extent, Hashed, KnownGitState, Listing, Root, Scope, Tree, Unusable,
    receipt_path,
};
use crate::diagnostic::{Problem, Setting};
use crate::git::RuleFile;
use crate::os::fs::{Entry, EntryState, Sha256, Watcher, spelling};
use crate::os::parallel;
use crate::wire::common::Id;
use crate::wire::record;
use crate::wire::task_2::{Run, Task2, field};

pub struct Start<'a> {
    root: &'a Root,
    task: &'a Task,
    pub tree: Tree,
    baselines: Vec<ReceiptInPlace<'a>>,
}

/// The receipt that a run with `results` has at the start.
struct ReceiptInPlace<'a> {
    criterion: &'a Id,
    path: String,
    sha256: Sha256,
}

impl<'a> ReceiptInPlace<'a> {
    /// The start keeps no copy of the signature, so that is verified now. The check judges the rest.
    fn of(root: &Root, run: &'a Run) -> Option<Self> {
        run.results.as_ref()?;
        let path = receipt_path(&run.id);
        let sha256 = receipt::digest(root, &run.id)?;
        let is_accepted = run.signers.as_deref().is_none_or(|signers| {
            Signers::accept(
                &run.id,
                Some(signers),
                &Receipt::load(root, &run.id, Some(signers)).signed,
            )
        });
        is_accepted.then(|| Self {
            criterion: &run.id,
            path: path.to_string_lossy().into(),
            sha256,
        })
    }
}

impl<'a> Start<'a> {
    pub fn take(root: &'a Root, task: &'a Task, watcher: Watcher<'_>) -> Result<Self, Blocked> {
        Self::take_under(None, root, task, watcher)
    }

    /// With `earlier_rules`, it also has what only a newer ignore rule hides.
    pub fn take_under(
        earlier_rules: Option<&[RuleFile]>,
        root: &'a Root,
        task: &'a Task,
        watcher: Watcher<'_>,
    ) -> Result<Self, Blocked> {
        let content = task.version_2();
        let known = earlier_rules.map(|rules_at_start| KnownGitState {
            rules_at_start,
            root_index: None,
        });
        let listing = Listing::of(root, &Scope::of(content)?, known)?;
        let coverage = Coverage::of_task(content, &listing.links, Extent::Whole)?;
        let tree = listing.hash(&root.dir, &coverage, None, watcher)?;
        let runs = content.into_iter().flat_map(Task2::runs);
        let baselines = runs
            .filter_map(|run| ReceiptInPlace::of(root, run))
            .collect();
        Ok(Self {
            root,
            task,
            tree,
            baselines,
        })
    }

    pub fn record(&self, time: SystemTime) -> RecordDraft<'_> {
        RecordDraft {
            task: self.task,
            time,
            purpose: Purpose::Start {
                rules: &self.tree.rules,
                baselines: self.baselines(),
            },
            entries: &self.tree.entries,
        }
    }

    pub fn baselines(&self) -> Vec<record::Baseline> {
        let baseline = |receipt: &ReceiptInPlace<'_>| record::Baseline {
            criterion: receipt.criterion.clone(),
            sha256: receipt.sha256.to_string().into(),
        };
        self.baselines.iter().map(baseline).collect()
    }

    /// The files whose content a check may need later, sorted by path.
    pub fn files_to_copy(&self) -> Result<Vec<Wanted<'_>>, Blocked> {
        let Some(task) = self.task.version_2().filter(|task| task.reads_tests()) else {
            return Ok(Vec::new());
        };
        let mut wanted =
            suite::paths_to_copy(task, &self.root.dir, &self.tree, &self.tree.entries)?;
        wanted.extend(self.baselines.iter().map(|receipt| Wanted {
            path: &receipt.path,
            sha256: receipt.sha256,
            kind: CopyOf::Receipt,
        }));
        wanted.sort_by_key(|file| file.path);
        Ok(wanted)
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.tree.entries.iter().map(|entry| entry.path.as_str())
    }

    /// Finds the `keep` patterns that match nothing.
    pub fn idle_keeps(&self) -> Result<Vec<Problem>, Blocked> {
        let mut problems = Vec::new();
        for changes in self.task.version_2().iter().flat_map(|task| task.changes()) {
            for reason in
                patterns::unmatched(&changes.id, field::KEEP, &changes.keep, self.paths())?
            {
                let problem = Problem::with(&self.task.name, reason + ", so it protects nothing");
                let hint =
                    "correct it, see that its files are not in an ignored directory, or remove it";
                problems.push(problem.hint(hint));
            }
        }
        Ok(problems)
    }

    /// Finds the files that kept changing while they were read.
    pub fn changing(&self) -> Vec<Problem> {
        let changing = self
            .tree
            .entries
            .iter()
            .filter(|entry| entry.state == EntryState::Changing);
        let problem = |entry: &Entry| {
            let message = "kept changing while it was read, so it will always count as changed";
            Problem::with(spelling::for_people(&entry.path), message)
                .hint("ignore it or stop what writes it, and record the start again")
        };
        changing.map(problem).collect()
    }

    /// Finds the schema files that are missing or unusable. They cannot be corrected later without
    /// changing the task.
    pub fn unusable_schemas(&self) -> Vec<Problem> {
        let Some(task) = self.task.version_2() else {
            return Vec::new();
        };
        let hint =
            "this `schemaFile` is part of the task, so correct it now and record the start again";
        let mut problems = Vec::new();
        for path in task.schema_files() {
            let compile = || {
                let commands = Commands::default();
                let hashed = Hashed {
                    entries: &self.tree.entries,
                    is_whole_tree: true,
                };
                let evidence = Evidence::new(&self.root.dir, task, hashed, &commands);
                evidence.open(path)?.schema().map(drop)
            };
            if let Err(Unusable::Fails(finding)) = parallel::with_deep_stack(compile) {
                let problem = Problem::from(finding).hint(hint);
                problems.push(problem.setting(Setting::ReplaceStartRecord));
            }
        }
        problems
    }
}
