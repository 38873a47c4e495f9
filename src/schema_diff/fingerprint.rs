//! Tells one break from another at the same place, so that a baseline accepts no more than it lists.
//!
//! After each witness the search sets a rule aside, and would not see it tightened further. So the
//! fingerprint of a break covers all that `relax` sets aside for it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use super::Versions;
use super::cause::{BreakCause, Detail};
use super::usage::Usage;
use super::values::{self, MAX_SINGLE_VALUES};
use crate::diagnostic::pointer;
use crate::document::{items, members};
use crate::json_schema::keywords::{self, Holds};
use crate::json_schema::load::Bundle;
use crate::os::fs::Sha256;

/// A digest for each cause that a finding stands for. Without one, it cannot be accepted.
#[derive(Clone, Debug, Default)]
pub struct Fingerprint(BTreeSet<String>);

impl Fingerprint {
    /// For a change that a text states whole.
    pub fn of_text(text: &str) -> Self {
        Self([Sha256::of(text.as_bytes()).to_string()].into())
    }

    /// For a finding that may stand for any change, as a doubt does.
    pub fn of_all(bundles: Versions<&Bundle>) -> Self {
        let mut digests = String::new();
        for source in bundles.old.sources().chain(bundles.new.sources()) {
            let bytes = Vec::from_iter(source.bytes_without_carriage_returns());
            digests += &Sha256::of(&bytes).to_string();
        }
        Self::of_text(&digests)
    }

    /// `usages` are those of the two bundles. What an `opaque` reference leads to has findings of
    /// its own.
    pub fn of_cause(
        bundles: Versions<&Bundle>,
        usages: Versions<&Usage>,
        opaque: &HashSet<String>,
        cause: &BreakCause,
    ) -> Self {
        let (bundle, other) = (bundles.of(cause.side), bundles.of(!cause.side));
        // A rule that is newly referred to breaks documents in one more place.
        let mut users = usages
            .of(cause.side)
            .affected_by(vec![cause.holder.clone()], opaque);
        users.retain(|at| {
            let reference = bundle.node(at).get("$ref");
            reference.is_some() && reference != other.node(at).get("$ref")
        });
        let reversed = cause.reversal.as_ref().map(|reversal| {
            let Versions { old, new } =
                bundles.map(|bundle| rules(bundle, opaque, &reversal.holder));
            [old, new]
        });
        let rule = set_aside(bundle, other, opaque, cause);
        let parts = json!([cause.keyword, rule, reversed, BTreeSet::from_iter(users)]);
        Self::of_text(&parts.to_string())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn digest(&self) -> Option<Sha256> {
        let joined = String::from_iter(self.0.iter().map(String::as_str));
        (!self.is_empty()).then(|| Sha256::of(joined.as_bytes()))
    }
}

/// Returns the rule that a cause is about. `bundle` has it, and `other` accepts the value.
fn set_aside(
    bundle: &Bundle,
    other: &Bundle,
    opaque: &HashSet<String>,
    cause: &BreakCause,
) -> Value {
    let BreakCause {
        holder,
        keyword,
        detail,
        ..
    } = cause;
    let node = bundle.node(holder);
    let others = || cause.others.iter().map(|at| other.node(at));
    let under_keyword = || rules(bundle, opaque, &pointer::child(holder, keyword));
    let listed = values::listed(others());
    match (keyword.as_str(), detail) {
        ("required", Detail::Missing(name)) => json!(name),
        (_, Detail::Missing(name)) => json!([name, node[keyword]]),
        (_, Detail::Declared(name)) => rules(
            bundle,
            opaque,
            &pointer::child(&format!("{holder}/properties"), name),
        ),
        (_, Detail::Undeclared(name) | Detail::Unmatched { pattern: name, .. }) => {
            json!([name, under_keyword()])
        }
        (_, Detail::Subschema(at)) => rules(bundle, opaque, at),
        ("enum", _) if !listed.is_empty() => {
            match values::missing_from(listed, items(&node["enum"])) {
                missing if missing.len() > MAX_SINGLE_VALUES => missing.into(),
                _ => json!([*cause.value]),
            }
        }
        // It now applies to whatever only the other version declares.
        ("additionalProperties", _) => {
            let mut undeclared = BTreeSet::new();
            for list in ["properties", "patternProperties"] {
                let names = others().flat_map(|other| members(&other[list]).map(|(name, _)| name));
                undeclared.extend(names.filter(|name| node[list].get(name).is_none()));
            }
            json!([undeclared, under_keyword()])
        }
        ("$ref" | "minContains" | "maxContains", _) => rules(bundle, opaque, holder),
        _ if matches!(keywords::describe(keyword), Some((Holds::Nothing, _))) => {
            json!([others().find_map(|other| other.get(keyword)), node[keyword]])
        }
        // What a keyword with subschemas means can depend on those beside it.
        _ => rules(bundle, opaque, holder),
    }
}

/// Lists the rules of a subschema and of all that it applies. Neither annotations, nor the order of
/// keys, nor the names of definitions make a difference.
fn rules(bundle: &Bundle, opaque: &HashSet<String>, start: &str) -> Value {
    let mut reached = vec![start.to_owned()];
    let mut numbers = HashMap::from([(start.to_owned(), 0)]);
    let mut listed = Vec::new();
    while let Some(at) = reached.get(listed.len()).cloned() {
        let node = bundle.node(&at);
        if opaque.contains(&at) {
            listed.push(node["$ref"].clone());
            continue;
        }
        let mut own = BTreeMap::new();
        for (keyword, value) in members(node).filter(|(keyword, _)| keywords::constrains(keyword)) {
            if keyword != "$ref" && matches!(keywords::describe(keyword), Some((Holds::Nothing, _)))
            {
                own.insert(keyword.clone(), value.clone());
            }
        }
        let mut applied =
            BTreeMap::from_iter(keywords::referent(node).map(|to| ("$ref".to_owned(), to)));
        for inner in keywords::subschemas(node, "") {
            if inner.applies_to != keywords::AppliesTo::Nothing {
                applied.insert(inner.at.clone(), format!("{at}{}", inner.at));
            }
        }
        for (step, target) in applied {
            let number = numbers.entry(target).or_insert_with_key(|target| {
                reached.push(target.clone());
                reached.len() - 1
            });
            own.insert(step, json!(number));
        }
        listed.push(if node.is_object() {
            json!(own)
        } else {
            node.clone()
        });
    }
    listed.into()
}
