//! What a task says about the paths that belong to its tree.

use super::guards::{Guards, Standing};
use super::subtrees::{Subtrees, is_never_in_tree};
use crate::check::task::patterns::Patterns;
use crate::glob::PatternError;
use crate::os::fs::tree_path;
use crate::wire::task_2::{Criterion, Task2};

/// Everything that is not ignored, and everything that a criterion names.
pub struct Scope<'a> {
    ignore: Patterns,
    /// Whether what git ignores is left out too.
    pub follows_git: bool,
    pub guards: Guards,
    pub named: Subtrees<'a>,
}

impl<'a> Scope<'a> {
    /// A version 1 task, given as None, ignores nothing.
    pub fn of(task: Option<&'a Task2>) -> Result<Self, PatternError> {
        let criteria = task.iter().flat_map(|task| &task.criteria);
        Ok(Self {
            ignore: Patterns::of(task.map_or(&None, |task| &task.ignore))?,
            follows_git: task.is_some_and(Task2::follows_git),
            guards: Guards::of(task)?,
            named: Subtrees::new(criteria.flat_map(Criterion::paths)),
        })
    }

    /// The scope of a project that has no task yet: what neither git nor these lines ignore.
    pub fn of_project(ignore: &[&str]) -> Result<Self, PatternError> {
        Ok(Self {
            ignore: Patterns::new(ignore.iter().copied())?,
            follows_git: true,
            ..Self::of(None)?
        })
    }

    /// Returns what the task's `ignore` makes of a path, given the standing of its directory.
    pub fn standing(&self, path: &str, is_directory: bool, parent: Standing) -> Standing {
        let ignores = |path: &str, is_directory| self.ignore.matches(path, is_directory);
        self.guards.standing(path, is_directory, parent, ignores)
    }

    /// Whether a path that git tracks is in the tree. A directory's ends with a slash, and is in it
    /// if anything under it may be.
    pub fn takes_tracked(&self, path: &str) -> bool {
        let mut standing = Standing::Seen;
        for directory in tree_path::directories_above(path) {
            if is_never_in_tree(directory) {
                return false;
            }
            standing = self.standing(directory, true, standing);
        }
        if let Some(directory) = path.strip_suffix('/') {
            return self.named.covers_any_under(directory)
                || self.guards.may_see_under(directory, standing);
        }
        let is_ignored = matches!(
            self.standing(path, false, standing),
            Standing::Ignored { .. }
        );
        !is_never_in_tree(path) && (self.named.covers(path) || !is_ignored)
    }
}
