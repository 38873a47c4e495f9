//! Checks whether a given value meets a formula.

use std::collections::HashSet;

use jsonschema::PatternOptions;
use jsonschema::error::ValidationErrorKind as Kind;
use serde_json::{Value, json};

use super::formula::{Formula, Node, Type};
use super::{Doubt, Solver, formats, fractions, numbers};
use crate::json_schema::load::weight;

/// How much one try of a pattern may backtrack. Each try is charged this much.
const TRY_PATTERN: usize = 20_000;

impl Solver {
    pub fn holds(&mut self, formula: Formula, value: &Value) -> Result<bool, Doubt> {
        let holds = self.deeper(formula, |solver| {
            solver.node_holds(formula.positive(), value)
        })?;
        Ok(holds == formula.is_positive())
    }

    /// Asks the validator about a keyword that cannot be reasoned about.
    fn ask_validator(
        &mut self,
        atom: Formula,
        keyword: &str,
        rule: &str,
        text: &str,
    ) -> Result<bool, Doubt> {
        if keyword == "pattern" {
            let compiling = if self.validators.contains_key(&atom) {
                0
            } else {
                weight::of_pattern(rule)
            };
            self.spend(
                (compiling as usize)
                    .saturating_mul(8)
                    .saturating_add(TRY_PATTERN + 32 * text.len()),
            )?;
        }
        if keyword == "format" && formats::UNTRIED.contains(&rule) {
            return Err(self.doubt("this format is not checked", atom));
        }
        self.spend(text.len())?;
        let validator = self.validators.entry(atom).or_insert_with(|| {
            let options = jsonschema::draft202012::options().should_validate_formats(true);
            let options = options
                .with_pattern_options(PatternOptions::fancy_regex().backtrack_limit(TRY_PATTERN));
            options.build(&json!({ keyword: rule })).ok()
        });
        let text = json!(text);
        match validator
            .as_ref()
            .map(|validator| validator.validate(&text))
        {
            Some(Ok(())) => Ok(true),
            Some(Err(error))
                if matches!(error.kind(), Kind::Pattern { .. } | Kind::Format { .. }) =>
            {
                Ok(false)
            }
            _ => Err(self.doubt("the validator cannot check this", atom)),
        }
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
            (Node::Is(value_type), _) => *value_type == Type::of(value),
            (Node::Truth, _) => *value == true,
            (atom @ (Node::Numbers(_) | Node::Above { .. } | Node::MultipleOf(_)), _) => {
                self.spend(16)?;
                fractions::exact(value).is_some_and(|number| numbers::holds(atom, &number))
            }
            (Node::Words(words), Value::String(text)) => words.contains(text),
            (Node::Length(least), Value::String(text)) => {
                self.spend(text.len() / 64)?;
                text.chars().count() as u64 >= *least
            }
            (Node::Matches(_), Value::String(text)) => self.matches(formula, text)?,
            (
                Node::Opaque {
                    keyword,
                    text: rule,
                },
                Value::String(text),
            ) => self.ask_validator(formula, keyword, rule, text)?,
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
