//! The gate's texts: the reason that the agent is given, and the notices for the user.

use std::path::Path;

use super::findings::{self, first_that_fit};
use crate::check::report::shell;
use crate::check::{CriterionStatus, Report};
use crate::diagnostic::{Problem, text};

/// Counted in bytes, so a message is under 4,000 characters however a host counts them.
const MAX_BYTES: usize = 3900;

/// The limits for a list of commands that the agent needs, and for one that only helps.
const NEEDED_BYTES: usize = 800;
const EXTRA_BYTES: usize = 250;

/// The limit for each line of one of the gate's own errors.
const PROBLEM_CHARACTERS: usize = 400;

pub struct Refusal<'a> {
    pub report: &'a Report,
    /// It counts from 1.
    pub number: u32,
    pub max_refusals: u32,
    pub root: &'a Path,
    pub check_line: String,
    /// The command that restores the task, if it was changed.
    pub restore_line: Option<String>,
    /// Codex gives its agent a login shell, whose PATH may not be the hook's.
    pub program: Option<&'a Path>,
}

impl Refusal<'_> {
    pub fn reason(&self) -> String {
        let opening = format!(
            "handoff: you cannot finish yet (refusal {} of {}). In {}, {}:",
            self.number,
            self.max_refusals,
            text::quote_for_model(&self.root.to_string_lossy()),
            verdict(self.report)
        );
        let mut closing = self.commands();
        closing.push(
            "Fix the work, and leave the task and handoff's records as they are. If you did not \
             make a change that is listed here, do not undo it: tell the user."
                .into(),
        );
        if self.number == self.max_refusals {
            closing.push(
                "This is the last refusal. If you cannot fix this, say plainly in your final \
                 message that the work is not verified, and why."
                    .into(),
            );
        }
        let closing = closing.join("\n\n");
        let room = MAX_BYTES.saturating_sub(opening.len() + closing.len());
        format!(
            "{opening}\n\n{}\n\n{closing}",
            findings::list(self.report, CriterionStatus::Failed, room)
        )
    }

    /// Each paragraph is a sentence with the lines to type under it.
    fn commands(&self) -> Vec<String> {
        let mut unmet = Vec::new();
        let mut passed = Vec::new();
        for criterion in self.report.criteria() {
            let list = if criterion.status() == CriterionStatus::Failed {
                &mut unmet
            } else {
                &mut passed
            };
            list.extend(criterion.run_line.as_deref());
        }
        let program = self
            .program
            .map(|path| shell::line([&*path.to_string_lossy()]));
        let mut paragraphs = Vec::new();
        let mut add = |sentence: &str, lines: &[&str], room| {
            if !lines.is_empty() {
                let lines = Vec::from_iter(lines.iter().map(|line| format!("  {line}")));
                paragraphs.push(format!("{sentence}\n{}", first_that_fit(&lines, room)));
            }
        };
        add(
            "If you changed the task, put it back with:",
            self.restore_line.as_deref().as_slice(),
            NEEDED_BYTES,
        );
        add("After your last edit, run exactly:", &unmet, NEEDED_BYTES);
        add(
            "These runs have passed, but need repeating if you change their inputs:",
            &passed,
            EXTRA_BYTES,
        );
        add(
            "To repeat this check, with all details:",
            &[&self.check_line],
            NEEDED_BYTES,
        );
        add(
            "If your shell cannot find `handoff`, use:",
            program.as_deref().as_slice(),
            EXTRA_BYTES,
        );
        paragraphs
    }
}

pub fn pending(report: &Report) -> String {
    let opening = "handoff: no criterion failed, but the work still waits for somebody to review it or sign it off:";
    with_findings(opening, report, CriterionStatus::Pending)
}

pub fn waiting(report: &Report) -> String {
    format!(
        "handoff: the work is not verified yet: {}. It is checked again once the background \
         agents have ended.",
        verdict(report)
    )
}

pub fn given_up(report: &Report, refusals: u32) -> String {
    let refusals = text::count(refusals as usize, "refusal");
    let opening = format!(
        "handoff: the work is NOT verified. After {refusals}, {}:",
        verdict(report)
    );
    with_findings(&opening, report, CriterionStatus::Failed)
}

pub fn not_counted(report: &Report, problem: &Problem) -> String {
    let opening = format!(
        "handoff: the work is NOT verified, and the agent was let go, since refusals cannot be \
         counted:\n{}\nAs it stands, {}:",
        shortened(problem),
        verdict(report)
    );
    with_findings(&opening, report, CriterionStatus::Failed)
}

pub fn state_lost(problem: &Problem) -> String {
    format!(
        "handoff: the work is NOT verified, since the state of this turn is lost:\n{}",
        shortened(problem)
    )
}

/// Returns None if there are no problems.
pub fn warning(problems: &[Problem]) -> Option<String> {
    (!problems.is_empty()).then(|| with_problems("handoff gate has a warning:", problems))
}

pub fn cannot_work(problems: &[Problem]) -> String {
    with_problems(
        "handoff gate cannot check this turn, so its work is NOT verified:",
        problems,
    )
}

fn verdict(report: &Report) -> String {
    let all = report.criteria().len();
    let failed = report
        .criteria()
        .iter()
        .filter(|criterion| criterion.status() == CriterionStatus::Failed);
    match (failed.count(), all) {
        (0, _) => "the work could not be checked".into(),
        (_, 1) => "the task's criterion is not met".into(),
        (1, _) => format!("1 of the task's {all} criteria is not met"),
        (failed, _) => format!("{failed} of the task's {all} criteria are not met"),
    }
}

fn with_findings(opening: &str, report: &Report, status: CriterionStatus) -> String {
    format!(
        "{opening}\n{}",
        findings::list(report, status, MAX_BYTES.saturating_sub(opening.len()))
    )
}

fn with_problems(opening: &str, problems: &[Problem]) -> String {
    let problems = Vec::from_iter(problems.iter().map(shortened));
    format!(
        "{opening}\n{}",
        first_that_fit(&problems, MAX_BYTES - opening.len())
    )
}

fn shortened(problem: &Problem) -> String {
    text::lines(
        problem
            .to_string()
            .lines()
            .map(|line| text::clip(line, PROBLEM_CHARACTERS)),
    )
}
