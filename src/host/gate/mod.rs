//! The stop gate. A prompt opens a turn, and a stop closes it only once the work checks out.
//!
//! [`table`] decides what an event leads to. [`prompt`] and [`stop`] gather the facts for it, and
//! carry its step out.

mod assessment;
mod conversation;
mod debt;
mod entering;
mod examination;
mod host_files;
mod locate;
mod log;
mod lost;
mod messages;
mod opening;
mod options;
mod outcome;
mod project;
mod prompt;
mod scene;
mod stop;
mod store;
mod table;
mod task_change;
mod traces;
mod trouble;

use std::path::Path;
use std::time::SystemTime;

use super::answer::GateAnswer;
use super::event::{TurnEvent, TurnMoment};
use crate::diagnostic::Error;
use crate::document::Source;

pub use options::Gate;
pub use trouble::cannot_work;

impl Gate {
    /// Returns None if there is nothing to say. An error says why the gate cannot work.
    pub fn answer(&self, event: &Source, now: SystemTime) -> Result<Option<GateAnswer>, Error> {
        let Some(event) = TurnEvent::parse(event)? else {
            return Ok(None);
        };
        match event.moment {
            TurnMoment::Prompt => prompt::on_prompt(self, &event, now),
            TurnMoment::Stop => stop::on_stop(self, &event, now),
            TurnMoment::Compacting | TurnMoment::Compacted => {
                prompt::on_compaction(self, &event, now)
            }
        }
    }

    /// Prints the recent turns of the project that `directory` is in.
    pub fn log(&self, directory: &Path) -> Result<String, Error> {
        let found = locate::at_prompt(self, directory)?;
        let mut roots = Vec::from_iter(found.into_iter().map(|work| work.root));
        if roots.is_empty() {
            roots.push(Source::real(directory)?);
        }
        Ok(log::of_project(&self.store()?, &roots))
    }
}
