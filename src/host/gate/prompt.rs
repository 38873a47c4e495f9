//! Answers a prompt, and a compaction, after which the agent is briefed again.

use std::time::SystemTime;

use super::conversation::{Conversation, Turn};
use super::locate::{self, Work};
use super::messages::Briefing;
use super::opening::{self, Opened};
use super::options::Gate;
use super::project::Project;
use super::scene::{self, Scene};
use super::store::Store;
use super::table::{self, Phase, PromptStep};
use super::task_change;
use super::trouble;
use crate::diagnostic::{Error, Problem};
use crate::host::answer::GateAnswer;
use crate::host::event::{TurnEvent, TurnMoment};
use crate::os::fs::Sha256;

/// What the log has for a turn until its first stop.
const NOT_STOPPED: &str = "not checked so far: the agent is at work, or its turn was cut short";

/// What a prompt has to tell the user.
#[derive(Default)]
struct Remarks {
    /// Why some work cannot be checked.
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

pub fn on_prompt(
    gate: &Gate,
    event: &TurnEvent,
    now: SystemTime,
) -> Result<Option<GateAnswer>, Error> {
    let found = locate::at_prompt(gate, &event.cwd);
    let Some(store) = store_for(gate, event, &found, now)? else {
        return Ok(None);
    };
    let scene = Scene::open(gate, event, &store, now)?;
    let (mut conversation, loss) = match Conversation::load(&scene) {
        Ok(conversation) => (conversation, None),
        Err(problem) => (Conversation::default(), Some(problem)),
    };

    let mut remarks = Remarks::default();
    // A turn that has no start has nothing to keep.
    let with_start = conversation
        .turn
        .as_ref()
        .filter(|turn| !turn.projects.is_empty());
    let step = table::at_prompt(with_start.map(|turn| turn.phase));
    let mut turn = match (step, conversation.turn.take()) {
        (PromptStep::GoOn { may_be_owners_edit }, Some(mut turn)) => {
            go_on(&mut turn, may_be_owners_edit, &scene, &mut remarks);
            turn.follow_agent(&scene, &conversation.traces.commits())?;
            turn
        }
        (_, previous) => {
            let previous = previous.map(|turn| turn.projects).unwrap_or_default();
            let mut found = found?;
            for work in found.extract_if(.., |work| conversation.traces.has_written(&work.task)) {
                let message = "was written by the agent, so this conversation does not use it";
                let warning =
                    Problem::with(work.task, message).hint("edit it, or start another one");
                remarks.warnings.push(warning);
            }
            open_turn(found, previous, loss.is_some(), &scene, &mut remarks)
        }
    };
    turn.phase = Phase::Working;

    let briefing = briefing_for(&turn, conversation.briefed, &scene);
    if remarks.errors.is_empty() {
        conversation.briefed = Some(briefing.digest());
    }
    let is_new = turn.is_new(&scene);
    conversation.turn = Some(turn);
    conversation.save(&scene)?;
    if let Some(turn) = conversation.turn.as_ref().filter(|_| is_new) {
        turn.log(&scene, NOT_STOPPED);
    }
    Error::if_any(remarks.errors)?;

    let for_user = trouble::at_prompt(loss.as_ref(), &remarks.warnings);
    Ok(match briefing.text() {
        Some(context) => Some(GateAnswer::briefing(event, context, for_user)),
        None => for_user.map(GateAnswer::notice),
    })
}

/// The next prompt briefs the agent in any case, since not every host passes this answer on.
pub fn on_compaction(
    gate: &Gate,
    event: &TurnEvent,
    now: SystemTime,
) -> Result<Option<GateAnswer>, Error> {
    let store = gate.store().ok();
    let Some(store) = store.filter(|store| store.knows(&event.session_id)) else {
        return Ok(None);
    };
    let scene = Scene::open(gate, event, &store, now)?;
    // The next prompt or stop reports any damage.
    let Ok(mut conversation) = Conversation::load(&scene) else {
        return Ok(None);
    };
    if conversation.briefed.take().is_some() {
        conversation.save(&scene)?;
    }
    let turn = conversation.turn.as_ref();
    let turn =
        turn.filter(|turn| event.moment == TurnMoment::Compacted && turn.phase != Phase::Closed);
    let context = turn.and_then(|turn| briefing_for(turn, None, &scene).text());
    Ok(context.map(|context| GateAnswer::briefing(event, context, None)))
}

/// Returns None if there is neither a task nor a conversation that had one. A new conversation
/// fails here if the store lies inside its work, before anything is written there.
fn store_for(
    gate: &Gate,
    event: &TurnEvent,
    found: &Result<Vec<Work>, Problem>,
    now: SystemTime,
) -> Result<Option<Store>, Problem> {
    let store = gate.store();
    if let Ok(known) = &store {
        known.remove_expired(now);
        if known.knows(&event.session_id) {
            return store.map(Some);
        }
    }
    let found = found.as_ref().map_err(Problem::clone)?;
    if found.is_empty() {
        return Ok(None);
    }
    let store = store?;
    for work in found {
        store.confirm_outside(&work.root)?;
    }
    Ok(Some(store))
}

fn open_turn(
    mut found: Vec<Work>,
    mut previous: Vec<Project>,
    follows_loss: bool,
    scene: &Scene<'_>,
    remarks: &mut Remarks,
) -> Turn {
    let mut turn = Turn {
        follows_loss,
        ..Turn::new(scene.now)
    };
    for project in previous.extract_if(.., |it| it.debt.is_some() && !it.work.root.exists()) {
        turn.let_go(project);
    }
    // A debt follows the conversation, unless the owner has removed its task.
    for project in &previous {
        let is_there = project.work.task.exists() || project.is_task_disputed();
        if project.debt.is_some() && is_there && !found.contains(&project.work) {
            found.push(project.work.clone());
        }
    }
    for work in found {
        let place = previous.iter().position(|project| project.work == work);
        let mut previous = place.map(|place| previous.remove(place));
        if previous
            .as_ref()
            .is_some_and(|project| !can_carry_debt(project, scene))
        {
            (previous, turn.follows_loss) = (None, true);
        }
        let opened = (turn.confirm_room())
            .and_then(|()| opening::at_prompt(scene, &work, previous.as_ref()));
        match opened {
            Ok(Opened { project, warnings }) => {
                turn.projects.push(project);
                remarks.warnings.extend(warnings);
            }
            Err(error) => {
                match previous.filter(|project| project.debt.is_some()) {
                    Some(project) => turn.projects.push(Project {
                        trouble: Some(trouble::causes(&error.problems)),
                        ..project
                    }),
                    None => turn.cannot_check(work.root, &error),
                }
                remarks.errors.extend(error.problems);
            }
        }
    }
    turn
}

fn can_carry_debt(project: &Project, scene: &Scene<'_>) -> bool {
    if project.debt.is_none() {
        return true;
    }
    let has_start = project.is_start_named || project.latest_start().confirm_intact().is_ok();
    has_start && project.task(scene).is_ok()
}

fn go_on(turn: &mut Turn, may_be_owners_edit: bool, scene: &Scene<'_>, remarks: &mut Remarks) {
    for project in &mut turn.projects {
        // A named start is for one task only.
        if may_be_owners_edit && project.is_task_edited() && !project.is_start_named {
            project.trouble = None;
            if let Err(error) = task_change::adopt_owners_edit(project, scene) {
                // The work so far is checked once the task can be used again.
                project.debt.get_or_insert_default();
                project.at_last_stop = None;
                project.trouble = Some(trouble::causes(&error.problems));
                remarks.errors.extend(error.problems);
            }
        }
        project.note_task_as_seen();
    }
}

/// `briefed` is the digest of the last briefing that the agent still has.
fn briefing_for<'a>(turn: &Turn, briefed: Option<Sha256>, scene: &Scene<'a>) -> Briefing<'a> {
    let usable = turn
        .projects
        .iter()
        .filter(|project| project.trouble.is_none());
    let subjects = Vec::from_iter(usable.filter_map(|project| {
        let task = project.task(scene).ok()?;
        Some(scene::subject(scene.event, &project.work, &task))
    }));
    let mut briefing = Briefing {
        program: scene.gate.program.as_deref(),
        has_debt: turn.is_new(scene) && turn.projects.iter().any(Project::has_debt_left),
        ..Briefing::default()
    };
    for advice in subjects.iter().filter_map(|subject| subject.advice().ok()) {
        briefing.run_lines.extend(advice.run_lines);
        briefing.protects_tests |= advice.protects_tests;
    }
    briefing.is_known = briefed == Some(briefing.digest());
    // A run is a baseline only on the tree of the start, which is past once the turn is under way.
    briefing.lacks_baseline = !briefing.is_known
        && turn.is_new(scene)
        && (subjects.iter()).any(|subject| subject.lacks_baseline().unwrap_or(false));
    briefing
}
