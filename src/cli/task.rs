//! `handoff task`

use std::path::{Path, PathBuf};

use super::flags::{self, FieldFlags};
use super::{CommandResult, streams};
use crate::delivery::TASK_LIMITS;
use crate::delivery::draft::{self, ArtifactRoot, Equality, TaskDraft};
use crate::diagnostic::{Error, Problem, text};
use crate::document::{self, Syntax};
use crate::glob::PathFilter;
use crate::os::fs::{Identity, Staged};
use crate::wire::task::{at, field};

#[derive(clap::Args)]
#[command(after_help = "\
Each file gets an id and an integrity criterion. A path may be typed from the working directory or
from the artifact root. If any file cannot be in a task, all such are named and nothing is printed.

Example, with a receipt that `handoff receipt` wrote into out/:
  handoff task --artifact-root out --task-id job-1 --receipt out/receipt.json > task.json
  handoff verify --artifact-root \"$(pwd -P)/out\" --input-json task.json

Exit codes:
  0  printed
  2  nothing was printed: a file or a flag breaks a rule")]
pub struct Args {
    /// Files or directories to deliver [default: all under the artifact root]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The directory that contains the files
    #[arg(long, value_name = "DIR")]
    artifact_root: PathBuf,
    /// The task's name, which its receipts must share
    #[arg(long, value_name = "ID", required_unless_present = "refresh")]
    task_id: Option<String>,
    /// Require a JSON file to hold this value, as in: --equals stats.json /rows 3. May be repeated
    #[arg(long, num_args = 3, value_names = ["PATH", "POINTER", "JSON"], allow_negative_numbers = true)]
    equals: Vec<String>,
    /// Require this receipt to stay bound to its files and results, as they are now. May be
    /// repeated
    #[arg(long, value_name = "PATH")]
    receipt: Vec<PathBuf>,
    /// Leave the delivery partial until someone else has reviewed it. May be repeated
    #[arg(long, value_name = "CAPABILITY")]
    review: Vec<String>,
    /// Leave out what matches, much as in .gitignore. May be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Update this task's sizes and digests in place, and print it. Do not redirect onto the same
    /// file
    #[arg(long, value_name = "TASK", conflicts_with_all = ["paths", "equals", "receipt", "review", "exclude"])]
    refresh: Option<PathBuf>,
}

/// Reports a problem in the drafted task under the flag that gave the value.
fn blame(error: Error) -> Error {
    let in_any_criterion = |name| format!("{}/*/{name}", at::CRITERIA);
    let flags: FieldFlags<'_> = &[
        (at::TASK_ID, "--task-id"),
        (&in_any_criterion(field::POINTER), "--equals POINTER"),
        (&in_any_criterion(field::EQUALS), "--equals JSON"),
        (&in_any_criterion(field::CAPABILITY), "--review"),
    ];
    flags::blame(error, "the task", flags)
}

pub fn run(args: &Args) -> CommandResult {
    let root = ArtifactRoot::new(&args.artifact_root)?;
    if let Some(path) = &args.refresh {
        return refresh(&root, path, args.task_id.as_deref());
    }

    let draft = TaskDraft {
        task_id: args.task_id.as_deref().unwrap_or_default(),
        paths: &args.paths,
        exclude: PathFilter::new("--exclude", &args.exclude)?,
        stdout_file: streams::stdout_file(),
        equalities: args
            .equals
            .as_chunks()
            .0
            .iter()
            .map(equality)
            .collect::<Result<_, _>>()?,
        receipts: &args.receipt,
        reviews: &args.review,
    };
    streams::print_draft(&draft::task(&root, &draft).map_err(blame)?)
}

fn equality([path, pointer, value]: &[String; 3]) -> Result<Equality, Problem> {
    let equals = document::parse(value.as_bytes(), Syntax::Json, TASK_LIMITS).map_err(|fault| {
        let fault = fault.found(text::brief(value)).at(None);
        Problem::new("--equals JSON", fault)
            .hint("write one JSON value; a string keeps its quotes, as in '\"done\"'")
    })?;
    Ok(Equality {
        path: path.into(),
        pointer: pointer.clone(),
        equals,
    })
}

fn refresh(root: &ArtifactRoot, path: &Path, task_id: Option<&str>) -> CommandResult {
    if Identity::at(path).is_some_and(|identity| Some(identity) == streams::stdout_file()) {
        let hint = "restore the task, and leave out the `>`: --refresh updates the file itself";
        return Err(Problem::with(
            path,
            "is also stdout, which `>` empties before the command starts",
        )
        .hint(hint)
        .into());
    }
    let old = streams::read(path, TASK_LIMITS.bytes)?.read_as(Syntax::Json);
    let drafted = draft::refresh(root, &old)?;
    if task_id.is_some_and(|id| {
        old.parse(TASK_LIMITS)
            .is_ok_and(|task| task[field::TASK_ID] != id)
    }) {
        return Err(Problem::with(
            "--task-id",
            "is not the id of the task, which --refresh keeps",
        )
        .into());
    }
    let unwritable = |error| Problem::unwritable(path, &error);
    // A task from stdin or a pipe is only printed.
    let must_write = old.name == path && path.is_file() && drafted.text.as_bytes() != old.bytes;
    if !must_write {
        return streams::print_draft(&drafted);
    }
    let real = path.canonicalize().map_err(unwritable)?;
    let staged = Staged::new(&real, drafted.text.as_bytes()).map_err(unwritable)?;
    streams::print_draft(&drafted)?;
    staged.replace().map_err(unwritable)?;
    Ok(0)
}
