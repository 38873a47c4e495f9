//! `handoff schema diff`

use std::path::PathBuf;

use clap::builder::PossibleValue;

use crate::cli::format::{self, Format, ReportFormat};
use crate::cli::schema_flags::{SchemaArgument, SchemaFlags};
use crate::cli::settings::name_settings;
use crate::cli::{CommandResult, streams};
use crate::diagnostic::{Error, Problem};
use crate::os::parallel;
use crate::schema_diff::{self, Comparison, DiffOptions, DiffReport, Required};

#[derive(clap::Args)]
#[command(after_help = "\
Backward: every document valid under OLD is valid under NEW. Forward is the reverse. Each is
`compatible` only when proved, `breaking` only with a witness or for something that was removed,
and otherwise `unknown`. Drafts 4, 6, 7, 2019-09 and 2020-12 are read. If the root constrains
nothing, its definitions are compared. Directories also compare failure codes, limits and contracts.

Example:
  handoff schema diff <(git show main:api.schema.json) api.schema.json

Exit codes:
  0  compatible, as far as --require asks
  1  breaking
  2  a schema could not be read, or wrong arguments
  3  unknown, as when a file in a directory is unusable")]
pub struct Args {
    /// A schema as FILE or FILE#/pointer (a pipe, or - for stdin, will do), or a directory of them
    old: PathBuf,
    /// The same, after the change
    new: PathBuf,
    /// The direction that sets the exit code, and whose findings are printed
    #[arg(long, value_enum, default_value = "backward")]
    require: Required,
    /// Also compare each definition with its namesake
    #[arg(long)]
    definitions: bool,
    /// Assume that no document uses a property that OLD leaves undeclared and unconstrained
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
    let mut comparison = compare(args).map_err(|error| plain.refuse(error))?;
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

fn compare(args: &Args) -> Result<Comparison, Error> {
    let Args {
        old,
        new,
        schema_flags,
        ..
    } = args;
    let options = DiffOptions {
        all_definitions: args.definitions,
        allows_new_properties: args.allow_new_properties,
    };
    let not_directory = match (old.is_dir(), new.is_dir()) {
        (true, true) => {
            return schema_diff::directories(old, new, &schema_flags.options(), options);
        }
        (false, false) => {
            let old = SchemaArgument::read(old)?;
            let new = SchemaArgument::read(new)?;
            let (old, new) =
                parallel::join(|| schema_flags.bundle(&old), || schema_flags.bundle(&new));
            return schema_diff::schemas(&old?, &new?, options);
        }
        (true, false) => new,
        (false, true) => old,
    };
    not_directory
        .metadata()
        .map_err(|error| Problem::unreadable(not_directory, &error))?;
    Err(
        Problem::with(not_directory, "is not a directory, and the other is")
            .hint("name two files or two directories")
            .into(),
    )
}
