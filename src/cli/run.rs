//! `handoff run`

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use super::key::NamedKey;
use super::task_flags::{Located, TaskFlags};
use super::{CommandResult, progress, streams};
use crate::check::record::{Choice, Ending, Recorder};
use crate::diagnostic::{Problem, text};
use crate::os::{self, Blocking};

/// It is the code that `env` and `timeout` use. The lower ones belong to the command.
pub const COULD_NOT_RUN: u8 = 125;

#[derive(clap::Args)]
#[command(after_help = "\
The command must be exactly that of a `run` criterion. It runs in that criterion's directory, with
no shell and with your streams and environment. The receipt goes to .handoff/receipts/, for a failed
run too, and has the outcome of each test if the criterion has `results`.
With --sign, the key is read first, and the command gets no variable or descriptor that holds it.

Example:
  handoff run -- cargo test --workspace --no-fail-fast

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
    /// The criterion, if several have this command
    #[arg(long)]
    id: Option<String>,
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
    let choice = Choice {
        command: &args.command,
        id: args.id.as_deref(),
    };
    let mut recorder = progress::while_hashing(|watcher| {
        Recorder::begin(&root, &task, choice, key.as_ref(), &commands, watcher)
    })?;
    streams::note(&recorder.notes());
    for name in &withheld.variables {
        let name = text::brief(&name.to_string_lossy());
        streams::note(&[format!(
            "the variable {name} contains the key, so the command does not get it"
        )]);
    }
    let (mut out, mut err) = (Blocking(io::stdout()), Blocking(io::stderr()));
    let ending = recorder.run([&mut out, &mut err], |words, directory, listener| {
        os::run_command(words, directory, &withheld, listener)
    })?;
    let exit_code = match ending {
        Ending::Finished(status) => status,
        Ending::Interrupted(status) => {
            streams::warn(vec![Problem::general(
                "the run was interrupted, so it has no receipt",
            )]);
            return Ok(status);
        }
        Ending::NotStarted(status, problem) => {
            streams::print_error(problem);
            status
        }
    };
    streams::warn(progress::while_hashing(|watcher| {
        recorder.finish(exit_code, watcher)
    })?);
    Ok(exit_code)
}
