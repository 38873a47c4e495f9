//! What a turn knows of one task and its root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::debt::{Debt, TaskFile};
use super::locate::Work;
use super::scene::Scene;
use super::store;
use crate::check::turn::{Edits, KeptStart, Unsettled};
use crate::check::{START_RECORD, TASK_LIMITS};
use crate::diagnostic::Problem;
use crate::document::{Source, Syntax};
use crate::git::{History, ObjectId, WorkTree};
use crate::os::fs::Sha256;

const TASK_COPY: &str = "task";
const MERGED_RECORD: &str = "merged.json";

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Project {
    pub work: Work,
    pub is_in_linked_worktree: bool,
    /// The digest of the task that the turn is held to, of which it keeps a copy.
    pub task_sha256: Sha256,
    /// The task's file at the last event.
    pub task_seen: TaskFile,
    pub start: KeptStart,
    pub is_start_named: bool,
    /// The start with what git had brought by the last stop.
    pub merged_start: Option<KeptStart>,
    pub began: Beginning,
    /// What earlier turns had changed since the start. It is empty unless they left a debt, or the
    /// start is named.
    pub at_prompt: Edits,
    /// It is None before the first stop, or if the tree could not be read then.
    pub at_last_stop: Option<Edits>,
    /// The digests of the receipts that were out of date at the last stop.
    pub outdated_receipts: BTreeSet<Sha256>,
    pub last_refusal: Option<Refused>,
    pub debt: Option<Debt>,
    /// The last debt that was cleared. It holds again if some of `unsettled` comes back.
    pub dormant_debt: Option<Debt>,
    pub unsettled: Unsettled,
    pub task_edit: Option<TaskEdit>,
    /// Why it cannot be checked in this turn.
    pub trouble: Option<String>,
}

/// The moment from which a commit is the agent's.
#[derive(Clone, Serialize, Deserialize)]
pub struct Beginning {
    pub time: SystemTime,
    head: Option<String>,
    /// How long the log of `HEAD` was then.
    pub log_size: u64,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Refused {
    pub work_digest: String,
    /// Whether a run had failed on those very files.
    pub was_red: bool,
}

/// An edit of the task between two prompts of one turn, which was taken for the owner's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TaskEdit {
    /// The ids of the criteria that it changed or removed.
    pub altered: BTreeSet<String>,
    /// Whether the work did not meet one of those then.
    pub excuses_work: bool,
}

impl Beginning {
    /// For a checkout that is entered later. Its log is read only from now on.
    pub fn at(root: &Path, time: SystemTime, head: ObjectId) -> Self {
        Self {
            head: Some(head.to_string()),
            ..Self::now(root, time)
        }
    }

    pub fn now(root: &Path, time: SystemTime) -> Self {
        let git = History::around(root);
        Self {
            time,
            head: git
                .as_ref()
                .and_then(History::head)
                .map(|id| id.to_string()),
            log_size: git.map_or(0, |git| git.log_size()),
        }
    }

    pub fn head(&self) -> Option<ObjectId> {
        ObjectId::from_hex(self.head.as_ref()?.as_bytes()).ok()
    }
}

impl Project {
    /// Keeps a copy of the task.
    pub fn new(
        scene: &Scene<'_>,
        work: &Work,
        task: &Source,
        start: KeptStart,
        began: Beginning,
    ) -> Result<Self, Problem> {
        Ok(Self {
            work: work.clone(),
            is_in_linked_worktree: WorkTree::around(&work.root).is_some_and(|tree| tree.is_linked),
            task_sha256: copy_task(task, work, scene)?,
            task_seen: task_file(&work.task),
            start,
            is_start_named: scene.gate.start.is_some(),
            merged_start: None,
            began,
            at_prompt: Edits::default(),
            at_last_stop: None,
            outdated_receipts: BTreeSet::new(),
            last_refusal: None,
            debt: None,
            dormant_debt: None,
            unsettled: Unsettled::default(),
            task_edit: None,
            trouble: None,
        })
    }

    pub fn hold_to(&mut self, task: &Source, scene: &Scene<'_>) -> Result<(), Problem> {
        self.task_sha256 = copy_task(task, &self.work, scene)?;
        Ok(())
    }

    /// The task that the turn is held to, under the name of its file.
    pub fn task(&self, scene: &Scene<'_>) -> Result<Source, Problem> {
        let copy = Source::read(&task_copy(scene, &self.work), TASK_LIMITS.bytes)?;
        if Sha256::of(&copy.bytes) != self.task_sha256 {
            return Err(Problem::with(copy.name, "is damaged"));
        }
        Ok(task_from(&self.work, copy.bytes))
    }

    /// Whether the task's file has changed since the last event.
    pub fn is_task_edited(&self) -> bool {
        task_file(&self.work.task) != self.task_seen
    }

    /// An edit of the task that was given up on does not count until somebody edits it further.
    pub fn is_task_disputed(&self) -> bool {
        let mut debts = self.debt.iter().chain(&self.dormant_debt);
        debts.any(|debt| debt.disputed_task == Some(task_file(&self.work.task)))
    }

    /// Whether any of the work that was given up on was still there at the prompt.
    pub fn has_debt_left(&self) -> bool {
        self.debt.as_ref().is_some_and(|debt| {
            !self.at_prompt.is_empty()
                || debt.was_taken_over
                || debt.disputed_task == Some(self.task_seen)
        })
    }

    pub fn note_task_as_seen(&mut self) {
        self.task_seen = task_file(&self.work.task);
    }

    /// `debt` is what is given up on as the turn closes.
    pub fn close(&mut self, debt: Option<Debt>) {
        let edits = self.at_last_stop.clone().unwrap_or_default();
        if debt.is_some() {
            let start = self.merged_start.as_ref().unwrap_or(&self.start);
            self.unsettled.add(&edits, start);
        } else {
            self.unsettled.settle(&edits);
        }
        if let Some(earlier) = std::mem::replace(&mut self.debt, debt) {
            self.dormant_debt = Some(earlier.dormant());
        }
    }

    /// Without its start or its copies, nothing could show a debt to be settled.
    pub fn forget_debts(&mut self) {
        (self.debt, self.dormant_debt) = (None, None);
        self.unsettled = Unsettled::default();
    }

    /// The start that the last stop was checked against.
    pub fn latest_start(&self) -> &KeptStart {
        self.merged_start.as_ref().unwrap_or(&self.start)
    }
}

/// Returns the task's digest.
fn copy_task(task: &Source, work: &Work, scene: &Scene<'_>) -> Result<Sha256, Problem> {
    let copy = task_copy(scene, work);
    store::remove(&copy);
    std::fs::write(&copy, &task.bytes).map_err(|error| Problem::unwritable(&copy, &error))?;
    Ok(Sha256::of(&task.bytes))
}

pub fn task_on_disk(work: &Work) -> Result<Source, Problem> {
    Source::read(&work.task, TASK_LIMITS.bytes)
}

pub fn task_from(work: &Work, bytes: Vec<u8>) -> Source {
    Source::json(&work.task, bytes).read_as(Syntax::of(&work.task))
}

pub fn task_copy(scene: &Scene<'_>, work: &Work) -> PathBuf {
    scene.directory_of(work).join(TASK_COPY)
}

pub fn start_record(scene: &Scene<'_>, work: &Work) -> PathBuf {
    scene.directory_of(work).join(START_RECORD)
}

pub fn merged_record(scene: &Scene<'_>, work: &Work) -> PathBuf {
    scene.directory_of(work).join(MERGED_RECORD)
}

pub fn task_file(path: &Path) -> TaskFile {
    let task = Source::read(path, TASK_LIMITS.bytes);
    task.map_or(TaskFile::Unreadable, |task| {
        TaskFile::With(Sha256::of(&task.bytes))
    })
}
