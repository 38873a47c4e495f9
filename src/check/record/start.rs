//! Takes the start: the tree as it is before the work. The command and the gate both take it here,
//! and differ only in where they keep it and in what they make of its warnings.

use std::time::SystemTime;

use super::write::{Purpose, RecordDraft};
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::task::{Task, patterns};
use crate::check::tree::{Evidence, Hashed, Root, Unusable, entries};
use crate::diagnostic::{Problem, Setting};
use crate::os::fs::Watcher;
use crate::os::parallel;
use crate::wire::task_2::field;

pub struct Start<'a> {
    root: &'a Root,
    task: &'a Task,
    tree: Hashed,
}

impl<'a> Start<'a> {
    pub fn take(root: &'a Root, task: &'a Task, watcher: Watcher<'_>) -> Result<Self, Blocked> {
        let tree = Hashed {
            entries: entries::read_whole(&root.dir, task, watcher)?,
            is_whole_tree: true,
        };
        Ok(Self { root, task, tree })
    }

    pub fn record(&self, time: SystemTime) -> RecordDraft<'_> {
        RecordDraft {
            task: self.task,
            time,
            purpose: Purpose::Start,
            entries: &self.tree.entries,
        }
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
                let hint = "correct it, see that `ignore` does not cover its files, or remove it";
                problems.push(problem.hint(hint));
            }
        }
        Ok(problems)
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
                let evidence = Evidence::new(&self.root.dir, task, &self.tree, &commands);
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
