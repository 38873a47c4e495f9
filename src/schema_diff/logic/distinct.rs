//! Finds values that all differ, for `uniqueItems`.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::answer::Decision::Found;
use super::formula::{Formula, TRUE};
use super::{Doubt, Solver};

impl Solver {
    /// Finds a new value for each goal in turn. It stops early at a goal that has none left.
    pub(super) fn different(
        &mut self,
        goals: impl Iterator<Item = Formula>,
    ) -> Result<Vec<Value>, Doubt> {
        let mut values = Vec::new();
        let mut seen = HashSet::new();
        let mut unused = TRUE;
        let mut excluded = 0;
        for goal in goals {
            // Solving with every earlier value excluded is quadratic, so guess first.
            let Found(first) = self.solve(goal)? else {
                break;
            };
            let mut guesses = [Value::clone(&first)]
                .into_iter()
                .chain(varied(&first, values.len()));
            let mut next = guesses
                .find(|guess| !seen.contains(guess) && self.holds(goal, guess).unwrap_or(false));
            if next.is_none() {
                let used = self.formulas.among(&values[excluded..]);
                (unused, excluded) = (self.formulas.all([unused, !used]), values.len());
                let goal = self.formulas.all([goal, unused]);
                if let Found(value) = self.solve(goal)? {
                    next = Some(Value::clone(&value));
                }
            }
            let Some(next) = next else { break };
            seen.insert(self.copy(&next)?);
            values.push(next);
        }
        Ok(values)
    }
}

/// Guesses some other values, by working a number into one part of the value.
fn varied(value: &Value, number: usize) -> Vec<Value> {
    match value {
        Value::String(text) => {
            let digits = number.to_string();
            let shifted = |first: u8| {
                digits
                    .bytes()
                    .map(|digit| char::from(digit - b'0' + first))
                    .collect::<String>()
            };
            let kept: String = text
                .chars()
                .take(text.chars().count().saturating_sub(digits.len()))
                .collect();
            let ends = [digits.clone(), shifted(b'a'), shifted(b'A')];
            let forms = ends.iter().flat_map(|end| {
                [
                    format!("{text}{end}"),
                    format!("{kept}{end}"),
                    format!("{end}{text}"),
                ]
            });
            forms.map(Value::from).collect()
        }
        Value::Object(members) => {
            let with = |name: &str, member| {
                let mut object = value.clone();
                object[name] = member;
                object
            };
            let changed = members.iter().take(8).flat_map(|(name, member)| {
                varied(member, number)
                    .into_iter()
                    .map(|variant| with(name, variant))
            });
            changed.take(64).chain([with("a", number.into())]).collect()
        }
        Value::Array(items) => vec![[&items[..], &[json!(number)]].concat().into()],
        _ => Vec::from_iter(
            value
                .as_i64()
                .unwrap_or(0)
                .checked_add(number as i64)
                .map(Value::from),
        ),
    }
}
