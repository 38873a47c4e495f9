//! Validates one file.

use super::kind::ANY_KIND;
use super::{FileResult, UserSchema};
use crate::check;
use crate::diagnostic::{Problem, Setting, text};
use crate::document::{Limits, Source, Syntax};
use crate::json_schema::validate::Checker;
use crate::wire::{Kind, PartialDocument};

/// How much of a file the caller should read.
pub fn max_bytes(kind: Option<Kind>) -> u64 {
    kind.map_or(ANY_KIND, Kind::limits).bytes
}

/// `named_kind` is what the user says that the file is. `schema` replaces the built-in schema.
pub fn file(
    source: Result<Source, Problem>,
    named_kind: Option<Kind>,
    schema: Option<&UserSchema>,
) -> FileResult {
    let source = match source {
        Ok(source) => source,
        Err(problem) => {
            return FileResult {
                kind: named_kind,
                ..FileResult::unchecked(problem)
            };
        }
    };
    let kind = match (named_kind, schema) {
        (Some(kind), _) => kind,
        // An edited copy of a built-in schema keeps the limits and the further rules of its kind.
        (None, Some(schema)) => match Kind::of_schema(schema.checker.schema()) {
            Some(kind) => kind,
            None => return schema.validate(&source),
        },
        (None, None) => match Kind::recognise(&source) {
            Ok(Some(kind)) => kind,
            Ok(None) => return FileResult::unchecked(unrecognised(&source)),
            Err(problem) => return FileResult::unparsed(problem),
        },
    };
    let result = if kind == Kind::Record && schema.is_none() {
        let is_cut_short = named_kind.is_none() && source.bytes.len() as u64 > ANY_KIND.bytes;
        if is_cut_short {
            large_record(&source)
        } else {
            record(source)
        }
    } else {
        document(source, kind, schema)
    };
    FileResult {
        kind: Some(kind),
        ..result
    }
}

fn unrecognised(source: &Source) -> Problem {
    let kinds = text::list(Kind::ALL.iter().map(|kind| kind.schema().name));
    Problem::with(
        &source.name,
        format!("is not recognisable as any of these: {kinds}"),
    )
    .hint("say what it is, or give its schema")
    .setting(Setting::KindOrSchema)
}

fn document(source: Source, kind: Kind, schema: Option<&UserSchema>) -> FileResult {
    let (source, value) = match kind.parse(source) {
        Ok(parsed) => parsed,
        // A document past its own kind's limits is invalid, since the command that reads it would
        // refuse it.
        Err(problem) => return FileResult::invalid(problem),
    };
    let faults = match schema {
        Some(schema) => schema.checker.faults_within_budget(&value),
        None => Some(kind.schema().faults(&value)),
    };
    let Some(faults) = faults else {
        return FileResult::unchecked(Problem::new(&source.name, Checker::too_slow()));
    };
    let mut document = PartialDocument { value, faults };
    let further_faults = kind.further_faults(&document);
    let warnings = kind.warnings(&document);
    document.faults.extend(further_faults);
    // Finding the positions needs the memory.
    drop(document.value);
    FileResult {
        warnings: source.problems(warnings),
        ..FileResult::checked(source.problems(document.faults))
    }
}

/// Reads the rest of a record, which may be larger than a document of any other kind.
fn large_record(start: &Source) -> FileResult {
    match Source::read(&start.name, Kind::Record.limits().bytes) {
        Ok(whole) => record(whole),
        Err(problem) => FileResult::unchecked(
            problem
                .hint("say that its kind is `record`")
                .setting(Setting::Kind),
        ),
    }
}

/// Validates a record an entry at a time, as a check reads it.
fn record(source: Source) -> FileResult {
    let source = source.read_as(Syntax::Json);
    let limits = Kind::Record.limits();
    if source.bytes.len() as u64 > limits.bytes {
        return FileResult::invalid(Problem::new(&source.name, limits.too_large()));
    }
    let faults = check::record::read(&mut &source.bytes[..])
        .err()
        .unwrap_or_default();
    // Finding positions takes many times the file's size in memory, and needs text that parses.
    let problems = if source.parse(Limits::SCHEMA).is_ok() {
        source.problems(faults)
    } else {
        faults
            .into_iter()
            .map(|fault| Problem::new(&source.name, fault))
            .collect()
    };
    FileResult::checked(problems)
}
