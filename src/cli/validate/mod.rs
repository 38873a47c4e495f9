//! `handoff validate`

mod kind;
mod own_schema;

use std::path::{Path, PathBuf};

use kind::{ANY_KIND, Kind};
use schemars::JsonSchema;
use serde::Serialize;

use super::format::{self, Format};
use super::schema_flags::{Argument, SchemaFlags};
use super::{CommandResult, streams};
use crate::check;
use crate::explain::{Checker, RunTotal};
use crate::fs::parallel;
use crate::json::{Fault, Label, Limits, ParseError, Problem, Source, Syntax, pointer, text};
use crate::render::{Diagnostic, Level};
use crate::schema::diff::Vacuity;
use crate::wire::PartialDocument;

#[derive(clap::Args)]
#[command(mut_group("SchemaFlags", |group| group.requires("schema")))]
#[command(after_help = "\
Only the documents are read: `verify` and `incoming` check the files that they describe.

Example:
  handoff validate task.json contracts/*.yaml

Exit codes:
  0  every file is valid
  1  a file is invalid
  2  a file could not be checked, as when it is past a limit of ours, or wrong arguments")]
pub struct Args {
    /// The documents, or - for stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What the documents are [default: recognised from each]
    #[arg(long, value_enum)]
    kind: Option<Kind>,
    /// Use this schema instead of the built-in one: FILE or FILE#/pointer, of draft 4 to 2020-12
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    schema_flags: SchemaFlags,
    /// How to print the faults
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What `handoff validate --format json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Validation {
    files: Vec<Validated>,
    diagnostics: Vec<Diagnostic>,
    exit_code: u8,
}

#[derive(Serialize, JsonSchema)]
struct Validated {
    file: String,
    /// Null if it was not recognised.
    kind: Option<Kind>,
    verdict: Validity,
}

/// The numbers are the exit codes.
#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Validity {
    Valid = 0,
    Invalid = 1,
    Unchecked = 2,
}

/// Why a file's checks stopped early.
type Stop = (Validity, Problem);

/// What the checks of one file found.
#[derive(Default)]
struct FileProblems {
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
    /// How many it holds, if that is more than one.
    documents: usize,
}

pub fn run(args: &Args) -> CommandResult {
    parallel::with_deep_stack(|| {
        let (mut files, mut diagnostics, mut summary) = (Vec::new(), Vec::new(), String::new());
        let mut checker = None;
        if let Some(path) = &args.schema {
            let schema = load(path, &args.schema_flags).map_err(|problems| args.format.refuse(problems))?;
            diagnostics
                .extend(schema.warnings.into_iter().map(|own| format::diagnostic(Level::Warning, own)));
            checker = Some(schema.checker);
        }
        let mut total = RunTotal::default();
        for path in &args.files {
            let mut kind = args.kind;
            let (verdict, found) = match check(path, &mut kind, checker.as_ref()) {
                Ok(found) if found.errors.is_empty() => (Validity::Valid, found),
                Ok(found) => (Validity::Invalid, found),
                Err((verdict, problem)) => {
                    (verdict, FileProblems { errors: vec![problem], ..FileProblems::default() })
                }
            };
            let (file, noun) = (streams::name_of(path), kind.map_or("document", |kind| kind.schema().name));
            let mut faults = text::count(found.errors.iter().map(|error| error.fault.count()).sum(), "fault");
            if found.errors.iter().any(|error| error.fault.unlisted.is_some()) {
                faults.insert_str(0, "at least ");
            }
            if found.documents > 1 {
                faults += &format!(" in {} documents", found.documents);
            }
            summary += &match verdict {
                Validity::Valid if found.documents > 1 => {
                    format!("valid {noun}: {} (all {} in it)\n", text::path(file), found.documents)
                }
                Validity::Valid => format!("valid {noun}: {}\n", text::path(file)),
                Validity::Invalid => format!("invalid {noun}: {} ({faults})\n", text::path(file)),
                Validity::Unchecked => format!("not checked: {}\n", text::path(file)),
            };
            files.push(Validated { file: file.to_string_lossy().into(), kind, verdict });
            diagnostics.extend(total.admit(found.errors).into_iter().map(format::error));
            diagnostics.extend(
                found.warnings.into_iter().map(|warning| format::diagnostic(Level::Warning, warning)),
            );
        }
        let exit_code = files.iter().map(|file| file.verdict as u8).max().unwrap_or_default();
        let validation = Validation { files, diagnostics, exit_code };
        args.format.print(&validation.diagnostics, &summary, &validation).map(|()| exit_code)
    })
}

/// The schema of `--schema`, and what a pass under it does not show.
struct OwnSchema {
    checker: Checker,
    warnings: Vec<Problem>,
}

fn load(path: &Path, flags: &SchemaFlags) -> Result<OwnSchema, Vec<Problem>> {
    let bundle = flags.bundle(&Argument::read(path)?)?;
    if let Some(problem) = bundle.no_schema().or_else(|| Some(bundle.problem(bundle.undefined()?))) {
        return Err(problem.into());
    }
    let mut warnings = Vec::from_iter(bundle.unchecked_formats());
    let group = bundle.groups("").first().map(|key| pointer::child("", key) + "/NAME");
    let example = bundle.definitions("").into_iter().next().map(|(_, at)| at).or(group);
    if let Some(example) = example.filter(|_| Vacuity::of(&bundle).constrains_nothing("")) {
        let (source, at) = bundle.origin(&example);
        let hint = format!("name one, as in {}#{}", text::path(&source.name), text::brief(&at));
        warnings.push(Fault::new("", "holds only definitions, so every document is valid").hint(hint));
    }
    Ok(OwnSchema { checker: bundle.checker()?, warnings: bundle.problems(warnings) })
}

/// Fills in the kind, if it was not given and can be recognised.
fn check(path: &Path, kind: &mut Option<Kind>, checker: Option<&Checker>) -> Result<FileProblems, Stop> {
    let (invalid, unchecked) =
        (|problem| (Validity::Invalid, problem), |problem| (Validity::Unchecked, problem));
    let source = streams::read(path, kind.map_or(ANY_KIND, Kind::limits).bytes).map_err(unchecked)?;
    let is_named = kind.is_some();
    if !is_named {
        // An edited schema of ours keeps its kind's limits and further rules. Any other has none.
        *kind = match checker {
            Some(checker) => Kind::of_schema(checker.schema()),
            None => Kind::recognise(&source).map_err(unparsed)?,
        };
    }
    let kind = match (*kind, checker) {
        (Some(kind), _) => kind,
        (None, Some(checker)) => return own_schema::check(&source, checker),
        (None, None) => {
            let message = "is not recognisable as a task, record, receipt, envelope, contract or baseline";
            let hint = "say what it is with --kind, or give its schema with --schema";
            return Err(unchecked(Problem::with(&source.name, message).hint(hint)));
        }
    };
    if kind == Kind::Record && checker.is_none() {
        // It was read only as far as a document of any other kind may go.
        let is_cut = !is_named && source.bytes.len() as u64 > ANY_KIND.bytes;
        let whole = if is_cut { Source::read(path, Kind::Record.limits().bytes) } else { Ok(source) };
        return check_record(whole.map_err(|problem| unchecked(problem.hint("pass --kind record")))?);
    }
    // A kind's limits are among its rules: the command that reads it would refuse it.
    let (source, value) = kind.parse(source).map_err(invalid)?;
    let faults = match checker {
        Some(checker) => checker.faults_within_budget(&value),
        None => Some(kind.schema().faults(&value)),
    };
    let faults = faults.ok_or_else(|| unchecked(Problem::new(&source.name, Checker::too_slow())))?;
    let parts = PartialDocument { value, faults };
    let (semantic, warnings) = kind.semantic(&parts);
    let PartialDocument { value, faults } = parts;
    // Finding positions needs the room.
    drop(value);
    Ok(FileProblems {
        errors: source.problems([faults, semantic].concat()),
        warnings: source.problems(warnings),
        ..FileProblems::default()
    })
}

/// A document of no known kind that is past one of our own limits may well be valid.
fn unparsed(problem: Problem) -> Stop {
    match problem.fault.code {
        Label::Parse(ParseError::TooLarge | ParseError::TooComplex) => (Validity::Unchecked, problem),
        _ => (Validity::Invalid, problem),
    }
}

/// An entry at a time, as `handoff check` reads it.
fn check_record(source: Source) -> Result<FileProblems, Stop> {
    let (source, limits) = (Source { syntax: Syntax::Json, ..source }, Kind::Record.limits());
    if source.bytes.len() as u64 > limits.bytes {
        return Err((Validity::Invalid, Problem::new(&source.name, limits.too_large())));
    }
    let faults = check::record::read(&mut &source.bytes[..]).err().unwrap_or_default();
    // Finding positions takes many times the file's size in memory, and needs text that parses.
    let problems = if source.parse(Limits::SCHEMA).is_ok() {
        source.problems(faults)
    } else {
        faults.into_iter().map(|fault| Problem::new(&source.name, fault)).collect()
    };
    Ok(FileProblems { errors: problems, ..FileProblems::default() })
}
