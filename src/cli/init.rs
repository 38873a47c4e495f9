//! `handoff init`

use std::path::Path;

use super::{Outcome, streams};
use crate::check::TASK_FILE;
use crate::check::init::{self, Drafted};
use crate::fs::Staged;
use crate::json::{Problem, Source, text};

#[derive(clap::Args)]
#[command(after_help = "\
It recognises pytest, npm, Cargo and Go projects. The task protects the existing tests and the test
runner's configuration, and ignores what the .gitignore files do now. Nothing is overwritten.

Example, in the project's root:
  handoff init

Exit codes:
  0  written
  2  nothing was written: handoff.yaml exists, or cannot be written")]
pub struct Args {}

pub fn run(Args {}: &Args) -> Outcome {
    let path = Path::new(TASK_FILE);
    if path.symlink_metadata().is_ok() {
        return Err(Problem::with(path, "already exists")
            .hint("edit it, or remove it to get a new one")
            .into());
    }
    let search_path = Vec::from_iter(std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()));
    let Drafted { text, kind, run_line, counts_tests, notes } = init::draft(Path::new("."), &search_path)?;
    Staged::new(path, text.as_bytes())
        .and_then(Staged::create)
        .map_err(|error| Source::unwritable(path, &error))?;

    streams::note(&notes);
    let advice = if counts_tests { ", and raise minPassed" } else { "" };
    let mut steps = vec![format!("Edit {TASK_FILE} until it says what counts as done{advice}.")];
    steps.push("Record the tree before the work begins: handoff start".into());
    steps.extend(run_line.map(|line| format!("After the last edit, run the tests: {line}")));
    steps.push("Get the verdict: handoff check".into());
    let numbered = (1..).zip(steps).map(|(number, step)| format!("  {number}. {step}"));
    streams::print(&format!("wrote {TASK_FILE} for this {kind} project. Next:\n{}\n", text::lines(numbered)))
        .map(|()| 0)
}
