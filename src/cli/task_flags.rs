//! Finds the task and the root for `start`, `run`, `check` and `approve`.

use std::path::{Path, PathBuf};

use super::streams;
use crate::check::origin;
use crate::check::report::Blocked;
use crate::check::report::shell::{self, Commands};
use crate::check::{Finding, TASK_FILE, TASK_LIMITS, task_in};
use crate::diagnostic::Problem;
use crate::document::Source;

use crate::os::fs;

#[derive(clap::Args, Clone, Default)]
pub struct TaskFlags {
    /// The task [default: handoff.yaml in the root if --root is given, else here or in the nearest
    /// directory above]
    #[arg(long, value_name = "FILE")]
    pub task: Option<PathBuf>,
    /// The directory that contains the work [default: the task's]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

pub struct Located {
    pub task: Source,
    /// As a path from the working directory. It is empty if the two are the same.
    pub root: PathBuf,
    /// It is set if a base was named.
    pub base: Option<NamedBase>,
}

pub struct NamedBase {
    pub revision: String,
    pub task: TaskAtBase,
}

#[derive(PartialEq, Eq)]
pub enum TaskAtBase {
    /// The base has none at that path, so the task is the work's own, or one from outside.
    Missing,
    Same,
    Different,
}

struct Paths {
    task: PathBuf,
    root: PathBuf,
}

impl TaskFlags {
    pub fn locate(&self) -> Result<Located, Problem> {
        let Paths { task: path, root } = self.paths()?;
        let task = match &self.task {
            Some(_) => streams::read(&path, TASK_LIMITS.bytes),
            // The user did not name this file, so it may not be a FIFO that makes us wait.
            None => Source::read(&path, TASK_LIMITS.bytes),
        };
        let task = task.map_err(|problem| {
            problem.hint("name the task with --task, or write one with `handoff init`")
        })?;
        Ok(Located {
            task,
            root,
            base: None,
        })
    }

    /// Like [`Self::locate`], but with a base the task is the one that was there, if any was.
    pub fn locate_with(&self, revision: Option<&str>) -> Result<Located, Blocked> {
        let here = || self.locate().map_err(|problem| Finding::of_task(&problem));
        let Some(revision) = revision else {
            return Ok(here()?);
        };
        let named = |task| {
            Some(NamedBase {
                revision: revision.into(),
                task,
            })
        };
        let Some((task, root)) = self.task_at_base(revision)? else {
            return Ok(Located {
                base: named(TaskAtBase::Missing),
                ..here()?
            });
        };
        let on_disk = Source::read(&task.name, TASK_LIMITS.bytes);
        let is_same = on_disk.is_ok_and(|on_disk| on_disk.bytes == task.bytes);
        let base = named(if is_same {
            TaskAtBase::Same
        } else {
            TaskAtBase::Different
        });
        Ok(Located { task, root, base })
    }

    fn task_at_base(&self, revision: &str) -> Result<Option<(Source, PathBuf)>, Blocked> {
        let invalid = |problem: Problem| Finding::of_task(&problem);
        // The base is searched as the disk would be, since the work may have removed its task or
        // added a nearer one. That covers only the repository that the working directory is in.
        if self.task.is_none()
            && self.root.is_none()
            && let Some(found) = first_at_base(places_for_task().map_err(invalid)?, revision)?
        {
            return Ok(Some(found));
        }
        first_at_base(vec![self.paths().map_err(invalid)?], revision)
    }

    /// Returns the commands that findings tell the user to type, without a start record's flag.
    pub fn commands(&self, Located { task, root, base }: &Located) -> Commands {
        Commands {
            flags: self.run_flags(task, root),
            start: Vec::from_iter(
                base.iter()
                    .flat_map(|base| [shell::BASE_FLAG.into(), base.revision.clone()]),
            ),
            runs_need_base: base
                .as_ref()
                .is_some_and(|base| base.task == TaskAtBase::Different),
        }
    }

    fn paths(&self) -> Result<Paths, Problem> {
        let task = match (&self.task, &self.root) {
            (Some(task), _) => task.clone(),
            (None, Some(root)) => root.join(TASK_FILE),
            (None, None) => nearest_task()?,
        };
        let root = match &self.root {
            Some(root) => root.clone(),
            None if is_stream(&task) => PathBuf::new(),
            None => task.parent().unwrap_or(&task).into(),
        };
        Ok(Paths { task, root })
    }

    /// Returns the flags that `handoff run` needs to find the same task and root: as few of the
    /// typed ones as possible.
    fn run_flags(&self, task: &Source, root: &Path) -> Vec<String> {
        let real = |path: &Path| fs::or_here(path).canonicalize().ok();
        let is_enough = |flags: &Self| {
            flags.paths().is_ok_and(|found| {
                real(&found.root) == real(root)
                    && !is_stream(&found.task)
                    && Source::read(&found.task, TASK_LIMITS.bytes)
                        .is_ok_and(|found| found.bytes == task.bytes)
            })
        };
        if self.task.is_none() && self.root.is_none() {
            return Vec::new();
        }
        let fewer = [
            Self::default(),
            Self {
                root: None,
                ..self.clone()
            },
            Self {
                task: None,
                ..self.clone()
            },
        ];
        let mut needed = fewer
            .into_iter()
            .find(is_enough)
            .unwrap_or_else(|| self.clone());
        // A stream cannot be read twice, so the user must save the task.
        if needed.task.as_deref().is_some_and(is_stream) {
            needed = Self {
                task: Some("TASK_FILE".into()),
                root: Some(fs::or_here(root).into()),
            };
        }
        let mut flags = Vec::new();
        for (flag, path) in [
            (shell::TASK_FLAG, needed.task),
            (shell::ROOT_FLAG, needed.root),
        ] {
            if let Some(path) = path {
                flags.extend([flag.into(), shell::path_argument(&path)]);
            }
        }
        flags
    }
}

/// Returns the first of these tasks that the base of the first root has, and its root.
fn first_at_base(places: Vec<Paths>, revision: &str) -> Result<Option<(Source, PathBuf)>, Blocked> {
    let Some(first) = places.first() else {
        return Ok(None);
    };
    let base = origin::base_of(&first.root, revision)?;
    for Paths { task, root } in places {
        if let Some(task) = origin::task_at(&base, &task)? {
            return Ok(Some((task, root)));
        }
    }
    Ok(None)
}

/// Whether the task comes from stdin or a pipe, and so has no directory.
fn is_stream(task: &Path) -> bool {
    task == "-"
        || task == "/dev/stdin"
        || task
            .metadata()
            .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

fn nearest_task() -> Result<PathBuf, Problem> {
    let nearest = places_for_task()?
        .into_iter()
        .find(|place| task_in(&place.root).is_some());
    nearest.map(|place| place.task).ok_or_else(|| {
        Problem::with(TASK_FILE, "is not in this directory or in any above it")
            .hint("write one with `handoff init`, or name the task with --task")
    })
}

/// The working directory and each one above it, nearest first.
fn places_for_task() -> Result<Vec<Paths>, Problem> {
    let here =
        std::env::current_dir().map_err(|error| Problem::unreadable(Path::new("."), &error))?;
    let place = |levels| {
        let root = PathBuf::from_iter(std::iter::repeat_n("..", levels));
        Paths {
            task: root.join(TASK_FILE),
            root,
        }
    };
    Ok((0..here.ancestors().count()).map(place).collect())
}
