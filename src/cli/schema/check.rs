//! `handoff schema check`

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use crate::cli::CommandResult;
use crate::cli::format::{self, Format};
use crate::ecl::Contracts;
use crate::json::text;
use crate::lint::{SchemaFolder, schema_files};
use crate::render::Diagnostic;
use crate::schema::examples;

#[derive(clap::Args)]
#[command(after_help = "\
DIR holds NAME.schema.json files. It may also hold contracts/*.yaml, examples/NAME/valid/ with
documents that must pass, and examples/NAME/invalid/ with files of the form
{\"fails_at\": POINTER, \"code\": CODE, \"document\": ...}, whose code is optional.

Example:
  handoff schema check schemas

Exit codes:
  0  nothing is wrong
  1  a schema, an example or a contract has a fault
  2  the directory could not be read or holds no schema, or wrong arguments")]
pub struct Args {
    /// The directory of schemas
    #[arg(default_value = "schemas")]
    dir: PathBuf,
    /// How to print the faults
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

/// What `handoff schema check --format json` prints.
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    /// How many schemas were accepted.
    schemas: usize,
    /// How many examples ran.
    examples: usize,
    /// How many contracts were accepted.
    contracts: usize,
    diagnostics: Vec<Diagnostic>,
    exit_code: u8,
}

pub fn run(Args { dir, format }: &Args) -> CommandResult {
    let folder = SchemaFolder::load(dir).map_err(|problem| format.refuse(problem))?;
    let (examples, mut failed) = examples::run(dir, &folder);
    let (schemas, mut contracts) = (folder.schemas.len(), folder.contracts.len());
    // Without a contract schema of its own, a directory's contracts are held to the built-in one.
    if dir.join("contracts").is_dir() && !schema_files(dir)?.iter().any(|(name, _)| name == "contract") {
        match Contracts::load(&dir.join("contracts")) {
            Ok(loaded) => contracts = loaded.count(),
            Err(error) => failed.extend(error.0),
        }
    }
    let diagnostics: Vec<_> = folder.problems.into_iter().chain(failed).map(format::error).collect();
    let summary = match diagnostics.len() {
        0 => {
            let counts = [(schemas, "schema"), (examples, "example"), (contracts, "contract")];
            format!("ok: {}\n", text::list(counts.map(|(number, noun)| text::count(number, noun))))
        }
        faults => format!("{}\n", text::count(faults, "fault")),
    };
    let checked =
        Checked { schemas, examples, contracts, exit_code: u8::from(!diagnostics.is_empty()), diagnostics };
    format.print(&checked.diagnostics, &summary, &checked).map(|()| checked.exit_code)
}
