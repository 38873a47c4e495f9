//! The stop gate. A prompt opens a turn, and a stop closes it only once the work checks out.

mod findings;
mod host_files;
mod locate;
mod messages;
mod store;
mod turn;

use std::path::PathBuf;
use std::time::SystemTime;

use locate::Work;
use messages::Refusal;
use store::{Store, TurnDirectory};
use turn::Turn;

use super::answer::GateAnswer;
use super::event::{TurnEvent, TurnMoment};
use super::settings;
use crate::check::{ReportAndTreeState, Status};
use crate::diagnostic::{Error, Problem, Setting};
use crate::document::Source;

pub use messages::cannot_work;

pub struct Gate {
    pub task: Option<PathBuf>,
    pub root: Option<PathBuf>,
    /// A start record to use instead of the tree at the prompt.
    pub start: Option<PathBuf>,
    /// Whether a turn that changed nothing is checked too.
    pub always: bool,
    pub max_refusals: u32,
    /// Where to look for the task last.
    pub host_project: Option<PathBuf>,
    /// The user's directory for programs' state. None if there is none.
    pub state_home: Option<PathBuf>,
    /// The home directory, which has the user's own settings for each host.
    pub home: Option<PathBuf>,
    /// Where `handoff` is, if that is known.
    pub program: Option<PathBuf>,
}

/// The answer for the host, or None if there is nothing to say. An error says why the gate cannot
/// work.
type Answered = Result<Option<GateAnswer>, Error>;

impl Gate {
    pub fn answer(&self, event: &Source, now: SystemTime) -> Answered {
        let Some(event) = TurnEvent::parse(event)? else {
            return Ok(None);
        };
        let store = self.state_home.as_deref().map(Store::under);
        match (event.moment, &store) {
            (TurnMoment::Prompt, store) => self.on_prompt(&event, store.as_ref(), now),
            (TurnMoment::Stop, Some(store)) => {
                let answer = match store.find(&event.session_id)? {
                    Some(directory) => self.on_stop(&event, &directory),
                    None => None,
                };
                store.remove_expired(now);
                Ok(answer)
            }
            (TurnMoment::Stop, None) => Ok(None),
        }
    }

    fn on_prompt(&self, event: &TurnEvent, store: Option<&Store>, now: SystemTime) -> Answered {
        if let Some(store) = store {
            store.remove_expired(now);
            // Gemini and Copilot send a prompt after each refusal, and a new start would excuse
            // every change.
            match store.find(&event.session_id) {
                Ok(Some(directory)) if directory.is_let_through() => directory.remove()?,
                Ok(Some(_)) => return Ok(None),
                Ok(None) | Err(_) => {}
            }
        }
        let task = self.task.as_deref();
        let root = self.root.as_deref();
        let Some(work) = Work::locate(task, root, &event.cwd, self.host_project.as_deref())? else {
            return Ok(None);
        };
        let Some(store) = store else {
            let problem = Problem::general("there is no place for the gate's state");
            return Err(problem
                .hint("give the absolute path of a directory for it")
                .setting(Setting::StateDirectory)
                .into());
        };
        let warnings = Turn::open(work, self.start.as_deref(), store, event, now)?;
        Ok(messages::warning(&warnings).map(GateAnswer::notice))
    }

    fn on_stop(&self, event: &TurnEvent, directory: &TurnDirectory) -> Option<GateAnswer> {
        let decision = match directory
            .set_let_through(false)
            .and_then(|()| Turn::load(directory))
        {
            Ok(turn) => self.decide(turn, event),
            Err(problem) => StopDecision::Close(Some(messages::state_lost(&problem))),
        };
        let notice = match decision {
            StopDecision::Refuse(reason) => return Some(GateAnswer::refusal(reason)),
            StopDecision::Keep(notice) => notice,
            // The gate is in the host's settings twice, and the other one has answered.
            StopDecision::Close(_) if !directory.exists() => None,
            StopDecision::Close(notice) => {
                let warning = directory
                    .remove()
                    .err()
                    .and_then(|problem| messages::warning(&[problem]));
                notice.or(warning)
            }
        };
        notice.map(GateAnswer::notice)
    }

    fn decide(&self, mut turn: Turn<'_>, event: &TurnEvent) -> StopDecision {
        let run_flags = turn.work().run_flags(&event.cwd);
        let ReportAndTreeState {
            report,
            is_tree_unchanged,
        } = turn.check(run_flags);
        let is_question = is_tree_unchanged && turn.refusals() == 0 && !self.always;
        let is_unmet = !is_question && matches!(report.status(), Status::Failed | Status::Blocked);
        if event.has_background_agents {
            return StopDecision::Keep(is_unmet.then(|| messages::waiting(&report)));
        }
        if !is_unmet {
            let is_pending = !is_question && report.status() == Status::Pending;
            return self.let_through(&turn, is_pending.then(|| messages::pending(&report)));
        }
        if turn.refusals() >= self.max_refusals {
            return StopDecision::Close(Some(messages::given_up(&report, turn.refusals())));
        }
        // Two hosts have no cap of their own, so a refusal that is not counted could repeat for
        // ever.
        if let Err(problem) = turn.count_refusal() {
            return StopDecision::Close(Some(messages::not_counted(&report, &problem)));
        }
        let refusal = Refusal {
            report: &report,
            number: turn.refusals(),
            max_refusals: self.max_refusals,
            root: &turn.work().root,
            check_line: turn.check_line(),
            restore_line: turn.restore_line(),
            program: self.program.as_deref(),
        };
        StopDecision::Refuse(refusal.reason())
    }

    /// Lets the agent stop. If another hook may refuse this same stop, the turn stays open, because
    /// the agent would then work on without a new prompt.
    fn let_through(&self, turn: &Turn<'_>, notice: Option<String>) -> StopDecision {
        let mut directories = vec![&turn.work().root];
        directories.extend(&self.host_project);
        directories.extend(&self.home);
        // The host's project is usually the root.
        directories.dedup();
        let has_other_hook = directories
            .into_iter()
            .any(|directory| settings::has_other_stop_hook(directory));
        if has_other_hook && turn.directory.set_let_through(true).is_ok() {
            StopDecision::Keep(notice)
        } else {
            StopDecision::Close(notice)
        }
    }
}

enum StopDecision {
    /// Send the agent back to work, with this reason.
    Refuse(String),
    /// Let the agent stop, but keep the turn open, since more work may follow. The text is a notice
    /// for the user.
    Keep(Option<String>),
    /// Let the agent stop, and close the turn. The text is a notice for the user.
    Close(Option<String>),
}
