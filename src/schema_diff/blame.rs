//! Follows a witness through both versions at the same time, down to the rules in which they
//! differ.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;

use super::cause::{BreakCause, Detail, Reversal};
use super::limits::MAX_CAUSES;
use super::logic::{Compiled, Side, Solver};
use super::witness_part::WitnessPart;
use super::{Versions, counterpart, unions};
use crate::diagnostic::pointer;
use crate::document::{items, members, strings};
use crate::json_schema::keywords;

/// Finds why `refuser` refuses a document that the other version accepts. Both must be compiled at
/// `at`.
pub fn causes(
    solver: &mut Solver,
    schemas: Versions<&Compiled>,
    refuser: Side,
    at: Versions<&str>,
    document: &Value,
) -> Vec<BreakCause> {
    let mut blame = Blame {
        solver,
        schemas,
        causes: Vec::new(),
        visited: HashSet::new(),
    };
    let whole = WitnessPart {
        side: refuser,
        value: document,
        path: String::new(),
        others: Vec::new(),
        reversal: None,
    };
    blame.enter(at.of(refuser), whole, vec![at.of(!refuser).into()]);
    blame.causes
}

struct Blame<'a> {
    solver: &'a mut Solver,
    schemas: Versions<&'a Compiled>,
    causes: Vec<BreakCause>,
    /// The version, subschema and part of the witness of each visit. Many references may lead to
    /// one subschema.
    visited: HashSet<(Side, String, String)>,
}

impl Blame<'_> {
    /// Starts on a new part of the witness. `counterparts` are the other version's subschemas for
    /// it.
    fn enter(&mut self, at: &str, part: WitnessPart<'_>, counterparts: Vec<String>) {
        if self.causes.len() < MAX_CAUSES {
            let others = counterpart::applying(
                self.solver,
                self.schemas.of(!part.side),
                counterparts,
                part.value,
            );
            self.visit(at, &WitnessPart { others, ..part });
        }
    }

    fn refuses(&mut self, side: Side, at: &str, value: &Value) -> bool {
        self.schemas.of(side).accepts(self.solver, at, value) == Some(false)
    }

    fn add(&mut self, holder: &str, keyword: &str, detail: Detail, part: &WitnessPart<'_>) {
        let is_known = |cause: &BreakCause| {
            (cause.side, &*cause.holder, &*cause.keyword, &cause.detail)
                == (part.side, holder, keyword, &detail)
        };
        if self.causes.len() < MAX_CAUSES && !self.causes.iter().any(is_known) {
            let WitnessPart {
                side,
                value,
                path,
                others,
                reversal,
            } = part.clone();
            // A value can be large, and have many causes.
            let earlier = self
                .causes
                .last()
                .filter(|cause| cause.path == path && *cause.value == *value);
            let value =
                earlier.map_or_else(|| Rc::new(value.clone()), |cause| Rc::clone(&cause.value));
            let holder = holder.into();
            let keyword = keyword.into();
            self.causes.push(BreakCause {
                side,
                holder,
                keyword,
                detail,
                others,
                value,
                path,
                reversal,
            });
        }
    }

    /// Looks for causes in the subschema at `at`, which belongs to the version that refuses the
    /// part.
    fn visit(&mut self, at: &str, part: &WitnessPart<'_>) {
        let schema = self.schemas.of(part.side);
        let node = schema.node(at);
        let mut refusing = schema.refusing_keywords(self.solver, at, part.value);
        let is_refused = !refusing.is_empty() || *node == false;
        if !is_refused {
            return;
        }
        let visit = (part.side, at.into(), part.path.clone());
        let is_first_visit = self.visited.insert(visit);
        if !is_first_visit {
            return;
        }
        if *node == false {
            return self.add(at, "", Detail::Keyword, part);
        }
        // A value of another type has no further faults, and what is unevaluated may follow from
        // any other.
        if refusing.contains(&"type") {
            refusing = vec!["type"];
        } else if refusing
            .iter()
            .any(|keyword| !keyword.starts_with("unevaluated"))
        {
            refusing.retain(|keyword| !keyword.starts_with("unevaluated"));
        }
        for keyword in refusing {
            self.keyword(at, node, keyword, part);
        }
    }

    fn keyword(&mut self, at: &str, node: &Value, keyword: &str, part: &WitnessPart<'_>) {
        match keyword {
            "$ref" => self.visit(&keywords::referent(node).unwrap_or_default(), part),
            "allOf" => {
                for branch in counterpart::branches(self.schemas.of(part.side), at, keyword) {
                    self.visit(&branch, part);
                }
            }
            "dependentSchemas" => {
                for (name, _) in
                    members(&node[keyword]).filter(|(name, _)| part.value.get(name).is_some())
                {
                    self.visit(&pointer::child(&pointer::child(at, keyword), name), part);
                }
            }
            "anyOf" | "oneOf" => self.union(at, keyword, part),
            "not" => self.negation(at, part),
            "if" => self.condition(at, part),
            "required" | "dependentRequired" => {
                let needed =
                    members(&node[keyword]).filter(|(name, _)| part.value.get(name).is_some());
                let names =
                    strings(&node[keyword]).chain(needed.flat_map(|(_, names)| strings(names)));
                for name in names.filter(|name| part.value.get(name).is_none()) {
                    self.add(at, keyword, Detail::Missing(name.into()), part);
                }
            }
            "properties"
            | "patternProperties"
            | "additionalProperties"
            | "unevaluatedProperties" => self.members(at, keyword, part),
            "propertyNames" => self.names(at, part),
            "prefixItems" | "items" => self.items(at, keyword, part),
            "contains" => self.contains(at, node, part),
            _ => self.add(at, keyword, Detail::Keyword, part),
        }
    }

    fn members(&mut self, at: &str, keyword: &str, part: &WitnessPart<'_>) {
        let schema = self.schemas.of(part.side);
        let here = pointer::child(at, keyword);
        let evaluating = match keyword {
            "unevaluatedProperties" => {
                counterpart::applying(self.solver, schema, vec![at.into()], part.value)
            }
            _ => vec![at.into()],
        };
        for (name, value) in members(part.value) {
            let mut applied = self.for_member(part.side, &evaluating, name);
            applied.retain(|inner| pointer::below(inner, &here).is_some());
            for inner in applied {
                if self.causes.len() < MAX_CAUSES && self.refuses(part.side, &inner, value) {
                    self.member(at, keyword, &inner, name, part);
                }
            }
        }
    }

    /// Explains why the subschema `inner` refuses the member `name`.
    fn member(&mut self, at: &str, keyword: &str, inner: &str, name: &str, part: &WitnessPart<'_>) {
        let schema = self.schemas.of(part.side);
        let other = self.schemas.of(!part.side);
        let is_declared_by_other = part
            .others
            .iter()
            .any(|other_at| other.node(other_at)["properties"].get(name).is_some());
        let is_for_the_rest = matches!(keyword, "additionalProperties" | "unevaluatedProperties");
        let mut patterns = part
            .others
            .iter()
            .flat_map(|other_at| members(&other.node(other_at)["patternProperties"]));
        let pattern = patterns.find(|(pattern, _)| self.solver.is_match(pattern, name));
        let counterparts = self.for_member(!part.side, &part.others, name);
        let detail = match pattern {
            _ if keyword == "properties" && !is_declared_by_other => Detail::Declared(name.into()),
            _ if is_for_the_rest && is_declared_by_other => Detail::Undeclared(name.into()),
            Some((pattern, _)) if is_for_the_rest => Detail::Unmatched {
                name: name.into(),
                pattern: pattern.clone(),
            },
            _ if is_for_the_rest && (counterparts.is_empty() || *schema.node(inner) == false) => {
                Detail::Keyword
            }
            None if keyword == "patternProperties" => Detail::Subschema(inner.into()),
            _ => return self.enter(inner, part.inner(name, &part.value[name]), counterparts),
        };
        self.add(at, keyword, detail, part);
    }

    /// Returns the subschemas that `holders` apply to a member. If there are none, the innermost
    /// `unevaluatedProperties` applies.
    fn for_member(&mut self, side: Side, holders: &[String], name: &str) -> Vec<String> {
        let schema = self.schemas.of(side);
        let mut applied = Vec::new();
        for at in holders {
            applied.extend(counterpart::for_member(self.solver, schema, at, name));
        }
        if applied.is_empty() {
            applied.extend(counterpart::under(schema, holders, "unevaluatedProperties").pop());
        }
        applied
    }

    fn names(&mut self, at: &str, part: &WitnessPart<'_>) {
        let counterparts =
            counterpart::under(self.schemas.of(!part.side), &part.others, "propertyNames");
        if counterparts.is_empty() {
            return self.add(at, "propertyNames", Detail::Keyword, part);
        }
        for (name, _) in members(part.value) {
            self.enter(
                &format!("{at}/propertyNames"),
                part.inner(name, &name.as_str().into()),
                counterparts.clone(),
            );
        }
    }

    fn items(&mut self, at: &str, keyword: &str, part: &WitnessPart<'_>) {
        let schema = self.schemas.of(part.side);
        let other = self.schemas.of(!part.side);
        let here = pointer::child(at, keyword);
        for (index, item) in items(part.value).iter().enumerate() {
            let inner = counterpart::for_item(schema, at, index)
                .filter(|inner| pointer::below(inner, &here).is_some());
            let Some(inner) = inner.filter(|inner| self.refuses(part.side, inner, item)) else {
                continue;
            };
            let counterparts = Vec::from_iter(
                part.others
                    .iter()
                    .filter_map(|other_at| counterpart::for_item(other, other_at, index)),
            );
            if !counterparts.is_empty() {
                self.enter(&inner, part.inner(index, item), counterparts);
            } else if keyword == "items" {
                self.add(at, keyword, Detail::Keyword, part);
            } else {
                self.add(at, keyword, Detail::Subschema(inner), part);
            }
            return;
        }
    }

    fn contains(&mut self, at: &str, node: &Value, part: &WitnessPart<'_>) {
        let inner = format!("{at}/contains");
        let mut matches = 0;
        let counterparts =
            counterpart::under(self.schemas.of(!part.side), &part.others, "contains");
        for (index, item) in items(part.value).iter().enumerate() {
            if !self.refuses(part.side, &inner, item) {
                matches += 1;
            } else if counterparts
                .iter()
                .any(|other_at| !self.refuses(!part.side, other_at, item))
            {
                return self.enter(&inner, part.inner(index, item), counterparts);
            }
        }
        let keyword = match (node["minContains"].as_u64(), node["maxContains"].as_u64()) {
            (_, Some(most)) if matches > most => "maxContains",
            (Some(_), _) if !counterparts.is_empty() => "minContains",
            _ => "contains",
        };
        self.add(at, keyword, Detail::Keyword, part);
    }

    fn union(&mut self, at: &str, keyword: &str, part: &WitnessPart<'_>) {
        match unions::difference(self.solver, self.schemas, at, keyword, part) {
            unions::UnionDifference::Within(branch) => self.visit(&branch, part),
            unions::UnionDifference::Widened {
                branch,
                counterpart,
            } => self.reversed(
                Reversal::new(at, "oneOf"),
                !part.side,
                &counterpart,
                &branch,
                part,
            ),
            unions::UnionDifference::Whole(detail) => self.add(at, keyword, detail, part),
        }
    }

    fn negation(&mut self, at: &str, part: &WitnessPart<'_>) {
        let inner = format!("{at}/not");
        if part.others.iter().any(|other_at| other_at == at)
            && self.refuses(!part.side, &inner, part.value)
        {
            self.reversed(Reversal::new(at, "not"), !part.side, &inner, &inner, part);
        } else {
            self.add(at, "not", Detail::Keyword, part);
        }
    }

    /// Blames `then` or `else`, unless that is the same in both versions and only the condition
    /// differs.
    fn condition(&mut self, at: &str, part: &WitnessPart<'_>) {
        let schema = self.schemas.of(part.side);
        let other = self.schemas.of(!part.side);
        let condition = format!("{at}/if");
        let fails = self.refuses(part.side, &condition, part.value);
        let branch = pointer::child(at, if fails { "else" } else { "then" });
        if part.others.iter().any(|other_at| other_at == at)
            && schema.formula(&branch) == other.formula(&branch)
        {
            let side = if fails { part.side } else { !part.side };
            self.reversed(Reversal::new(at, "if"), side, &condition, &condition, part);
        } else {
            self.visit(&branch, part);
        }
    }

    /// Explains a break under `not`, `if` or `oneOf`, where accepting more can make the whole
    /// refuse more. It finds why `side` refuses the value under `refusing`, while the other
    /// version accepts it under `accepting`.
    fn reversed(
        &mut self,
        reversal: Reversal,
        side: Side,
        refusing: &str,
        accepting: &str,
        part: &WitnessPart<'_>,
    ) {
        let count = self.causes.len();
        let outermost = part.reversal.clone().unwrap_or(reversal.clone());
        let reversed_part = WitnessPart {
            side,
            reversal: Some(outermost),
            ..part.clone()
        };
        self.enter(refusing, reversed_part, vec![accepting.into()]);
        if self.causes.len() == count {
            self.add(&reversal.holder, reversal.keyword, Detail::Keyword, part);
        }
    }
}
