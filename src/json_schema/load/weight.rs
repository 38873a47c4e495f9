//! Estimates the work of compiling a schema, which patterns and references can multiply, and
//! refuses what is too much.

use std::collections::HashSet;

use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use super::Bundle;
use super::limits::{MAX_COLLECTION_SUBSCHEMAS, MAX_LOOKED_THROUGH, MAX_PATTERN_BYTES};
use crate::diagnostic::{Error, ErrorKind, Fault, pointer};
use crate::document::members;
use crate::json_schema::keywords::{self, AppliesTo};
use crate::json_schema::validate::Checker;

/// The weight that the validator compiles in about a second and 100 MiB.
pub const BUDGET: u64 = 2_000_000;
pub const BYTES_PER_UNIT: u64 = 50;

/// A schema that weighs less than this is far from each limit in [`too_large`].
const LIGHT: u64 = 300_000;

/// The weight of one subschema. One state of a pattern's automaton weighs 1.
const SUBSCHEMA: u64 = 40;

impl Bundle {
    /// Compiles the schema, unless that would take too much memory.
    pub fn checker(&self) -> Result<Checker, Error> {
        if let Some(fault) = too_large(self, MAX_PATTERN_BYTES) {
            return Err(self.problem(fault).kind(ErrorKind::LimitExceeded).into());
        }
        Ok(Checker::new(Value::clone(&self.schema)).map_err(|fault| self.problem(*fault))?)
    }
}

/// A collection may have more subschemas than a schema.
pub fn budget_of(bundle: &Bundle) -> u64 {
    match bundle.collection {
        Some(_) => BUDGET + SUBSCHEMA * MAX_COLLECTION_SUBSCHEMAS as u64,
        None => BUDGET,
    }
}

/// Returns the weight of a schema, and the pointer of the keyword that adds most to it.
pub fn of_schema(bundle: &Bundle) -> (u64, String) {
    let mut total = bundle.schema.to_string().len() as u64 / 4;
    let mut heaviest = (0, String::new());
    for (at, node) in bundle.nodes() {
        let mut add = |keyword: &str, weight: u64| {
            total = total.saturating_add(weight);
            heaviest = std::mem::take(&mut heaviest).max((weight, pointer::child(at, keyword)));
        };
        for (pattern, _) in members(&node["patternProperties"]) {
            add("patternProperties", of_pattern(pattern));
        }
        if let Some(pattern) = node["pattern"].as_str() {
            add("pattern", of_pattern(pattern));
        }
        for keyword in ["unevaluatedProperties", "unevaluatedItems"] {
            if node.get(keyword).is_some() {
                add(keyword, SUBSCHEMA * applied_in_place(&bundle.schema, node));
            }
        }
        total = total.saturating_add(SUBSCHEMA);
        if total > budget_of(bundle) {
            break;
        }
    }
    (total, heaviest.1)
}

/// Returns a fault if compiling the schema would take too much memory, at the subschema that passes
/// the limit.
pub fn too_large(bundle: &Bundle, max_pattern_bytes: usize) -> Option<Fault> {
    if of_schema(bundle).0 < LIGHT {
        return None;
    }
    let mut patterns = HashSet::new();
    let mut pattern_bytes = 0;
    let mut looked_through = 0;
    for (at, node) in bundle.nodes() {
        let named = members(&node["patternProperties"]).map(|(pattern, _)| pattern.as_str());
        for pattern in named.chain(node["pattern"].as_str()) {
            if patterns.insert(pattern) {
                pattern_bytes += automaton_bytes(pattern);
            }
            if pattern_bytes > max_pattern_bytes {
                let message = format!(
                    "takes the compiled patterns past the limit of {max_pattern_bytes} bytes"
                );
                return Some(
                    Fault::new(at, message).hint("use `maxLength` instead of long repetitions"),
                );
            }
        }
        if node
            .get("unevaluatedProperties")
            .or(node.get("unevaluatedItems"))
            .is_some()
        {
            looked_through += applied_in_place(&bundle.schema, node);
        }
        if looked_through > MAX_LOOKED_THROUGH {
            let message = format!(
                "takes the subschemas under `unevaluated` keywords past the limit of \
                 {MAX_LOOKED_THROUGH}"
            );
            return Some(
                Fault::new(at, message).hint("let fewer references lead to the same subschemas"),
            );
        }
    }
    None
}

/// Measures a compiled pattern. The validator builds an automaton for each direction, of up to 10
/// MiB each.
fn automaton_bytes(pattern: &str) -> usize {
    let Some(hir) = parse(pattern) else { return 0 };
    let bytes = |reverse| {
        let config = thompson::Config::new()
            .nfa_size_limit(Some(10 << 20))
            .which_captures(WhichCaptures::None);
        let built = thompson::Compiler::new()
            .configure(config.reverse(reverse))
            .build_from_hir(&hir);
        built.map_or(10 << 20, |automaton| automaton.memory_usage())
    };
    bytes(false) + bytes(true)
}

/// Estimates the number of states in a pattern's automaton. An invalid pattern weighs nothing.
pub fn of_pattern(pattern: &str) -> u64 {
    parse(pattern).map_or(0, |hir| states(&hir).saturating_add(5 * SUBSCHEMA))
}

fn parse(pattern: &str) -> Option<Hir> {
    // The parser refuses look-arounds and back-references, so they are weighed as plain groups and
    // letters.
    let mut plain = pattern.to_owned();
    for look_around in ["(?=", "(?!", "(?<=", "(?<!"] {
        plain = plain.replace(look_around, "(?:");
    }
    for group in "123456789k".chars() {
        plain = plain.replace(&format!("\\{group}"), "\\x41");
    }
    regex_syntax::parse(&jsonschema_regex::to_rust_regex(&plain).ok()?).ok()
}

fn states(hir: &Hir) -> u64 {
    let inside = hir
        .kind()
        .subs()
        .iter()
        .map(states)
        .fold(1, u64::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .map(|range| range.end().len_utf8() as u64)
            .sum(),
        HirKind::Repetition(times) => {
            inside.saturating_mul(times.max.unwrap_or(times.min).max(1).into())
        }
        _ => inside,
    }
}

/// Counts the subschemas that apply to the same value. One that is reached in several ways counts
/// for each.
fn applied_in_place(root: &Value, node: &Value) -> u64 {
    let mut pending = vec![node];
    let mut count = 0;
    while count <= MAX_LOOKED_THROUGH
        && let Some(node) = pending.pop()
    {
        for inner in keywords::subschemas(node, "") {
            if inner.applies_to == AppliesTo::Any {
                pending.push(inner.schema);
            }
        }
        pending.extend(keywords::referent(node).and_then(|at| root.pointer(&at)));
        count += 1;
    }
    count
}
