//! `handoff hook`

use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use super::incoming::ReceiverFlags;
use super::settings::name_setting;
use super::{CommandResult, flags, streams};
use crate::glob::PathFilter;
use crate::host::{MAX_EVENT_BYTES, ReadHook};

#[derive(clap::Args)]
#[command(after_help = "\
Reads one event on stdin: a PreToolUse of Read from Claude Code or Copilot CLI, or a BeforeTool or
AfterTool of read_file from Gemini CLI. For a payload that fails, it prints the host's JSON: a warning,
or with --block a denial. Otherwise it prints nothing. The project root is --project-root, else
CLAUDE_PROJECT_DIR, else the event's cwd.

Example, as the command of a PreToolUse hook whose matcher is Read:
  handoff hook --block --require-envelope --only '**/handoffs/*.md'

Exit codes:
  0  the event was answered, or needs no answer
  1  wrong arguments, an unreadable event, or unusable contracts or signers; every host but Copilot goes on
  2  the same with --block; the host blocks the read")]
pub struct Args {
    /// Check only the files that match, much as in .gitignore, from the project root. May be
    /// repeated
    #[arg(long, value_name = "GLOB")]
    only: Vec<String>,
    #[command(flatten)]
    receiver_flags: ReceiverFlags,
}

/// Returns the exit code for an error. Every host blocks the read on 2.
pub fn could_not_run(arguments: &[OsString]) -> u8 {
    let blocks = |argument: &OsString| {
        argument == "--block" || argument.as_encoded_bytes().starts_with(b"--block=")
    };
    if arguments.iter().any(blocks) { 2 } else { 1 }
}

pub fn run(args: &Args) -> CommandResult {
    let receiver_flags = &args.receiver_flags;
    let hook = ReadHook {
        only: PathFilter::new("--only", &args.only)?,
        receiver: receiver_flags.receiver()?,
        policy: receiver_flags.policy(),
        contracts: receiver_flags.contracts.as_deref(),
        signers: receiver_flags.signers.as_deref(),
        project_root: receiver_flags
            .project_root
            .clone()
            .or_else(flags::host_project),
        is_traced: !receiver_flags.no_trace,
        home: flags::path_variable("HOME"),
        reword: name_setting,
    };
    let event = streams::read(Path::new("-"), MAX_EVENT_BYTES)?;
    if let Some(answer) = hook.answer(&event, SystemTime::now())? {
        streams::print_json(&answer)?;
    }
    Ok(0)
}
