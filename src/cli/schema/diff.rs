//! `handoff schema diff`

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;

use crate::cli::format::{self, Format, ReportFormat};
use crate::cli::schema_flags::{SchemaFlags, read_schema};
use crate::cli::settings::name_settings;
use crate::cli::{CommandResult, streams};
use crate::diagnostic::{Error, Problem, text};
use crate::glob::PathFilter;
use crate::schema_diff::{
    self, AcceptedChanges, Comparison, DIFF_BASELINE_LIMITS, DiffOptions, DiffReport, Operand,
    Required, Versions,
};

#[derive(clap::Args)]
#[command(override_usage = "handoff schema diff [OPTIONS] <OLD> <NEW>
       handoff schema diff [OPTIONS] --base <REVISION> <PATH>")]
#[command(after_help = "\
Backward: every document valid under OLD is valid under NEW. Forward is the reverse. Each is
`compatible` only when proved, `breaking` only with a witness or for something that was removed,
and otherwise `unknown`. A note names each difference that is not judged. It reads schemas of
drafts 4 to 2020-12, OpenAPI 3 descriptions, Kubernetes CRDs and contracts.

Example:
  handoff schema diff --base origin/main schemas

Exit codes:
  0  compatible, as far as --require asks, or the baseline accepts the rest
  1  breaking
  2  a schema, revision or baseline could not be read, or wrong arguments
  3  unknown, as when a file in a directory is unusable")]
pub struct Args {
    /// A schema as FILE or FILE#/pointer (a pipe, or - for stdin, will do), or a directory of them
    old: PathBuf,
    /// The same, after the change
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    new: Option<PathBuf>,
    /// Compare one path with what it was in git, where HEAD left this branch, tag or commit
    #[arg(long, value_name = "REVISION")]
    base: Option<String>,
    /// Leave out the files of a directory that match, much as in .gitignore. May be repeated
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,
    /// Accept the changes that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Record the findings in this file, as accepted
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// The direction that sets the exit code, and whose findings are printed
    #[arg(long, value_enum, default_value = "backward")]
    require: Required,
    /// Also compare each definition with its namesake
    #[arg(long)]
    definitions: bool,
    /// Assume that no document uses a property that only NEW declares, unless OLD constrains it
    #[arg(long)]
    allow_new_properties: bool,
    #[command(flatten)]
    schema_flags: SchemaFlags,
    /// How to print the changes
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
}

impl clap::ValueEnum for Required {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Backward, Self::Forward, Self::Both]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(match self {
            Self::Backward => "backward",
            Self::Forward => "forward",
            Self::Both => "both",
        }))
    }
}

pub fn run(args: &Args) -> CommandResult {
    let plain = if args.format == ReportFormat::Github {
        Format::Github
    } else {
        Format::Human
    };
    let mut comparison = compare_under_baseline(args).map_err(|error| plain.refuse(error))?;
    name_settings(comparison.problems_mut());
    let report = DiffReport::new(comparison, args.require);
    let changes = report.for_people();
    match args.format {
        ReportFormat::Human => streams::print(&changes.human(format::is_coloured()))?,
        ReportFormat::Json => streams::print_json(&report)?,
        ReportFormat::Markdown => streams::print(&changes.markdown())?,
        ReportFormat::Github => {
            streams::print(&format!("{}\n", changes.count))?;
            plain.print(
                changes.findings.iter().chain(&changes.notes),
                &changes.verdict_lines(),
                &(),
            )?;
        }
    }
    Ok(report.exit_code)
}

fn compare_under_baseline(args: &Args) -> Result<Comparison, Error> {
    // A damaged baseline is refused before the work of comparing.
    let mut known = None;
    if let Some(path) = &args.baseline {
        let source = streams::read(path, DIFF_BASELINE_LIMITS.bytes)?;
        known = Some((AcceptedChanges::read(&source)?, streams::name_of(path)));
    }
    let mut comparison = compare(args)?;
    if let Some((accepted, name)) = known {
        accepted.mark(&mut comparison, name);
    }
    if let Some(path) = &args.write_baseline {
        let accepted = AcceptedChanges::of(&comparison, args.require);
        accepted.write(path)?;
        accepted.mark(&mut comparison, path);
        let count = text::count(accepted.count(), "change");
        comparison.notes.push(Problem::with(
            path,
            format!("now lists {count}, to be reviewed"),
        ));
    }
    Ok(comparison)
}

fn compare(args: &Args) -> Result<Comparison, Error> {
    let options = DiffOptions {
        all_definitions: args.definitions,
        allows_new_properties: args.allow_new_properties,
        takes_fingerprints: args.baseline.is_some() || args.write_baseline.is_some(),
        schema: args.schema_flags.options(),
    };
    let exclude = PathFilter::new("--exclude", &args.exclude)?;
    let first = &operand(&args.old)?;
    match (&args.base, &args.new) {
        (Some(revision), _) => schema_diff::compare_with_base(revision, first, &exclude, options),
        (None, new) => {
            let new = &operand(new.as_deref().unwrap_or(Path::new("")))?;
            schema_diff::compare(Versions { old: first, new }, &exclude, options)
        }
    }
}

fn operand(path: &Path) -> Result<Operand<'_>, Problem> {
    if path.is_dir() {
        Ok(Operand::Directory(path))
    } else {
        read_schema(path).map(Operand::File)
    }
}
