//! Parses the arguments, runs the command that they name, and chooses the exit code.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::{
    CommandResult, approve, audit, check, completions, gate, help, hook, incoming, init, key,
    receipt, run, schema, seal, start, streams, task, validate, verify,
};
use crate::diagnostic::{Problem, text};

/// Check what one agent or tool hands to the next
#[derive(Parser)]
#[command(name = "handoff", version, propagate_version = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Example:
  handoff init && handoff start    # before the work
  handoff check                    # after it

Each command's --help has an example and its exit codes.";

// Deferred, so that a run builds only the arguments of its own command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a handoff.yaml that fits the project in this directory
    Init(init::Args),
    /// Record the project's files before the work begins
    Start(start::Args),
    /// Run a command that the task names, and record which files it ran on
    Run(run::Args),
    /// Check work against what its task says counts as done
    Check(check::Args),
    /// Review work, and sign it off with your SSH key
    Approve(approve::Args),
    /// Send an agent back to work until its task is done, as a stop hook
    Gate(gate::Args),
    /// Check the files under a directory against a task that lists their digests
    Verify(verify::Args),
    /// Print a task for `verify`, from the files as they are now
    Task(task::Args),
    /// Print a record of what a tool read and wrote, for a delivery
    Receipt(receipt::Args),
    /// Check a file from another agent against its envelope and contract
    Incoming(incoming::Args),
    /// Check each file from another agent when it is read, as a hook
    Hook(hook::Args),
    /// Write the envelope for a file that goes to another agent
    Seal(Box<seal::Args>),
    /// Check every envelope of a project
    Audit(audit::Args),
    /// List the faults of a task, an envelope or another document
    Validate(validate::Args),
    /// Show, check and compare JSON Schemas
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::os::survive_size_limit();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    // These come from the raw arguments, since they are also needed if those are wrong.
    let name = arguments
        .get(1)
        .and_then(|name| name.to_str())
        .unwrap_or_default();
    let error_code = match name {
        "audit" => audit::COULD_NOT_RUN,
        "run" => run::COULD_NOT_RUN,
        "gate" => 0,
        "hook" => hook::could_not_run(&arguments),
        _ => 2,
    };
    let result = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(),
        Err(error) => {
            // Grouping the commands would slow every run, so it waits until there may be help to
            // print.
            let error = help::with_groups(Cli::command())
                .try_get_matches_from(&arguments)
                .err()
                .unwrap_or(error);
            if error.use_stderr() {
                refuse_arguments(name, &arguments, &error, error_code)
            } else {
                streams::print(&error.to_string()).map(|()| 0)
            }
        }
    };
    ExitCode::from(result.map_err(streams::print_error).unwrap_or(error_code))
}

/// Prints the parser's error. The commands that a program calls also answer on stdout in their
/// usual format.
fn refuse_arguments(
    name: &str,
    arguments: &[OsString],
    error: &clap::Error,
    error_code: u8,
) -> CommandResult {
    let error = match key::pasted_into(arguments) {
        Some(problem) => format!("error: {problem}"),
        None => text::lines(error.to_string().lines().map(text::escape)),
    };
    streams::print_to_stderr(&format!("{error}\n"));
    match name {
        "verify" => verify::refuse_arguments(),
        "check" => check::refuse_arguments(arguments),
        "gate" => gate::refuse_arguments(&error),
        "run" if !arguments.contains(&"--".into()) => Err(Problem::general(
            "the command goes after `--`, as in: handoff run -- make test",
        )
        .into()),
        _ => Ok(error_code),
    }
}

impl Command {
    fn run(self) -> CommandResult {
        match self {
            Self::Init(args) => init::run(&args),
            Self::Start(args) => start::run(&args),
            Self::Run(args) => run::run(&args),
            Self::Check(args) => check::run(&args),
            Self::Approve(args) => approve::run(&args),
            Self::Gate(args) => gate::run(args),
            Self::Verify(args) => verify::run(&args),
            Self::Task(args) => task::run(&args),
            Self::Receipt(args) => receipt::run(&args),
            Self::Incoming(args) => incoming::run(&args),
            Self::Hook(args) => hook::run(&args),
            Self::Seal(args) => seal::run(&args),
            Self::Audit(args) => audit::run(&args),
            Self::Validate(args) => validate::run(&args),
            Self::Schema(args) => schema::run(&args),
            Self::Completions(args) => completions::run(&args, Cli::command()),
        }
    }
}
