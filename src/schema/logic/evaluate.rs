//! Whether a given value meets a formula.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::formula::{Formula, Node, Type};
use super::{Doubt, Solver, formats, numbers};
use crate::lint::Checker;
use crate::schema::weight;

/// What one try of a pattern is charged. A pattern that backtracks may take a million steps.
const TRY_PATTERN: usize = 20_000;

impl Solver {
    pub(super) fn holds(&mut self, formula: Formula, value: &Value) -> Result<bool, Doubt> {
        let holds = self.deeper(formula, |solver| solver.node_holds(formula.positive(), value))?;
        Ok(holds == formula.is_positive())
    }

    fn node_holds(&mut self, formula: Formula, value: &Value) -> Result<bool, Doubt> {
        Ok(match (&*self.formulas.node(formula), value) {
            (Node::All(parts), _) => {
                for part in parts {
                    if !self.holds(*part, value)? {
                        return Ok(false);
                    }
                }
                true
            }
            (Node::Later(slot), _) => self.holds(self.formulas.later[*slot], value)?,
            (Node::Is(own), _) => *own == Type::of(value),
            (Node::Truth, _) => *value == true,
            (atom @ (Node::Numbers(_) | Node::Above { .. } | Node::MultipleOf(_)), _) => {
                self.spend(16)?;
                numbers::exact(value).is_some_and(|number| numbers::holds(atom, &number))
            }
            (Node::Words(words), Value::String(text)) => words.contains(text),
            (Node::Length(least), Value::String(text)) => {
                self.spend(text.len() / 64)?;
                text.chars().count() as u64 >= *least
            }
            (Node::Matches(_), Value::String(text)) => self.matches(formula, text)?,
            (Node::Opaque { keyword, text: rule }, Value::String(text)) => {
                if *keyword == "pattern" {
                    let compiling =
                        if self.checkers.contains_key(&formula) { 0 } else { weight::of_pattern(rule) };
                    self.spend(
                        (compiling as usize).saturating_mul(8).saturating_add(TRY_PATTERN + 32 * text.len()),
                    )?;
                }
                self.spend(text.len())?;
                let compile = || {
                    Checker::new(json!({ *keyword: rule }))
                        .ok()
                        .filter(|_| !formats::UNTRIED.contains(&&**rule))
                };
                let accepts = self
                    .checkers
                    .entry(formula)
                    .or_insert_with(compile)
                    .as_ref()
                    .map(|own| own.accepts(value));
                accepts.ok_or_else(|| self.doubt("the validator cannot check this", formula))?
            }
            (Node::Item(index, rule), Value::Array(items)) => match items.get(*index as usize) {
                Some(item) => self.holds(*rule, item)?,
                None => false,
            },
            (Node::Items { from, each, least }, Value::Array(items)) => {
                let mut count = 0;
                for item in items.iter().skip(*from as usize) {
                    count += u64::from(count < *least && self.holds(*each, item)?);
                }
                self.spend(items.len() / 16)?;
                count >= *least
            }
            (Node::Repeats, Value::Array(items)) => {
                self.copy(value)?;
                items.iter().collect::<HashSet<_>>().len() < items.len()
            }
            (Node::Field(name, rule), Value::Object(members)) => match members.get(name) {
                Some(member) => self.holds(*rule, member)?,
                None => false,
            },
            (Node::Member { key, value: rule }, Value::Object(members)) => {
                for (name, member) in members {
                    if self.holds(*key, &json!(name))? && self.holds(*rule, member)? {
                        return Ok(true);
                    }
                }
                false
            }
            (Node::Members(least), Value::Object(members)) => members.len() as u64 >= *least,
            _ => false,
        })
    }
}
