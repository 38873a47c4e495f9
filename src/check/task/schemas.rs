//! Compiles the schema of an assertion. Nothing is read or fetched for it.

use serde_json::Value;

use crate::diagnostic::{Error, Fault, pointer, text};
use crate::document::{Source, members};
use crate::json_schema::keywords::{self, CONTENT_KEYWORDS, FORMATS};
use crate::json_schema::load::{Bundle, Reason, weight};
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
    let source = Source::json("schema", schema.to_string());
    compile(source, Unknown::Refused).map_err(|error| {
        let problems = error.problems.into_iter();
        problems.map(|problem| problem.fault.at(None)).collect()
    })
}

pub fn in_file(source: Source) -> Result<AssertionSchema, Error> {
    compile(source, Unknown::RefusedIfMisspelt)
}

/// What to do with a keyword or format that the validator does not know, and would skip.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    Refused,
    /// Schemas from elsewhere have keywords for other tools.
    RefusedIfMisspelt,
}

fn compile(source: Source, unknown: Unknown) -> Result<AssertionSchema, Error> {
    let bundle = Bundle::self_contained(source)?;
    let mut faults = Vec::from_iter(bundle.undefined());
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            if let Some(fault) = unchecked(keyword, value, unknown) {
                faults.push(fault.moved_to(pointer::child(at, keyword)));
            }
        }
    }
    if unknown == Unknown::Refused {
        faults.extend(
            bundle
                .ignored
                .iter()
                .filter_map(|(at, reason)| ignored(at, *reason)),
        );
    }
    Error::if_any(bundle.problems(faults))?;
    if let Some(problem) = bundle.no_schema() {
        return Err(problem.into());
    }
    if has_only_definitions(&bundle.schema) {
        let message = "has definitions and uses none, so it would accept every value";
        let fault = Fault::new("", message).hint("name the one that applies with `$ref`");
        return Err(bundle.problem(fault).into());
    }
    let unchecked_formats = bundle.unchecked_formats().map(|fault| fault.message);
    let (weight, _) = weight::of_schema(&bundle);
    Ok(AssertionSchema {
        checker: bundle.checker()?,
        bytes: weight.saturating_mul(weight::BYTES_PER_UNIT),
        unchecked_formats,
    })
}

fn has_only_definitions(schema: &Value) -> bool {
    let keys = || members(schema).map(|(key, _)| key.as_str());
    keys().any(|key| matches!(key, "$defs" | "definitions")) && !keys().any(keywords::constrains)
}

/// Returns the fault for a keyword that the schema's draft ignores.
fn ignored(at: &str, reason: Reason) -> Option<Fault> {
    match reason {
        Reason::NotIn(draft) => {
            let fault = Fault::new(
                at,
                format!("is not a keyword of {draft}, so it would go unchecked"),
            );
            Some(fault.hint("name a draft that has it in `$schema`"))
        }
        // Here it is most often a property that belongs under `properties`.
        Reason::MalformedAnnotation => {
            let fault = Fault::new(
                at,
                "is an annotation of the wrong type, so it would go unchecked",
            );
            Some(fault.hint("correct it, or move it under `properties` if it is about the value"))
        }
        Reason::BesideReference(_) => None,
    }
}

fn unchecked(keyword: &str, value: &Value, unknown: Unknown) -> Option<Fault> {
    if let ("format", Value::String(format)) = (keyword, value) {
        let is_misspelt = FORMATS.iter().any(|known| is_typo(format, known));
        if FORMATS.contains(&format.as_str())
            || unknown == Unknown::RefusedIfMisspelt && !is_misspelt
        {
            return None;
        }
        let hint = text::suggest(format, FORMATS.iter().copied())
            .unwrap_or_else(|| "use `pattern`".into());
        return Some(
            Fault::new(
                "",
                "is not a format that is asserted, so it would go unchecked",
            )
            .hint(hint),
        );
    }
    if keywords::describe(keyword).is_some()
        || keyword.starts_with("x-")
        || CONTENT_KEYWORDS.contains(&keyword)
    {
        return None;
    }
    if unknown == Unknown::RefusedIfMisspelt
        && !keywords::names().any(|known| keywords::constrains(known) && is_typo(keyword, known))
    {
        return None;
    }
    let hint = text::suggest(keyword, keywords::names());
    let hint = hint
        .unwrap_or_else(|| "remove it, or start its name with `x-` if it is only a note".into());
    Some(
        Fault::new(
            "",
            "is not a keyword of JSON Schema, so it would go unchecked",
        )
        .hint(hint),
    )
}

/// Whether a word is one edit away from a known one. Short words, such as `id` and `if`, are alike
/// by chance.
fn is_typo(word: &str, known: &str) -> bool {
    (4..40).contains(&word.len())
        && strsim::damerau_levenshtein(&word.to_lowercase(), &known.to_lowercase()) <= 1
}
