//! `handoff start`

use std::path::PathBuf;
use std::time::SystemTime;

use super::task_flags::TaskFlags;
use super::{CommandResult, progress, streams};
use crate::check::record::{Start, StartPlace};
use crate::check::{Root, Task};
use crate::diagnostic::{Error, Problem, text};
use crate::os::fs;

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
    let task = Task::read(&located.task)?;
    let root = Root::open(&located.root)?;
    let place = StartPlace::new(&root, args.start.as_deref());
    let default = || fs::normalise(&located.root.join(&place.path));
    let shown = args.start.clone().unwrap_or_else(default);
    place.confirm_free(&shown, &task.name, args.force)?;

    let now = SystemTime::now();
    let start = progress::while_hashing(|watcher| Start::take(&root, &task, watcher))?;
    Error::if_any(start.idle_keeps()?)?;
    let written = place.write(&start.record(now), &start.files_to_copy()?, args.force);
    written.map_err(|error| Problem::unwritable(&shown, &error))?;
    streams::warn(start.changing());
    streams::warn(start.unusable_schemas());
    let files = text::count(start.paths().count(), "file");
    streams::print(&format!("recorded {files} in {}\n", text::path(shown))).map(|()| 0)
}
