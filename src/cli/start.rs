//! `handoff start`

use std::path::PathBuf;
use std::time::SystemTime;

use super::place::{Located, Place};
use super::{Outcome, progress, streams};
use crate::check::start::{Start, Started};
use crate::json::{Problem, text};

#[derive(clap::Args)]
#[command(after_help = "\
Run it before the work begins. `handoff check` compares the tree with this record, and refuses a task
that has changed since. --task - reads the task from stdin.

Example, with the record where the worker cannot reach it:
  handoff start --start ../start.json

Exit codes:
  0  recorded
  2  nothing was written: an invalid task, a record that exists, or a tree that cannot be read")]
pub struct Args {
    #[command(flatten)]
    place: Place,
    /// Where to write the record: outside the root, or under .handoff [default: .handoff/start.json under the root]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Replace a record that is there, which accepts every change so far
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> Outcome {
    let Located { task, root, .. } = args.place.locate()?;
    let start = Start { root: &root, task: &task, record: args.start.as_deref(), may_replace: args.force };
    let Started { entries, record, absent_schemas } =
        progress::while_hashing(|watcher| start.record(SystemTime::now(), watcher))?;
    let absent = |path| {
        Problem::with(
            path,
            "is a `schemaFile` of the task and is missing; adding it later counts as changing the task",
        )
        .hint("create it, then run `handoff start --force`")
    };
    streams::warn(&Vec::from_iter(absent_schemas.into_iter().map(absent)));
    streams::print(&format!("recorded {} in {}\n", text::count(entries, "file"), text::path(record)))
        .map(|()| 0)
}
