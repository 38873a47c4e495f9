//! Lines up the subschemas of two versions by the place in a document that they describe, so that
//! moving one into a definition or an `allOf` makes no difference.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::Versions;
use super::likeness::Traits;
use super::limits::{MAX_ALIGNED, MAX_BRANCH_PAIRS};
use super::subjects::Subject;
use crate::diagnostic::pointer;
use crate::json_schema::keywords;
use crate::json_schema::load::Bundle;

/// Two branches that share fewer of their traits, in thousandths, are taken for different ones.
const MIN_LIKENESS: u32 = 400;

/// The pointers of subschemas that apply to one value together. It is empty if a version has none.
pub type Group = Vec<String>;

/// What leads from a subschema to one inside it.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Property(String),
    Definition(String),
    /// One branch of a union.
    Branch,
    /// Any other, as a pointer from the subschema.
    Other(String),
}

/// The subschemas directly inside some, each with its counterparts.
pub type Inner = Vec<(Step, Versions<Group>)>;

/// Calls `visit` for each place under the subjects, with the subschemas there and those inside.
/// It goes on into those that `visit` leaves in the list. Returns false if it stopped at its limit.
pub fn walk(
    bundles: Versions<&Bundle>,
    subjects: &[Subject],
    mut visit: impl FnMut(Versions<&Group>, &mut Inner),
) -> bool {
    let starts = subjects
        .iter()
        .map(|subject| subject.at.as_ref().map(|at| vec![at.clone()]));
    let mut pending = Vec::from_iter(starts);
    let mut seen = HashSet::new();
    let mut visits = 0;
    while let Some(starts) = pending.pop() {
        if !seen.insert(starts.clone()) {
            continue;
        }
        let aligned = Aligned::new(bundles, starts.as_ref());
        let groups = aligned.groups.as_ref();
        let mut inner = aligned.inner(bundles);
        visits += groups.old.len() + groups.new.len() + inner.len();
        if visits > MAX_ALIGNED {
            return false;
        }
        visit(groups, &mut inner);
        pending.extend(inner.into_iter().map(|(_, starts)| starts));
    }
    true
}

/// The subschemas of both versions at one place.
struct Aligned {
    groups: Versions<Group>,
    /// The branches of their unions, if both have some.
    branches: Versions<Group>,
}

impl Aligned {
    /// Adds all that these subschemas apply to the same value through `$ref` and `allOf`.
    fn new(bundles: Versions<&Bundle>, starts: Versions<&Group>) -> Self {
        let sides = bundles.zip(starts);
        let groups = sides.map(|(bundle, starts)| applied(bundle, starts, &["allOf"]));
        let branches = bundles
            .zip(groups.as_ref())
            .map(|(bundle, group)| listed(bundle, group, &["anyOf", "oneOf"]));
        if branches.old.is_empty() == branches.new.is_empty() {
            return Self { groups, branches };
        }
        // What one version says directly, the other says in some branch.
        Self {
            groups: sides
                .map(|(bundle, starts)| applied(bundle, starts, &["allOf", "anyOf", "oneOf"])),
            branches: Versions::default(),
        }
    }

    fn inner(&self, bundles: Versions<&Bundle>) -> Inner {
        let mut by_step = BTreeMap::<Step, Versions<Group>>::new();
        for (step, at) in steps(bundles.old, &self.groups.old) {
            by_step.entry(step).or_default().old.push(at);
        }
        for (step, at) in steps(bundles.new, &self.groups.new) {
            by_step.entry(step).or_default().new.push(at);
        }
        let branches = paired(bundles, self.branches.as_ref()).into_iter();
        let branches = branches.map(|pair| (Step::Branch, pair));
        by_step.into_iter().chain(branches).collect()
    }
}

fn applied(bundle: &Bundle, starts: &Group, lists: &[&str]) -> Group {
    let mut group = Group::new();
    let mut seen = HashSet::new();
    let mut pending = VecDeque::from(starts.clone());
    while let Some(at) = pending.pop_front() {
        if seen.insert(at.clone()) {
            pending.extend(keywords::referent(bundle.node(&at)));
            pending.extend(listed(bundle, std::slice::from_ref(&at), lists));
            group.push(at);
        }
    }
    group
}

/// Returns the subschemas that a group has in the lists under some keywords.
fn listed(bundle: &Bundle, group: &[String], lists: &[&str]) -> Group {
    let mut found = Group::new();
    for at in group {
        let node = bundle.node(at);
        for list in lists {
            let count = node[list].as_array().map_or(0, Vec::len);
            found.extend((0..count).map(|index| format!("{at}/{list}/{index}")));
        }
    }
    found
}

fn steps(bundle: &Bundle, group: &Group) -> Vec<(Step, String)> {
    let mut found = Vec::new();
    for holder in group {
        for inner in keywords::subschemas(bundle.node(holder), "") {
            let at = format!("{holder}{}", inner.at);
            let step = match inner.keyword {
                "allOf" | "anyOf" | "oneOf" => continue,
                _ if bundle.is_copy(&at) => continue,
                "properties" => Step::Property(pointer::last_step(&at)),
                "$defs" | "definitions" => Step::Definition(pointer::last_step(&at)),
                _ => Step::Other(inner.at),
            };
            found.push((step, at));
        }
    }
    found
}

/// Pairs the branches that are equal, and then those that are most alike.
fn paired(bundles: Versions<&Bundle>, branches: Versions<&Group>) -> Vec<Versions<Group>> {
    let mut by_content = HashMap::<&Value, VecDeque<&String>>::new();
    for at in branches.new {
        by_content
            .entry(bundles.new.node(at))
            .or_default()
            .push_back(at);
    }
    let mut new_for = BTreeMap::new();
    for at in branches.old {
        let equal = by_content.get_mut(bundles.old.node(at));
        new_for.extend(equal.and_then(VecDeque::pop_front).map(|new| (at, new)));
    }
    let mut taken = HashSet::<&String>::from_iter(new_for.values().copied());
    let olds = Vec::from_iter(branches.old.iter().filter(|at| !new_for.contains_key(at)));
    let news = Vec::from_iter(branches.new.iter().filter(|at| !taken.contains(at)));
    for (old, new) in most_alike_first(bundles, &olds, &news) {
        if !new_for.contains_key(old) && !have_other_tags(bundles, old, new) && taken.insert(new) {
            new_for.insert(old, new);
        }
    }
    let pair = |old: Option<&String>, new: Option<&String>| {
        Versions { old, new }.map(|at| Vec::from_iter(at.cloned()))
    };
    let kept = branches
        .old
        .iter()
        .map(|old| pair(Some(old), new_for.get(old).copied()));
    let added = news.iter().filter(|new| !taken.contains(*new));
    kept.chain(added.map(|new| pair(None, Some(new)))).collect()
}

/// Whether two branches fix some property to different values.
fn have_other_tags(Versions { old, new }: Versions<&Bundle>, old_at: &str, new_at: &str) -> bool {
    let mut properties = keywords::properties_of(&old.schema, old.node(old_at));
    properties.any(|(name, _)| {
        let tags = [(old, old_at), (new, new_at)]
            .map(|(bundle, at)| keywords::constant_property(&bundle.schema, bundle.node(at), name));
        matches!(tags, [Some(old), Some(new)] if old != new)
    })
}

fn most_alike_first<'a>(
    bundles: Versions<&Bundle>,
    olds: &[&'a String],
    news: &[&'a String],
) -> Vec<(&'a String, &'a String)> {
    if olds.len() == news.len() && olds.len() == 1 || olds.len() * news.len() > MAX_BRANCH_PAIRS {
        return olds.iter().copied().zip(news.iter().copied()).collect();
    }
    let new_traits = Vec::from_iter(news.iter().map(|at| Traits::of(&bundles.new.schema, at)));
    let mut pairs = Vec::new();
    for old in olds {
        let traits = Traits::of(&bundles.old.schema, old);
        for (new, other) in news.iter().zip(&new_traits) {
            pairs.push((traits.likeness(other), *old, *new));
        }
    }
    pairs.retain(|(likeness, ..)| *likeness >= MIN_LIKENESS);
    pairs.sort_by_key(|(likeness, ..)| std::cmp::Reverse(*likeness));
    pairs.into_iter().map(|(_, old, new)| (old, new)).collect()
}
