//! What the agent made in earlier turns that could pass for somebody else's in a later one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::debt::TaskFile;
use super::project::{self, Project};
use crate::check::TASK_FILE;
use crate::git::{History, ObjectId, WorkTree};
use crate::os::fs::tree_path;

/// The oldest commits are forgotten past this, and no further task is noted.
const MAX_KEPT: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Traces {
    /// Its commits that no check has passed, as on a branch that it left. Merging one is its work.
    commits: Vec<String>,
    /// The tasks that it wrote, whose words must not come back to it as instructions.
    tasks: BTreeMap<PathBuf, TaskFile>,
}

impl Traces {
    pub fn commits(&self) -> Vec<ObjectId> {
        let ids = self.commits.iter();
        ids.filter_map(|id| ObjectId::from_hex(id.as_bytes()).ok())
            .collect()
    }

    pub fn has_written(&self, task: &Path) -> bool {
        (self.tasks.get(task)).is_some_and(|written| *written == project::task_file(task))
    }

    pub fn note_commits(&mut self, project: &Project) {
        let git = History::around(&project.work.root);
        let made = git.map(|git| git.deeds_since(project.began.log_size).commits);
        for id in made.into_iter().flatten().map(|id| id.to_string()) {
            if !self.commits.contains(&id) {
                self.commits.push(id);
            }
        }
        self.commits
            .drain(..self.commits.len().saturating_sub(MAX_KEPT));
    }

    /// Call it once the project's `HEAD` has passed a check.
    pub fn forget_commits_in(&mut self, project: &Project) {
        let git = (!self.commits.is_empty()).then(|| History::around(&project.work.root));
        if let Some(git) = git.flatten()
            && let Some(head) = git.head()
        {
            let is_in_head = |id: &String| {
                ObjectId::from_hex(id.as_bytes()).is_ok_and(|id| git.is_within(id, head))
            };
            self.commits.retain(|id| !is_in_head(id));
        }
    }

    /// An edit of a task that the turn is held to is a finding, and needs no note.
    pub fn note_tasks(&mut self, projects: &[Project]) {
        for project in projects {
            let edited = project.at_last_stop.iter().flat_map(|edits| edits.paths());
            for path in edited.filter(|path| tree_path::name(path) == TASK_FILE) {
                let path = project.work.root.join(path);
                let is_in_turn = projects.iter().any(|other| other.work.task == path);
                // That of a new worktree came from git.
                let is_in_checkout =
                    WorkTree::around(&path) == WorkTree::around(&project.work.root);
                if is_in_checkout && !is_in_turn && self.tasks.len() < MAX_KEPT {
                    self.tasks.insert(path.clone(), project::task_file(&path));
                }
            }
        }
    }
}
