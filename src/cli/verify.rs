//! `handoff verify`

use std::ffi::OsString;
use std::path::Path;

use super::{CommandResult, streams};
use crate::delivery::{Report, Run, TASK_LIMITS};
use crate::diagnostic::Fault;
use crate::wire::common::Code;

#[derive(clap::Args)]
#[command(after_help = "\
Prints one line of JSON, whatever the outcome.

Example:
  handoff verify --artifact-root \"$(pwd -P)/out\" --input-json task.json --explain

Exit codes:
  0  completed
  1  partial: something failed, or awaits an external review
  2  blocked, wrong arguments, or the report could not be written")]
pub struct Args {
    /// The directory that contains the files: absolute, normalised, with no symlink in its path
    #[arg(long, value_name = "DIR")]
    artifact_root: OsString,
    /// The task, or - for stdin
    #[arg(long, value_name = "FILE")]
    input_json: OsString,
    /// Add a summary on stderr, with descriptions, positions, and the expected and actual values
    #[arg(long)]
    explain: bool,
}

const DETAILS_OPTION: Option<&str> = Some("--explain");

pub fn run(args: &Args) -> CommandResult {
    let (run, name, task) = match streams::read(Path::new(&args.input_json), TASK_LIMITS.bytes) {
        Ok(task) => (
            Run::new(Path::new(&args.artifact_root), &task.bytes),
            task.name,
            task.bytes,
        ),
        Err(problem) => {
            let fault = Fault::new("", "the task could not be read").code(Code::LocalReadFailed);
            let fault = fault
                .found(problem.to_string())
                .hint("give --input-json a readable file, or - for stdin");
            (
                Run::refused(vec![fault]),
                problem.file.unwrap_or_default(),
                Vec::new(),
            )
        }
    };
    let report = Report::new(&run, DETAILS_OPTION);
    let result = finish(&report);
    if args.explain {
        streams::print_to_stderr(
            &run.explain(&name.to_string_lossy(), &task, &report)
                .human(false),
        );
    }
    result
}

/// A host gets a report even for wrong arguments.
pub fn refuse_arguments() -> CommandResult {
    let fault = Fault::new("", "the arguments are wrong").code(Code::InvalidArguments);
    let fault = fault.hint("pass --artifact-root DIR and --input-json FILE or -, each once");
    finish(&Report::new(&Run::refused(vec![fault]), DETAILS_OPTION))
}

fn finish(report: &Report) -> CommandResult {
    streams::print_json(report).map(|()| report.status().exit_code())
}
