//! The validator's errors, as faults that a person can act on.

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as ErrorKind;
use serde_json::Value;

use super::trail::Trail;
use super::wording::{measure, one_of, speaks_for_itself, wording};
use crate::json::{Fault, items, members, pointer, strings, text};
use crate::keywords::tag_of;

/// Further unknown keys are only counted: a small file can hold tens of thousands, and each costs a
/// search for the name that was meant.
const MAX_STRAYS: usize = 500;
const MAX_SUGGESTIONS: usize = 1000;

/// Where the subschema and the value of some errors stand in the whole schema and document.
#[derive(Clone, Default)]
pub struct ErrorOrigin {
    /// An evaluation path, which has a `$ref` step for each reference taken.
    pub route: String,
    pub at: String,
}

/// How far a fault settles its value. Earlier ones win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Forbidden,
    WrongType,
    Whole,
    OneOfMany,
}

struct RankedFault {
    fault: Fault,
    weight: Precedence,
    depth: usize,
    order: usize,
}

pub struct Explainer<'a> {
    schema: &'a Value,
    found: Vec<RankedFault>,
    strays: usize,
    /// How many strings have failed, each of which may have cost a search for the word that was meant.
    failed_strings: usize,
    origin: ErrorOrigin,
    /// The start of each error's evaluation path that is not part of the schema.
    skipped: &'static str,
}

impl<'a> Explainer<'a> {
    pub fn new(schema: &'a Value) -> Self {
        Self {
            schema,
            found: Vec::new(),
            strays: 0,
            failed_strings: 0,
            origin: ErrorOrigin::default(),
            skipped: "",
        }
    }

    /// Explains each mistake once: a value that has the wrong type, or may not be there at all, has
    /// no further faults, and a string or number has only its first.
    pub fn faults<'e>(
        &mut self,
        errors: impl Iterator<Item = ValidationError<'e>>,
        origin: &ErrorOrigin,
        skipped: &'static str,
    ) -> Vec<Fault> {
        (self.origin, self.skipped) = (origin.clone(), skipped);
        errors.for_each(|error| self.explain(&error));
        let mut found = std::mem::take(&mut self.found);
        found.sort_by_key(|found| (found.weight, found.depth));
        let (mut settled, mut said) = (HashSet::new(), HashSet::new());
        found.retain(|RankedFault { fault, weight, .. }| {
            let at = fault.full_pointer();
            if pointer::ancestors(&at).any(|above| settled.contains(above)) {
                return false;
            }
            if *weight != Precedence::OneOfMany {
                settled.insert(at.clone());
            }
            said.insert((at, fault.message.clone()))
        });
        found.sort_by_key(|found| found.order);
        found.into_iter().map(|found| found.fault.moved_under(&origin.at)).collect()
    }

    /// Gives its place, rule and code to a fault that did not come from an error.
    pub fn placed(&self, fault: Fault, origin: &ErrorOrigin) -> Fault {
        Trail::follow(self.schema, &origin.route).label(fault, None).moved_under(&origin.at)
    }

    fn add(&mut self, trail: &Trail<'_>, weight: Precedence, fault: Fault, absent: Option<&str>) {
        self.found.push(RankedFault {
            fault: trail.label(fault, absent),
            weight,
            depth: trail.depth(),
            order: self.found.len(),
        });
    }

    fn explain(&mut self, error: &ValidationError<'_>) {
        let path = error.evaluation_path().as_str();
        let route = [&self.origin.route, path.strip_prefix(self.skipped).unwrap_or(path)].concat();
        let trail = Trail::follow(self.schema, &route);
        let (at, value) = (error.instance_path().as_str(), error.instance().as_ref());
        match error.kind() {
            ErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let hint = trail.hint().unwrap_or_else(|| format!("add `{}`", text::brief(name)));
                let fault = Fault::new(pointer::child(at, name), "is missing").hint(hint);
                self.add(&trail, Precedence::Whole, fault, Some(name));
            }
            ErrorKind::AdditionalProperties { unexpected }
            | ErrorKind::UnevaluatedProperties { unexpected } => {
                let (named, counted) = unexpected.split_at(unexpected.len().min(MAX_STRAYS - self.strays));
                self.strays += named.len();
                named.iter().for_each(|key| self.unexpected_key(&trail, at, value, key));
                if !counted.is_empty() {
                    let message =
                        format!("has {} not listed here", text::count(counted.len(), "unknown field"));
                    let fault = Fault::new(at, message).hint("keep only the fields that the schema names");
                    self.add(&trail, Precedence::OneOfMany, fault, None);
                }
            }
            ErrorKind::PropertyNames { error } => {
                let message = format!("has a name that {}", wording(error.kind(), &Value::Null).0);
                let unexpected_key = error.instance().as_str().map(str::to_owned);
                self.add(
                    &trail,
                    Precedence::Forbidden,
                    Fault { unexpected_key, ..Fault::new(at, message) },
                    None,
                );
            }
            ErrorKind::AnyOf { context } | ErrorKind::OneOfNotValid { context }
                if self.union(&trail, at, value, context) => {}
            kind => {
                let (weight, speaks) = match kind {
                    ErrorKind::FalseSchema => (Precedence::Forbidden, false),
                    ErrorKind::Not { schema } if members(schema).count() == 0 => {
                        (Precedence::Forbidden, false)
                    }
                    ErrorKind::Type { .. } => (Precedence::WrongType, true),
                    _ if value.is_array() || value.is_object() => {
                        (Precedence::OneOfMany, speaks_for_itself(kind))
                    }
                    _ => (Precedence::Whole, speaks_for_itself(kind)),
                };
                let (message, advice) = wording(kind, self.worth_a_suggestion(value));
                let message = trail.wording().filter(|_| !speaks).unwrap_or(message);
                let hint = match kind {
                    ErrorKind::Enum { .. } => advice,
                    ErrorKind::Type { .. }
                        if trail.holder()["required"].is_array() && trail.hint().is_none() =>
                    {
                        format!(
                            "write an object with {}",
                            text::brief(&text::list(strings(&trail.holder()["required"])))
                        )
                    }
                    _ => trail.hint().unwrap_or(advice),
                };
                let fault = Fault::new(at, message).hint(hint);
                let found = (weight != Precedence::Forbidden).then(|| measure(kind, value));
                self.add(&trail, weight, Fault { found, ..fault }, None);
            }
        }
    }

    /// The value, or null once too many strings have failed: null gets no "did you mean".
    fn worth_a_suggestion<'v>(&mut self, value: &'v Value) -> &'v Value {
        self.failed_strings += usize::from(value.is_string());
        if self.failed_strings <= MAX_SUGGESTIONS { value } else { &Value::Null }
    }

    fn unexpected_key(&mut self, trail: &Trail<'_>, at: &str, object: &Value, key: &str) {
        let known = || members(&trail.holder()["properties"]).map(|(name, _)| name.as_str());
        let hint = if let Some(hint) = text::suggest(key, known().filter(|name| object.get(name).is_none())) {
            hint
        } else if let Some(twin) = text::nearest(key, known()) {
            format!("remove it; `{}` is there already", text::brief(twin))
        } else if let Some((pattern, _)) = members(&trail.holder()["patternProperties"]).next() {
            format!("remove it, or rename it to match `{}`", text::brief(pattern))
        } else {
            "remove it".into()
        };
        let fault = Fault::new(at, "is not a known field").hint(hint);
        self.add(trail, Precedence::Forbidden, Fault { unexpected_key: Some(key.into()), ..fault }, None);
    }

    /// Explains a failed union by the branch that was meant. False if there is no telling which.
    fn union(
        &mut self,
        trail: &Trail<'_>,
        at: &str,
        value: &Value,
        context: &[Vec<ValidationError<'_>>],
    ) -> bool {
        let branches = items(&trail.holder()[&trail.rule.keyword]);
        let meant = match tag_of(self.schema, branches).filter(|_| value.is_object()) {
            Some((name, tags)) => {
                let Some(meant) = tags.iter().position(|tag| value.get(name) == Some(*tag)) else {
                    let (message, hint) = one_of(tags.into_iter(), self.worth_a_suggestion(&value[name]));
                    let found = value.get(name).map_or_else(|| "nothing".into(), text::value);
                    let fault = Fault::new(pointer::child(at, name), message).hint(hint).found(found);
                    self.add(trail, Precedence::Whole, Fault { is_tag: true, ..fault }, None);
                    return true;
                };
                context.get(meant)
            }
            None => {
                let other_type = |error: &ValidationError<'_>| {
                    matches!(error.kind(), ErrorKind::Type { .. }) && error.instance_path().as_str() == at
                };
                // A missing or unknown field, or a wrong constant, suggests that another branch was meant.
                let is_telling = |error: &&ValidationError<'_>| {
                    let depth = error
                        .instance_path()
                        .as_str()
                        .matches('/')
                        .count()
                        .saturating_sub(at.matches('/').count());
                    depth == 0
                        || depth == 1
                            && matches!(error.kind(), ErrorKind::Constant { .. } | ErrorKind::Enum { .. })
                };
                let fitting = context.iter().filter(|errors| !errors.iter().any(other_type));
                let mut ranked: Vec<_> =
                    fitting.map(|errors| (errors.iter().filter(is_telling).count(), errors)).collect();
                ranked.sort_by_key(|(telling, _)| *telling);
                match ranked[..] {
                    [(_, only)] => Some(only),
                    [(0, best), (1.., _), ..] => Some(best),
                    _ => None,
                }
            }
        };
        meant.into_iter().flatten().for_each(|error| self.explain(error));
        meant.is_some_and(|errors| !errors.is_empty())
    }
}
