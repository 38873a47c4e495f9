//! Finds the tasks and the roots that a turn is about.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::options::Gate;
use crate::check::report::shell::{ROOT_FLAG, TASK_FLAG};
use crate::check::{TASK_FILE, task_in};
use crate::diagnostic::Problem;
use crate::document::Source;
use crate::git::WorkTree;
use crate::os::fs;

/// A task and its root. Both paths are absolute, so that a later `cd` changes nothing.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    pub task: PathBuf,
    /// It has no symlink in it.
    pub root: PathBuf,
}

/// Returns the work that the flags name. Without them it is the nearest task, and then those of the
/// project around it, since a subdirectory's own task does not switch the project's off.
pub fn at_prompt(gate: &Gate, cwd: &Path) -> Result<Vec<Work>, Problem> {
    let cwd = real(cwd);
    let of_host = gate.host_project.as_deref().and_then(task_in);
    let nearest = || nearest_task(&cwd).or(of_host.clone());
    match (gate.task.clone(), gate.root.as_deref()) {
        (Some(task), root) => return Ok(vec![Work::new(&task, root)?]),
        (None, Some(root)) => {
            // Whoever names a root expects a task, and is told that it is missing.
            let task = task_in(root).or_else(nearest);
            let task = task.unwrap_or_else(|| root.join(TASK_FILE));
            return Ok(vec![Work::new(&task, Some(root))?]);
        }
        (None, None) => {}
    }

    let tree = WorkTree::around(&cwd);
    let is_in_tree = |directory: &&Path| tree.iter().any(|tree| directory.starts_with(&tree.top));
    let mut tasks = Vec::from_iter(cwd.ancestors().take_while(is_in_tree).filter_map(task_in));
    let linked = tree.filter(|tree| tree.is_linked);
    if tasks.is_empty() {
        let Some(task) = nearest() else {
            return Ok(Vec::new());
        };
        let outer = Work::new(&task, None)?;
        if let Some(work) = linked.as_ref().and_then(|tree| outer.moved_to(tree)) {
            return Ok(vec![work]);
        }
        tasks.push(task);
    }
    // A worktree is checked as itself. Other conversations may be at work in the clone.
    tasks.extend(of_host.filter(|_| linked.is_none()));
    let mut found = Vec::new();
    for task in tasks {
        let work = Work::new(&task, None)?;
        if !found.contains(&work) {
            found.push(work);
        }
    }
    Ok(found)
}

/// Returns the work in the checkout that the agent has moved to, if none of `known` is there.
pub fn entered(gate: &Gate, cwd: &Path, known: &[&Work]) -> Result<Vec<Work>, Problem> {
    let Some(tree) = WorkTree::around(&real(cwd)) else {
        return Ok(Vec::new());
    };
    let is_there = |work: &Work| WorkTree::around(&work.root).as_ref() == Some(&tree);
    let is_fixed = gate.task.is_some() || gate.root.is_some();
    if is_fixed || known.iter().any(|work| is_there(work)) {
        return Ok(Vec::new());
    }
    let mut found = at_prompt(gate, cwd)?;
    found.retain(is_there);
    if found.is_empty() {
        found.extend(known.iter().find_map(|work| work.moved_to(&tree)));
    }
    Ok(found)
}

impl Work {
    fn new(task: &Path, root: Option<&Path>) -> Result<Self, Problem> {
        let task =
            fs::in_real_directory(task).map_err(|error| Problem::unreadable(task, &error))?;
        let root = Source::real(root.unwrap_or(fs::directory_of(&task)))?;
        Ok(Self { task, root })
    }

    /// The task's path from the root, unless it lies elsewhere.
    pub fn task_in_tree(&self) -> Option<&str> {
        self.task.strip_prefix(&self.root).ok()?.to_str()
    }

    /// Whether the two are the same place in two checkouts of one repository.
    pub fn is_sibling_of(&self, other: &Self) -> bool {
        let moved = WorkTree::around(&other.root).and_then(|tree| self.moved_to(&tree));
        moved.is_some_and(|moved| moved.root == other.root)
    }

    /// If `cwd` is in a separate git checkout inside the root, returns that checkout's path
    /// relative to the root.
    pub fn inner_checkout(&self, cwd: &Path) -> Option<PathBuf> {
        let tree = WorkTree::around(&real(cwd)).filter(|tree| tree.top != self.root)?;
        Some(tree.top.strip_prefix(&self.root).ok()?.into())
    }

    /// Returns the flags that find this task and root from any directory.
    pub fn flags(&self) -> Vec<String> {
        let mut flags = vec![TASK_FLAG.into(), self.task.to_string_lossy().into_owned()];
        if self.root != fs::directory_of(&self.task) {
            flags.extend([ROOT_FLAG.into(), self.root.to_string_lossy().into_owned()]);
        }
        flags
    }

    /// The flags that `handoff run` needs in `cwd`, where the agent is now.
    pub fn run_flags(&self, cwd: &Path) -> Vec<String> {
        let finds_it = nearest_task(&real(cwd)).is_some_and(|task| task == self.task);
        if finds_it && self.root == fs::directory_of(&self.task) {
            Vec::new()
        } else {
            self.flags()
        }
    }

    /// Holds another checkout of the repository to this task. It has none of its own until the task
    /// is committed.
    fn moved_to(&self, tree: &WorkTree) -> Option<Self> {
        let own = WorkTree::around(&self.root).filter(|own| own.has_same_repository(tree))?;
        let root = tree.top.join(self.root.strip_prefix(&own.top).ok()?);
        Some(Self {
            task: self.task.clone(),
            root: root.canonicalize().ok()?,
        })
    }
}

fn nearest_task(cwd: &Path) -> Option<PathBuf> {
    cwd.ancestors().find_map(task_in)
}

/// A directory that has been removed has no real path, but those above it may still hold the task.
fn real(cwd: &Path) -> PathBuf {
    let cwd = fs::or_here(cwd);
    let real = cwd.canonicalize().or_else(|_| std::path::absolute(cwd));
    real.unwrap_or_default()
}
