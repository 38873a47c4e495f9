//! Finds what an author wrote as a rule, and a validator passes over or reads otherwise.

use super::Bundle;
use super::lower::Reason;
use crate::diagnostic::{Error, Fault, pointer, text};
use crate::document::members;
use crate::json_schema::keywords::{self, FORMATS};

impl Bundle {
    /// Returns a fault for each keyword or format that is misspelt, each keyword that its draft
    /// ignores, and each pattern of another dialect.
    pub fn unheeded(&self) -> Vec<Fault> {
        let mut faults = self.foreign_patterns.clone();
        for (at, reason) in &self.ignored {
            faults.extend(ignored(at, *reason));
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

fn misspelt_keyword(keyword: &str) -> Option<Fault> {
    if keywords::describe(keyword).is_some() {
        return None;
    }
    let mut rules = keywords::names().filter(|known| keywords::constrains(known));
    let meant = rules.find(|known| is_typo(keyword, known))?;
    let message = "is not a keyword of JSON Schema, so it would go unchecked";
    Some(Fault::new(pointer::child("", keyword), message).suggest(text::suggest(keyword, [meant])))
}

fn misspelt_format(format: &str) -> Option<Fault> {
    if FORMATS.contains(&format) {
        return None;
    }
    let meant = FORMATS.iter().find(|known| is_typo(format, known))?;
    let message = "is not a format that is asserted, so it would go unchecked";
    Some(Fault::new("/format", message).suggest(text::suggest(format, [*meant])))
}

/// Whether a word is one edit away from a known one. Short words, such as `id` and `if`, are alike
/// by chance.
fn is_typo(word: &str, known: &str) -> bool {
    word.len() >= 4
        && word.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) <= 1
}
