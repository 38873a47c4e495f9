//! The theory of objects. It chooses the required members, then one for each "some member" rule,
//! and then as many more as the minimum size needs.

use std::collections::{BTreeMap, HashSet};
use std::rc::Rc;

use serde_json::{Map, Value};

use super::answer::Decision::{Found, Impossible};
use super::answer::{Answer, Attempts};
use super::formula::{Formula, Node, Type};
use super::solver::Literal;
use super::{Doubt, Solver};

#[derive(Default)]
struct ObjectDemands<'a> {
    least: u64,
    /// The number of members must be below this.
    under: Option<u64>,
    required: Vec<&'a str>,
    /// What the member of each name must meet, if it is there.
    named: BTreeMap<&'a str, Vec<Formula>>,
    /// Each member whose key meets the first formula must meet the second.
    every: Vec<(Formula, Formula)>,
    /// Some member's key and value must meet the two formulas.
    some: Vec<(Formula, Formula)>,
}

/// The members chosen so far, each with its goal.
type Chosen = Vec<(String, Formula)>;

impl Solver {
    pub(super) fn object(&mut self, literals: &[Literal]) -> Answer {
        let mut demands = ObjectDemands::default();
        let mut required = HashSet::new();
        for Literal { node, holds, .. } in literals {
            match (&**node, *holds) {
                (Node::Field(name, rule), holds) => {
                    demands.named.entry(name).or_default().push(rule.is(holds));
                    if holds && required.insert(name) {
                        demands.required.push(name);
                    }
                }
                (&Node::Member { key, value }, true) => demands.some.push((key, value)),
                (&Node::Member { key, value }, false) => demands.every.push((key, !value)),
                (Node::Members(least), true) => demands.least = demands.least.max(*least),
                (Node::Members(under), false) => {
                    demands.under = Some(demands.under.unwrap_or(u64::MAX).min(*under))
                }
                _ => {}
            }
        }
        if demands.under.is_some_and(|under| demands.least >= under) {
            return Ok(Impossible);
        }
        // If one required member can have no value, there is no object, whatever is in doubt about
        // the others.
        let mut chosen = Chosen::new();
        for name in &demands.required {
            let goal = self.goal_of(&demands, name)?;
            if let Ok(Impossible) = self.solve(goal) {
                return Ok(Impossible);
            }
            chosen.push((name.to_string(), goal));
        }
        self.place(&demands, chosen, &demands.some)
    }

    /// Returns everything that the member with this name must meet.
    fn goal_of(&mut self, demands: &ObjectDemands<'_>, name: &str) -> Result<Formula, Doubt> {
        let key = Value::from(name);
        let mut rules = demands.named.get(name).cloned().unwrap_or_default();
        for &(keys, rule) in &demands.every {
            if self.holds(keys, &key)? {
                rules.push(rule);
            }
        }
        Ok(self.formulas.all(rules))
    }

    /// Chooses a member for the first of the `some` rules, and then for the rest.
    /// It tries each name that the demands mention, and then one new name from each class of names
    /// that they tell apart.
    fn place(
        &mut self,
        demands: &ObjectDemands<'_>,
        chosen: Chosen,
        some: &[(Formula, Formula)],
    ) -> Answer {
        if demands
            .under
            .is_some_and(|under| chosen.len() as u64 >= under)
        {
            return Ok(Impossible);
        }
        let Some((&(keys, rule), rest)) = some.split_first() else {
            return self.complete(demands, chosen);
        };
        let try_name = |solver: &mut Self, name: &str| {
            solver.spend(chosen.len())?;
            let mut chosen = chosen.clone();
            let index = match chosen
                .iter()
                .position(|(chosen_name, _)| chosen_name == name)
            {
                Some(index) => index,
                None => {
                    chosen.push((name.into(), solver.goal_of(demands, name)?));
                    chosen.len() - 1
                }
            };
            chosen[index].1 = solver.formulas.all([chosen[index].1, rule]);
            match solver.solve(chosen[index].1) {
                Ok(Impossible) => Ok(Impossible),
                _ => solver.deeper(keys, |solver| solver.place(demands, chosen, rest)),
            }
        };
        let mut attempts = Attempts::default();
        let unnamed = chosen
            .iter()
            .map(|(name, _)| name.as_str())
            .filter(|name| !demands.named.contains_key(name));
        for name in demands.named.keys().copied().chain(unnamed) {
            if self.holds(keys, &name.into())?
                && let Some(found) = attempts.value_of(try_name(self, name))
            {
                return Ok(Found(found));
            }
        }
        let mut untried = keys;
        while let Found(name) = self.new_name(demands, &chosen, untried)? {
            if let Some(found) = attempts.value_of(try_name(self, &name)) {
                return Ok(Found(found));
            }
            untried = self.without_class_of(demands, untried, &name)?;
        }
        attempts.give_up()
    }

    /// Adds members until there are enough, and gives each its value.
    fn complete(&mut self, demands: &ObjectDemands<'_>, mut chosen: Chosen) -> Answer {
        let mut attempts = Attempts::default();
        let mut named = demands.named.keys();
        let mut untried = self.formulas.atom(Node::Is(Type::String));
        while (chosen.len() as u64) < demands.least {
            self.spend(chosen.len())?;
            let (name, is_new) = match named
                .find(|name| chosen.iter().all(|(chosen_name, _)| chosen_name != *name))
            {
                Some(name) => (name.to_string(), false),
                None => match self.new_name(demands, &chosen, untried)? {
                    Found(name) => (name, true),
                    Impossible => return attempts.give_up(),
                },
            };
            let goal = self.goal_of(demands, &name)?;
            if attempts.value_of(self.solve(goal)).is_some() {
                chosen.push((name, goal));
            } else if is_new {
                untried = self.without_class_of(demands, untried, &name)?;
            }
        }
        let mut members = Map::new();
        for (name, goal) in chosen {
            let Found(value) = self.solve(goal)? else {
                return Ok(Impossible);
            };
            members.insert(name, self.copy(&value)?);
        }
        Ok(Found(Rc::new(members.into())))
    }

    /// Finds a name that meets `keys` and is neither mentioned nor chosen. The empty name is the
    /// last resort.
    fn new_name(
        &mut self,
        demands: &ObjectDemands<'_>,
        chosen: &Chosen,
        keys: Formula,
    ) -> Answer<String> {
        let taken = self.formulas.words(
            demands
                .named
                .keys()
                .copied()
                .chain(chosen.iter().map(|(name, _)| name.as_str())),
        );
        for length in [
            self.formulas.atom(Node::Length(1)),
            self.formulas.words([""]),
        ] {
            let goal = self.formulas.all([length, keys, !taken]);
            if let Found(name) = self.solve(goal)? {
                return Ok(Found(name.as_str().unwrap_or_default().into()));
            }
        }
        Ok(Impossible)
    }

    /// Removes from `keys` all the names that every requirement treats as it treats `name`.
    fn without_class_of(
        &mut self,
        demands: &ObjectDemands<'_>,
        keys: Formula,
        name: &str,
    ) -> Result<Formula, Doubt> {
        let mut class = Vec::new();
        for &(key_rule, _) in demands.every.iter().chain(&demands.some) {
            class.push(key_rule.is(self.holds(key_rule, &name.into())?));
        }
        let class = self.formulas.all(class);
        Ok(self.formulas.all([keys, !class]))
    }
}
