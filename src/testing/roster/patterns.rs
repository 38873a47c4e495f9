//! Finds the computed titles that fit a name.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashMap;

use super::naming::Key;
use crate::testing::limits::Budget;
use crate::testing::syntax::WILDCARD;

pub struct Patterns<'a> {
    /// Each is filed under its scope and the text before its first wildcard.
    by_start: HashMap<&'a str, HashMap<&'a str, Vec<&'a Key>>>,
    start_lengths: BTreeSet<usize>,
    /// Once it is spent nothing fits, so a test counts as absent and never as passed.
    budget: Budget,
}

impl<'a> Patterns<'a> {
    pub fn of(keys: impl Iterator<Item = &'a Key>) -> Self {
        let mut by_start = HashMap::<&str, HashMap<&str, Vec<_>>>::default();
        for key in keys {
            if let Some((start, _)) = key.name.split_once(WILDCARD) {
                by_start
                    .entry(&key.scope)
                    .or_default()
                    .entry(start)
                    .or_default()
                    .push(key);
            }
        }
        Self {
            start_lengths: by_start
                .values()
                .flat_map(HashMap::keys)
                .map(|start| start.len())
                .collect(),
            by_start,
            budget: Budget::new(),
        }
    }

    /// The one that has the most text comes first.
    pub fn fitting(&self, Key { scope, name }: &Key) -> Vec<&'a Key> {
        let starts = self
            .start_lengths
            .range(..=name.len())
            .filter_map(|length| name.get(..*length));
        let mut fitting = Vec::<&'a Key>::new();
        for start in starts {
            let filed = self
                .by_start
                .get(scope.as_str())
                .and_then(|starts| starts.get(start));
            let filed = filed.filter(|filed| self.budget.spend(filed.len()));
            fitting.extend(
                filed
                    .into_iter()
                    .flatten()
                    .filter(|key| fits(&key.name, name)),
            );
        }
        fitting.sort_by_key(|key| (Reverse(key.fixed_length()), &key.name));
        fitting
    }
}

fn fits(pattern: &str, name: &str) -> bool {
    let mut pieces = pattern.split(WILDCARD);
    let (first, last) = (
        pieces.next().unwrap_or_default(),
        pieces.next_back().unwrap_or_default(),
    );
    let middle = name
        .strip_prefix(first)
        .and_then(|rest| rest.strip_suffix(last));
    let rest = middle
        .and_then(|middle| pieces.try_fold(middle, |rest, piece| Some(rest.split_once(piece)?.1)));
    rest.is_some()
}
