//! The stop gate. A prompt opens a turn, and a stop closes it only once the work checks out.

mod findings;
mod locate;
mod messages;
mod store;
mod turn;

use std::path::PathBuf;
use std::time::SystemTime;

use super::answer::GateAnswer;
use super::event::{TurnEvent, TurnMoment};
use crate::check::{Compared, Status};
use crate::json::{Problem, Source};
use locate::Work;
use messages::Refusal;
use store::{Store, TurnFolder};
use turn::Turn;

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
    /// Where `handoff` is, if that is known.
    pub program: Option<PathBuf>,
}

/// None if there is nothing to say. An error is why the gate cannot work.
type Answered = Result<Option<GateAnswer>, Vec<Problem>>;

impl Gate {
    pub fn answer(&self, event: &Source, now: SystemTime) -> Answered {
        let Some(event) = TurnEvent::parse(event)? else { return Ok(None) };
        let store = self.state_home.as_deref().map(Store::under);
        match (event.moment, &store) {
            (TurnMoment::Prompt, store) => self.on_prompt(&event, store.as_ref(), now),
            (TurnMoment::Stop, Some(store)) => {
                let answer = match store.find(&event.session_id)? {
                    Some(folder) => self.on_stop(&event, &folder),
                    None => Ok(None),
                };
                store.remove_expired(now);
                answer
            }
            (TurnMoment::Stop, None) => Ok(None),
        }
    }

    fn on_prompt(&self, event: &TurnEvent, store: Option<&Store>, now: SystemTime) -> Answered {
        if let Some(store) = store {
            store.remove_expired(now);
            // Gemini and Copilot send a prompt after each refusal, and a new start would excuse every change.
            if let Ok(Some(_)) = store.find(&event.session_id) {
                return Ok(None);
            }
        }
        let (task, root) = (self.task.as_deref(), self.root.as_deref());
        let Some(work) = Work::locate(task, root, &event.cwd, self.host_project.as_deref())? else {
            return Ok(None);
        };
        let Some(store) = store else {
            let problem = Problem::with("", "there is no place for the gate's state");
            return Err(problem.hint("set HOME or XDG_STATE_HOME to an absolute path").into());
        };
        let warnings = Turn::open(work, self.start.as_deref(), store, &event.session_id, now)?;
        Ok(messages::warning(&warnings).map(GateAnswer::notice))
    }

    fn on_stop(&self, event: &TurnEvent, folder: &TurnFolder) -> Answered {
        let notice = match Turn::load(folder) {
            Ok(turn) => match self.decide(turn, event) {
                Decision::Refuse(reason) => return Ok(Some(GateAnswer::refusal(reason))),
                Decision::Close(notice) => notice,
            },
            Err(problem) => Some(messages::state_lost(&problem)),
        };
        match (folder.remove(), notice) {
            (_, Some(notice)) => Ok(Some(GateAnswer::notice(notice))),
            (Ok(()), None) => Ok(None),
            (Err(problem), None) => Ok(messages::warning(&[problem]).map(GateAnswer::notice)),
        }
    }

    fn decide(&self, mut turn: Turn<'_>, event: &TurnEvent) -> Decision {
        let run_flags = turn.work().run_flags(&event.cwd);
        let Compared { report, is_tree_unchanged } = turn.check(run_flags);
        if is_tree_unchanged && turn.refusals() == 0 && !self.always {
            return Decision::Close(None);
        }
        match report.status() {
            Status::Completed => Decision::Close(None),
            Status::Pending => Decision::Close(Some(messages::pending(&report))),
            Status::Failed | Status::Blocked if turn.refusals() >= self.max_refusals => {
                Decision::Close(Some(messages::given_up(&report, turn.refusals())))
            }
            Status::Failed | Status::Blocked => {
                // Two hosts have no cap of their own, so a refusal that is not counted could repeat for ever.
                if let Err(problem) = turn.count_refusal() {
                    return Decision::Close(Some(messages::not_counted(&report, &problem)));
                }
                let refusal = Refusal {
                    report: &report,
                    number: turn.refusals(),
                    most: self.max_refusals,
                    root: &turn.work().root,
                    check_line: turn.check_line(),
                    restore_line: turn.restore_line(),
                    program: self.program.as_deref(),
                };
                Decision::Refuse(refusal.reason())
            }
        }
    }
}

enum Decision {
    /// With the reason for the agent.
    Refuse(String),
    /// With what the user must be told, if anything.
    Close(Option<String>),
}
