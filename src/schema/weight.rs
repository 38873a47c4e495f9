//! How much work the validator has in compiling a schema, which patterns and references can multiply.

use regex_syntax::hir::{Class, Hir, HirKind};
use serde_json::Value;

use crate::json::pointer;
use crate::lint::Bundle;
use crate::lint::keywords::{self, Scope, members};

/// What the validator compiles in about a second and 100 MiB.
pub const BUDGET: u64 = 2_000_000;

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

/// About as many states as the pattern's automaton has. One that is no pattern weighs nothing.
pub fn of_pattern(pattern: &str) -> u64 {
    // Look-arounds and back-references are not regular, and weigh what plain groups and letters do.
    let groups =
        ["(?=", "(?!", "(?<=", "(?<!"].iter().fold(pattern.to_owned(), |own, look| own.replace(look, "(?:"));
    let plain = "123456789k".chars().fold(groups, |own, name| own.replace(&format!("\\{name}"), "\\x41"));
    let hir = jsonschema_regex::to_rust_regex(&plain).ok().and_then(|own| regex_syntax::parse(&own).ok());
    hir.map_or(0, |hir| states(&hir).saturating_add(5 * SUBSCHEMA))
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

/// The subschemas that apply to the same value, each once for every way to it.
fn applied_in_place(root: &Value, node: &Value) -> u64 {
    let (mut pending, mut count) = (vec![node], 0);
    while let Some(node) = pending.pop().filter(|_| count * SUBSCHEMA <= BUDGET) {
        let inner = keywords::subschemas(node, "").into_iter().filter(|(_, scope, _)| *scope == Scope::Any);
        pending.extend(
            inner.map(|(.., inner)| inner).chain(keywords::referent(node).and_then(|at| root.pointer(&at))),
        );
        count += 1;
    }
    count
}
