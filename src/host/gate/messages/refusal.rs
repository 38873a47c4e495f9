//! The reason that sends the agent back to work. It reaches the model as a user's message.

use std::path::Path;

use super::findings::{self, MAX_BYTES};
use crate::check::{CriterionResult, CriterionStatus};
use crate::diagnostic::text;
use crate::host::gate::assessment::Assessment;
use crate::host::gate::project::Project;
use crate::host::gate::table::Standing;

pub struct Refusal<'a> {
    /// The projects that it is about.
    pub parts: Vec<(&'a Project, &'a Assessment)>,
    /// It counts from 1.
    pub number: u32,
    pub max_refusals: u32,
    /// Whether a run was still going when the gate had to answer.
    pub is_run_going: bool,
    pub program: Option<&'a Path>,
}

impl Refusal<'_> {
    pub fn reason(&self) -> String {
        let opening = format!(
            "handoff: you cannot finish yet (refusal {} of {}). ",
            self.number, self.max_refusals
        );
        let closing = self.closing().join("\n\n");
        let room = MAX_BYTES.saturating_sub(opening.len() + closing.len());
        let share = room / self.parts.len().max(1);
        let parts = self.parts.iter();
        let parts = Vec::from_iter(parts.map(|(project, found)| part(project, found, share)));
        format!("{opening}{}\n{closing}", findings::joined(&parts, room))
    }

    fn closing(&self) -> Vec<String> {
        let any = |is_so: fn(&Assessment) -> bool| self.parts.iter().any(|(_, found)| is_so(found));
        let is_unmet = any(|found| found.standing == Standing::Unmet);
        let may_be_last = any(|found| found.is_red) || self.number == self.max_refusals;
        let advice = [
            (
                self.is_run_going,
                "A `handoff run` is still going. Wait until it has ended.",
            ),
            (
                is_unmet,
                "Fix the work, and leave the task and handoff's records as they are. If you did not \
                 make a change that is listed here, do not undo it: tell the user.",
            ),
            (
                any(|found| !found.for_review.is_empty()),
                "For each finding that needs review: undo the change if the work does not need it, \
                 or else tell the user in your final message why it is right. You will not be sent \
                 back for it again.",
            ),
            (
                is_unmet && may_be_last,
                "If you cannot fix this, say plainly in your final message that the work is not \
                 verified, and why. This may be the last refusal.",
            ),
        ];
        let advice = advice.into_iter().filter(|(is_due, _)| *is_due);
        let program = findings::where_program_is(self.program);
        Vec::from_iter(
            program
                .into_iter()
                .chain(advice.map(|(_, text)| text.into())),
        )
    }
}

/// The findings get the room that the commands leave.
fn part(project: &Project, found: &Assessment, room: usize) -> String {
    let heading = format!(
        "In {}, {}:",
        text::quote_for_model(&project.work.root.to_string_lossy()),
        findings::headline(found)
    );
    let run_lines = |has_failed: bool| {
        let is_listed =
            move |it: &&CriterionResult| (it.status() == CriterionStatus::Failed) == has_failed;
        let criteria = found.criteria.iter().filter(is_listed);
        Vec::from_iter(criteria.filter_map(|criterion| criterion.run_line.as_deref()))
    };
    let (needed, extra) = (room / 4, room / 10);
    let commands = [
        findings::commands(
            "If you changed the task, put it back with:",
            found.examination.restore_line.as_deref().as_slice(),
            needed,
        ),
        findings::commands(
            "After your last edit, run exactly:",
            &run_lines(true),
            needed,
        ),
        findings::commands(
            "These runs count, but need repeating if you change their inputs:",
            &run_lines(false),
            extra,
        ),
        findings::commands(
            "To repeat this check, with all details:",
            &[&found.examination.check_line],
            needed,
        ),
    ];
    let commands = Vec::from_iter(commands.into_iter().flatten()).join("\n\n");
    let separators = "\n\n\n\n\n\n".len();
    let room = room.saturating_sub(heading.len() + commands.len() + separators);
    format!(
        "{heading}\n\n{}\n\n{commands}\n",
        findings::list(found, findings::FOR_MODEL, room)
    )
}
