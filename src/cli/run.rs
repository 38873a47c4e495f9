//! `handoff run`

use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::PathBuf;

use super::key::NamedKey;
use super::task_flags::{Located, TaskFlags};
use super::{CommandResult, progress, streams};
use crate::check::record::Recorder;

use crate::diagnostic::{Problem, text};
use crate::os::{self, CommandEnd};

/// These three are the codes that `env` and `timeout` use. The lower ones belong to the command.
pub const COULD_NOT_RUN: u8 = 125;
const NOT_EXECUTABLE: u8 = 126;
const NOT_FOUND: u8 = 127;

#[derive(clap::Args)]
#[command(after_help = "\
The command must be exactly that of a `run` criterion. It runs in the root, with no shell and with
your streams and environment. The receipt goes to .handoff/receipts/, for a failed run too.
With --sign, the key is read first, and the command gets no variable or descriptor that holds it.

Example:
  handoff run -- python -m pytest --junitxml=reports/junit.xml

Exit codes:
  0    the command succeeded; any other status is the command's too, with 128 + N for a signal
  125  handoff itself failed: wrong arguments, no such criterion, an unusable key, or no receipt
  126  the command could not be executed
  127  the command was not found")]
pub struct Args {
    #[command(flatten)]
    flags: TaskFlags,
    /// Take the task from the commit where HEAD left this git revision, as `check --base` does
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// Sign the receipt with this Ed25519 private key: a file, a pipe, or - for stdin
    #[arg(long, value_name = "KEY")]
    sign: Option<PathBuf>,
    /// The program and its arguments
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> CommandResult {
    if args.flags.task.as_ref().is_some_and(|task| task == "-") {
        return Err(
            Problem::with("--task", "cannot be stdin, which is the command's")
                .hint("name the task's file")
                .into(),
        );
    }
    let located = args.flags.locate_with(args.base.as_deref())?;
    let commands = args.flags.commands(&located);
    let Located { task, root, .. } = located;
    let key = args.sign.as_deref().map(NamedKey::read).transpose()?;
    let withheld = key.as_ref().map(NamedKey::to_withhold).unwrap_or_default();
    let key = key.map(NamedKey::unlock).transpose()?;
    let recorder = progress::while_hashing(|watcher| {
        Recorder::begin(&root, &task, &args.command, key, &commands, watcher)
    })?;
    streams::note(&recorder.notes());
    for name in &withheld.variables {
        let name = text::brief(&name.to_string_lossy());
        streams::note(&[format!(
            "the variable {name} contains the key, so the command does not get it"
        )]);
    }
    let program = recorder.command().first().cloned().unwrap_or_default();
    let no_status = |error| {
        Problem::with(
            &program,
            format!("gave no exit status, so there is no receipt: {error}"),
        )
    };
    let ending =
        os::run_command(recorder.command(), recorder.root(), &withheld).map_err(no_status)?;
    let exit_code = match ending {
        CommandEnd::Finished(status) => status,
        CommandEnd::Interrupted(status) => {
            streams::warn(vec![Problem::general(
                "the run was interrupted, so it has no receipt",
            )]);
            return Ok(status);
        }
        CommandEnd::NotStarted(error) => {
            streams::print_error(Problem::with(
                &program,
                format!("cannot be started: {error}"),
            ));
            if error.kind() == ErrorKind::NotFound {
                NOT_FOUND
            } else {
                NOT_EXECUTABLE
            }
        }
    };
    progress::while_hashing(|watcher| recorder.finish(exit_code, watcher))?;
    streams::warn(progress::while_hashing(|watcher| {
        recorder.warnings(watcher)
    }));
    Ok(exit_code)
}
