//! Takes the start: the tree as it is before the work. The command and the gate both take it here,
//! and differ only in where they keep it and in what they make of its warnings.

use std::time::SystemTime;

use super::copies::Wanted;
use super::write::{Purpose, RecordDraft};
use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::suite;
use crate::check::task::{Task, patterns};
use crate::check::tree::{
    Coverage, Evidence, Extent, Hashed, Listing, Root, Scope, Tree, Unusable,
};
use crate::diagnostic::{Problem, Setting};
use crate::os::fs::{Entry, EntryState, Watcher, spelling};
use crate::os::parallel;
use crate::wire::task_2::field;

pub struct Start<'a> {
    root: &'a Root,
    task: &'a Task,
    tree: Tree,
}

impl<'a> Start<'a> {
    pub fn take(root: &'a Root, task: &'a Task, watcher: Watcher<'_>) -> Result<Self, Blocked> {
        let content = task.version_2();
        let listing = Listing::of(root, &Scope::of(content)?, None)?;
        let coverage = Coverage::of_task(content, &listing.links, Extent::Whole)?;
        let tree = listing.hash(&root.dir, &coverage, None, watcher)?;
        Ok(Self { root, task, tree })
    }

    pub fn record(&self, time: SystemTime) -> RecordDraft<'_> {
        RecordDraft {
            task: self.task,
            time,
            purpose: Purpose::Start {
                rules: &self.tree.rules,
            },
            entries: &self.tree.entries,
        }
    }

    /// The files whose content a `suite` may need later.
    pub fn files_to_copy(&self) -> Result<Vec<Wanted<'_>>, Blocked> {
        match self.task.version_2().filter(|task| task.has_suite()) {
            Some(task) => suite::paths_to_copy(task, &self.root.dir, &self.tree),
            None => Ok(Vec::new()),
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
