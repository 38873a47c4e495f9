//! `handoff receipt`

use std::path::{Path, PathBuf};

use super::flags::{self, FieldFlags};
use super::{CommandResult, streams};
use crate::delivery::EVIDENCE_LIMITS;
use crate::delivery::draft::{self, ReceiptDraft};
use crate::document::Syntax;
use crate::wire::receipt::at;

#[derive(clap::Args)]
#[command(after_help = "\
It records whatever it is told of a successful run, and runs nothing; `handoff run` observes a run. Save
the receipt under the artifact root, beside the input and the outputs, and give it to `handoff task --receipt`.

Example:
  echo '{\"rows\": 3}' | handoff receipt --task-id job-1 --tool summarise --tool-version 1.0 \\
    --input out/sales.csv --output out/summary.json --result - > out/receipt.json

Exit codes:
  0  printed
  2  nothing was printed: a file or a flag breaks a rule")]
pub struct Args {
    /// The task that the run belongs to
    #[arg(long, value_name = "ID")]
    task_id: String,
    /// The tool that ran
    #[arg(long, value_name = "NAME")]
    tool: String,
    /// Its version
    #[arg(long, value_name = "V")]
    tool_version: String,
    /// The run's id [default: a new UUID]
    #[arg(long, value_name = "ID")]
    invocation_id: Option<String>,
    /// The file that the tool read
    #[arg(long, value_name = "FILE")]
    input: PathBuf,
    /// The files that it wrote. Each is named as `task` names it, unless written ID=FILE; `task
    /// --receipt` adopts the ids
    #[arg(long, value_name = "FILE", required = true, num_args = 1..)]
    output: Vec<PathBuf>,
    /// A JSON object with what the tool reported, or - for stdin
    #[arg(long, value_name = "FILE")]
    result: PathBuf,
}

const FLAGS: FieldFlags<'_> = &[
    (at::TASK_ID, "--task-id"),
    (at::TOOL, "--tool"),
    (at::TOOL_VERSION, "--tool-version"),
    (at::INVOCATION_ID, "--invocation-id"),
    (at::OUTPUT_ARTIFACTS, "--output"),
    (at::RESULT, "--result"),
];

pub fn run(args: &Args) -> CommandResult {
    let draft = ReceiptDraft {
        task_id: &args.task_id,
        tool: &args.tool,
        tool_version: &args.tool_version,
        invocation_id: args.invocation_id.as_deref(),
        stdout_file: streams::stdout_file(),
        input: &args.input,
        outputs: args.output.iter().map(|typed| output(typed)).collect(),
        result: streams::read(&args.result, EVIDENCE_LIMITS.bytes)?.read_as(Syntax::Json),
    };
    streams::print_draft(
        &draft::receipt(&draft).map_err(|error| flags::blame(error, "the receipt", FLAGS))?,
    )
}

/// Splits `ID=FILE`, unless a file has that whole name.
fn output(typed: &Path) -> (Option<&str>, &Path) {
    match typed.to_str().and_then(|typed| typed.split_once('=')) {
        Some((id, path)) if !path.is_empty() && !typed.exists() => (Some(id), Path::new(path)),
        _ => (None, typed),
    }
}
