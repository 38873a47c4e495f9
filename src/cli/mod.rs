//! Arguments, environment, rendering and exit codes. Nothing else prints or exits.

mod approve;
mod audit;
mod check;
mod completions;
mod flags;
mod format;
mod gate;
mod hook;
mod incoming;
mod init;
mod key;
mod progress;
mod receipt;
mod run;
mod schema;
mod schema_flags;
mod seal;
mod start;
mod streams;
mod task;
mod task_flags;
mod validate;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::json::{Problem, text};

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
    /// Record the tree before the work begins
    Start(start::Args),
    /// Run a command that the task names, and write its receipt
    Run(run::Args),
    /// Check work against what its task says counts as done
    Check(check::Args),
    /// Review work, and sign it off with your SSH key
    Approve(approve::Args),
    /// Send an agent back to work until its task checks out, as a hook of its host
    Gate(gate::Args),
    /// Verify a delivery: a task's manifest and criteria against the files under a directory
    Verify(verify::Args),
    /// Print a task for files as they are now
    Task(task::Args),
    /// Print the receipt of a tool's run
    Receipt(receipt::Args),
    /// Verify ECL hand-offs: each payload against its envelope and contract
    Incoming(incoming::Args),
    /// Verify the file that an agent reads, as a hook of its host
    Hook(hook::Args),
    /// Write the envelope for a payload
    Seal(Box<seal::Args>),
    /// Check every envelope of a project
    Audit(audit::Args),
    /// List the faults of tasks, records, receipts, envelopes, contracts and baselines
    Validate(validate::Args),
    /// Show, check and compare JSON Schemas
    Schema(schema::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
}

/// Why a command could not do its job.
struct CommandError(Vec<String>);

/// The exit status, or why there is no verdict.
type CommandResult = Result<u8, CommandError>;

impl CommandError {
    fn new(why: impl ToString) -> Self {
        Self(vec![why.to_string()])
    }

    fn print(&self) {
        streams::print_to_stderr(&String::from_iter(self.0.iter().map(|why| format!("error: {why}\n"))));
    }
}

impl From<Problem> for CommandError {
    fn from(problem: Problem) -> Self {
        Self::new(problem)
    }
}

impl From<Vec<Problem>> for CommandError {
    fn from(problems: Vec<Problem>) -> Self {
        Self(problems.iter().map(Problem::to_string).collect())
    }
}

impl From<crate::Error> for CommandError {
    fn from(error: crate::Error) -> Self {
        error.0.into()
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::fs::survive_size_limit();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let name = arguments.get(1).and_then(|name| name.to_str()).unwrap_or_default();
    // Read from the raw arguments, since it must hold for wrong ones too.
    let failed = match name {
        "audit" => audit::COULD_NOT_RUN,
        "run" => run::COULD_NOT_RUN,
        "gate" => 0,
        "hook" => hook::could_not_run(&arguments),
        _ => 2,
    };
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(),
        Err(error) if error.use_stderr() => {
            let said = error.to_string();
            match key::instead_of_quoting_key(&said) {
                Some(problem) => CommandError::from(problem).print(),
                None => streams::print_to_stderr(&(text::lines(said.lines().map(text::escape)) + "\n")),
            }
            match name {
                "verify" => verify::refuse_arguments(),
                "check" => check::refuse_arguments(&arguments),
                "gate" => gate::refuse_arguments(&error),
                "run" if !arguments.contains(&"--".into()) => {
                    Err(CommandError::new("the command goes after `--`, as in: handoff run -- make test"))
                }
                _ => Ok(failed),
            }
        }
        Err(help) => streams::print(&help.to_string()).map(|()| 0),
    };
    ExitCode::from(outcome.inspect_err(CommandError::print).unwrap_or(failed))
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
            Self::Completions(args) => completions::run(&args),
        }
    }
}
