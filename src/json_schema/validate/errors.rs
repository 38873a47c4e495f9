//! Turns the validator's errors into faults that a person can act on.

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::ValidationErrorKind as ErrorKind;
use serde_json::Value;

use super::limits::{MAX_SUGGESTIONS, MAX_UNKNOWN_KEYS};
use super::trail::Trail;
use super::wording::{is_self_explanatory, measure, one_of, wording};
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{items, members, strings};
use crate::json_schema::keywords::tag_of;
use crate::json_schema::pattern::shown;

/// Where some errors start, if they come from validating only a part of a document against a part
/// of the schema.
#[derive(Clone, Default)]
pub struct ErrorOrigin {
    /// The path to the subschema, with a `$ref` step for each reference that was followed.
    pub route: String,
    /// The pointer of the value.
    pub at: String,
}

/// Decides which faults of one value are reported. Any but the last hides the later ones at or
/// below its value.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    /// The value may not be there at all.
    Forbidden,
    WrongType,
    /// The value is missing, or is a string or a number that breaks a rule.
    Whole,
    /// An object or a list breaks a rule, and may have other faults too.
    OneOfMany,
}

struct RankedFault {
    fault: Fault,
    precedence: Precedence,
    /// How deep its rule is in the schema.
    depth: usize,
    /// Its place in the validator's output.
    order: usize,
}

pub struct Explainer<'a> {
    schema: &'a Value,
    found: Vec<RankedFault>,
    unknown_keys: usize,
    /// How many strings have failed, each of which may have cost a search for the word that was
    /// meant.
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
            unknown_keys: 0,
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
        for error in errors {
            self.explain(&error);
        }
        let mut ranked = std::mem::take(&mut self.found);
        ranked.sort_by_key(|ranked| (ranked.precedence, ranked.depth));

        let mut kept = Vec::new();
        let mut settled_values = HashSet::new();
        let mut reported = HashSet::new();
        for candidate in ranked {
            let at = candidate.fault.full_pointer();
            if pointer::ancestors(&at).any(|above| settled_values.contains(above)) {
                continue;
            }
            if candidate.precedence != Precedence::OneOfMany {
                settled_values.insert(at.clone());
            }
            if reported.insert((at, candidate.fault.message.clone())) {
                kept.push(candidate);
            }
        }
        kept.sort_by_key(|ranked| ranked.order);
        kept.into_iter()
            .map(|ranked| ranked.fault.moved_under(&origin.at))
            .collect()
    }

    /// Gives its place, rule and code to a fault that did not come from an error.
    pub fn placed(&self, fault: Fault, origin: &ErrorOrigin) -> Fault {
        Trail::follow(self.schema, &origin.route)
            .label(fault, None)
            .moved_under(&origin.at)
    }

    fn add(
        &mut self,
        trail: &Trail<'_>,
        precedence: Precedence,
        fault: Fault,
        absent: Option<&str>,
    ) {
        self.found.push(RankedFault {
            fault: trail.label(fault, absent),
            precedence,
            depth: trail.depth(),
            order: self.found.len(),
        });
    }

    fn explain(&mut self, error: &ValidationError<'_>) {
        let path = error.evaluation_path().as_str();
        let route = [
            &self.origin.route,
            path.strip_prefix(self.skipped).unwrap_or(path),
        ]
        .concat();
        let trail = Trail::follow(self.schema, &route);
        let at = error.instance_path().as_str();
        let value = error.instance().as_ref();
        match error.kind() {
            ErrorKind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let hint = trail
                    .hint()
                    .unwrap_or_else(|| format!("add `{}`", text::brief(name)));
                let fault = Fault::new(pointer::child(at, name), "is missing").hint(hint);
                self.add(&trail, Precedence::Whole, fault, Some(name));
            }
            ErrorKind::AdditionalProperties { unexpected }
            | ErrorKind::UnevaluatedProperties { unexpected } => {
                let (named, counted) =
                    unexpected.split_at(unexpected.len().min(MAX_UNKNOWN_KEYS - self.unknown_keys));
                self.unknown_keys += named.len();
                for key in named {
                    self.unexpected_key(&trail, at, value, key);
                }
                if !counted.is_empty() {
                    let message = format!(
                        "has {} not listed here",
                        text::count(counted.len(), "unknown field")
                    );
                    let fault =
                        Fault::new(at, message).hint("keep only the fields that the schema names");
                    self.add(&trail, Precedence::OneOfMany, fault, None);
                }
            }
            ErrorKind::PropertyNames { error } => {
                let message = format!("has a name that {}", wording(error.kind(), &Value::Null).0);
                let key = error.instance().as_str().unwrap_or_default();
                let fault = Fault::new(at, message).of_key(key);
                self.add(&trail, Precedence::Forbidden, fault, None);
            }
            ErrorKind::AnyOf { context } | ErrorKind::OneOfNotValid { context } => {
                if !self.explain_union(&trail, at, value, context) {
                    self.broken_rule(&trail, at, value, error.kind());
                }
            }
            kind => self.broken_rule(&trail, at, value, kind),
        }
    }

    /// Explains an error about the value as a whole. The schema's `x-rule` and `x-hint` can replace
    /// our wording.
    fn broken_rule(&mut self, trail: &Trail<'_>, at: &str, value: &Value, kind: &ErrorKind) {
        let precedence = match kind {
            ErrorKind::FalseSchema => Precedence::Forbidden,
            ErrorKind::Not { schema } if members(schema).count() == 0 => Precedence::Forbidden,
            ErrorKind::Type { .. } => Precedence::WrongType,
            _ if value.is_array() || value.is_object() => Precedence::OneOfMany,
            _ => Precedence::Whole,
        };
        let (mut message, advice) = wording(kind, self.worth_a_suggestion(value));
        if (precedence == Precedence::Forbidden || !is_self_explanatory(kind))
            && let Some(rule) = trail.wording()
        {
            message = rule;
        }
        let required = &trail.holder()["required"];
        let hint = match (kind, trail.hint()) {
            (ErrorKind::Enum { .. }, _) => advice,
            (_, Some(hint)) => hint,
            (ErrorKind::Type { .. }, None) if required.is_array() => {
                format!(
                    "write an object with {}",
                    text::brief(&text::list(strings(required)))
                )
            }
            (_, None) => advice,
        };
        let mut fault = Fault::new(at, message).hint(hint);
        if precedence != Precedence::Forbidden {
            fault = fault.found(measure(kind, value));
        }
        self.add(trail, precedence, fault, None);
    }

    /// Returns the value, or null once too many strings have failed. Null gets no "did you mean".
    fn worth_a_suggestion<'v>(&mut self, value: &'v Value) -> &'v Value {
        self.failed_strings += usize::from(value.is_string());
        if self.failed_strings <= MAX_SUGGESTIONS {
            value
        } else {
            &Value::Null
        }
    }

    fn unexpected_key(&mut self, trail: &Trail<'_>, at: &str, object: &Value, key: &str) {
        let known = || members(&trail.holder()["properties"]).map(|(name, _)| name.as_str());
        let hint = if let Some(hint) =
            text::suggest(key, known().filter(|name| object.get(name).is_none()))
        {
            hint
        } else if let Some(twin) = text::nearest(key, known()) {
            format!("remove it; `{}` is there already", text::brief(twin))
        } else if let Some((pattern, _)) = members(&trail.holder()["patternProperties"]).next() {
            format!(
                "remove it, or rename it to match `{}`",
                text::brief(&shown(pattern))
            )
        } else {
            "remove it".into()
        };
        let fault = Fault::new(at, "is not a known field").hint(hint);
        self.add(trail, Precedence::Forbidden, fault.of_key(key), None);
    }

    /// Explains a failed `anyOf` or `oneOf` by the errors of the branch that was meant. Returns
    /// false if that branch is not clear.
    fn explain_union(
        &mut self,
        trail: &Trail<'_>,
        at: &str,
        value: &Value,
        errors_by_branch: &[Vec<ValidationError<'_>>],
    ) -> bool {
        let branches = items(&trail.holder()[&trail.rule.keyword]);
        let errors = if value.is_object()
            && let Some((name, tags)) = tag_of(self.schema, branches)
        {
            let Some(index) = tags.iter().position(|tag| value.get(name) == Some(*tag)) else {
                let (message, hint) =
                    one_of(tags.into_iter(), self.worth_a_suggestion(&value[name]));
                let found = value
                    .get(name)
                    .map_or_else(|| "nothing".into(), text::found);
                let fault = Fault::new(pointer::child(at, name), message)
                    .hint(hint)
                    .found(found);
                self.add(trail, Precedence::Whole, fault, None);
                return true;
            };
            errors_by_branch.get(index)
        } else {
            closest_branch(errors_by_branch, at)
        };
        let Some(errors) = errors else { return false };
        for error in errors {
            self.explain(error);
        }
        !errors.is_empty()
    }
}

/// Guesses which branch of an untagged union was meant for the value at `at`, and returns its
/// errors.
fn closest_branch<'a, 'e>(
    errors_by_branch: &'a [Vec<ValidationError<'e>>],
    at: &str,
) -> Option<&'a Vec<ValidationError<'e>>> {
    let is_wrong_type = |error: &ValidationError<'_>| {
        matches!(error.kind(), ErrorKind::Type { .. }) && error.instance_path().as_str() == at
    };
    let mut ranked = Vec::new();
    for errors in errors_by_branch {
        if !errors.iter().any(is_wrong_type) {
            let signs = errors
                .iter()
                .filter(|error| suggests_another_branch(error, at))
                .count();
            ranked.push((signs, errors));
        }
    }
    ranked.sort_by_key(|(signs, _)| *signs);
    match ranked[..] {
        [(_, only)] => Some(only),
        [(0, best), (1.., _), ..] => Some(best),
        _ => None,
    }
}

/// A missing or unknown field, or a field with the wrong constant, suggests that another branch was
/// meant.
fn suggests_another_branch(error: &ValidationError<'_>, at: &str) -> bool {
    let levels = |pointer: &str| pointer.matches('/').count();
    match levels(error.instance_path().as_str()).saturating_sub(levels(at)) {
        0 => true,
        1 => matches!(
            error.kind(),
            ErrorKind::Constant { .. } | ErrorKind::Enum { .. }
        ),
        _ => false,
    }
}
