//! `handoff validate`

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;

use super::format::Format;
use super::schema_flags::{SchemaFlags, read_schema};
use super::settings::name_settings;
use super::{CommandResult, streams};
use crate::diagnostic::{Error, text};
use crate::json_schema::load::Bundle;
use crate::os::parallel;
use crate::validate::{self, FileResult, NamedSchemas, UserSchema, Validation, Validity};
use crate::wire::Kind;

#[derive(clap::Args)]
#[command(after_help = "\
Only the documents are read: `verify` and `incoming` check the files that they describe.
A document of no built-in kind needs --schema, or names a local schema by `$schema` or in a
yaml-language-server comment. It may be JSON, YAML, .toml, .jsonl or .jsonc.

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

impl clap::ValueEnum for Kind {
    fn value_variants<'a>() -> &'a [Self] {
        Self::ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.schema().name))
    }
}

pub fn run(args: &Args) -> CommandResult {
    parallel::with_deep_stack(|| {
        let schema = load_schema(args).map_err(|error| args.format.refuse(error))?;
        let mut validation = Validation::new(schema.as_ref());
        let mut named_schemas = NamedSchemas::new(args.schema_flags.options());
        let mut summary = String::new();
        for path in &args.files {
            let source = streams::read(path, validate::max_bytes(args.kind));
            let mut result = validate::file(source, args.kind, schema.as_ref(), &mut named_schemas);
            name_settings(result.errors.iter_mut().chain(&mut result.warnings));
            summary += &summary_line(streams::name_of(path), &result);
            validation.add(streams::name_of(path), result);
        }
        args.format
            .print(&validation.diagnostics, &summary, &validation)?;
        Ok(validation.exit_code)
    })
}

fn load_schema(args: &Args) -> Result<Option<UserSchema>, Error> {
    let Some(path) = &args.schema else {
        return Ok(None);
    };
    let input = read_schema(path)?;
    let bundle = Bundle::new(input.source, &input.pointer, args.schema_flags.options())?;
    Ok(Some(UserSchema::new(&bundle)?))
}

fn summary_line(name: &Path, result: &FileResult) -> String {
    let (errors, documents) = (&result.errors, result.documents);
    let mut file = text::path(name);
    if let Some(schema) = &result.named_schema {
        file += &format!(", under {}", text::path(schema));
    }
    let noun = result.kind.map_or("document", |kind| kind.schema().name);
    match result.validity {
        Validity::Valid if documents > 1 => {
            format!("valid {noun}: {file} (all {documents} in it)\n")
        }
        Validity::Valid => format!("valid {noun}: {file}\n"),
        Validity::Unchecked => format!("not checked: {file}\n"),
        Validity::Invalid => {
            let mut faults = text::count(
                errors.iter().map(|error| error.fault.count()).sum(),
                "fault",
            );
            if errors.iter().any(|error| error.fault.unlisted.is_some()) {
                faults.insert_str(0, "at least ");
            }
            if documents > 1 {
                faults += &format!(" in {documents} documents");
            }
            format!("invalid {noun}: {file} ({faults})\n")
        }
    }
}
