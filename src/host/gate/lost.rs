//! Answers a stop that has no turn: its state has expired or is damaged, or no prompt was seen.

use std::time::SystemTime;

use super::conversation::{Conversation, Turn};
use super::locate::{self, Work};
use super::options::Gate;
use super::project;
use super::scene::{self, Scene};
use super::trouble;
use crate::check::turn::KeptStart;
use crate::check::{START_RECORD, STATE_DIRECTORY};
use crate::diagnostic::{Error, Problem};
use crate::host::answer::GateAnswer;
use crate::host::event::TurnEvent;

/// `damage` is why the conversation's state could not be read, if there was any.
pub fn on_stop(
    gate: &Gate,
    event: &TurnEvent,
    damage: Option<Problem>,
    now: SystemTime,
) -> Result<Option<GateAnswer>, Error> {
    let mut found = locate::at_prompt(gate, &event.cwd)?;
    if damage.is_none() {
        found.retain(|work| !is_as_recorded(gate, event, work));
        if found.is_empty() {
            return Ok(None);
        }
    }
    let cause = damage.unwrap_or_else(|| {
        Problem::general("the gate has no record of this turn's prompt").hint(
            "its state may have expired, or the hook for prompts did not run; the next prompt \
             opens a turn",
        )
    });
    let error = Error::from(cause);
    let verdict = trouble::unchecked(&trouble::causes(&error.problems));

    // The user is told in any case, and the log only if there is a place for it.
    let store = gate.store().ok();
    let store = store.filter(|store| {
        found
            .iter()
            .all(|it| store.confirm_outside(&it.root).is_ok())
    });
    if let Some(scene) =
        (store.as_ref()).and_then(|store| Scene::open(gate, event, store, now).ok())
        && Conversation::default().save(&scene).is_ok()
    {
        let mut turn = Turn::new(now);
        for work in found {
            turn.cannot_check(work.root, &error);
        }
        turn.log(&scene, &verdict);
    }
    Ok(Some(GateAnswer::notice(trouble::signed(&verdict))))
}

/// Whether the tree is as `handoff start` recorded it, so that there is no work to check.
fn is_as_recorded(gate: &Gate, event: &TurnEvent, work: &Work) -> bool {
    let usual = || work.root.join(STATE_DIRECTORY).join(START_RECORD);
    let edits = || {
        let start = KeptStart::named(&gate.start.clone().unwrap_or_else(usual), &work.root).ok()?;
        let task = project::task_on_disk(work).ok()?;
        scene::subject(event, work, &task).edits_since(&start).ok()
    };
    !gate.always && edits().is_some_and(|edits| edits.is_empty())
}
