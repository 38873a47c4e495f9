//! What the user is told of a turn, by the host and in the log.

use std::path::Path;

use super::findings::{self, MAX_BYTES};
use crate::check::{CriterionResult, CriterionStatus, CriterionType};
use crate::diagnostic::text;
use crate::host::gate::assessment::Assessment;
use crate::host::gate::examination::Arrived;
use crate::host::gate::outcome::Outcome;
use crate::host::gate::project::{Project, TaskEdit};
use crate::host::gate::table::Standing;
use crate::host::gate::trouble::{self, first_that_fit};

/// The room that is kept for the command that shows the details, and for a failure to save.
const RESERVED_BYTES: usize = 700;

const MAX_NAMED_PATHS: usize = 3;

impl Outcome<'_> {
    /// Returns None for a turn about which there is nothing to say.
    pub fn notice(&self) -> Option<String> {
        let verdict = self.closing_verdict()?;
        let has_details = |found: &&Assessment| found.standing > Standing::Verified;
        let detailed = self.found.iter().flatten().filter(has_details);
        let lines = Vec::from_iter(detailed.map(|found| found.examination.check_line.as_str()));
        let details = findings::commands(
            "The details, until your next prompt:",
            &lines,
            RESERVED_BYTES - 50,
        );
        Some(trouble::signed(&text::lines(
            [verdict].into_iter().chain(details),
        )))
    }

    pub fn verdict(&self) -> String {
        self.closing_verdict()
            .unwrap_or_else(|| "nothing changed".into())
    }

    pub fn refused(&self) -> String {
        let opening = "not verified so far: the agent was sent back, and has not stopped since.";
        format!("{opening}\n{}", self.as_it_stands())
    }

    pub fn waiting(&self) -> String {
        let opening = "the work is not verified yet. It is checked again once the background agents \
                       have ended.";
        format!("{opening}\n{}", self.as_it_stands())
            .trim_end()
            .into()
    }

    /// Lists what is not met, with no verdict.
    pub fn as_it_stands(&self) -> String {
        let parts = self.parts(|found, room| {
            (found.standing > Standing::Verified).then(|| {
                let heading = format!("As it stands, {}:", findings::headline(found));
                with_findings(&heading, found, room)
            })
        });
        findings::joined(&parts, MAX_BYTES - RESERVED_BYTES)
    }

    fn closing_verdict(&self) -> Option<String> {
        let mut parts = self.parts(|found, room| self.verdict_on(found, room));
        parts.extend(self.turn.removed_worktrees.iter().map(|root| {
            format!(
                "the worktree {} is gone, so its work is checked only where it was merged",
                text::quote_for_model(&root.to_string_lossy())
            )
        }));
        if self.turn.follows_loss {
            // The agent may have done all its work before that prompt.
            let caveat = match parts.is_empty() {
                true => {
                    "any work before the last prompt is NOT verified, since the gate's state was lost"
                }
                false => {
                    "any work before the last prompt is not verified, since the gate's state was lost. \
                     As for the rest:"
                }
            };
            parts.insert(0, caveat.into());
        }
        (!parts.is_empty()).then(|| findings::joined(&parts, MAX_BYTES - RESERVED_BYTES))
    }

    /// Has a part for each project about which there is something to say, the worst first.
    fn parts(&self, describe: impl Fn(&Assessment, usize) -> Option<String>) -> Vec<String> {
        let count = self.found.len() + self.turn.unchecked.len();
        let room = (MAX_BYTES - 2 * RESERVED_BYTES) / count.max(1);
        let place = |root: &Path| match count {
            1 => String::new(),
            _ => format!("in {}: ", text::quote_for_model(&root.to_string_lossy())),
        };
        let mut parts = Vec::new();
        for (project, found) in self.turn.projects.iter().zip(self.found) {
            let (standing, part) = match found {
                Ok(found) => {
                    let has_arrivals = !found.examination.arrived.paths.is_empty();
                    let for_arrivals = match found.standing {
                        _ if !has_arrivals => 0,
                        Standing::Untouched | Standing::Verified => room * 4 / 5,
                        _ => room / 3,
                    };
                    let verdict = describe(found, room - for_arrivals);
                    (
                        found.standing,
                        with_remarks(verdict, project, found, for_arrivals),
                    )
                }
                Err(why) => (Standing::Unchecked, Some(trouble::unchecked(why))),
            };
            parts.extend(part.map(|part| (standing, place(&project.work.root) + &part)));
        }
        for work in &self.turn.unchecked {
            parts.push((
                Standing::Unchecked,
                place(&work.root) + &trouble::unchecked(&work.why),
            ));
        }
        parts.sort_by_key(|(standing, _)| std::cmp::Reverse(*standing));
        Vec::from_iter(parts.into_iter().map(|(_, part)| part))
    }

    fn verdict_on(&self, found: &Assessment, room: usize) -> Option<String> {
        let headline = findings::headline(found);
        let heading = match found.standing {
            Standing::Untouched | Standing::Unchecked => return None,
            Standing::Verified => return Some(format!("verified: {}", evidence(found))),
            Standing::Pending => format!(
                "no criterion failed ({}), but this waits for somebody to review it or sign it off:",
                evidence(found)
            ),
            Standing::StillUnmet => {
                format!("the work is still NOT verified. As before, {headline}:")
            }
            Standing::StoppedOnRed => format!(
                "the work is NOT verified. The agent stopped on a failed run, and {headline}:"
            ),
            Standing::Unmet => {
                let refusals = text::count(self.turn.refusals as usize, "refusal");
                format!("the work is NOT verified. After {refusals}, {headline}:")
            }
        };
        Some(with_findings(&heading, found, room))
    }
}

fn with_findings(heading: &str, found: &Assessment, room: usize) -> String {
    format!(
        "{heading}\n{}",
        findings::list(
            found,
            findings::FOR_USER,
            room.saturating_sub(heading.len())
        )
    )
}

/// Says what the verdict rests on, as in "297 tests passed".
fn evidence(found: &Assessment) -> String {
    let is_met = |criterion: &&CriterionResult| criterion.status() != CriterionStatus::Failed;
    let of_type = |wanted: CriterionType| {
        (found.criteria.iter().filter(is_met)).filter(move |it| it.criterion_type() == wanted)
    };
    let passed_in = |wanted| {
        of_type(wanted)
            .filter_map(|it| it.passed_tests)
            .reduce(usize::saturating_add)
    };
    // A `tests` criterion may read the very report that a run has counted.
    let passed = passed_in(CriterionType::Run).or(passed_in(CriterionType::Tests));
    let all = found.examination.inspection.report.criteria();
    let is_run = |criterion: &&CriterionResult| criterion.criterion_type() == CriterionType::Run;
    let made = of_type(CriterionType::Run).count();
    let evidence = match (passed, made) {
        (Some(passed), _) => Some(format!("{} passed", text::count(passed, "test"))),
        (None, 0) => None,
        (None, made) => Some(format!("{} succeeded", text::count(made, "run"))),
    };
    let evidence = match (evidence, all.iter().filter(is_run).count() - made) {
        (Some(evidence), 0) => evidence,
        (Some(evidence), spared) => format!(
            "{evidence}; the agent changed no input of {}",
            text::count(spared, "other run")
        ),
        (None, 0) => "the task has no run, and no criterion failed".into(),
        (None, _) => "no test had to run, since the agent changed no input".into(),
    };
    let is_red =
        |run: &&CriterionResult| run.has_current_receipt && run.status() == CriterionStatus::Failed;
    match all.iter().find(is_red) {
        Some(run) => format!("{evidence}, though the last run of `{}` failed", run.id()),
        None => evidence,
    }
}

/// Adds what happened in the turn that is not the agent's work.
fn with_remarks(
    verdict: Option<String>,
    project: &Project,
    found: &Assessment,
    room: usize,
) -> Option<String> {
    let mut lines = Vec::new();
    match &project.task_edit {
        Some(edit) if edit.excuses_work => {
            lines.push(format!(
                "the work is NOT verified against the task that the turn began with, since {}",
                task_edit(edit)
            ));
            lines.extend(verdict.map(|verdict| format!("Under the edited task: {verdict}")));
        }
        edit => {
            lines.extend(verdict);
            lines.extend(edit.iter().map(|edit| format!("note: {}", task_edit(edit))));
        }
    }
    lines.extend(arrival(found, room));
    (!lines.is_empty()).then(|| text::lines(lines))
}

fn task_edit(edit: &TaskEdit) -> String {
    let altered = match edit.altered.is_empty() {
        true => String::new(),
        false => format!(
            ", which changed or removed {}",
            text::clip(&text::list(&edit.altered), 200)
        ),
    };
    format!(
        "the task was edited while the turn was open{altered}. If you did not do that, the agent did."
    )
}

fn arrival(found: &Assessment, room: usize) -> Option<String> {
    let Arrived {
        paths,
        test_changes,
    } = &found.examination.arrived;
    let named = paths.iter().take(MAX_NAMED_PATHS);
    let more = (paths.len() > MAX_NAMED_PATHS).then(|| "and others".to_owned());
    let named = text::list(named.map(|path| text::quote_for_model(path)).chain(more));
    let untested = match found.standing {
        Standing::Untouched => " The agent changed nothing itself, so no test had to run.",
        _ => "",
    };
    let heading = format!(
        "{} came with a merge, a pull or a switch: {named}.{untested}",
        text::count(paths.len(), "changed file")
    );
    let changes = Vec::from_iter(test_changes.iter().map(findings::finding_line));
    let changes =
        (!changes.is_empty()).then(|| first_that_fit(&changes, room.saturating_sub(heading.len())));
    (!paths.is_empty()).then(|| text::lines([heading].into_iter().chain(changes)))
}
