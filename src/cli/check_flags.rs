//! The flags that `check` and `approve` share, and the check that they describe.

use std::path::PathBuf;

use super::streams;
use super::task_flags::{Located, TaskFlags};
use crate::check::Check;
use crate::check::origin::{OriginChoice, SUITE_ALONE};
use crate::check::report::Blocked;
use crate::diagnostic::text;

#[derive(clap::Args)]
pub struct CheckFlags {
    #[command(flatten)]
    task: TaskFlags,
    /// The start record [default: .handoff/start.json under the root]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Take the start, and the task, from the commit where HEAD left this git revision
    #[arg(long, value_name = "REVISION", conflicts_with = "start")]
    base: Option<String>,
}

impl CheckFlags {
    /// Returns the check, and its root as a path from the working directory.
    pub fn check(&self) -> Result<(Check, PathBuf), Blocked> {
        let mut located = self.task.locate_with(self.base.as_deref())?;
        if self.start.is_some() {
            located.origin = OriginChoice::Record(self.start.clone());
        }
        let commands = self.task.commands(&located);
        let Located {
            task,
            root,
            origin,
            is_task_edited,
        } = located;
        let name = text::path(&task.name);
        if is_task_edited {
            streams::note(&[format!(
                "the work does not have the base's {name}, and is checked by that one"
            )]);
        } else if self.base.is_some() && task.bytes == SUITE_ALONE.as_bytes() {
            streams::note(&[format!(
                "there is no {name}, so the tests are only compared with the base's, and not run"
            )]);
        } else if !origin.had_task() {
            streams::note(&[format!(
                "the base has no {name}, so the work is checked by its own"
            )]);
        }
        Ok((Check::of_source(&root, task, origin, commands), root))
    }
}
