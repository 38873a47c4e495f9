//! How much work the validator has in compiling a schema, which patterns and references can multiply.

use std::collections::HashSet;

use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use super::Bundle;
use crate::json::{Fault, members, pointer};
use crate::keywords;
use crate::keywords::AppliesTo;

/// What the validator compiles in about a second and 100 MiB.
pub const BUDGET: u64 = 2_000_000;

/// A schema is not compiled at all if its patterns, or the subschemas that its `unevaluated` keywords
/// look through, are past these.
pub const MAX_PATTERN_BYTES: usize = 256 << 20;
const MAX_LOOKED_THROUGH: u64 = 150_000;

/// A schema that weighs less is far from both.
const LIGHT: u64 = 300_000;

/// One subschema, against one state of an automaton.
const SUBSCHEMA: u64 = 40;

/// The weight of a schema, and the keyword that adds most to it.
pub fn of_schema(bundle: &Bundle) -> (u64, String) {
    let (mut total, mut heaviest) = (bundle.schema.to_string().len() as u64 / 4, (0, String::new()));
    for (at, node) in bundle.nodes() {
        let patterns = members(&node["patternProperties"])
            .map(|(pattern, _)| ("patternProperties", of_pattern(pattern)));
        let own = node["pattern"].as_str().map(|pattern| ("pattern", of_pattern(pattern)));
        let unevaluated =
            ["unevaluatedProperties", "unevaluatedItems"].into_iter().filter(|own| node.get(own).is_some());
        let unevaluated =
            unevaluated.map(|keyword| (keyword, SUBSCHEMA * applied_in_place(&bundle.schema, node)));
        for (keyword, weight) in patterns.chain(own).chain(unevaluated) {
            total = total.saturating_add(weight);
            heaviest = heaviest.max((weight, pointer::child(at, keyword)));
        }
        total = total.saturating_add(SUBSCHEMA);
        if total > BUDGET {
            break;
        }
    }
    (total, heaviest.1)
}

/// The fault of the subschema at which compiling the schema would take too much memory.
pub fn too_large(bundle: &Bundle, most_pattern_bytes: usize) -> Option<Fault> {
    if of_schema(bundle).0 < LIGHT {
        return None;
    }
    let (mut patterns, mut pattern_bytes, mut looked_through) = (HashSet::new(), 0, 0);
    for (at, node) in bundle.nodes() {
        let named = members(&node["patternProperties"]).map(|(pattern, _)| pattern.as_str());
        for pattern in named.chain(node["pattern"].as_str()) {
            if patterns.insert(pattern) {
                pattern_bytes += automaton_bytes(pattern);
            }
            if pattern_bytes > most_pattern_bytes {
                let message =
                    format!("takes the compiled patterns past the limit of {most_pattern_bytes} bytes");
                return Some(Fault::new(at, message).hint("use `maxLength` instead of long repetitions"));
            }
        }
        if node.get("unevaluatedProperties").or(node.get("unevaluatedItems")).is_some() {
            looked_through += applied_in_place(&bundle.schema, node);
        }
        if looked_through > MAX_LOOKED_THROUGH {
            let message = format!(
                "takes the subschemas under `unevaluated` keywords past the limit of {MAX_LOOKED_THROUGH}"
            );
            return Some(Fault::new(at, message).hint("let fewer references lead to the same subschemas"));
        }
    }
    None
}

/// The validator builds one automaton for each direction, and refuses a pattern whose own is too large.
fn automaton_bytes(pattern: &str) -> usize {
    let Some(hir) = parse(pattern) else { return 0 };
    let bytes = |reverse| {
        let config =
            thompson::Config::new().nfa_size_limit(Some(10 << 20)).which_captures(WhichCaptures::None);
        let built = thompson::Compiler::new().configure(config.reverse(reverse)).build_from_hir(&hir);
        built.map_or(10 << 20, |automaton| automaton.memory_usage())
    };
    bytes(false) + bytes(true)
}

/// About as many states as the pattern's automaton has. One that is no pattern weighs nothing.
pub fn of_pattern(pattern: &str) -> u64 {
    parse(pattern).map_or(0, |hir| states(&hir).saturating_add(5 * SUBSCHEMA))
}

fn parse(pattern: &str) -> Option<Hir> {
    // Look-arounds and back-references are not regular, and weigh what plain groups and letters do.
    let groups =
        ["(?=", "(?!", "(?<=", "(?<!"].iter().fold(pattern.to_owned(), |own, look| own.replace(look, "(?:"));
    let plain = "123456789k".chars().fold(groups, |own, name| own.replace(&format!("\\{name}"), "\\x41"));
    regex_syntax::parse(&jsonschema_regex::to_rust_regex(&plain).ok()?).ok()
}

fn states(hir: &Hir) -> u64 {
    let inside = hir.kind().subs().iter().map(states).fold(1, u64::saturating_add);
    match hir.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => {
            class.iter().map(|range| range.end().len_utf8() as u64).sum()
        }
        HirKind::Repetition(times) => inside.saturating_mul(times.max.unwrap_or(times.min).max(1).into()),
        _ => inside,
    }
}

/// Counts the subschemas that apply to the same value. One that is reached in several ways counts for each.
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
