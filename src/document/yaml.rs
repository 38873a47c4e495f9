//! Parses YAML into a value, with a separate message for each limit.

use serde::de::DeserializeSeed;
use serde_json::Value;
use serde_saphyr::{MessageFormatter, UserMessageFormatter};

use super::strict::Strict;
use super::{Limits, yaml_numbers, yaml_weight};
use crate::diagnostic::{Fault, ParseError, Position, text};

/// With these options, `yes` and `no` are strings. The parser's own limits are turned off, because
/// it would call a large text invalid. Our visitor limits the depth and the number of values, and
/// `yaml_weight` the memory.
pub fn options(limits: Limits, max_nodes: usize) -> serde_saphyr::Options {
    let depth = limits.depth;
    serde_saphyr::options! {
        strict_booleans: true,
        allow_numeric_underscores: limits.has_yaml_1_1_numbers,
        lowercase_radix_prefixes_only: !limits.has_yaml_1_1_numbers,
        with_snippet: false,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::PassThrough,
        alias_limits: serde_saphyr::alias_limits! {
            max_total_replayed_events: usize::MAX,
            max_replay_stack_depth: depth + 2,
        },
        budget: serde_saphyr::budget! {
            max_aliases: usize::MAX,
            max_anchors: usize::MAX,
            max_merge_keys: usize::MAX,
            max_recorded_anchor_events: usize::MAX,
            max_recorded_anchor_bytes: usize::MAX,
            enforce_alias_anchor_ratio: false,
            max_total_scalar_bytes: usize::MAX,
            max_depth: 2 * depth + 2,
            max_events: usize::MAX,
            max_nodes: max_nodes,
        },
    }
}

pub fn position(location: serde_saphyr::Location) -> Position {
    Position {
        line: location.line().max(1) as usize,
        column: location.column().max(1) as usize,
    }
}

pub fn parse(
    text: &str,
    seed: Strict<'_>,
    limits: Limits,
) -> Result<Value, Box<Fault<ParseError>>> {
    yaml_weight::check(text, limits)?;
    parse_after_limit_check(
        text,
        seed,
        limits,
        "write one YAML document, indented with spaces, with each key once",
    )
}

/// Parses a text that has already passed [`yaml_weight::check`], by itself or as part of its file.
pub fn parse_after_limit_check(
    text: &str,
    seed: Strict<'_>,
    limits: Limits,
    usual_hint: &str,
) -> Result<Value, Box<Fault<ParseError>>> {
    let text = if limits.has_yaml_1_1_numbers {
        text.into()
    } else {
        yaml_numbers::quote_foreign(text)
    };
    let options = options(limits, usize::MAX);
    let parsed = serde_saphyr::with_deserializer_from_str_with_options(&text, options, |parser| {
        seed.deserialize(parser)
    });
    parsed.map_err(|error| {
        let place = error.location().map(position);
        let found = place.and_then(|at| text.lines().nth(at.line - 1)?.chars().nth(at.column - 1));
        let hint = match found {
            Some('*') => "put it in quotes, since YAML takes a leading `*` for an alias",
            _ => usual_hint,
        };
        let fault = Fault::new("", "is not valid YAML").code(ParseError::NotYaml);
        let fault = fault.found(text::brief(&UserMessageFormatter.format_message(&error)));
        Box::new(fault.hint(hint).at(place))
    })
}
