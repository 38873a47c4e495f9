//! Finds the task and the root for `start`, `run`, `check` and `approve`.

use std::path::{Path, PathBuf};

use super::streams;
use crate::check::origin::{self, BranchTask, OriginChoice};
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
    pub origin: OriginChoice,
    /// The task is the base's, and the one on disk is another.
    pub is_task_edited: bool,
}

struct Paths {
    task: PathBuf,
    root: PathBuf,
}

impl TaskFlags {
    pub fn locate(&self) -> Result<Located, Problem> {
        let Paths { task, root } = self.paths()?;
        Ok(Located {
            task: self.read(&task)?,
            root,
            origin: OriginChoice::Record(None),
            is_task_edited: false,
        })
    }

    /// Like [`Self::locate`], but with a base the task is the one that was there, if any was.
    pub fn locate_with(&self, revision: Option<&str>) -> Result<Located, Blocked> {
        let invalid = |problem: Problem| Finding::of_task(&problem);
        let Some(revision) = revision else {
            return Ok(self.locate().map_err(invalid)?);
        };
        // The base is searched as the disk would be, since the work may have removed its task or
        // added a nearer one.
        let root_at_base = match (&self.task, &self.root) {
            (None, None) => {
                origin::first_root_with_task(here_and_above().map_err(invalid)?, revision)?
            }
            _ => None,
        };
        let Paths { task: path, root } = match root_at_base {
            Some(root) => Paths {
                task: root.join(TASK_FILE),
                root,
            },
            None => self.paths().or_else(top_without_task).map_err(invalid)?,
        };
        let is_on_disk = self.task.is_some() || path.symlink_metadata().is_ok();
        let BranchTask {
            task,
            origin,
            is_edited,
        } = BranchTask::read(&root, &path, revision, is_on_disk.then(|| self.read(&path)))?;
        Ok(Located {
            task,
            root,
            origin,
            is_task_edited: is_edited,
        })
    }

    /// Returns the commands that findings tell the user to type.
    pub fn commands(&self, located: &Located) -> Commands {
        Commands {
            flags: self.run_flags(&located.task, &located.root),
            start: match &located.origin {
                OriginChoice::Record(None) => Vec::new(),
                OriginChoice::Record(Some(path)) => {
                    vec![shell::START_FLAG.into(), shell::path_argument(path)]
                }
                OriginChoice::Base { revision, .. } => {
                    vec![shell::BASE_FLAG.into(), revision.clone()]
                }
            },
            runs_need_base: located.is_task_edited,
        }
    }

    fn read(&self, path: &Path) -> Result<Source, Problem> {
        let task = match &self.task {
            Some(_) => streams::read(path, TASK_LIMITS.bytes),
            // The user did not name this file, so it may not be a FIFO that makes us wait.
            None => Source::read(path, TASK_LIMITS.bytes),
        };
        task.map_err(|problem| {
            problem.hint("name the task with --task, or write one with `handoff init`")
        })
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

/// Whether the task comes from stdin or a pipe, and so has no directory.
fn is_stream(task: &Path) -> bool {
    task == "-"
        || task == "/dev/stdin"
        || task
            .metadata()
            .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

fn nearest_task() -> Result<PathBuf, Problem> {
    here_and_above()?
        .iter()
        .find_map(|directory| task_in(directory))
        .ok_or_else(|| {
            Problem::with(TASK_FILE, "is not in this directory or in any above it")
                .hint("write one with `handoff init`, or name the task with --task")
        })
}

/// With no task anywhere, the root is the top of the repository.
fn top_without_task(no_task: Problem) -> Result<Paths, Problem> {
    let mut directories = here_and_above()?.into_iter();
    let top = directories.find(|directory| directory.join(".git").symlink_metadata().is_ok());
    let root = top.ok_or(no_task)?;
    Ok(Paths {
        task: root.join(TASK_FILE),
        root,
    })
}

/// The working directory and each one above it, nearest first, as paths from it.
fn here_and_above() -> Result<Vec<PathBuf>, Problem> {
    let here =
        std::env::current_dir().map_err(|error| Problem::unreadable(Path::new("."), &error))?;
    let up = |levels| PathBuf::from_iter(std::iter::repeat_n("..", levels));
    Ok((0..here.ancestors().count()).map(up).collect())
}
