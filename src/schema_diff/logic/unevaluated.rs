//! Compiles `unevaluatedProperties` and `unevaluatedItems`, by working out what the other keywords
//! evaluate, and when.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Doubt;
use super::compile::Compiler;
use super::formula::{FALSE, Formula, Node, TRUE, Type};
use super::limits::MAX_COMBINATIONS;
use crate::diagnostic::pointer;
use crate::document::{items, members};
use crate::json_schema::keywords;

/// A set of evaluated keys or items: those that meet the formula, and this many items at the start.
type Cover = (Formula, u64);

/// What may be evaluated, each with the condition under which it is.
#[derive(Default)]
struct Coverage {
    names: BTreeMap<String, Formula>,
    covers: BTreeMap<Cover, Formula>,
}

impl Compiler<'_> {
    /// The rule of the keyword at `here`, in the schema at `at`.
    pub fn unevaluated(&mut self, at: &str, subject: Type, here: &str) -> Result<Formula, Doubt> {
        let (rest, Coverage { names, covers }) = (self.schema(here)?, self.coverage(at, subject)?);
        let combinations = self.combine(covers, here)?;
        let formulas = self.formulas();
        let mut cases = Vec::new();
        for ((covered, prefix), when) in combinations {
            let mut offences = Vec::new();
            if subject == Type::Object {
                let named = formulas.words(names.keys().map(String::as_str));
                let key = formulas.all([!covered, !named]);
                offences.push(formulas.atom(Node::Member { key, value: !rest }));
                // A name has its own condition, so names need no combinations.
                for (name, evaluated) in &names {
                    let word = formulas.words([name.as_str()]);
                    let key = formulas.all([word, !covered]);
                    let member = formulas.atom(Node::Member { key, value: !rest });
                    offences.push(formulas.all([member, !*evaluated]));
                }
            } else {
                let each = formulas.all([!covered, !rest]);
                offences.push(formulas.atom(Node::Items {
                    from: prefix,
                    each,
                    least: 1,
                }));
            }
            let offence = formulas.any(offences);
            cases.push(formulas.all([when, !offence]));
        }
        Ok(formulas.any(cases))
    }

    fn coverage(&mut self, top: &str, subject: Type) -> Result<Coverage, Doubt> {
        let mut coverage = Coverage::default();
        let mut pending = vec![(top.to_owned(), TRUE)];
        while let Some((at, when)) = pending.pop() {
            self.spend(200, top)?;
            let node = self.root.pointer(&at).unwrap_or(&Value::Null);
            let (rest, unevaluated) = match subject {
                Type::Object => ("additionalProperties", "unevaluatedProperties"),
                _ => ("items", "unevaluatedItems"),
            };
            let cover = if node.get(rest).is_some() || node.get(unevaluated).is_some() && at != top
            {
                (TRUE, 0)
            } else if subject == Type::Object {
                for (name, _) in members(&node["properties"]) {
                    let known = coverage.names.entry(name.clone()).or_insert(FALSE);
                    *known = self.formulas().any([*known, when]);
                }
                (self.patterned(&at, node), 0)
            } else {
                let contained = node
                    .get("contains")
                    .map(|_| self.schema(&format!("{at}/contains")));
                (
                    contained.transpose()?.unwrap_or(FALSE),
                    items(&node["prefixItems"]).len() as u64,
                )
            };
            let known = coverage.covers.entry(cover).or_insert(FALSE);
            *known = self.formulas().any([*known, when]);
            if cover.0 != TRUE || subject == Type::Array {
                for (inner, applies) in self.in_place(&at, node)? {
                    pending.push((inner, self.formulas().all([when, applies])));
                }
            }
        }
        Ok(coverage)
    }

    /// The subschemas that can evaluate parts of the same value, each with when it does, if the
    /// value is valid.
    fn in_place(&mut self, at: &str, node: &Value) -> Result<Vec<(String, Formula)>, Doubt> {
        let listed = |keyword: &'static str| {
            (0..items(&node[keyword]).len()).map(move |nth| format!("{at}/{keyword}/{nth}"))
        };
        let mut found = Vec::from_iter(
            listed("allOf")
                .chain(keywords::referent(node))
                .map(|inner| (inner, TRUE)),
        );
        for inner in listed("anyOf").chain(listed("oneOf")) {
            found.push((inner.clone(), self.schema(&inner)?));
        }
        for (name, _) in members(&node["dependentSchemas"]) {
            found.push((
                pointer::child(&format!("{at}/dependentSchemas"), name),
                self.formulas().has(name),
            ));
        }
        if node.get("if").is_some() {
            let holds = self.schema(&format!("{at}/if"))?;
            found.extend(
                [("if", holds), ("then", holds), ("else", !holds)]
                    .map(|(keyword, when)| (format!("{at}/{keyword}"), when)),
            );
        }
        Ok(found)
    }

    /// Returns each union of covers, with the condition under which at least that much is
    /// evaluated. For any value, one of the unions whose condition holds is exactly what is
    /// evaluated.
    fn combine(
        &mut self,
        covers: BTreeMap<Cover, Formula>,
        here: &str,
    ) -> Result<BTreeMap<Cover, Formula>, Doubt> {
        let mut unions = BTreeMap::from([((FALSE, 0), TRUE)]);
        for ((covered, prefix), when) in covers {
            let without = if when == TRUE {
                std::mem::take(&mut unions)
            } else {
                unions.clone()
            };
            for ((earlier, earlier_prefix), earlier_when) in without {
                let union = (
                    self.formulas().any([earlier, covered]),
                    prefix.max(earlier_prefix),
                );
                let both = self.formulas().all([earlier_when, when]);
                let known = unions.entry(union).or_insert(FALSE);
                *known = self.formulas().any([*known, both]);
            }
            if unions.len() > MAX_COMBINATIONS {
                return Err(self.doubt(
                    "too many combinations of subschemas decide what is evaluated",
                    here,
                ));
            }
            self.spend(unions.len(), here)?;
        }
        Ok(unions)
    }
}
