//! Answers a stop.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::assessment::Assessment;
use super::conversation::{Conversation, Turn};
use super::examination;
use super::lost;
use super::messages::Refusal;
use super::options::Gate;
use super::outcome::{Found, Outcome};
use super::project::Project;
use super::scene::Scene;
use super::table::{self, Phase, Standing, Stop, StopStep};
use super::traces::Traces;
use super::trouble;
use crate::check::record::busy;
use crate::diagnostic::{Error, Problem};
use crate::git::ObjectId;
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
    /// With the problem, if the state is there but damaged.
    HasNoTurn(Option<Problem>),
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
        // The conversation is locked only during an attempt, so a wait never holds a prompt up.
        let attempt = match store.as_ref().filter(|it| it.knows(&event.session_id)) {
            Some(store) => attempt(&Scene::open(gate, event, store, now)?, may_wait)?,
            None => Attempt::HasNoTurn(None),
        };
        match attempt {
            Attempt::Answered(answer) => break answer,
            Attempt::HasNoTurn(damage) => break lost::on_stop(gate, event, damage, now)?,
            Attempt::WaitsForRuns(roots) => wait_for_runs(&roots, gate, event, arrived),
        }
        may_wait = false;
    };
    if let Some(store) = store {
        store.remove_expired(now);
    }
    Ok(answer)
}

fn attempt(scene: &Scene<'_>, may_wait: bool) -> Result<Attempt, Error> {
    let mut conversation = match Conversation::load(scene) {
        Ok(conversation) => conversation,
        Err(damage) => return Ok(Attempt::HasNoTurn(Some(damage))),
    };
    let Some(mut turn) = conversation.turn.take() else {
        return Ok(Attempt::HasNoTurn(None));
    };
    if scene.directory.has_waited && turn.answered >= Some(scene.now) {
        // The gate is in the host's settings twice, and the other one has just answered.
        return Ok(Attempt::Answered(None));
    }
    for project in &turn.projects {
        conversation.traces.note_commits(project);
    }
    let own_commits = conversation.traces.commits();
    turn.follow_agent(scene, &own_commits)?;
    let found = Vec::from_iter(
        turn.projects
            .iter_mut()
            .map(|it| assess(it, &own_commits, scene)),
    );
    let outcome = Outcome::new(&turn, &found, &conversation.heard);
    let busy_roots = outcome.busy_roots();
    let step = table::at_stop(Stop {
        standing: outcome.standing(),
        has_news_for_review: !outcome.news.is_empty(),
        is_repeated: outcome.is_repeated(),
        has_background_agents: scene.event.has_background_agents,
        can_wait_for_run: may_wait && !busy_roots.is_empty(),
        has_refusals_left: turn.refusals < scene.gate.max_refusals,
    });

    let (answer, for_log) = match step {
        StopStep::WaitForRun => return Ok(Attempt::WaitsForRuns(busy_roots)),
        StopStep::Refuse => {
            conversation.hear(outcome.news.iter().cloned());
            let refusal = Refusal {
                parts: outcome.to_refuse(),
                number: turn.refusals.saturating_add(1),
                max_refusals: scene.gate.max_refusals,
                is_run_going: !busy_roots.is_empty(),
                program: scene.gate.program.as_deref(),
            };
            (
                Some(GateAnswer::refusal(refusal.reason())),
                Some(outcome.refused()),
            )
        }
        StopStep::KeepOpen => {
            let is_told = outcome.standing() >= Standing::Unchecked;
            let verdict = outcome.waiting();
            let answer = is_told.then(|| GateAnswer::notice(trouble::signed(&verdict)));
            (answer, Some(verdict))
        }
        StopStep::Close => (
            outcome.notice().map(GateAnswer::notice),
            Some(outcome.verdict()),
        ),
        StopStep::CloseSilently => (None, None),
    };
    let as_it_stands = outcome.as_it_stands();
    advance(&mut turn, step, &found, &mut conversation.traces);
    conversation.turn = Some(turn);
    // Two hosts have no cap of their own, so a refusal that is not counted could repeat for ever.
    if let Err(problem) = conversation.save(scene) {
        let notice = trouble::not_saved(&problem, &as_it_stands);
        return Ok(Attempt::Answered(Some(GateAnswer::notice(notice))));
    }
    if let Some((turn, verdict)) = conversation.turn.zip(for_log) {
        turn.log(scene, &verdict);
    }
    Ok(Attempt::Answered(answer))
}

fn assess(project: &mut Project, own_commits: &[ObjectId], scene: &Scene<'_>) -> Found {
    project.note_task_as_seen();
    if let Some(trouble) = &project.trouble {
        return Err(trouble.clone());
    }
    match examination::examine(project, own_commits, scene) {
        Ok(examination) => Ok(Assessment::of(examination, project, scene.gate.always)),
        Err(error) => Err(trouble::causes(&error.problems)),
    }
}

fn advance(turn: &mut Turn, step: StopStep, found: &[Found], traces: &mut Traces) {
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
        let inspection = &found.examination.inspection;
        project.at_last_stop = inspection.edits.clone();
        project.outdated_receipts = inspection.outdated_receipts.clone();
        if step == StopStep::Refuse && found.standing != Standing::Untouched {
            project.last_refusal = Some(found.as_refused());
        } else if turn.phase == Phase::Closed {
            project.close(found.debt(project));
            if project.debt.is_none() {
                traces.forget_commits_in(project);
            }
        }
    }
    traces.note_tasks(&turn.projects);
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
