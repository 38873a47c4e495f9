//! Finds what an author wrote as a rule, and a validator passes over or reads otherwise.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::Bundle;
use super::lower::Reason;
use crate::diagnostic::{Error, Fault, pointer, text};
use crate::document::members;
use crate::json_schema::keywords::{self, CONTENT_KEYWORDS, FORMATS};

const NO_KEYWORD: &str = "is not a keyword of JSON Schema, so it would go unchecked";
const NO_FORMAT: &str = "is not a format that is asserted, so it would go unchecked";

/// Shorter words are alike by chance, as `id` and `if` are, or `note` and `not`.
const SHORTEST_TYPO: usize = 4;

impl Bundle {
    /// Returns a fault for each keyword or format that is misspelt, each keyword that its draft
    /// ignores, and each pattern of another dialect.
    pub fn unheeded(&self) -> Vec<Fault> {
        let mut faults = self.foreign_patterns.clone();
        for (at, reason) in &self.ignored {
            let Some(mut fault) = ignored(at, *reason) else {
                continue;
            };
            // The hints say to name another draft, and a collection has no `$schema` for that.
            if self.collection.is_some() {
                fault.hint = None;
            }
            faults.push(fault);
        }
        for (at, node) in self.nodes() {
            let written = self.written(at).unwrap_or(node);
            for (keyword, _) in members(written) {
                faults.extend(misspelt_keyword(keyword).map(|fault| fault.moved_under(at)));
            }
            let format = node["format"].as_str().and_then(misspelt_format);
            faults.extend(format.map(|fault| fault.moved_under(at)));
        }
        faults
    }

    /// Returns a fault for all that the validator would skip, whether or not it looks like a rule.
    pub fn skipped(&self) -> Vec<Fault> {
        let mut faults = self.unheeded();
        for (at, node) in self.nodes() {
            for (keyword, value) in members(node) {
                let fault = unknown(keyword, value);
                faults.extend(fault.map(|fault| fault.moved_to(pointer::child(at, keyword))));
            }
        }
        for (at, reason) in &self.ignored {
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

    /// Fails unless a pass under this schema means what it seems to. A task and a contract demand
    /// that, since nobody reads a warning there.
    pub fn require_effective(&self) -> Result<(), Error> {
        let mut faults = Vec::from_iter(self.undefined());
        faults.extend(self.unheeded());
        Error::if_any(self.problems(faults))?;
        if let Some(problem) = self.no_schema() {
            return Err(problem.into());
        }
        let keys = || members(&self.schema).map(|(key, _)| key.as_str());
        if keys().any(|key| key == "$defs") && !keys().any(keywords::constrains) {
            let message = "has definitions and uses none, so it would accept every value";
            let fault = Fault::new("", message).hint("name the one that applies with `$ref`");
            return Err(self.problem(fault).into());
        }
        Ok(())
    }
}

fn ignored(at: &str, reason: Reason) -> Option<Fault> {
    let (message, hint) = match reason {
        Reason::NotIn(draft) => (
            format!("is not a keyword of {draft}, so it would go unchecked"),
            "name a draft that has it in `$schema`",
        ),
        Reason::BesideReference(draft) => (
            format!("is ignored beside `$ref` in {draft}, so it would go unchecked"),
            "put the `$ref` in an `allOf`, or name draft 2019-09 or later in `$schema`",
        ),
        Reason::MalformedAnnotation => return None,
    };
    Some(Fault::new(at, message).hint(hint))
}

fn unknown(keyword: &str, value: &Value) -> Option<Fault> {
    if let ("format", Value::String(format)) = (keyword, value) {
        if FORMATS.contains(&format.as_str()) {
            return None;
        }
        let hint = text::suggest(format, FORMATS.iter().copied())
            .unwrap_or_else(|| "use `pattern`".into());
        return Some(Fault::new("", NO_FORMAT).hint(hint));
    }
    if keywords::describe(keyword).is_some()
        || keyword.starts_with("x-")
        || CONTENT_KEYWORDS.contains(&keyword)
    {
        return None;
    }
    let hint = text::suggest(keyword, keywords::names())
        .unwrap_or_else(|| "remove it, or start its name with `x-` if it is only a note".into());
    Some(Fault::new("", NO_KEYWORD).hint(hint))
}

fn misspelt_keyword(keyword: &str) -> Option<Fault> {
    if keywords::describe(keyword).is_some() {
        return None;
    }
    let mut rules = keywords::names().filter(|known| keywords::constrains(known));
    let meant = rules.find(|known| is_typo(keyword, known))?;
    Some(
        Fault::new(pointer::child("", keyword), NO_KEYWORD)
            .suggest(text::suggest(keyword, [meant])),
    )
}

fn misspelt_format(format: &str) -> Option<Fault> {
    if FORMATS.contains(&format) {
        return None;
    }
    let meant = FORMATS
        .iter()
        .find(|known| is_typo_of_format(format, known))?;
    Some(Fault::new("/format", NO_FORMAT).suggest(text::suggest(format, [*meant])))
}

/// Whether a word is one edit away from a known one.
fn is_typo(word: &str, known: &str) -> bool {
    word.len().min(known.len()) >= SHORTEST_TYPO
        && word.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) <= 1
}

/// Anyone may name a format, and real ones such as `ulid` and `mime` are one letter from `uuid` and
/// `time`. So a typo of a name that short must have its very letters.
fn is_typo_of_format(format: &str, known: &str) -> bool {
    let letters = |word: &str| BTreeSet::from_iter(word.to_lowercase().chars());
    is_typo(format, known) && (known.len() > SHORTEST_TYPO || letters(known) == letters(format))
}
