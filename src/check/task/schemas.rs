//! Compiles the schema of an assertion. Nothing is read or fetched for it.

use serde_json::Value;

use crate::diagnostic::{Error, Fault};
use crate::document::Source;
use crate::json_schema::load::{Bundle, SchemaOptions, weight};
use crate::json_schema::validate::Checker;

pub struct AssertionSchema {
    pub checker: Checker,
    /// About how much memory it takes.
    pub bytes: u64,
    /// Says which of its formats are not checked.
    pub unchecked_formats: Option<String>,
}

/// Compiles a schema that is written in the task. The faults have pointers into it, and no
/// positions.
pub fn inline(schema: &Value) -> Result<AssertionSchema, Vec<Fault>> {
    let compiled = bundle(Source::json("schema", schema.to_string())).and_then(|bundle| {
        Error::if_any(bundle.problems(bundle.skipped()))?;
        compile(&bundle)
    });
    compiled.map_err(|error| {
        let problems = error.problems.into_iter();
        problems.map(|problem| problem.fault.at(None)).collect()
    })
}

/// A schema from elsewhere may have keywords and formats for other tools.
pub fn in_file(source: Source) -> Result<AssertionSchema, Error> {
    compile(&bundle(source)?)
}

fn bundle(source: Source) -> Result<Bundle, Error> {
    Bundle::self_contained(source, SchemaOptions::default())
}

fn compile(bundle: &Bundle) -> Result<AssertionSchema, Error> {
    bundle.require_effective()?;
    let unchecked_formats = bundle.unchecked_formats().map(|fault| fault.message);
    let (weight, _) = weight::of_schema(bundle);
    Ok(AssertionSchema {
        checker: bundle.checker()?,
        bytes: weight.saturating_mul(weight::BYTES_PER_UNIT),
        unchecked_formats,
    })
}
