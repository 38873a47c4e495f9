//! `handoff start`

use std::path::PathBuf;
use std::time::SystemTime;

use super::task_flags::{Located, TaskFlags};
use super::{CommandResult, progress, streams};
use crate::check::record::start::{Start, Started};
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
    let Located { task, root } = args.flags.locate()?;
    let start = Start {
        root: &root,
        task: &task,
        record: args.start.as_deref(),
        may_replace: args.force,
    };
    let Started {
        entries,
        record,
        warnings,
    } = progress::while_hashing(|watcher| start.record(SystemTime::now(), watcher))?;
    streams::warn(warnings);
    streams::print(&format!(
        "recorded {} in {}\n",
        text::count(entries, "file"),
        text::path(record)
    ))
    .map(|()| 0)
}
