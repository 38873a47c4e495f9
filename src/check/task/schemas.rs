//! Compiles the schema of an assertion. Nothing is read or fetched for it.

use std::collections::HashSet;

use serde_json::Value;

use crate::diagnostic::{Error, Fault, pointer, text};
use crate::document::{Source, members};
use crate::json_schema::keywords::{self, CONTENT_KEYWORDS, FORMATS};
use crate::json_schema::load::{Bundle, Reason, SchemaOptions, weight};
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
        Error::if_any(bundle.problems(unknown_or_unheeded(&bundle)))?;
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

/// Returns a fault for all that the validator would skip, whether or not it looks like a rule.
fn unknown_or_unheeded(bundle: &Bundle) -> Vec<Fault> {
    let mut faults = bundle.unheeded();
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            let fault = unknown(keyword, value);
            faults.extend(fault.map(|fault| fault.moved_to(pointer::child(at, keyword))));
        }
    }
    for (at, reason) in &bundle.ignored {
        // Here it is most often a property that belongs under `properties`.
        if *reason == Reason::MalformedAnnotation {
            let message = "is an annotation of the wrong type, so it would go unchecked";
            let hint = "correct it, or move it under `properties` if it is about the value";
            faults.push(Fault::new(at, message).hint(hint));
        }
    }
    let mut places = HashSet::new();
    faults.retain(|fault| places.insert(fault.pointer.clone()));
    faults
}

fn unknown(keyword: &str, value: &Value) -> Option<Fault> {
    if let ("format", Value::String(format)) = (keyword, value) {
        if FORMATS.contains(&format.as_str()) {
            return None;
        }
        let hint = text::suggest(format, FORMATS.iter().copied())
            .unwrap_or_else(|| "use `pattern`".into());
        let message = "is not a format that is asserted, so it would go unchecked";
        return Some(Fault::new("", message).hint(hint));
    }
    if keywords::describe(keyword).is_some()
        || keyword.starts_with("x-")
        || CONTENT_KEYWORDS.contains(&keyword)
    {
        return None;
    }
    let hint = text::suggest(keyword, keywords::names())
        .unwrap_or_else(|| "remove it, or start its name with `x-` if it is only a note".into());
    let message = "is not a keyword of JSON Schema, so it would go unchecked";
    Some(Fault::new("", message).hint(hint))
}
