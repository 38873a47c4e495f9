//! The validator's errors, as faults that a person can act on.

use std::collections::HashSet;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use serde_json::Value;

use super::keywords;
use super::labels::Trail;
use crate::json::{Fault, pointer, text};

/// Further unknown keys are only counted: a small file can hold tens of thousands, and each costs a
/// search for the name that was meant.
const MOST_STRAYS: usize = 500;

/// Explains each mistake once: a value that has the wrong type, or may not be there at all, has
/// no further faults, and a string or number has only its first.
pub fn faults<'a>(schema: &Value, errors: impl Iterator<Item = ValidationError<'a>>) -> Vec<Fault> {
    let mut explainer = Explainer { schema, found: Vec::new(), strays: 0 };
    errors.for_each(|error| explainer.explain(&error));
    let mut found = explainer.found;
    found.sort_by_key(|found| (found.weight, found.depth));
    let (mut settled, mut said) = (HashSet::new(), HashSet::new());
    found.retain(|Found { fault, weight, .. }| {
        let at = fault.full_pointer();
        if pointer::ancestors(&at).any(|above| settled.contains(above)) {
            return false;
        }
        if *weight != Weight::OneOfMany {
            settled.insert(at.clone());
        }
        said.insert((at, fault.message.clone()))
    });
    found.sort_by_key(|found| found.order);
    found.into_iter().map(|found| found.fault).collect()
}

/// The field that tells the branches of a union apart, and its value in each branch.
pub fn tag_of<'a>(root: &'a Value, branches: &'a [Value]) -> Option<(&'a str, Vec<&'a Value>)> {
    let fields = |branch| {
        keywords::with_referents(root, branch).flat_map(|node| keywords::members(&node["properties"]))
    };
    let constant = |field| {
        keywords::with_referents(root, field).find_map(|node| match keywords::items(&node["enum"]) {
            [only] => Some(only),
            _ => node.get("const"),
        })
    };
    fields(branches.first()?).find_map(|(name, _)| {
        let value =
            |branch| fields(branch).filter(|(own, _)| *own == name).find_map(|(_, field)| constant(field));
        let values: Vec<_> = branches.iter().map(value).collect::<Option<_>>()?;
        let tells_apart = values.len() == 1 || values.iter().any(|value| *value != values[0]);
        tells_apart.then_some((name.as_str(), values))
    })
}

/// How far a fault settles its value. Earlier ones win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Weight {
    Forbidden,
    WrongType,
    Whole,
    OneOfMany,
}

struct Found {
    fault: Fault,
    weight: Weight,
    depth: usize,
    order: usize,
}

struct Explainer<'a> {
    schema: &'a Value,
    found: Vec<Found>,
    strays: usize,
}

impl Explainer<'_> {
    fn add(&mut self, trail: &Trail<'_>, weight: Weight, fault: Fault, absent: Option<&str>) {
        self.found.push(Found {
            fault: trail.label(fault, absent),
            weight,
            depth: trail.depth(),
            order: self.found.len(),
        });
    }

    fn explain(&mut self, error: &ValidationError<'_>) {
        let trail = Trail::follow(self.schema, error.evaluation_path().as_str());
        let (at, value) = (error.instance_path().as_str(), error.instance().as_ref());
        match error.kind() {
            Kind::Required { property } => {
                let name = property.as_str().unwrap_or_default();
                let hint = trail.hint().unwrap_or_else(|| format!("add `{}`", text::brief(name)));
                let fault = Fault::new(pointer::child(at, name), "is missing").hint(hint);
                self.add(&trail, Weight::Whole, fault, Some(name));
            }
            Kind::AdditionalProperties { unexpected } | Kind::UnevaluatedProperties { unexpected } => {
                let (named, counted) = unexpected.split_at(unexpected.len().min(MOST_STRAYS - self.strays));
                self.strays += named.len();
                named.iter().for_each(|key| self.stray(&trail, at, value, key));
                if !counted.is_empty() {
                    let message =
                        format!("has {} not listed here", text::count(counted.len(), "unknown field"));
                    let fault = Fault::new(at, message).hint("keep only the fields that the schema names");
                    self.add(&trail, Weight::OneOfMany, fault, None);
                }
            }
            Kind::PropertyNames { error } => {
                let message = format!("has a name that {}", wording(error.kind(), &Value::Null).0);
                let stray = error.instance().as_str().map(str::to_owned);
                self.add(&trail, Weight::Forbidden, Fault { stray, ..Fault::new(at, message) }, None);
            }
            Kind::AnyOf { context } | Kind::OneOfNotValid { context }
                if self.union(&trail, at, value, context) => {}
            kind => {
                let (weight, speaks) = match kind {
                    Kind::FalseSchema => (Weight::Forbidden, false),
                    Kind::Not { schema } if keywords::members(schema).count() == 0 => {
                        (Weight::Forbidden, false)
                    }
                    Kind::Type { .. } => (Weight::WrongType, true),
                    _ if value.is_array() || value.is_object() => {
                        (Weight::OneOfMany, speaks_for_itself(kind))
                    }
                    _ => (Weight::Whole, speaks_for_itself(kind)),
                };
                let (message, advice) = wording(kind, value);
                let message = trail.wording().filter(|_| !speaks).unwrap_or(message);
                let hint = match kind {
                    Kind::Enum { .. } => advice,
                    Kind::Type { .. } if trail.holder()["required"].is_array() && trail.hint().is_none() => {
                        format!(
                            "write an object with {}",
                            text::brief(&text::list(keywords::strings(&trail.holder()["required"])))
                        )
                    }
                    _ => trail.hint().unwrap_or(advice),
                };
                let fault = Fault::new(at, message).hint(hint);
                let found = (weight != Weight::Forbidden).then(|| measure(kind, value));
                self.add(&trail, weight, Fault { found, ..fault }, None);
            }
        }
    }

    fn stray(&mut self, trail: &Trail<'_>, at: &str, object: &Value, key: &str) {
        let known = || keywords::members(&trail.holder()["properties"]).map(|(name, _)| name.as_str());
        let hint = if let Some(hint) = text::suggest(key, known().filter(|name| object.get(name).is_none())) {
            hint
        } else if let Some(twin) = text::nearest(key, known()) {
            format!("remove it; `{}` is there already", text::brief(twin))
        } else if let Some((pattern, _)) = keywords::members(&trail.holder()["patternProperties"]).next() {
            format!("remove it, or rename it to match `{}`", text::brief(pattern))
        } else {
            "remove it".into()
        };
        let fault = Fault::new(at, "is not a known field").hint(hint);
        self.add(trail, Weight::Forbidden, Fault { stray: Some(key.into()), ..fault }, None);
    }

    /// Explains a failed union by the branch that was meant. False if there is no telling which.
    fn union(
        &mut self,
        trail: &Trail<'_>,
        at: &str,
        value: &Value,
        context: &[Vec<ValidationError<'_>>],
    ) -> bool {
        let branches = keywords::items(&trail.holder()[&trail.rule.keyword]);
        let meant = match tag_of(self.schema, branches).filter(|_| value.is_object()) {
            Some((name, tags)) => {
                let Some(meant) = tags.iter().position(|tag| value.get(name) == Some(*tag)) else {
                    let (message, hint) = one_of(tags.into_iter(), &value[name]);
                    let found = value.get(name).map_or_else(|| "nothing".into(), text::value);
                    let fault = Fault::new(pointer::child(at, name), message).hint(hint).found(found);
                    self.add(trail, Weight::Whole, Fault { is_tag: true, ..fault }, None);
                    return true;
                };
                context.get(meant)
            }
            None => {
                let other_type = |error: &ValidationError<'_>| {
                    matches!(error.kind(), Kind::Type { .. }) && error.instance_path().as_str() == at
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
                        || depth == 1 && matches!(error.kind(), Kind::Constant { .. } | Kind::Enum { .. })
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

fn speaks_for_itself(kind: &Kind) -> bool {
    !matches!(
        kind,
        Kind::Pattern { .. }
            | Kind::Not { .. }
            | Kind::Contains
            | Kind::AnyOf { .. }
            | Kind::OneOfNotValid { .. }
    )
}

fn one_of<'a>(options: impl Iterator<Item = &'a Value> + Clone, value: &Value) -> (String, String) {
    let near = value.as_str().and_then(|word| text::suggest(word, options.clone().filter_map(Value::as_str)));
    let listed = text::clip(&text::list(options), 300);
    (format!("must be one of {listed}"), near.unwrap_or_else(|| "use one of those".into()))
}

/// What to show of the value: its size where that is the trouble.
fn measure(kind: &Kind, value: &Value) -> String {
    match (kind, value) {
        (Kind::MinLength { .. } | Kind::MaxLength { .. }, Value::String(text)) => {
            text.chars().count().to_string()
        }
        (Kind::MinItems { .. } | Kind::MaxItems { .. }, Value::Array(items)) => items.len().to_string(),
        _ => text::value(value),
    }
}

/// The rule in plain words, and the way out. Neither quotes the value.
fn wording(kind: &Kind, value: &Value) -> (String, String) {
    let bound = |how: &str, limit: &u64, noun: &str| {
        format!("must have {how} {}", text::count(*limit as usize, noun))
    };
    let (message, hint) = match kind {
        Kind::Enum { options } => return one_of(keywords::items(options).iter(), value),
        Kind::Type { kind: TypeKind::Single(wanted) } => {
            (format!("must be of type {wanted}"), "change its type")
        }
        Kind::Type { kind: TypeKind::Multiple(wanted) } => (
            format!("must be of type {}", text::list(wanted.iter()).replace(", ", " or ")),
            "change its type",
        ),
        Kind::Constant { expected_value } => {
            (format!("must be {}", text::value(expected_value)), "use that value")
        }
        Kind::Minimum { limit } => (format!("must be at least {limit}"), "raise it"),
        Kind::Maximum { limit } => (format!("must be at most {limit}"), "lower it"),
        Kind::ExclusiveMinimum { limit } => (format!("must be above {limit}"), "raise it"),
        Kind::ExclusiveMaximum { limit } => (format!("must be below {limit}"), "lower it"),
        Kind::MultipleOf { multiple_of } => (format!("must be a multiple of {multiple_of}"), "round it"),
        Kind::MinLength { limit } => (bound("at least", limit, "character"), "write more"),
        Kind::MaxLength { limit } => (bound("at most", limit, "character"), "shorten it"),
        Kind::MinItems { limit } => (bound("at least", limit, "item"), "add to the list"),
        Kind::MaxItems { limit } => (bound("at most", limit, "item"), "shorten the list"),
        Kind::MinContains { limit } => (bound("at least", limit, "matching item"), "add to the list"),
        Kind::MaxContains { limit } => (bound("at most", limit, "matching item"), "shorten the list"),
        Kind::MinProperties { limit } => (bound("at least", limit, "field"), "add fields"),
        Kind::MaxProperties { limit } => (bound("at most", limit, "field"), "remove fields"),
        Kind::UniqueItems => ("must not list an item twice".into(), "remove the repeat"),
        Kind::Contains => ("must contain a matching item".into(), "add one"),
        Kind::UnevaluatedItems { .. } => {
            ("has items that the schema does not describe".into(), "remove them")
        }
        Kind::Pattern { pattern } => {
            (format!("must match `{}`", text::brief(pattern)), "rewrite it to match")
        }
        Kind::Format { format } => (
            format!("must have the format {}", text::brief(format)),
            match format.as_str() {
                "uuid" => "write 32 hex digits in groups of 8-4-4-4-12",
                "date-time" => "write a real date and time with its zone, like 2026-05-07T12:34:57Z",
                _ => "rewrite it in that format",
            },
        ),
        Kind::FalseSchema => ("is not allowed here".into(), "remove it"),
        Kind::Not { schema } => (format!("must not match {}", text::value(schema)), "change or remove it"),
        Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
            ("matches none of the allowed forms".into(), "use one of them")
        }
        Kind::OneOfMultipleValid { .. } => {
            ("matches more than one form of a `oneOf`".into(), "make it match only one")
        }
        other => (format!("breaks the rule `{}`", other.keyword()), "see that rule in the schema"),
    };
    (message, hint.into())
}
