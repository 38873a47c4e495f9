//! `unevaluatedProperties` and `unevaluatedItems`, as a choice among the ways in which the other keywords can apply.

use serde_json::Value;

use super::Doubt;
use super::compile::Compiler;
use super::formula::{FALSE, Formula, Node, TRUE, Type};
use crate::json::pointer;
use crate::lint::keywords::{self, items, members};

const MOST_WAYS: usize = 256;

/// If `when` holds, at least this much was evaluated. For a valid value, one way that holds is exact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Way {
    when: Formula,
    /// The keys of an object, or the items of an array, that were evaluated.
    covered: Formula,
    /// So many leading items were too.
    prefix: u64,
}

const NOTHING: Way = Way { when: TRUE, covered: FALSE, prefix: 0 };

impl Compiler<'_> {
    /// The rule of the keyword at `here`, in the schema at `at`.
    pub fn unevaluated(&mut self, at: &str, subject: Type, here: &str) -> Result<Formula, Doubt> {
        let rest = self.schema(here)?;
        let mut cases = Vec::new();
        for Way { when, covered, prefix } in self.ways(at, subject, true)? {
            let offence = match subject {
                Type::Object => Node::Member { key: !covered, value: !rest },
                _ => Node::Items { from: prefix, each: self.formulas().all([!covered, !rest]), least: 1 },
            };
            let offence = self.formulas().atom(offence);
            cases.push(self.formulas().all([when, !offence]));
        }
        Ok(self.formulas().any(cases))
    }

    /// `asking` is set for the schema whose own keyword is being compiled.
    fn ways(&mut self, at: &str, subject: Type, asking: bool) -> Result<Vec<Way>, Doubt> {
        let node = self.root.pointer(at).unwrap_or(&Value::Null);
        let has = |keyword| node.get(keyword).is_some();
        let own = match subject {
            Type::Object if has("additionalProperties") || has("unevaluatedProperties") && !asking => None,
            Type::Object => Some((self.declared(at, node), 0)),
            _ if has("items") || has("unevaluatedItems") && !asking => None,
            _ => {
                let contained = if has("contains") { self.schema(&format!("{at}/contains"))? } else { FALSE };
                Some((contained, items(&node["prefixItems"]).len() as u64))
            }
        };
        let Some((covered, prefix)) = own else { return Ok(vec![Way { covered: TRUE, ..NOTHING }]) };

        // One way of each factor applies at once.
        let mut factors = Vec::new();
        let listed = |keyword: &'static str| {
            (0..items(&node[keyword]).len()).map(move |nth| format!("{at}/{keyword}/{nth}"))
        };
        for inner in listed("allOf").chain(keywords::referent(node)) {
            factors.push(self.ways(&inner, subject, false)?);
        }
        for inner in listed("anyOf") {
            let holds = self.schema(&inner)?;
            factors.push(optional(self.ways_if(holds, &inner, subject)?));
        }
        for (name, _) in members(&node["dependentSchemas"]) {
            let (present, inner) =
                (self.formulas().has(name), pointer::child(&format!("{at}/dependentSchemas"), name));
            factors.push(optional(self.ways_if(present, &inner, subject)?));
        }
        let mut branches = Vec::new();
        for inner in listed("oneOf") {
            let holds = self.schema(&inner)?;
            branches.extend(self.ways_if(holds, &inner, subject)?);
        }
        factors.push(optional(branches));
        if has("if") {
            let holds = self.schema(&format!("{at}/if"))?;
            let condition = self.ways_if(holds, &format!("{at}/if"), subject)?;
            let then = self.ways(&format!("{at}/then"), subject, false)?;
            let otherwise = self.ways_if(!holds, &format!("{at}/else"), subject)?;
            factors.push(optional([self.product(&condition, &then, at)?, otherwise].concat()));
        }
        factors.iter().try_fold(vec![Way { when: TRUE, covered, prefix }], |ways, factor| {
            self.product(&ways, factor, at)
        })
    }

    fn ways_if(&mut self, when: Formula, at: &str, subject: Type) -> Result<Vec<Way>, Doubt> {
        let ways = self.ways(at, subject, false)?;
        self.product(&[Way { when, ..NOTHING }], &ways, at)
    }

    fn product(&mut self, left: &[Way], right: &[Way], at: &str) -> Result<Vec<Way>, Doubt> {
        if left.len() * right.len() > MOST_WAYS {
            return Err(self.doubt("too many combinations of subschemas decide what is evaluated", at));
        }
        let pairs = left.iter().flat_map(|one| right.iter().map(move |other| (one, other)));
        let ways = pairs.map(|(one, other)| Way {
            when: self.formulas().all([one.when, other.when]),
            covered: self.formulas().any([one.covered, other.covered]),
            prefix: one.prefix.max(other.prefix),
        });
        let mut ways: Vec<_> = ways.filter(|way| way.when != FALSE).collect();
        ways.sort_unstable();
        ways.dedup();
        self.spend(at)?;
        Ok(ways)
    }
}

/// The ways, or else none of them.
fn optional(mut ways: Vec<Way>) -> Vec<Way> {
    ways.retain(|way| way.covered != FALSE || way.prefix > 0);
    ways.push(NOTHING);
    ways
}
