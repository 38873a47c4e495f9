//! Gives each result of a run to the definition of its test.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use foldhash::HashSet;

use super::definitions::{Definition, Expected};
use super::naming::{Key, Naming, Run};
use super::patterns::Patterns;
use crate::testing::results::{Outcome, TestResult};
use crate::testing::syntax::WILDCARD;

/// What became of one definition.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub passed: usize,
    pub skipped: usize,
    pub failed: usize,
    /// Its title is computed, and fits a result that went to another definition.
    pub may_have_run: bool,
}

impl Tally {
    pub fn add(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Passed => self.passed += 1,
            Outcome::Skipped => self.skipped += 1,
            Outcome::Failed => self.failed += 1,
        }
    }

    pub fn ran(self) -> usize {
        self.passed + self.failed
    }

    pub fn is_reported(self) -> bool {
        self.ran() + self.skipped > 0
    }
}

pub struct Attribution {
    /// For each result, the index of its definition.
    pub owners: Vec<Option<u32>>,
    /// For each definition.
    pub tallies: Vec<Tally>,
}

/// The definitions by their keys. A key is known by a digest with a random seed, to save memory.
#[derive(Default)]
struct Index {
    hasher: RandomState,
    /// Each digest with a definition that has it, sorted.
    takers: Vec<(u64, u32)>,
    scopes: HashSet<String>,
    with_wildcards: HashSet<Key>,
}

impl Index {
    fn of(definitions: &[Definition<'_>], run: &Run<'_>) -> Self {
        let mut index = Self::default();
        for (number, definition) in (0..).zip(definitions) {
            for key in definition.keys(run) {
                index.takers.push((index.hasher.hash_one(&key), number));
                if !index.scopes.contains(&key.scope) {
                    index.scopes.insert(key.scope.clone());
                }
                if key.name.contains(WILDCARD) {
                    index.with_wildcards.insert(key);
                }
            }
        }
        // A definition that may be out of reach takes no result from one that surely is in it.
        let is_unsure = |number: u32| definitions[number as usize].expected != Expected::Surely;
        // Results come sorted with the passes first, and those belong to the tests that must pass.
        index.takers.sort_unstable_by_key(|(digest, number)| {
            let definition = &definitions[*number as usize];
            (
                *digest,
                is_unsure(*number),
                definition.leeway,
                definition.expected,
                *number,
            )
        });
        index
            .takers
            .dedup_by(|next, kept| next.0 == kept.0 && is_unsure(next.1) && !is_unsure(kept.1));
        index
    }

    /// The part of [`Self::takers`] that has a key.
    fn range_of(&self, key: &Key) -> Range<usize> {
        let wanted = self.hasher.hash_one(key);
        let start = self.takers.partition_point(|(digest, _)| *digest < wanted);
        start..self.takers.partition_point(|(digest, _)| *digest <= wanted)
    }
}

/// The definitions that share a key take its results in turn.
pub fn attribute(
    results: &[TestResult],
    definitions: &[Definition<'_>],
    namings: &[&Naming],
    run: &Run<'_>,
) -> Attribution {
    let mut tallies = vec![Tally::default(); definitions.len()];
    if results.is_empty() || definitions.is_empty() {
        return Attribution {
            owners: vec![None; results.len()],
            tallies,
        };
    }
    let index = Index::of(definitions, run);
    let scopes = HashSet::from_iter(index.scopes.iter().map(String::as_str));
    let patterns = Patterns::of(index.with_wildcards.iter());
    let mut turns = vec![0_u32; index.takers.len()];
    let owner_of = |result: &TestResult| {
        let keys = Vec::from_iter(
            namings
                .iter()
                .flat_map(|naming| (naming.keys_of_result)(result, &scopes)),
        );
        let mut ranges = keys.iter().map(|key| index.range_of(key)).enumerate();
        let exact = ranges.find(|(_, range)| !range.is_empty());
        // A computed title that fits the whole name may say more than a test that is named like
        // its group.
        let (closer, to_beat) = match &exact {
            Some((rank, _)) => (&keys[..*rank], Some(keys[*rank].fixed_length())),
            None => (&keys[..], None),
        };
        let mut fitting = closer.iter().map(|key| patterns.fitting(key));
        let fitting = fitting.find(|found| !found.is_empty()).unwrap_or_default();
        let best = fitting
            .first()
            .filter(|key| Some(key.fixed_length()) > to_beat);
        let rivals = fitting.iter().skip(best.is_some().into());
        for rival in rivals.filter(|key| Some(key.fixed_length()) >= to_beat) {
            for (_, other) in &index.takers[index.range_of(rival)] {
                tallies[*other as usize].may_have_run |= result.outcome != Outcome::Skipped;
            }
        }
        let range = match best {
            Some(key) => index.range_of(key),
            None => exact?.1,
        };
        let turn = turns.get_mut(range.start)?;
        let (_, owner) = index.takers[range.start + (*turn as usize).checked_rem(range.len())?];
        *turn += 1;
        tallies[owner as usize].add(result.outcome);
        Some(owner)
    };
    let owners = results.iter().map(owner_of).collect();
    Attribution { owners, tallies }
}
