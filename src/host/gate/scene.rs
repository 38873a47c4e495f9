//! What every step of one event works with.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use super::host_files;
use super::locate::Work;
use super::options::Gate;
use super::store::{ConversationDirectory, Store};
use crate::check::turn::Subject;
use crate::diagnostic::Problem;
use crate::document::Source;
use crate::host::event::TurnEvent;
use crate::os::fs::Sha256;

pub struct Scene<'a> {
    pub gate: &'a Gate,
    pub event: &'a TurnEvent,
    pub store: &'a Store,
    pub directory: ConversationDirectory,
    /// When the event arrived.
    pub now: SystemTime,
}

impl<'a> Scene<'a> {
    pub fn open(
        gate: &'a Gate,
        event: &'a TurnEvent,
        store: &'a Store,
        now: SystemTime,
    ) -> Result<Self, Problem> {
        Ok(Self {
            gate,
            event,
            store,
            directory: store.open(&event.session_id)?,
            now,
        })
    }

    /// The directory for the conversation's copy of a task, and for its start.
    pub fn directory_of(&self, work: &Work) -> PathBuf {
        let digest = Sha256::of(work.flags().concat().as_bytes()).to_string();
        (self.directory.path).join(String::from_iter(digest.chars().take(12)))
    }

    /// Calls `read` with a subject that reuses the digests of earlier events, and keeps its own.
    pub fn read_tree<R>(&self, work: &Work, task: &Source, read: impl FnOnce(&Subject) -> R) -> R {
        let digests = Arc::new(self.store.digests_of(&work.root, self.now));
        let result = read(&Subject {
            digests: Some(digests.clone()),
            ..subject(self.event, work, task)
        });
        self.store.keep_digests(&work.root, &digests);
        result
    }
}

pub fn subject(event: &TurnEvent, work: &Work, task: &Source) -> Subject {
    Subject {
        root: work.root.clone(),
        task: task.clone(),
        run_flags: work.run_flags(&event.cwd),
        is_work: host_files::is_agents_work,
        digests: None,
    }
}
