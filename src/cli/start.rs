//! `handoff start`

use std::path::PathBuf;

use super::task_flags::TaskFlags;
use super::{CommandResult, progress, streams};
use crate::check::Start;
use crate::diagnostic::text;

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
    flags: TaskFlags,
    /// Where to write the record: outside the root, or under .handoff [default:
    /// .handoff/start.json under the root]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Replace a record that is there, which accepts every change so far
    #[arg(long)]
    force: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let located = args.flags.locate()?;
    let mut start = Start::of_source(located.root, located.task).replace(args.force);
    if let Some(path) = &args.start {
        start = start.start_record(path);
    }
    let started = progress::while_hashing(|watcher| start.write_watched(watcher))?;
    let files = text::count(started.files(), "file");
    let done = format!("recorded {files} in {}\n", text::path(started.path()));
    streams::warn(started.problems);
    streams::print(&done).map(|()| 0)
}
