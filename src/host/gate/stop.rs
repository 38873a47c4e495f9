//! Answers a stop.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::assessment::Assessment;
use super::conversation::{Conversation, Turn};
use super::examination;
use super::lost;
use super::messages::{Outcome, Refusal};
use super::options::Gate;
use super::project::Project;
use super::scene::Scene;
use super::table::{self, Phase, Standing, Stop, StopStep};
use super::trouble;
use crate::check::record::busy;
use crate::check::turn::FindingKey;
use crate::diagnostic::Error;
use crate::host::answer::GateAnswer;
use crate::host::event::TurnEvent;
use crate::host::settings;

const POLL_EVERY: Duration = Duration::from_millis(50);

/// One run may follow another in a script, so it takes this many polls without any.
const QUIET_POLLS: usize = 4;

enum Attempt {
    Answered(Option<GateAnswer>),
    /// Nothing was saved.
    WaitsForRuns(Vec<PathBuf>),
}

pub fn on_stop(
    gate: &Gate,
    event: &TurnEvent,
    now: SystemTime,
) -> Result<Option<GateAnswer>, Error> {
    let arrived = Instant::now();
    let store = gate.store().ok();
    let mut may_wait = true;
    let answer = loop {
        let Some(store) = store.as_ref().filter(|it| it.knows(&event.session_id)) else {
            break lost::on_stop(gate, event, None, now);
        };
        let scene = Scene::open(gate, event, store, now)?;
        let (conversation, damage) = match Conversation::load(&scene) {
            Ok(conversation) => (conversation, None),
            Err(damage) => (Conversation::default(), Some(damage)),
        };
        let attempt = judge(conversation, may_wait, &scene)?;
        // The conversation is not locked during a wait, so that a prompt is never held up.
        drop(scene);
        match attempt {
            None => break lost::on_stop(gate, event, damage, now),
            Some(Attempt::Answered(answer)) => break Ok(answer),
            Some(Attempt::WaitsForRuns(roots)) => wait_for_runs(&roots, gate, event, arrived),
        }
        may_wait = false;
    };
    store.iter().for_each(|store| store.remove_expired(now));
    answer
}

/// Returns None if the conversation has no turn.
fn judge(
    mut conversation: Conversation,
    may_wait: bool,
    scene: &Scene<'_>,
) -> Result<Option<Attempt>, Error> {
    let Some(mut turn) = conversation.turn.take() else {
        return Ok(None);
    };
    if scene.directory.has_waited && turn.answered >= Some(scene.now) {
        // The gate is in the host's settings twice, and the other one has just answered.
        return Ok(Some(Attempt::Answered(None)));
    }
    turn.follow_agent(scene)?;
    let found = Vec::from_iter(
        turn.projects
            .iter_mut()
            .map(|project| assess(project, scene)),
    );
    let assessed = || {
        (turn.projects.iter().zip(&found))
            .filter_map(|(it, found)| Some((it, found.as_ref().ok()?)))
    };

    let heard = BTreeSet::from_iter(&conversation.heard);
    let for_review = assessed().flat_map(|(_, found)| &found.for_review);
    let news = Vec::<FindingKey>::from_iter(for_review.filter(|key| !heard.contains(key)).cloned());
    let failing = assessed().filter(|(_, found)| found.standing.has_failure());
    let mut busy_roots = Vec::from_iter(failing.map(|(project, _)| project.work.root.clone()));
    busy_roots.retain(|root| busy::is_run_going(root));
    let is_as_last_time = |(project, found): (&Project, &Assessment)| {
        project.at_last_stop == found.examination.inspection.edits
    };
    let outcome = Outcome {
        turn: &turn,
        found: &found,
    };
    let step = table::at_stop(Stop {
        standing: outcome.standing(),
        has_news_for_review: !news.is_empty(),
        is_repeated: turn.phase == Phase::Closed && assessed().all(is_as_last_time),
        has_background_agents: scene.event.has_background_agents,
        can_wait_for_run: may_wait && !busy_roots.is_empty(),
        has_refusals_left: turn.refusals < scene.gate.max_refusals,
    });

    let (answer, verdict) = match step {
        StopStep::WaitForRun => return Ok(Some(Attempt::WaitsForRuns(busy_roots))),
        StopStep::Refuse => {
            let is_concerned = |(_, found): &(&Project, &Assessment)| {
                found.standing == Standing::Unmet
                    || found.for_review.iter().any(|key| !heard.contains(key))
            };
            let refusal = Refusal {
                parts: Vec::from_iter(assessed().filter(is_concerned)),
                number: turn.refusals.saturating_add(1),
                max_refusals: scene.gate.max_refusals,
                is_run_going: !busy_roots.is_empty(),
                program: scene.gate.program.as_deref(),
            };
            let answer = GateAnswer::refusal(refusal.reason());
            (Some(answer), Some(outcome.refused()))
        }
        StopStep::KeepOpen => {
            let verdict = outcome.waiting();
            let is_told = outcome.standing() >= Standing::Unchecked;
            let answer = is_told.then(|| GateAnswer::notice(trouble::signed(&verdict)));
            (answer, Some(verdict))
        }
        StopStep::Close => {
            let answer = outcome.notice().map(GateAnswer::notice);
            (answer, Some(outcome.verdict()))
        }
        StopStep::CloseSilently => (None, None),
    };
    let unsaved = outcome.as_it_stands();

    if step == StopStep::Refuse {
        conversation.hear(news);
    }
    advance(&mut turn, step, &found);
    conversation.turn = Some(turn);
    // Two hosts have no cap of their own, so a refusal that is not counted could repeat for ever.
    if let Err(problem) = conversation.save(scene) {
        let notice = trouble::not_saved(&problem, &unsaved);
        return Ok(Some(Attempt::Answered(Some(GateAnswer::notice(notice)))));
    }
    if let Some((turn, verdict)) = conversation.turn.zip(verdict) {
        turn.log(scene, &verdict);
    }
    Ok(Some(Attempt::Answered(answer)))
}

/// Fails with the reason why the project cannot be checked.
fn assess(project: &mut Project, scene: &Scene<'_>) -> Result<Assessment, String> {
    project.note_task_as_seen();
    if let Some(trouble) = &project.trouble {
        return Err(trouble.clone());
    }
    match examination::examine(project, scene) {
        Ok(examination) => Ok(Assessment::of(examination, project, scene.gate.always)),
        Err(error) => {
            // Nothing could show it to be settled, and the later turns can be checked again.
            project.debt = None;
            Err(trouble::causes(&error.problems))
        }
    }
}

fn advance(turn: &mut Turn, step: StopStep, found: &[Result<Assessment, String>]) {
    turn.answered = Some(SystemTime::now());
    turn.phase = match step {
        StopStep::Refuse | StopStep::WaitForRun => Phase::Working,
        StopStep::KeepOpen => Phase::Waiting,
        StopStep::Close | StopStep::CloseSilently => Phase::Closed,
    };
    if step == StopStep::Refuse {
        turn.refusals = turn.refusals.saturating_add(1);
    }
    for (project, found) in turn.projects.iter_mut().zip(found) {
        let Ok(found) = found else { continue };
        project.at_last_stop = found.examination.inspection.edits.clone();
        if step == StopStep::Refuse && found.standing != Standing::Untouched {
            project.last_refusal = Some(found.as_refused());
        } else if turn.phase == Phase::Closed {
            project.debt = found.debt(project.debt.as_ref());
        }
    }
}

/// A host that times out lets the agent go unchecked, so this leaves time for another check.
fn wait_for_runs(roots: &[PathBuf], gate: &Gate, event: &TurnEvent, arrived: Instant) {
    let projects = roots.iter().chain(&gate.host_project).map(PathBuf::as_path);
    let projects = Vec::from_iter(projects.flat_map(Path::ancestors));
    let timeout = settings::timeout_of_gate(event, &projects, gate.home.as_deref());
    let limit = (timeout / 5 * 4).saturating_sub(arrived.elapsed());
    let mut quiet_polls = 0;
    while quiet_polls < QUIET_POLLS && arrived.elapsed() < limit {
        std::thread::sleep(POLL_EVERY);
        let is_going = roots.iter().any(|root| busy::is_run_going(root));
        quiet_polls = if is_going { 0 } else { quiet_polls + 1 };
    }
}
