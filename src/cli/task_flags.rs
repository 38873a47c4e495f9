//! Finds the task and the root for `start`, `run`, `check` and `approve`.

use std::path::{Path, PathBuf};

use super::streams;
use crate::check::report::shell::{self, Commands};
use crate::check::{Check, TASK_FILE, TASK_LIMITS, task_in};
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
        Ok(Located { task, root })
    }

    /// The check of `check` and `approve`. `start` is the value of `--start`.
    pub fn check(&self, task: Source, root: &Path, start: Option<&Path>) -> Check {
        let commands = Commands {
            flags: self.run_flags(&task, root),
            start: start.map(shell::path_argument),
        };
        Check::of_source(root, task, start, commands)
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
    pub fn run_flags(&self, task: &Source, root: &Path) -> Vec<String> {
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
    let here =
        std::env::current_dir().map_err(|error| Problem::unreadable(Path::new("."), &error))?;
    let mut up = PathBuf::new();
    for directory in here.ancestors() {
        if task_in(directory).is_some() {
            return Ok(up.join(TASK_FILE));
        }
        up.push("..");
    }
    let problem = Problem::with(TASK_FILE, "is not in this directory or in any above it");
    Err(problem.hint("write one with `handoff init`, or name the task with --task"))
}
