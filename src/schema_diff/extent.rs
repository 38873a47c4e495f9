//! Writes down the extent of a break, for its fingerprint: the rule, and where that applies.
//!
//! After each witness the search sets a rule aside, and would not see it tightened or applied more
//! widely. So the extent covers all that `relax` sets aside, and whatever chooses the values that
//! it applies to.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use serde_json::{Value, json};

use super::Versions;
use super::cause::{BreakCause, Detail};
use super::fingerprint::Fingerprint;
use super::logic::Side;
use super::usage::Usage;
use super::values::{self, MAX_SINGLE_VALUES};
use crate::diagnostic::pointer;
use crate::document::{items, members};
use crate::json_schema::keywords::{self, AppliesTo, Holds};
use crate::json_schema::load::Bundle;

#[derive(Clone, Copy)]
pub struct Extents<'a> {
    pub bundles: Versions<&'a Bundle>,
    pub usages: Versions<&'a Usage>,
    /// What these references lead to has findings of its own.
    pub opaque: &'a HashSet<String>,
}

impl Extents<'_> {
    pub fn of_cause(self, cause: &BreakCause) -> Fingerprint {
        let reversed = cause
            .reversal
            .as_ref()
            .map(|reversal| [Side::Old, Side::New].map(|side| self.rules(side, &reversal.holder)));
        let parts = json!([
            cause.keyword,
            self.rule(cause),
            reversed,
            self.reach(cause.side, &cause.holder)
        ]);
        Fingerprint::of_text(&parts.to_string())
    }

    /// Says which values a subschema applies to, as far as its pointer in its file does not.
    pub fn reach(self, side: Side, at: &str) -> BTreeSet<String> {
        let bundle = self.bundles.of(side);
        let users = self
            .usages
            .of(side)
            .affected_by(vec![at.into()], self.opaque);
        let mut reach = BTreeSet::new();
        // A version of a CRD is in a list, so its pointer does not name it.
        reach.extend(bundle.collection.and(pointer::steps(at).nth(1)));
        for user in &users {
            let node = bundle.node(user);
            if node.get("$ref").is_some() {
                reach.insert(user.clone());
            }
            let mut inner = keywords::subschemas(node, "");
            inner.retain(|inner| users.contains(&format!("{user}{}", inner.at)));
            for keyword in BTreeSet::from_iter(inner.iter().map(|inner| inner.keyword)) {
                reach.extend(
                    self.chooser(side, user, keyword)
                        .map(|chooser| chooser.to_string()),
                );
            }
        }
        reach
    }

    /// Returns what decides, beside a keyword, when its subschemas count. Returns None if nothing
    /// does.
    fn chooser(self, side: Side, holder: &str, keyword: &str) -> Option<Value> {
        let node = self.bundles.of(side).node(holder);
        let names = |list| BTreeSet::from_iter(members(&node[list]).map(|(name, _)| name));
        match keyword {
            "properties" | "patternProperties" | "prefixItems" | "allOf" | "dependentSchemas"
            | "propertyNames" | "$defs" | "definitions" => None,
            "then" | "else" => Some(self.rules(side, &format!("{holder}/if"))),
            "items" => Some(items(&node["prefixItems"]).len().into()),
            "additionalProperties" => {
                Some(json!([names("properties"), names("patternProperties")]))
            }
            _ => Some(self.rules(side, holder)),
        }
    }

    /// Returns the rule that a cause is about.
    fn rule(self, cause: &BreakCause) -> Value {
        let BreakCause {
            side,
            holder,
            keyword,
            detail,
            ..
        } = cause;
        let node = self.bundles.of(*side).node(holder);
        let others = || {
            cause
                .others
                .iter()
                .map(|at| self.bundles.of(!*side).node(at))
        };
        let under_keyword = || self.rules(*side, &pointer::child(holder, keyword));
        let listed = values::listed(others());
        match (keyword.as_str(), detail) {
            ("required", Detail::Missing(name)) => json!(name),
            (_, Detail::Missing(name)) => json!([name, node[keyword]]),
            (_, Detail::Declared(name)) => self.rules(
                *side,
                &pointer::child(&format!("{holder}/properties"), name),
            ),
            (_, Detail::Undeclared(name) | Detail::Unmatched { pattern: name, .. }) => {
                json!([name, under_keyword()])
            }
            (_, Detail::Subschema(at)) => {
                json!([self.rules(*side, at), self.chooser(*side, holder, keyword)])
            }
            ("enum", _) if !listed.is_empty() => {
                match values::missing_from(listed, items(&node["enum"])) {
                    missing if missing.len() > MAX_SINGLE_VALUES => missing.into(),
                    _ => json!([*cause.value]),
                }
            }
            ("additionalProperties" | "items", _) => {
                json!([under_keyword(), self.chooser(*side, holder, keyword)])
            }
            ("$ref" | "minContains" | "maxContains", _) => self.rules(*side, holder),
            _ if is_plain(keyword) => {
                json!([others().find_map(|other| other.get(keyword)), node[keyword]])
            }
            _ => self.rules(*side, holder),
        }
    }

    /// Lists the rules of a subschema and of all that it applies. Neither annotations, nor the
    /// order of keys, nor the names of definitions make a difference.
    fn rules(self, side: Side, start: &str) -> Value {
        let mut reached = vec![start.to_owned()];
        let mut numbers = HashMap::from([(start.to_owned(), 0)]);
        let mut listed = Vec::new();
        while let Some(at) = reached.get(listed.len()).cloned() {
            let node = self.bundles.of(side).node(&at);
            if !node.is_object() || self.opaque.contains(&at) {
                listed.push(node.get("$ref").unwrap_or(node).clone());
                continue;
            }
            let plain = members(node).filter(|(keyword, _)| is_plain(keyword));
            let mut own =
                BTreeMap::from_iter(plain.map(|(keyword, value)| (keyword.clone(), value.clone())));
            let mut applied = BTreeMap::from_iter(
                keywords::referent(node).map(|target| ("$ref".to_owned(), target)),
            );
            for inner in keywords::subschemas(node, "") {
                if inner.applies_to != AppliesTo::Nothing {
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
            listed.push(json!(own));
        }
        listed.into()
    }
}

/// Whether a keyword is a rule whose value is no subschema and leads to none.
fn is_plain(keyword: &str) -> bool {
    let holds_nothing = matches!(keywords::describe(keyword), Some((Holds::Nothing, _)));
    holds_nothing && keyword != "$ref" && keywords::constrains(keyword)
}
