//! Finds the task and the root that a turn is about.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::check::report::shell::{ROOT_FLAG, TASK_FLAG};
use crate::check::{TASK_FILE, task_in};
use crate::diagnostic::Problem;
use crate::document::Source;
use crate::os::fs;

/// The task and the root of a turn. Both paths are absolute, so that a later `cd` changes nothing.
#[derive(Serialize, Deserialize)]
pub struct Work {
    pub task: PathBuf,
    /// It has no symlink in it.
    pub root: PathBuf,
}

impl Work {
    /// Returns None if no task is named, and none is found.
    pub fn locate(
        task: Option<&Path>,
        root: Option<&Path>,
        cwd: &Path,
        host_project: Option<&Path>,
    ) -> Result<Option<Self>, Problem> {
        let found = match task {
            Some(named) => Some(named.to_owned()),
            None => root
                .and_then(task_in)
                .or_else(|| nearest_task(cwd))
                .or_else(|| host_project.and_then(task_in)),
        };
        let task = match (found, root) {
            (Some(task), _) => task,
            // Whoever names a root expects a task, and is told that it is missing.
            (None, Some(root)) => root.join(TASK_FILE),
            (None, None) => return Ok(None),
        };
        let task =
            fs::in_real_directory(&task).map_err(|error| Problem::unreadable(&task, &error))?;
        let root = Source::real(root.unwrap_or(fs::directory_of(&task)))?;
        Ok(Some(Self { task, root }))
    }

    /// If `cwd` is in a separate git checkout inside the root, returns that checkout's path
    /// relative to the root.
    pub fn inner_checkout(&self, cwd: &Path) -> Option<PathBuf> {
        let cwd = fs::or_here(cwd).canonicalize().ok()?;
        let checkout = cwd
            .ancestors()
            .find(|directory| directory.join(".git").exists())?;
        if checkout == self.root {
            return None;
        }
        Some(checkout.strip_prefix(&self.root).ok()?.into())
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
        let finds_it = nearest_task(cwd).is_some_and(|task| task == self.task);
        if finds_it && self.root == fs::directory_of(&self.task) {
            Vec::new()
        } else {
            self.flags()
        }
    }
}

fn nearest_task(cwd: &Path) -> Option<PathBuf> {
    let cwd = fs::or_here(cwd);
    // A directory that has been removed has no real path, but those above it may still hold the
    // task.
    let cwd = cwd
        .canonicalize()
        .or_else(|_| std::path::absolute(cwd))
        .ok()?;
    cwd.ancestors().find_map(task_in)
}
