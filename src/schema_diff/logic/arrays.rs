//! The theory of arrays. It first plans a goal for each item, and then finds values for those
//! goals.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::answer::Decision::{Found, Impossible};
use super::answer::{Answer, Attempts};
use super::formula::{Formula, Node, TRUE};
use super::limits::{MAX_COUNTERS, MAX_ITEMS};
use super::solver::Literal;
use super::{Doubt, Solver};

/// A rule that counts the items from index `from` on that meet `each`. If it `holds`, there must be
/// at least `bound` of them, and otherwise fewer.
struct Counter {
    from: u64,
    each: Formula,
    bound: u64,
    holds: bool,
}

#[derive(Default)]
struct ArrayDemands {
    least: u64,
    /// The length must be below this.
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
        for &Literal {
            ref node,
            holds,
            formula,
        } in literals
        {
            match **node {
                Node::Item(index, rule) => {
                    demands.least = demands.least.max(if holds { index + 1 } else { 0 });
                    demands.prefix = demands.prefix.max(index + 1);
                    demands.rules.push((index..=index, rule.is(holds)));
                }
                Node::Items {
                    from,
                    each,
                    least: bound,
                } => {
                    demands.least = demands.least.max(if holds { from + bound } else { 0 });
                    demands.prefix = demands.prefix.max(from);
                    match (each, holds, bound) {
                        (TRUE, true, _) => {}
                        (TRUE, false, _) => {
                            demands.under =
                                Some(demands.under.unwrap_or(u64::MAX).min(from + bound))
                        }
                        (_, false, 1) => demands.rules.push((from..=u64::MAX, !each)),
                        _ => demands.counters.push(Counter {
                            from,
                            each,
                            bound,
                            holds,
                        }),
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
        self.rules
            .iter()
            .filter(move |(indices, _)| indices.contains(&index))
            .map(|(_, rule)| *rule)
    }
}

/// One item of a plan.
struct Step {
    goal: Formula,
    /// The index of the step for the item before it.
    previous: Option<usize>,
}

impl ArrayDemands {
    /// Whether every counter that needs a minimum has reached it.
    fn has_enough(&self, counts: &[u64]) -> bool {
        self.counters
            .iter()
            .zip(counts)
            .all(|(counter, count)| !counter.holds || *count >= counter.bound)
    }

    /// Whether the item at `index` adds to a counter. `choice` has a bit for each counter.
    fn is_counted(&self, choice: u32, counter: usize, index: u64) -> bool {
        choice >> counter & 1 == 1 && index >= self.counters[counter].from
    }

    /// Returns the rules for the item at `index`. An item that must reach a minimum has to match,
    /// and one that must not add to a maximum has to not match.
    fn rules_for_choice(&self, choice: u32, index: u64) -> Vec<Formula> {
        let mut rules: Vec<_> = self.rules_at(index).collect();
        for (nth, counter) in self.counters.iter().enumerate() {
            if index >= counter.from && self.is_counted(choice, nth, index) == counter.holds {
                rules.push(counter.each.is(counter.holds));
            }
        }
        rules
    }

    /// Returns the counts after one more item, or None if that passes a maximum.
    fn counts_after(&self, counts: &[u64], choice: u32, index: u64) -> Option<Vec<u64>> {
        let mut after = Vec::new();
        for (nth, counter) in self.counters.iter().enumerate() {
            let count =
                (counts[nth] + u64::from(self.is_counted(choice, nth, index))).min(counter.bound);
            if !counter.holds && count >= counter.bound {
                return None;
            }
            after.push(count);
        }
        Some(after)
    }
}

/// Returns the goals of the plan that ends with the step `last`.
fn goals_up_to(steps: &[Step], mut last: Option<usize>) -> Vec<Formula> {
    let mut goals = Vec::new();
    while let Some(index) = last {
        goals.push(steps[index].goal);
        last = steps[index].previous;
    }
    goals.reverse();
    goals
}

impl Solver {
    pub(super) fn array(&mut self, literals: &[Literal]) -> Answer {
        let demands = ArrayDemands::new(literals);
        let Found(plan) = self.plan(&demands, demands.least)? else {
            return Ok(Impossible);
        };
        let items = match demands.repeats {
            None => self.fill(&plan)?,
            Some(repeats) if repeats.is_positive() => self.with_repeat(&demands, plan, repeats)?,
            Some(repeats) => self.distinct(&demands, &plan, repeats)?,
        };
        Ok(match items {
            Found(items) => Found(Rc::new(items.into())),
            Impossible => Impossible,
        })
    }

    /// Plans the shortest array with at least `least` items, and returns a goal that has a value
    /// for each item.
    ///
    /// It is a breadth-first search over the counts that the counters can have after each item.
    fn plan(&mut self, demands: &ArrayDemands, least: u64) -> Answer<Vec<Formula>> {
        if demands.under.is_some_and(|under| least >= under) {
            return Ok(Impossible);
        }
        if demands.counters.len() > MAX_COUNTERS {
            return Err(self.doubt(
                "too many rules count the items of one array",
                demands.counters[0].each,
            ));
        }
        // For each list of counts that is possible at this length, the last step that leads to it.
        let mut reached = BTreeMap::from([(vec![0; demands.counters.len()], None::<usize>)]);
        let mut steps = Vec::new();
        let mut seen_counts = HashSet::new();
        let mut attempts = Attempts::default();
        for index in 0..demands.under.unwrap_or(u64::MAX) {
            if index >= least
                && let Some((_, last)) = reached
                    .iter()
                    .find(|(counts, _)| demands.has_enough(counts))
            {
                return Ok(Found(goals_up_to(&steps, *last)));
            }
            // Once all positions are alike, counts that were seen before can lead nowhere new.
            if index >= least.max(demands.prefix) {
                reached.retain(|counts, _| !seen_counts.contains(counts));
                seen_counts.extend(reached.keys().cloned());
            }
            if reached.is_empty() {
                break;
            }
            if index >= MAX_ITEMS || least > MAX_ITEMS && index > demands.prefix {
                return Err(Doubt::anywhere(
                    "a witness would be an array of more than 262,144 items",
                ));
            }
            let mut next = BTreeMap::new();
            for choice in 0..1_u32 << demands.counters.len() {
                self.spend(demands.rules.len() + 8 * reached.len())?;
                let goal = self.formulas.all(demands.rules_for_choice(choice, index));
                if attempts.value_of(self.solve(goal)).is_none() {
                    continue;
                }
                for (counts, last) in &reached {
                    if let Some(counts) = demands.counts_after(counts, choice, index)
                        && !next.contains_key(&counts)
                    {
                        next.insert(counts, Some(steps.len()));
                        steps.push(Step {
                            goal,
                            previous: *last,
                        });
                    }
                }
            }
            reached = next;
        }
        attempts.give_up()
    }

    /// Finds a value for each goal of a plan.
    fn fill(&mut self, plan: &[Formula]) -> Answer<Vec<Value>> {
        let mut items = Vec::new();
        for &goal in plan {
            let Found(item) = self.solve(goal)? else {
                return Ok(Impossible);
            };
            items.push(self.copy(&item)?);
        }
        Ok(Found(items))
    }

    /// Finds an array with two equal items. All positions after the prefix are alike, so two of
    /// those are enough to try.
    fn with_repeat(
        &mut self,
        demands: &ArrayDemands,
        shortest: Vec<Formula>,
        atom: Formula,
    ) -> Answer<Vec<Value>> {
        let mut attempts = Attempts::default();
        let mut plan = Found(shortest);
        let enough = demands.prefix as usize + demands.counters.len() + 2;
        while let Found(mut goals) = plan {
            for second in 1..goals.len().min(enough) {
                for first in 0..second {
                    self.spend(1)?;
                    let both = self.formulas.all([goals[first], goals[second]]);
                    if attempts.value_of(self.solve(both)).is_some() {
                        (goals[first], goals[second]) = (both, both);
                        return self.fill(&goals);
                    }
                }
            }
            if goals.len() >= enough {
                break;
            }
            plan = self.plan(demands, goals.len() as u64 + 1)?;
        }
        // With counters there are other plans, which were not tried.
        if demands.counters.is_empty() {
            attempts.give_up()
        } else {
            Err(self.doubt("no array with a repeated item was found", atom))
        }
    }

    /// Finds an array whose items all differ.
    fn distinct(
        &mut self,
        demands: &ArrayDemands,
        plan: &[Formula],
        atom: Formula,
    ) -> Answer<Vec<Value>> {
        // Goals that ask for more than the common one choose first.
        let common = self.formulas.all(demands.rules_at(demands.prefix));
        let mut order: Vec<_> = (0..plan.len()).collect();
        order.sort_by_key(|index| plan[*index] == common);
        let values = self.different(order.iter().map(|index| plan[*index]))?;
        if values.len() == plan.len() {
            let mut items: Vec<_> = order.into_iter().zip(values).collect();
            items.sort_by_key(|(index, _)| *index);
            return Ok(Found(items.into_iter().map(|(_, value)| value).collect()));
        }
        // It is proved impossible only if there are fewer values than places for them.
        let each: Vec<_> = (0..=demands.prefix)
            .map(|index| self.formulas.all(demands.rules_at(index)))
            .collect();
        let mut needs = vec![
            (self.formulas.any(each), plan.len()),
            (common, plan.len().saturating_sub(demands.prefix as usize)),
        ];
        for counter in demands.counters.iter().filter(|counter| counter.holds) {
            needs.push((
                self.formulas.all([needs[0].0, counter.each]),
                counter.bound as usize,
            ));
        }
        for (goal, places) in needs {
            if self.different(std::iter::repeat_n(goal, places))?.len() < places {
                return Ok(Impossible);
            }
        }
        Err(self.doubt("no array of distinct items was found", atom))
    }
}
