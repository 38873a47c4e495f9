//! Tells the user what keeps the gate from checking some work.

use crate::diagnostic::{Problem, text};

/// Several of these may have to share one notice.
const CAUSES_BYTES: usize = 1800;

/// The limit for each line of a problem.
const LINE_CHARACTERS: usize = 400;

/// This leaves room for the line that counts what was left out.
const LAST_LINE_BYTES: usize = 50;

pub fn cannot_work(problems: &[Problem]) -> String {
    let causes = causes(problems);
    format!("handoff gate cannot check this turn, so its work is NOT verified:\n{causes}")
}

/// A verdict, as the log has it.
pub fn unchecked(causes: &str) -> String {
    format!("the work is NOT verified, since it could not be checked:\n{causes}")
}

/// Makes a notice of a verdict. A host does not always show which hook speaks.
pub fn signed(verdict: &str) -> String {
    format!("handoff: {verdict}")
}

/// Returns None if there is nothing to tell.
pub fn at_prompt(loss: Option<&Problem>, warnings: &[Problem]) -> Option<String> {
    let loss = loss.map(|problem| {
        format!(
            "handoff: any work since the last verdict is NOT verified, since the gate's state is \
             lost:\n{}",
            shortened(problem)
        )
    });
    let warnings = (!warnings.is_empty())
        .then(|| format!("handoff gate has a warning:\n{}", causes(warnings)));
    let parts = Vec::from_iter(loss.into_iter().chain(warnings));
    (!parts.is_empty()).then(|| text::lines(parts))
}

pub fn not_saved(problem: &Problem, findings: &str) -> String {
    let notice = format!(
        "the work is NOT verified, and the agent was let go, since the gate cannot keep its \
         state:\n{}\n{findings}",
        shortened(problem)
    );
    signed(notice.trim_end())
}

pub fn causes(problems: &[Problem]) -> String {
    first_that_fit(
        &Vec::from_iter(problems.iter().map(shortened)),
        CAUSES_BYTES,
    )
}

/// Joins as many whole lines as fit in `room` bytes, followed by a count of the rest.
pub fn first_that_fit(lines: &[String], room: usize) -> String {
    if lines.iter().map(|line| line.len() + 1).sum::<usize>() <= room {
        return text::lines(lines);
    }
    let mut used = LAST_LINE_BYTES;
    let fits = |line: &&String| {
        used += line.len() + 1;
        used <= room
    };
    let mut kept = Vec::from_iter(lines.iter().take_while(fits).cloned());
    kept.push(format!("({} more not shown)", lines.len() - kept.len()));
    text::lines(kept)
}

fn shortened(problem: &Problem) -> String {
    let problem = problem.to_string();
    text::lines(
        problem
            .lines()
            .map(|line| text::clip(line, LINE_CHARACTERS)),
    )
}
