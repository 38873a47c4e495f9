//! Compiles the schema of an assertion. Nothing is read or fetched for it.

use serde_json::Value;

use crate::json::{Fault, Problem, Source, Syntax, pointer, text};
use crate::lint::keywords::{self, CONTENT_KEYWORDS, FORMATS, Scope, members};
use crate::lint::{Bundle, Checker};

/// A schema that is written in the task. The faults have pointers into it, and no positions.
pub fn inline(schema: &Value) -> Result<Checker, Vec<Fault>> {
    let source =
        Source { name: "schema".into(), bytes: schema.to_string().into_bytes(), syntax: Syntax::Json };
    compile(source, Unknown::Refused).map_err(|problems| {
        problems.into_iter().map(|problem| Fault { position: None, ..*problem.fault }).collect()
    })
}

pub fn in_file(source: Source) -> Result<Checker, Vec<Problem>> {
    compile(source, Unknown::RefusedIfMisspelt)
}

/// What becomes of a keyword or format that the validator does not know, and would pass over.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unknown {
    Refused,
    /// Schemas from elsewhere have keywords for other tools.
    RefusedIfMisspelt,
}

fn compile(source: Source, unknown: Unknown) -> Result<Checker, Vec<Problem>> {
    let bundle = Bundle::self_contained(source)?;
    let mut faults = Vec::from_iter(bundle.undefined());
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            if let Some(fault) = unchecked(keyword, value, unknown) {
                faults.push(Fault { pointer: pointer::child(at, keyword), ..fault });
            }
        }
    }
    if !faults.is_empty() {
        return Err(bundle.problems(faults));
    }
    bundle.no_schema().map_or_else(|| bundle.checker(), |problem| Err(problem.into()))
}

fn unchecked(keyword: &str, value: &Value, unknown: Unknown) -> Option<Fault> {
    if let ("format", Value::String(format)) = (keyword, value) {
        let is_misspelt = FORMATS.iter().any(|known| is_slip(format, known));
        if FORMATS.contains(&format.as_str()) || unknown == Unknown::RefusedIfMisspelt && !is_misspelt {
            return None;
        }
        let hint = text::suggest(format, FORMATS.iter().copied()).unwrap_or_else(|| "use `pattern`".into());
        return Some(Fault::new("", "is not a format that is asserted, so it would go unchecked").hint(hint));
    }
    if keywords::describe(keyword).is_some()
        || keyword.starts_with("x-")
        || CONTENT_KEYWORDS.contains(&keyword)
    {
        return None;
    }
    let constrains = |known: &&str| keywords::describe(known).is_some_and(|(_, scope)| scope != Scope::Note);
    if unknown == Unknown::RefusedIfMisspelt
        && !keywords::names().filter(constrains).any(|known| is_slip(keyword, known))
    {
        return None;
    }
    let hint = text::suggest(keyword, keywords::names());
    let hint = hint.unwrap_or_else(|| "remove it, or start its name with `x-` if it is only a note".into());
    Some(Fault::new("", "is not a keyword of draft 2020-12, so it would go unchecked").hint(hint))
}

/// Short words, such as `id` and `if`, are alike by chance.
fn is_slip(word: &str, known: &str) -> bool {
    (4..40).contains(&word.len())
        && strsim::damerau_levenshtein(&word.to_lowercase(), &known.to_lowercase()) <= 1
}
