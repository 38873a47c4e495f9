//! Arrays: first a goal for each item, then values for the goals.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::formula::{Formula, Node, TRUE};
use super::solver::{Answer, Attempts, Literal};
use super::{Doubt, Solver};

const MAX_ITEMS: u64 = 1 << 18;
const MAX_COUNTERS: usize = 12;

/// At least `bound` of the items from an index on meet `each`; or, unless it `holds`, fewer.
struct Counter {
    from: u64,
    each: Formula,
    bound: u64,
    holds: bool,
}

#[derive(Default)]
struct ArrayDemands {
    least: u64,
    /// One more than the most.
    under: Option<u64>,
    /// From this index on, all positions are alike.
    prefix: u64,
    /// Each rule with the indices that it covers.
    rules: Vec<(std::ops::RangeInclusive<u64>, Formula)>,
    counters: Vec<Counter>,
    repeats: Option<Formula>,
}

impl ArrayDemands {
    fn new(literals: &[Literal]) -> Self {
        let mut demands = Self::default();
        for &Literal { ref node, holds, formula } in literals {
            match **node {
                Node::Item(index, rule) => {
                    demands.least = demands.least.max(if holds { index + 1 } else { 0 });
                    demands.prefix = demands.prefix.max(index + 1);
                    demands.rules.push((index..=index, rule.is(holds)));
                }
                Node::Items { from, each, least: bound } => {
                    demands.least = demands.least.max(if holds { from + bound } else { 0 });
                    demands.prefix = demands.prefix.max(from);
                    match (each, holds, bound) {
                        (TRUE, true, _) => {}
                        (TRUE, false, _) => {
                            demands.under = Some(demands.under.unwrap_or(u64::MAX).min(from + bound))
                        }
                        (_, false, 1) => demands.rules.push((from..=u64::MAX, !each)),
                        _ => demands.counters.push(Counter { from, each, bound, holds }),
                    }
                }
                Node::Repeats => {
                    demands.least = demands.least.max(if holds { 2 } else { 0 });
                    demands.repeats = Some(formula);
                }
                _ => {}
            }
        }
        demands
    }

    fn rules_at(&self, index: u64) -> impl Iterator<Item = Formula> {
        self.rules.iter().filter(move |(indices, _)| indices.contains(&index)).map(|(_, rule)| *rule)
    }
}

impl Solver {
    pub(super) fn array(&mut self, literals: &[Literal]) -> Answer {
        let demands = ArrayDemands::new(literals);
        let Some(plan) = self.plan(&demands, demands.least)? else { return Ok(None) };
        let items = match demands.repeats {
            None => self.fill(&plan)?,
            Some(repeats) if repeats.is_positive() => self.with_repeat(&demands, plan, repeats)?,
            Some(repeats) => self.distinct(&demands, &plan, repeats)?,
        };
        Ok(items.map(|items| Rc::new(items.into())))
    }

    /// A goal that has a value for each item of the shortest array with at least `least` items.
    fn plan(&mut self, demands: &ArrayDemands, least: u64) -> Result<Option<Vec<Formula>>, Doubt> {
        if demands.under.is_some_and(|under| least >= under) {
            return Ok(None);
        }
        if demands.counters.len() > MAX_COUNTERS {
            return Err(self.doubt("too many rules count the items of one array", demands.counters[0].each));
        }
        // By the counts so far, the last step that led there; a step is a goal and the step before it.
        let mut reached = BTreeMap::from([(vec![0; demands.counters.len()], None::<usize>)]);
        let (mut steps, mut settled, mut attempts) =
            (Vec::<(Formula, Option<usize>)>::new(), HashSet::new(), Attempts::default());
        for index in 0..demands.under.unwrap_or(u64::MAX) {
            let enough = |counts: &[u64]| {
                demands.counters.iter().zip(counts).all(|(own, count)| !own.holds || *count >= own.bound)
            };
            if let Some((_, last)) = reached.iter().find(|(counts, _)| index >= least && enough(counts)) {
                let back = std::iter::successors(*last, |step| steps[*step].1).map(|step| steps[step].0);
                return Ok(Some(Vec::from_iter(back).into_iter().rev().collect()));
            }
            // Past every bound on positions, counts that were seen before can lead nowhere new.
            if index >= least.max(demands.prefix) {
                reached.retain(|counts, _| settled.insert(counts.clone()));
            }
            if reached.is_empty() {
                break;
            }
            if index >= MAX_ITEMS || least > MAX_ITEMS && index > demands.prefix {
                return Err(Doubt {
                    why: "a witness would be an array of more than 262,144 items",
                    origin: None,
                });
            }
            let mut next = BTreeMap::new();
            for choice in 0..1_u32 << demands.counters.len() {
                self.spend(demands.rules.len() + 8 * reached.len())?;
                let counted = |nth: usize| choice >> nth & 1 == 1 && index >= demands.counters[nth].from;
                // An item that is to count must match, and one that must not count must not.
                let active = demands
                    .counters
                    .iter()
                    .enumerate()
                    .filter(|(nth, own)| index >= own.from && counted(*nth) == own.holds);
                let goal = self
                    .formulas
                    .all(demands.rules_at(index).chain(active.map(|(_, own)| own.each.is(own.holds))));
                if attempts.found(self.solve(goal)).is_none() {
                    continue;
                }
                for (counts, last) in &reached {
                    let count = |(nth, own): (usize, &Counter)| {
                        Some((counts[nth] + u64::from(counted(nth))).min(own.bound))
                            .filter(|count| own.holds || *count < own.bound)
                    };
                    if let Some(counts) =
                        demands.counters.iter().enumerate().map(count).collect::<Option<Vec<_>>>()
                    {
                        next.entry(counts).or_insert_with(|| {
                            steps.push((goal, *last));
                            Some(steps.len() - 1)
                        });
                    }
                }
            }
            reached = next;
        }
        attempts.none()
    }

    fn fill(&mut self, plan: &[Formula]) -> Result<Option<Vec<Value>>, Doubt> {
        plan.iter().map(|goal| self.solve(*goal)?.map(|item| self.copy(&item)).transpose()).collect()
    }

    /// Makes two items equal. Two positions past the prefix stand for all of them.
    fn with_repeat(
        &mut self,
        demands: &ArrayDemands,
        shortest: Vec<Formula>,
        atom: Formula,
    ) -> Result<Option<Vec<Value>>, Doubt> {
        let (mut attempts, mut plan) = (Attempts::default(), Some(shortest));
        let enough = demands.prefix as usize + demands.counters.len() + 2;
        while let Some(mut goals) = plan {
            for second in 1..goals.len().min(enough) {
                for first in 0..second {
                    self.spend(1)?;
                    let both = self.formulas.all([goals[first], goals[second]]);
                    if attempts.found(self.solve(both)).is_some() {
                        (goals[first], goals[second]) = (both, both);
                        return self.fill(&goals);
                    }
                }
            }
            plan = if goals.len() < enough { self.plan(demands, goals.len() as u64 + 1)? } else { None };
        }
        // With counters there are other plans, which were not tried.
        if demands.counters.is_empty() {
            attempts.none()
        } else {
            Err(self.doubt("no array with a repeated item was found", atom))
        }
    }

    /// Gives each goal a value that no other has.
    fn distinct(
        &mut self,
        demands: &ArrayDemands,
        plan: &[Formula],
        atom: Formula,
    ) -> Result<Option<Vec<Value>>, Doubt> {
        // Goals that ask for more than the common one choose first.
        let common = self.formulas.all(demands.rules_at(demands.prefix));
        let mut order: Vec<_> = (0..plan.len()).collect();
        order.sort_by_key(|index| plan[*index] == common);
        let values = self.different(order.iter().map(|index| plan[*index]))?;
        if values.len() == plan.len() {
            let mut items: Vec<_> = order.into_iter().zip(values).collect();
            items.sort_by_key(|(index, _)| *index);
            return Ok(Some(items.into_iter().map(|(_, value)| value).collect()));
        }
        // It is proved impossible only if there are fewer values than places for them.
        let each: Vec<_> =
            (0..=demands.prefix).map(|index| self.formulas.all(demands.rules_at(index))).collect();
        let mut needs = vec![
            (self.formulas.any(each), plan.len()),
            (common, plan.len().saturating_sub(demands.prefix as usize)),
        ];
        for own in demands.counters.iter().filter(|own| own.holds) {
            needs.push((self.formulas.all([needs[0].0, own.each]), own.bound as usize));
        }
        for (goal, places) in needs {
            if self.different(std::iter::repeat_n(goal, places))?.len() < places {
                return Ok(None);
            }
        }
        Err(self.doubt("no array of distinct items was found", atom))
    }
}
