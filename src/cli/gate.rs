//! `handoff gate`

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::settings::name_settings;
use super::{CommandResult, flags, streams};
use crate::diagnostic::{Error, Problem};
use crate::host::{self, Gate, GateAnswer, MAX_EVENT_BYTES};

#[derive(clap::Args)]
#[command(after_help = "\
A host calls it with one event on stdin. At a prompt it records the tree, under
$XDG_STATE_HOME/handoff, and tells the agent how to run the tests. At a stop it checks what has
changed. It sends the agent back if that fails, and once for a changed test, and then tells the user
how the work stands. It runs no test, writes nothing in the project, and does nothing in a project
without a task.

Examples:
  handoff init --host claude    # makes Claude Code call it
  handoff gate --log            # shows what it made of the recent turns

Exit codes:
  0  always, since hosts take other codes in different ways. If the gate cannot work, it says so on
     stderr and in its answer, and holds nobody up")]
pub struct Args {
    /// The task [default: handoff.yaml in --root, else the nearest at or above the prompt's
    /// directory, and that of the project around it]
    #[arg(long, value_name = "FILE")]
    task: Option<PathBuf>,
    /// The directory that contains the work [default: the task's]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    /// Compare with this start record, instead of the tree at the prompt
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Require every run, even in a turn that changed nothing
    #[arg(long)]
    always: bool,
    /// How often to send the agent back in one turn, before telling the user that the work is not
    /// verified
    #[arg(long, value_name = "N", default_value_t = 3)]
    max_refusals: u32,
    /// Print this project's recent turns, each with its verdict, and read no event
    #[arg(long)]
    log: bool,
}

pub fn run(args: Args) -> CommandResult {
    if args.log {
        return streams::print(&gate(args).log(Path::new("."))?).map(|()| 0);
    }
    match answer(args) {
        Ok(Some(answer)) => streams::print_json(&answer).map(|()| 0),
        Ok(None) => Ok(0),
        Err(Error { mut problems }) => {
            name_settings(&mut problems);
            let message = host::cannot_work(&problems);
            streams::print_to_stderr(&format!("{message}\n"));
            streams::print_json(&GateAnswer::notice(message)).map(|()| 0)
        }
    }
}

/// The whole error is on stderr already, so the answer gives only its first line.
pub fn refuse_arguments(error: &str) -> CommandResult {
    let cause = error.lines().next().unwrap_or_default();
    let problem = Problem::general(cause.trim_start_matches("error: "));
    let message = host::cannot_work(&[problem.hint("see `handoff gate --help`")]);
    streams::print_json(&GateAnswer::notice(message)).map(|()| 0)
}

fn answer(args: Args) -> Result<Option<GateAnswer>, Error> {
    if args.task.as_ref().is_some_and(|task| task == "-") {
        return Err(
            Problem::with("--task", "cannot be stdin, which has the event")
                .hint("name the task's file")
                .into(),
        );
    }
    if std::io::stdin().is_terminal() {
        let problem = Problem::with(
            "<stdin>",
            "is a terminal, and the gate needs a host's event there",
        );
        return Err(problem
            .hint("`handoff init --host` makes a host call it")
            .into());
    }
    let event = streams::read(Path::new("-"), MAX_EVENT_BYTES)?;
    gate(args).answer(&event, SystemTime::now())
}

fn gate(args: Args) -> Gate {
    Gate {
        task: args.task,
        root: args.root,
        start: args.start,
        always: args.always,
        max_refusals: args.max_refusals,
        host_project: flags::host_project(),
        state_home: state_home(),
        home: flags::path_variable("HOME"),
        program: std::env::current_exe().ok(),
    }
}

/// A relative path counts as none, as the XDG specification has it.
fn state_home() -> Option<PathBuf> {
    let absolute = |name| flags::path_variable(name).filter(|path| path.is_absolute());
    absolute("XDG_STATE_HOME").or_else(|| Some(absolute("HOME")?.join(".local/state")))
}
