//! Arguments, environment, rendering and exit codes. Nothing else prints or exits.

mod streams;
mod verify;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::json::Problem;

/// Check what one agent or tool hands to the next
#[derive(Parser)]
#[command(name = "handoff", version, propagate_version = true, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Example:
  handoff verify --artifact-root \"$PWD/out\" --input-json task.json

Each command's --help has an example and its exit codes.";

/// Deferred, so that a run builds only the arguments of its own command.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Verify a delivery: a task's manifest and criteria against the files under a directory
    Verify(verify::Args),
}

/// Why a command could not do its job, ready to print.
struct Failure(String);

/// The exit status, or why there is no verdict.
type Outcome = Result<u8, Failure>;

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self(problem.to_string())
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    crate::fs::survive_size_limit();
    let arguments: Vec<OsString> = std::env::args_os().collect();
    let name = arguments.get(1).and_then(|name| name.to_str()).unwrap_or_default();
    let failed = 2;
    let outcome = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli.command.run(),
        Err(error) if error.use_stderr() => {
            streams::complain(&error.render().to_string());
            if name == "verify" { verify::refuse_arguments() } else { Ok(failed) }
        }
        Err(help) => streams::print(&help.render().to_string()).map(|()| 0),
    };
    ExitCode::from(outcome.unwrap_or_else(|Failure(why)| {
        streams::complain(&format!("error: {why}\n"));
        failed
    }))
}

impl Command {
    fn run(self) -> Outcome {
        match self {
            Self::Verify(args) => verify::run(&args),
        }
    }
}
