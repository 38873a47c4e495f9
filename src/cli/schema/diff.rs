//! `handoff schema diff`

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::cli::format::Format;
use crate::cli::{Outcome, streams};
use crate::json::{Limits, Problem, Source, text};
use crate::lint::Bundle;
use crate::render::{Diagnostic, Level, sentence};
use crate::schema::diff::{self, Comparison, Finding, Verdict, Witness};

/// Characters of a witness shown to people.
const LONGEST_WITNESS: usize = 1200;

#[derive(clap::Args)]
#[command(after_help = "\
Backward: every document valid under OLD is valid under NEW. Forward is the reverse. Each is
`compatible` only when proved, `breaking` only with a witness, and otherwise `unknown`.
Directories also compare failure codes, limits and contracts.

Example:
  handoff schema diff <(git show main:api.schema.json) api.schema.json

Exit codes:
  0  compatible, as far as --require asks
  1  breaking
  2  a schema could not be read, or wrong arguments
  3  unknown")]
pub struct Args {
    /// A draft 2020-12 schema (a pipe, or - for stdin, will do), or a directory of them
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// The direction that sets the exit code
    #[arg(long, value_enum, default_value = "backward")]
    require: Required,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Required {
    Backward,
    Forward,
    Both,
}

/// What `handoff schema diff --format json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Diff {
    /// Whether every document valid under OLD is valid under NEW.
    backward: Direction,
    /// The reverse.
    forward: Direction,
    exit_code: u8,
}

#[derive(Serialize, JsonSchema)]
struct Direction {
    verdict: Verdict,
    /// The first break's witness. Null if there is none, though null can also be a witness.
    witness: Value,
    /// Each independent break, and whatever could not be decided.
    findings: Vec<Change>,
}

#[derive(Serialize, JsonSchema)]
struct Change {
    verdict: Verdict,
    #[serde(flatten)]
    diagnostic: Diagnostic,
    /// Absent for a doubt, for a break that is about no document, and once the witnesses have taken 32 MiB.
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
}

/// How one direction is put to people.
struct Wording {
    name: &'static str,
    whom: &'static str,
    refuser: &'static str,
}

const BACKWARD: Wording =
    Wording { name: "backward", whom: "whoever stored, or still writes, what OLD allows", refuser: "NEW" };
const FORWARD: Wording = Wording { name: "forward", whom: "whoever still reads by OLD", refuser: "OLD" };

pub fn run(args: &Args) -> Outcome {
    let Comparison { backward, forward } =
        compare(&args.old, &args.new).map_err(|problems| args.format.refuse(problems))?;
    let (mut summary, mut worst) = (String::new(), Verdict::Compatible);
    let mut direction = |findings: Vec<Finding>, wording: Wording, required: bool| {
        let verdict = Verdict::of(&findings);
        worst = if required { worst.max(verdict) } else { worst };
        let said = format!("{verdict:?}").to_lowercase();
        summary += &format!("{}: {said}{}\n", wording.name, if required { "" } else { " (not required)" });
        let findings: Vec<_> =
            findings.into_iter().map(|finding| change(finding, &wording, required)).collect();
        Direction {
            verdict,
            witness: findings.iter().find_map(|own| own.witness.clone()).unwrap_or_default(),
            findings,
        }
    };
    let backward = direction(backward, BACKWARD, args.require != Required::Forward);
    let forward = direction(forward, FORWARD, args.require != Required::Backward);
    let exit_code = match worst {
        Verdict::Compatible => 0,
        Verdict::Breaking => 1,
        Verdict::Unknown => 3,
    };
    let diff = Diff { backward, forward, exit_code };
    let changes = diff.backward.findings.iter().chain(&diff.forward.findings);
    args.format.print(changes.map(|change| &change.diagnostic), &summary, &diff).map(|()| exit_code)
}

fn compare(old: &Path, new: &Path) -> Result<Comparison, Vec<Problem>> {
    let bundle = |path| Bundle::new(streams::read(path, Limits::SCHEMA.bytes)?);
    let other = match (old.is_dir(), new.is_dir()) {
        (true, true) => return diff::folders(old, new),
        (false, false) => return diff::schemas(&bundle(old)?, &bundle(new)?),
        (true, false) => new,
        (false, true) => old,
    };
    other.metadata().map_err(|error| Source::unreadable(other, &error))?;
    Err(Problem::with(other, "is not a directory, and the other is")
        .hint("name two files or two directories")
        .into())
}

fn change(Finding { verdict, problem, witness }: Finding, wording: &Wording, required: bool) -> Change {
    let level = match verdict {
        _ if !required => Level::Notice,
        Verdict::Breaking => Level::Error,
        _ => Level::Warning,
    };
    let mut diagnostic = Diagnostic::new(level, &problem);
    diagnostic.code = Some(wording.name.into());
    if verdict == Verdict::Breaking {
        diagnostic.notes.push(format!("breaks: {}", wording.whom));
    }
    if let Some(Witness { document, refusal }) = &witness {
        let whole = document.to_string();
        let cut = if whole.chars().count() > LONGEST_WITNESS { " (whole with --format json)" } else { "" };
        diagnostic.notes.push(format!("witness: {}{cut}", text::clip(&whole, LONGEST_WITNESS)));
        diagnostic.notes.push(format!("{} refuses it: {}", wording.refuser, sentence::full(refusal)));
    }
    Change { verdict, diagnostic, witness: witness.map(|witness| witness.document) }
}
