//! The flags that `check` and `approve` share, and the check that they describe.

use std::path::{Path, PathBuf};

use super::streams;
use super::task_flags::{Located, NamedBase, TaskAtBase, TaskFlags};
use crate::check::Check;
use crate::check::origin::OriginChoice;
use crate::check::report::{Blocked, shell};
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
        let located = self.task.locate_with(self.base.as_deref())?;
        let mut commands = self.task.commands(&located);
        if let Some(start) = &self.start {
            commands.start = vec![shell::START_FLAG.into(), shell::path_argument(start)];
        }
        let Located { task, root, base } = located;
        let origin = match base {
            None => OriginChoice::Record(self.start.clone()),
            Some(NamedBase {
                revision,
                task: at_base,
            }) => {
                // A task that the user named may lie outside the repository, and is then trusted.
                let is_task_new = at_base == TaskAtBase::Missing && self.task.task.is_none();
                note_on_task(&task.name, at_base == TaskAtBase::Different, is_task_new);
                OriginChoice::Base {
                    revision,
                    is_task_new,
                }
            }
        };
        Ok((Check::of_source(&root, task, origin, commands), root))
    }
}

fn note_on_task(name: &Path, is_different: bool, is_new: bool) {
    let name = text::path(name);
    if is_different {
        streams::note(&[format!(
            "the work changes {name}, and is checked by the one at the base"
        )]);
    } else if is_new {
        streams::note(&[format!(
            "the base has no {name}, so the work is checked by its own"
        )]);
    }
}
