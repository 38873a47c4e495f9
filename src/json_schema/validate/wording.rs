//! Words each of the validator's errors for people.

use jsonschema::error::{TypeKind, ValidationErrorKind as ErrorKind};
use serde_json::Value;

use crate::diagnostic::text;
use crate::document::items;
use crate::json_schema::pattern::shown;

/// An `enum` can list thousands of values, and each of its faults repeats the list.
const MAX_LIST_CHARACTERS: usize = 300;

/// Whether our wording says enough. If not, as for a pattern, the schema's `x-rule` is used when it
/// has one.
pub fn is_self_explanatory(kind: &ErrorKind) -> bool {
    !matches!(
        kind,
        ErrorKind::Pattern { .. }
            | ErrorKind::Not { .. }
            | ErrorKind::Contains
            | ErrorKind::AnyOf { .. }
            | ErrorKind::OneOfNotValid { .. }
    )
}

/// Returns the message and the hint for a value that is none of the options.
pub fn one_of<'a>(
    options: impl Iterator<Item = &'a Value> + Clone,
    value: &Value,
) -> (String, String) {
    let near = value
        .as_str()
        .and_then(|word| text::suggest(word, options.clone().filter_map(Value::as_str)));
    // Each option takes at least three characters with its comma, so later ones would be cut off
    // anyway.
    let shown = options
        .take(MAX_LIST_CHARACTERS / 2)
        .map(|option| text::start_of(option, MAX_LIST_CHARACTERS + 1));
    let listed = text::clip(&text::list(shown), MAX_LIST_CHARACTERS);
    (
        format!("must be one of {listed}"),
        near.unwrap_or_else(|| "use one of those".into()),
    )
}

/// Returns what to show as found: the value's length if the rule is about that, or else the value.
pub fn measure(kind: &ErrorKind, value: &Value) -> String {
    match (kind, value) {
        (ErrorKind::MinLength { .. } | ErrorKind::MaxLength { .. }, Value::String(text)) => {
            text.chars().count().to_string()
        }
        (ErrorKind::MinItems { .. } | ErrorKind::MaxItems { .. }, Value::Array(items)) => {
            items.len().to_string()
        }
        _ => text::found(value),
    }
}

/// Returns the message and the hint for an error. Neither quotes the value.
pub fn wording(kind: &ErrorKind, value: &Value) -> (String, String) {
    let bound = |how: &str, limit: &u64, noun: &str| {
        format!("must have {how} {}", text::count(*limit as usize, noun))
    };
    let (message, hint) = match kind {
        ErrorKind::Enum { options } => return one_of(items(options).iter(), value),
        ErrorKind::Type {
            kind: TypeKind::Single(wanted),
        } => (format!("must be of type {wanted}"), "change its type"),
        ErrorKind::Type {
            kind: TypeKind::Multiple(wanted),
        } => (
            format!(
                "must be of type {}",
                text::list(wanted.iter()).replace(", ", " or ")
            ),
            "change its type",
        ),
        ErrorKind::Constant { expected_value } => (
            format!("must be {}", text::value(expected_value)),
            "use that value",
        ),
        ErrorKind::Minimum { limit } => (format!("must be at least {limit}"), "raise it"),
        ErrorKind::Maximum { limit } => (format!("must be at most {limit}"), "lower it"),
        ErrorKind::ExclusiveMinimum { limit } => (format!("must be above {limit}"), "raise it"),
        ErrorKind::ExclusiveMaximum { limit } => (format!("must be below {limit}"), "lower it"),
        ErrorKind::MultipleOf { multiple_of } => {
            (format!("must be a multiple of {multiple_of}"), "round it")
        }
        ErrorKind::MinLength { limit } => (bound("at least", limit, "character"), "write more"),
        ErrorKind::MaxLength { limit } => (bound("at most", limit, "character"), "shorten it"),
        ErrorKind::MinItems { limit } => (bound("at least", limit, "item"), "add to the list"),
        ErrorKind::MaxItems { limit } => (bound("at most", limit, "item"), "shorten the list"),
        ErrorKind::MinContains { limit } => {
            (bound("at least", limit, "matching item"), "add to the list")
        }
        ErrorKind::MaxContains { limit } => {
            (bound("at most", limit, "matching item"), "shorten the list")
        }
        ErrorKind::MinProperties { limit } => (bound("at least", limit, "field"), "add fields"),
        ErrorKind::MaxProperties { limit } => (bound("at most", limit, "field"), "remove fields"),
        ErrorKind::UniqueItems => ("must not list an item twice".into(), "remove the repeat"),
        ErrorKind::Contains => ("must contain a matching item".into(), "add one"),
        ErrorKind::UnevaluatedItems { .. } => (
            "has items that the schema does not describe".into(),
            "remove them",
        ),
        ErrorKind::Pattern { pattern } => (
            format!("must match `{}`", text::brief(&shown(pattern))),
            "rewrite it to match",
        ),
        ErrorKind::Format { format } => (
            format!("must have the format {}", text::brief(format)),
            match format.as_str() {
                "uuid" => "write 32 hex digits in groups of 8-4-4-4-12",
                "date-time" => {
                    "write a real date and time with its zone, like 2026-05-07T12:34:57Z"
                }
                _ => "rewrite it in that format",
            },
        ),
        ErrorKind::FalseSchema => ("is not allowed here".into(), "remove it"),
        ErrorKind::Not { schema } => (
            format!("must not match {}", text::value(schema)),
            "change or remove it",
        ),
        ErrorKind::AnyOf { .. } | ErrorKind::OneOfNotValid { .. } => (
            "matches none of the allowed forms".into(),
            "use one of them",
        ),
        ErrorKind::OneOfMultipleValid { .. } => (
            "matches more than one form of a `oneOf`".into(),
            "make it match only one",
        ),
        other => (
            format!("breaks the rule `{}`", other.keyword()),
            "see that rule in the schema",
        ),
    };
    (message, hint.into())
}
