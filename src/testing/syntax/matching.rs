//! Finds each old test among the new ones. No new test stands for two.

use std::collections::VecDeque;

use foldhash::{HashMap, HashSet};

use super::node::Node;
use super::outline::Role;
use super::scope::Found;
use super::verdict::Judge;

/// A test that shares less of its words with another is a new one, and not an edit.
const MIN_LIKENESS: f64 = 0.6;

pub struct Matches<'a> {
    pub pairs: Vec<(Found<'a>, Found<'a>)>,
    pub removed: Vec<Found<'a>>,
    pub added: Vec<Found<'a>>,
}

/// What two tests must have in common.
#[derive(Clone, Copy)]
enum Same {
    File,
    Groups,
    Name,
    Code,
    FirstStatement,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Demand {
    Intact,
    Alike,
    Nothing,
}

/// The surest come first, and a test that is intact anywhere comes before one that was edited.
const ROUNDS: &[(&[Same], Demand)] = &[
    (
        &[Same::File, Same::Groups, Same::Name, Same::Code],
        Demand::Intact,
    ),
    (&[Same::File, Same::Groups, Same::Name], Demand::Intact),
    (&[Same::File, Same::Name, Same::Code], Demand::Intact),
    (&[Same::Groups, Same::Name, Same::Code], Demand::Intact),
    (&[Same::File, Same::Code], Demand::Intact),
    (&[Same::Name, Same::Code], Demand::Intact),
    (&[Same::Code], Demand::Intact),
    (&[Same::Name], Demand::Intact),
    (&[Same::File, Same::Groups, Same::Name], Demand::Nothing),
    (&[Same::Name, Same::Code], Demand::Nothing),
    (&[Same::File], Demand::Intact),
    (&[Same::FirstStatement], Demand::Intact),
    (&[Same::Name], Demand::Alike),
    (&[Same::File], Demand::Alike),
    (&[Same::Code], Demand::Alike),
];

impl<'a> Matches<'a> {
    pub fn of(old: Vec<Found<'a>>, new: Vec<Found<'a>>, judge: &Judge) -> Self {
        let mut matches = Self {
            pairs: Vec::new(),
            removed: old,
            added: new,
        };
        for (same, demand) in ROUNDS {
            matches.round(same, |old, new| {
                let is_stand_in = |test: Found<'_>| matches!(test.item.role, Role::StandIn);
                old.scope.sources.budget.spend(10)
                    && is_stand_in(old) == is_stand_in(new)
                    && match demand {
                        // An empty test grows into any other.
                        Demand::Intact
                            if same.len() == 1
                                && is_empty(old)
                                && old.item.name != new.item.name =>
                        {
                            false
                        }
                        Demand::Intact => judge.test(old, new).is_none(),
                        Demand::Alike => !is_empty(old) && likeness(old, new) >= MIN_LIKENESS,
                        Demand::Nothing => true,
                    }
            });
        }
        matches
    }

    fn round(&mut self, same: &[Same], fits: impl Fn(Found<'a>, Found<'a>) -> bool) {
        if self.removed.is_empty() {
            return;
        }
        let mut candidates = HashMap::<Key<'a>, VecDeque<Found<'a>>>::default();
        for test in self.added.drain(..) {
            candidates
                .entry(Key::of(test, same))
                .or_default()
                .push_back(test);
        }
        self.removed.retain(|old| {
            let is_in_budget = |_: &&Found<'_>| !old.scope.sources.budget.is_spent();
            let found = candidates.get_mut(&Key::of(*old, same)).and_then(|alike| {
                let index = alike
                    .iter()
                    .take_while(is_in_budget)
                    .position(|new| fits(*old, *new))?;
                alike.remove(index)
            });
            self.pairs.extend(found.map(|new| (*old, new)));
            found.is_none()
        });
        self.added.extend(candidates.into_values().flatten());
        self.added
            .sort_by_key(|test| (test.path(), std::ptr::from_ref(test.item)));
    }
}

#[derive(Default, PartialEq, Eq, Hash)]
struct Key<'a> {
    file: &'a str,
    groups: Vec<&'a str>,
    name: &'a str,
    code: u64,
}

impl<'a> Key<'a> {
    fn of(test: Found<'a>, same: &[Same]) -> Self {
        let mut key = Self::default();
        for part in same {
            match part {
                Same::File => key.file = test.path(),
                Same::Groups => key.groups = test.scope.file.outline.names_of(test.item.group),
                Same::Name if matches!(test.item.role, Role::StandIn) => {
                    key.name = &test.scope.own().name
                }
                Same::Name => key.name = &test.item.name,
                Same::Code => key.code = test.item.code.digest(),
                Same::FirstStatement => {
                    let first = test
                        .item
                        .code
                        .child("body")
                        .and_then(|body| body.children().first());
                    key.code = first.unwrap_or(&test.item.code).digest();
                }
            }
        }
        key
    }
}

fn is_empty(test: Found<'_>) -> bool {
    let body = test.item.code.child("body");
    test.item.is_test() && body.is_some_and(|body| body.children().is_empty())
}

/// The share of their parts that two tests have in common.
fn likeness(old: Found<'_>, new: Found<'_>) -> f64 {
    let parts =
        |test: Found<'_>| HashSet::<u64>::from_iter(test.item.code.walk().map(Node::digest));
    let (before, after) = (parts(old), parts(new));
    let all = before.len() + after.len();
    old.scope.sources.budget.spend(all);
    (2 * before.intersection(&after).count()) as f64 / all as f64
}
