//! One turn: what was there at the prompt, and how often the agent has been sent back since.
//!
//! Its files are not synced to disk, which would cost more than the check of a small tree. A turn
//! whose files are damaged is never taken for verified.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::host_files;
use super::locate::Work;
use super::store::{Store, TurnDirectory};
use crate::check::origin::OriginChoice;
use crate::check::record::{Start, StartPlace, copies};
use crate::check::report::shell::{self, Commands};
use crate::check::{
    Check, CheckCode, Finding, Report, ReportAndTreeState, Root, TASK_LIMITS, Task,
};
use crate::diagnostic::{Error, Problem, text};
use crate::document::Source;
use crate::host::event::TurnEvent;
use crate::os::fs::{self, Dir, Keep};
use crate::wire::record::MAX_RECORD_BYTES;

const STATE_FILE: &str = "turn.json";
const NEW_STATE_FILE: &str = "turn.json.tmp";
const TASK_COPY: &str = "task";
const START_RECORD: &str = "start.json";

/// The state holds three paths, which take far less than this.
const MAX_STATE_BYTES: u64 = 1 << 20;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct TurnState {
    work: Work,
    /// The start record that the user named. None if the turn has its own.
    named_start: Option<PathBuf>,
    /// The start record's digest. The agent is told where that record is, and could replace it.
    start_sha256: String,
    refusals: u32,
}

pub struct Turn<'a> {
    pub directory: &'a TurnDirectory,
    state: TurnState,
    /// The task, if its file is still as it was at the prompt.
    unchanged_task: Option<Source>,
}

/// What a turn's changes are measured from.
enum TurnStart<'a> {
    Named { path: PathBuf, sha256: String },
    Taken(Start<'a>),
}

impl<'a> Turn<'a> {
    /// Records the task and the tree at a prompt, and returns warnings. `handoff start` refuses a
    /// `keep` that matches nothing. Here earlier work may have removed its files, and that must not
    /// switch the other criteria off.
    pub fn open(
        work: Work,
        named_start: Option<&Path>,
        store: &Store,
        event: &TurnEvent,
        now: SystemTime,
    ) -> Result<Vec<Problem>, Error> {
        store.confirm_outside(&work.root)?;
        let source = Source::read(&work.task, TASK_LIMITS.bytes)?;
        let task = Task::read(&source)?;
        let root = Root::open(&work.root)?;
        let mut warnings = Vec::new();
        let baseline = match named_start {
            Some(named) => {
                let unreadable = |error| Problem::unreadable(named, &error);
                let path = std::path::absolute(named).map_err(unreadable)?;
                let sha256 = digest_of(&path).map_err(unreadable)?;
                StartPlace::new(&root, Some(&path)).load(true)?;
                TurnStart::Named { path, sha256 }
            }
            None => {
                let start = Start::take(&root, &task, None)?;
                warnings.extend(start.idle_keeps()?);
                warnings.extend(unseen_checkout(&work, &event.cwd, &start));
                TurnStart::Taken(start)
            }
        };
        let to_copy = match &baseline {
            TurnStart::Named { .. } => Vec::new(),
            TurnStart::Taken(start) => start.files_to_copy()?,
        };
        store.create(&event.session_id, |directory| {
            let (named_start, start_sha256) = match &baseline {
                TurnStart::Named { path, sha256 } => (Some(path.clone()), sha256.clone()),
                TurnStart::Taken(start) => {
                    let record = directory.file(START_RECORD);
                    start.record(now).write(&mut File::create_new(&record)?)?;
                    let parent = Dir::following_links(fs::directory_of(&record))?;
                    copies::write(&root.dir, &to_copy, &parent, &record)?;
                    (None, digest_of(&record)?)
                }
            };
            std::fs::write(directory.file(TASK_COPY), &source.bytes)?;
            let state = TurnState {
                work,
                named_start,
                start_sha256,
                refusals: 0,
            };
            std::fs::write(directory.file(STATE_FILE), serde_json::to_vec(&state)?)
        })?;
        Ok(warnings)
    }

    pub fn load(directory: &'a TurnDirectory) -> Result<Self, Problem> {
        let source = Source::read(&directory.file(STATE_FILE), MAX_STATE_BYTES)?;
        let state: TurnState = serde_json::from_slice(&source.bytes).map_err(|error| {
            Problem::with(
                &source.name,
                format!("is damaged: {}", text::brief(&error.to_string())),
            )
        })?;
        let task_then = Source::read(&directory.file(TASK_COPY), TASK_LIMITS.bytes)?.bytes;
        let unchanged_task = Source::read(&state.work.task, TASK_LIMITS.bytes)
            .ok()
            .filter(|task| task.bytes == task_then);
        Ok(Self {
            directory,
            state,
            unchanged_task,
        })
    }

    pub fn work(&self) -> &Work {
        &self.state.work
    }

    pub fn refusals(&self) -> u32 {
        self.state.refusals
    }

    pub fn count_refusal(&mut self) -> Result<(), Problem> {
        self.state.refusals = self.state.refusals.saturating_add(1);
        let new = self.directory.file(NEW_STATE_FILE);
        let path = self.directory.file(STATE_FILE);
        let save = || {
            // A gate that was killed may have left this file behind.
            let _ = std::fs::remove_file(&new);
            File::create_new(&new)?.write_all(&serde_json::to_vec(&self.state)?)?;
            std::fs::rename(&new, &path)
        };
        save().map_err(|error| Problem::unwritable(&path, &error))
    }

    /// Checks the work. `run_flags` go into the commands that the agent is told to run.
    pub fn check(&self, run_flags: Vec<String>) -> ReportAndTreeState {
        let blocked = |finding: Finding, file: &Path| ReportAndTreeState {
            report: Report::refused(finding.in_file(file)),
            is_tree_unchanged: false,
        };
        let Some(task) = &self.unchanged_task else {
            let help =
                "restore it if you did that; only the user may change the task, between turns";
            let finding = Finding::new(
                CheckCode::TaskChanged,
                "was changed or removed during this turn",
                help,
            );
            return blocked(finding, &self.work().task);
        };
        let start = self.start_record();
        if !digest_of(&start).is_ok_and(|sha256| sha256 == self.state.start_sha256) {
            let message = "is the start record, and was replaced or removed during this turn";
            let help = "restore it if you can; a new record would excuse every change, so none is \
                        accepted";
            return blocked(
                Finding::new(CheckCode::StartInvalid, message, help).with_safe_message(message),
                &start,
            );
        }
        let commands = Commands {
            flags: run_flags,
            ..Commands::default()
        };
        Check::of_source(
            &self.work().root,
            task.clone(),
            OriginChoice::Record(Some(start)),
            commands,
        )
        .counting_only(host_files::is_agents_work)
        .run_and_compare()
    }

    /// Returns the command that repeats the check from any directory, for as long as the turn is
    /// open.
    pub fn check_line(&self) -> String {
        let flags = self.work().flags();
        let start = vec![
            shell::START_FLAG.into(),
            self.start_record().to_string_lossy().into(),
        ];
        Commands {
            flags,
            start,
            ..Commands::default()
        }
        .check()
    }

    /// Returns the command that restores the task, or None if the task has not changed.
    pub fn restore_line(&self) -> Option<String> {
        if self.unchanged_task.is_some() {
            return None;
        }
        let copy = self.directory.file(TASK_COPY);
        Some(shell::line([
            "cp",
            &copy.to_string_lossy(),
            &self.work().task.to_string_lossy(),
        ]))
    }

    fn start_record(&self) -> PathBuf {
        self.state
            .named_start
            .clone()
            .unwrap_or_else(|| self.directory.file(START_RECORD))
    }
}

/// Warns about a worktree that has no task of its own, if the task above it ignores everything in
/// it.
fn unseen_checkout(work: &Work, cwd: &Path, start: &Start<'_>) -> Option<Problem> {
    let checkout = work.inner_checkout(cwd)?;
    if start
        .paths()
        .any(|path| Path::new(path).starts_with(&checkout))
    {
        return None;
    }
    let message = "has no task, and the one above ignores it, so work there is NOT verified";
    Some(Problem::with(work.root.join(checkout), message).hint("commit the task, or copy it there"))
}

/// Hashes a record. It must be a regular file, so that a FIFO cannot make us wait.
fn digest_of(record: &Path) -> io::Result<String> {
    let real = record.canonicalize()?;
    let directory = Dir::following_links(fs::directory_of(&real))?;
    let file = directory.open_regular(real.file_name().unwrap_or_default(), MAX_RECORD_BYTES)?;
    Ok(file.measure(Keep::Nothing)?.sha256.to_string())
}
