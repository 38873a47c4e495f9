//! What the gate remembers of a conversation from one event to the next.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::entering;
use super::locate;
use super::log::{self, Entry};
use super::project::Project;
use super::scene::Scene;
use super::store;
use super::table::Phase;
use super::traces::Traces;
use super::trouble;
use crate::check::turn::FindingKey;
use crate::diagnostic::{Error, Problem, text};
use crate::document::Source;
use crate::git::{Moment, ObjectId};
use crate::os::fs::Sha256;
use crate::wire::record::MAX_RECORD_BYTES;

const STATE_FILE: &str = "conversation.json";

/// The oldest are forgotten, and would then cost a refusal again.
const MAX_HEARD: usize = 20_000;

/// Each has a start, with copies of its tests.
pub const MAX_PROJECTS: usize = 8;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    /// A digest of the commands that the agent has been told, and still has in its context.
    pub briefed: Option<Sha256>,
    /// The findings for review that have cost a refusal, the oldest first.
    pub heard: Vec<FindingKey>,
    pub traces: Traces,
    /// The latest one. It is kept after it has closed, since another hook may send the agent back.
    pub turn: Option<Turn>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    pub began: SystemTime,
    pub phase: Phase,
    /// When its latest stop was answered.
    pub answered: Option<SystemTime>,
    pub refusals: u32,
    pub projects: Vec<Project>,
    /// Work that has no start in this turn, and so cannot be checked.
    pub unchecked: Vec<Unchecked>,
    /// Removing one is the usual end of its work, so it is no failure.
    pub removed_worktrees: Vec<PathBuf>,
    /// Whether the state was found damaged at its prompt, which may have been one during a turn.
    pub follows_loss: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Unchecked {
    pub root: PathBuf,
    pub why: String,
}

impl Conversation {
    /// Fails if there is state that cannot be used.
    pub fn load(scene: &Scene<'_>) -> Result<Self, Problem> {
        if scene.directory.is_empty() {
            return Ok(Self::default());
        }
        let file = Source::read(&scene.directory.path.join(STATE_FILE), MAX_RECORD_BYTES)?;
        let damaged = |why: &str| Problem::with(&file.name, format!("is damaged: {why}"));
        let intact = file
            .bytes
            .split_last_chunk::<64>()
            .filter(|(json, digest)| Sha256::of(json).to_string().as_bytes() == *digest);
        let (json, _) = intact.ok_or_else(|| damaged("it does not match its digest"))?;
        serde_json::from_slice(json).map_err(|error| damaged(&text::brief(&error.to_string())))
    }

    /// Also removes the files of projects that it no longer has.
    pub fn save(&self, scene: &Scene<'_>) -> Result<(), Problem> {
        let path = scene.directory.path.join(STATE_FILE);
        let mut kept = vec![path.clone(), log::path_in(&scene.directory.path)];
        let projects = self.turn.iter().flat_map(|turn| &turn.projects);
        kept.extend(projects.map(|project| scene.directory_of(&project.work)));
        let write = || {
            let mut bytes = serde_json::to_vec(self)?;
            bytes.push(b'\n');
            bytes.extend(Sha256::of(&bytes).to_string().bytes());
            if path.is_dir() {
                store::remove(&path);
            }
            store::replace(&path, &bytes)
        };
        write().map_err(|error| Problem::unwritable(&path, &error))?;
        scene.directory.remove_all_but(&kept);
        Ok(())
    }

    pub fn hear(&mut self, news: impl Iterator<Item = FindingKey>) {
        self.heard.extend(news);
        self.heard
            .drain(..self.heard.len().saturating_sub(MAX_HEARD));
    }
}

impl Turn {
    pub fn new(began: SystemTime) -> Self {
        Self {
            began,
            phase: Phase::Working,
            answered: None,
            refusals: 0,
            projects: Vec::new(),
            unchecked: Vec::new(),
            removed_worktrees: Vec::new(),
            follows_loss: false,
        }
    }

    /// Takes in the checkout that the agent has moved to, and lets go of worktrees that are gone.
    pub fn follow_agent(
        &mut self,
        scene: &Scene<'_>,
        own_commits: &[ObjectId],
    ) -> Result<(), Problem> {
        let is_removed = |it: &mut Project| it.is_in_linked_worktree && !it.work.root.exists();
        for project in Vec::from_iter(self.projects.extract_if(.., is_removed)) {
            self.let_go(project);
        }
        let moment = Moment {
            time: self.began,
            new_commits: own_commits,
        };
        let known = Vec::from_iter(self.projects.iter().map(|project| &project.work));
        for work in locate::entered(scene.gate, &scene.event.cwd, &known)? {
            if self.unchecked.iter().any(|known| known.root == work.root) {
                continue;
            }
            let entered = (self.confirm_room())
                .and_then(|()| entering::enter(scene, &work, &self.projects, moment));
            match entered {
                Ok(project) => self.projects.push(project),
                Err(error) => self.cannot_check(work.root, &error),
            }
        }
        Ok(())
    }

    /// Takes leave of a project whose root is gone.
    pub fn let_go(&mut self, project: Project) {
        let root = project.work.root;
        if project.debt.is_some() {
            let message =
                "is gone, with work that was given up on, so check wherever that was merged";
            self.cannot_check(root.clone(), &Problem::with(root, message).into());
        } else {
            self.removed_worktrees.push(root);
        }
    }

    /// Whether this very event opened it.
    pub fn is_new(&self, scene: &Scene<'_>) -> bool {
        self.began == scene.now
    }

    pub fn confirm_room(&self) -> Result<(), Error> {
        if self.projects.len() < MAX_PROJECTS {
            return Ok(());
        }
        let message = format!("a turn can be about no more than {MAX_PROJECTS} tasks");
        Err(Problem::general(message).into())
    }

    pub fn cannot_check(&mut self, root: PathBuf, error: &Error) {
        let why = trouble::causes(&error.problems);
        self.unchecked.push(Unchecked { root, why });
    }

    /// Writes how the turn stands into the log, in place of what it had for it.
    pub fn log(&self, scene: &Scene<'_>, verdict: &str) {
        let checked = self.projects.iter().map(|project| &project.work.root);
        let roots = checked.chain(self.unchecked.iter().map(|work| &work.root));
        let entry = Entry {
            began: self.began,
            conversation: text::brief(&scene.event.session_id),
            roots: roots.chain(&self.removed_worktrees).cloned().collect(),
            refusals: self.refusals,
            verdict: verdict.into(),
        };
        log::write(&scene.directory.path, entry);
    }
}
