//! `handoff schema check`

use std::path::PathBuf;

use crate::cli::CommandResult;
use crate::cli::format::Format;
use crate::diagnostic::text;
use crate::validate::schema_directory::{self, SchemaCheck};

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
  2  the directory could not be read or contains no schema, or wrong arguments")]
pub struct Args {
    /// The directory of schemas
    #[arg(default_value = "schemas")]
    dir: PathBuf,
    /// How to print the faults
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(Args { dir, format }: &Args) -> CommandResult {
    let report = schema_directory::run(dir).map_err(|problem| format.refuse(problem))?;
    let SchemaCheck {
        schemas,
        examples,
        contracts,
        diagnostics,
        exit_code,
    } = &report;
    let summary = if diagnostics.is_empty() {
        let counts = [
            text::count(*schemas, "schema"),
            text::count(*examples, "example"),
            text::count(*contracts, "contract"),
        ];
        format!("ok: {}\n", text::list(counts))
    } else {
        format!("{}\n", text::count(diagnostics.len(), "fault"))
    };
    format.print(diagnostics, &summary, &report)?;
    Ok(*exit_code)
}
