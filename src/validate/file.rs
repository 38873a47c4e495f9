//! Validates one file.

use super::format::DataFile;
use super::kind::Recognised;
use super::{FileResult, NamedSchemas, UserSchema, named_schemas};
use crate::check;
use crate::diagnostic::{ErrorKind, Problem, Setting, text};
use crate::document::{Limits, Source, Syntax};
use crate::json_schema::validate::Checker;
use crate::wire::{Kind, PartialDocument};

/// How much of a file the caller should read.
pub fn max_bytes(kind: Option<Kind>) -> u64 {
    kind.map_or(Limits::DOCUMENT, Kind::limits).bytes
}

/// `named_kind` is what the user says that the file is. `schema` replaces the built-in schema.
/// Without either, the file is of a built-in kind, or else names its own schema.
pub fn file(
    source: Result<Source, Problem>,
    named_kind: Option<Kind>,
    schema: Option<&UserSchema>,
    named_schemas: &mut NamedSchemas,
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
            None => return schema.validate(&DataFile::new(source)),
        },
        (None, None) => match Kind::recognise(&source) {
            Some(Recognised {
                kind,
                is_certain: true,
            }) => kind,
            Some(Recognised {
                kind,
                is_certain: false,
            }) => match under_named_schema(source.clone(), named_schemas) {
                Ok(Some(result)) if result.kind.is_none() => return result,
                _ => kind,
            },
            None => return of_no_kind(source, named_schemas),
        },
    };
    let result = if kind == Kind::Record && schema.is_none() {
        let is_cut_short =
            named_kind.is_none() && source.bytes.len() as u64 > Limits::DOCUMENT.bytes;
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

fn of_no_kind(source: Source, named_schemas: &mut NamedSchemas) -> FileResult {
    let unrecognised = unrecognised(&source);
    match under_named_schema(source, named_schemas) {
        Ok(Some(result)) => result,
        Ok(None) => FileResult::unchecked(unrecognised),
        Err(result) => *result,
    }
}

/// Returns None if the file names no schema. The result has a kind if the schema is a copy of ours.
fn under_named_schema(
    source: Source,
    named_schemas: &mut NamedSchemas,
) -> Result<Option<FileResult>, Box<FileResult>> {
    let file = DataFile::new(source);
    let name = match named_schemas::name_in(&file) {
        Ok(Some(name)) => name,
        Ok(None) => return Ok(None),
        Err(problem) if problem.kind == ErrorKind::InvalidArgument => {
            return Err(FileResult::unchecked(problem).into());
        }
        Err(problem) => return Err(FileResult::unparsed(problem).into()),
    };
    let schema_file = name.file.clone();
    let (schema, warnings) = named_schemas.load(name).map_err(|error| {
        let message = format!(
            "names the schema {}, which is unusable",
            text::path(&schema_file)
        );
        let mut result = FileResult::unchecked(Problem::with(&file.source.name, message));
        result.errors.extend(error.problems);
        result
    })?;
    let mut result = schema.validate(&file);
    result.warnings.extend(warnings);
    Ok(Some(FileResult {
        kind: Kind::of_schema(schema.checker.schema()),
        named_schema: Some(schema_file),
        ..result
    }))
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
