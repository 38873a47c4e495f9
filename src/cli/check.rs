//! `handoff check`

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::check_flags::CheckFlags;
use super::format::{self, ReportFormat};
use super::{CommandResult, progress, streams};
use crate::check::{Check, CheckCode, Finding, Report};
use crate::diagnostic::{Diagnostic, Error, Table};

#[derive(clap::Args)]
#[command(after_help = "\
It writes nothing and starts nothing, and prints one report whatever the outcome. --task - reads the
task from stdin. A version 1 task gets the checks of `handoff verify`.

Examples:
  handoff check --format json
  handoff check --base main      # a branch, with no start record; with no task, only its tests

Exit codes:
  0  completed: every criterion passed
  1  failed: a criterion is not met
  2  blocked: it could not be checked, or wrong arguments
  3  pending: nothing failed, and a criterion waits for somebody else")]
pub struct Args {
    #[command(flatten)]
    flags: CheckFlags,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: ReportFormat,
}

pub fn run(args: &Args) -> CommandResult {
    let refused = |blocked| (Check::refused(blocked), PathBuf::new());
    let (check, root) = args.flags.check().unwrap_or_else(refused);
    print(
        &progress::while_hashing(|watcher| check.run_watched(watcher)),
        &root,
        args.format,
    )
}

/// Prints a report even for wrong arguments, in the format that they seem to ask for, because a
/// program may read it.
pub fn refuse_arguments(arguments: &[OsString]) -> CommandResult {
    let words = arguments
        .iter()
        .filter_map(|argument| argument.to_str())
        .flat_map(|argument| argument.splitn(2, '='));
    let named = words.skip_while(|word| *word != "--format").nth(1);
    let format = named
        .and_then(|name| ReportFormat::from_str(name, false).ok())
        .unwrap_or_default();
    let finding = Finding::new(
        CheckCode::InvalidArguments,
        "the arguments are wrong",
        "see `handoff check --help`",
    );
    print(&Report::refused(finding), Path::new(""), format)
}

fn print(report: &Report, root: &Path, format: ReportFormat) -> CommandResult {
    // People see paths from the root, and annotations need them from the workspace.
    match format {
        ReportFormat::Json => streams::print_json(report),
        ReportFormat::Human => {
            streams::print(&report.table(Path::new("")).human(format::is_coloured()))
        }
        ReportFormat::Markdown => streams::print(&report.table(Path::new("")).markdown()),
        ReportFormat::Github => print_annotations(report.table(root)),
    }?;
    Ok(report.status().exit_code())
}

/// A workflow step shows only ten annotations, so each criterion's first finding comes before any
/// second one.
fn print_annotations(mut table: Table) -> Result<(), Error> {
    let mut ranked: Vec<(usize, Diagnostic)> = table.errors.drain(..).enumerate().collect();
    for row in &mut table.rows {
        for (rank, finding) in row.findings.drain(..).enumerate() {
            // The log shows an annotation without its file.
            let subject = if finding.file.is_empty() {
                row.name.clone()
            } else {
                format!("{}: {}", row.name, finding.file)
            };
            ranked.push((
                rank,
                Diagnostic {
                    pointer: subject,
                    ..finding
                },
            ));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    streams::print_commands(&String::from_iter(
        ranked
            .iter()
            .map(|(_, finding)| format::annotation(finding)),
    ))?;
    streams::print(&table.human(false))
}
