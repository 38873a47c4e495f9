//! Finds the `run` criterion that a command is for, and refuses a run that could never count.

use std::ffi::OsString;
use std::path::Path;

use crate::check::report::Blocked;
use crate::check::report::shell::Commands;
use crate::check::task::patterns;
use crate::check::tree::{Inputs, Listing, Root};
use crate::diagnostic::{Error, Problem, text};
use crate::wire::task_2::{Run, Task2, field};

/// A run, as its caller names it.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub command: &'a [OsString],
    /// It is needed only if several criteria have the command.
    pub id: Option<&'a str>,
}

impl Choice<'_> {
    pub fn criterion_in<'t>(
        self,
        task: &'t Task2,
        task_name: &Path,
        commands: &Commands,
    ) -> Result<&'t Run, Problem> {
        let has_command = |run: &&Run| {
            self.command
                .iter()
                .eq(run.command.iter().map(String::as_str))
        };
        let has_id = |run: &&Run| self.id.is_none_or(|id| *run.id == id);
        let fitting = Vec::from_iter(task.runs().filter(has_command).filter(has_id));
        let (what, expected) = match (fitting.as_slice(), self.id) {
            ([only], _) => return Ok(only),
            ([], _) if self.command.is_empty() => (
                "a command for each run, and you must type it".into(),
                task.runs().filter(has_id).collect(),
            ),
            ([], None) => (
                "no `run` criterion with exactly this command".into(),
                task.runs().collect(),
            ),
            ([], Some(id)) => (
                format!(
                    "no `run` criterion {} with exactly this command",
                    text::quoted(id)
                ),
                task.runs().collect(),
            ),
            _ => (
                "several `run` criteria with this command".to_owned(),
                fitting,
            ),
        };
        let expected = Vec::from_iter(expected.into_iter().map(|run| commands.run(task, run)));
        let problem = Problem::with(task_name, format!("has {what}, so nothing was started"));
        Err(problem.hint(match &expected[..] {
            [] => "the task has no `run` criterion at all".into(),
            lines => format!("the task expects: {}", lines.join("  or:  ")),
        }))
    }
}

/// Behind a symlink, the command could run on files that are not its inputs.
pub fn check_directory(root: &Root, criterion: &Run) -> Result<(), Problem> {
    root.dir
        .below(criterion.directory())
        .map(drop)
        .map_err(|error| {
            Problem::unusable(criterion.directory(), &error).hint(format!(
                "it is the `directory` of `{}`, so nothing was started",
                criterion.id
            ))
        })
}

pub fn check_input_patterns(
    listing: &Listing,
    task: &Task2,
    criterion: &Run,
    task_name: &Path,
) -> Result<(), Error> {
    if criterion.inputs.is_none() {
        return Ok(());
    }
    let id = &criterion.id;
    let inputs = Inputs::of_run(task, criterion, &listing.links).map_err(Blocked::from)?;
    let mut reasons = patterns::unmatched(id, field::INPUTS, &criterion.inputs, listing.paths())?;
    if reasons.is_empty() && !listing.paths().any(|path| inputs.covers(path)) {
        reasons.push(format!(
            "all that the `inputs` of `{id}` match is in its `except` or its `outputs`"
        ));
    }
    let hint = "correct it, see that its files are not ignored, or first run whatever makes them";
    let refusal =
        |reason: String| Problem::with(task_name, reason + ", so nothing was started").hint(hint);
    Error::if_any(reasons.into_iter().map(refusal).collect())
}
