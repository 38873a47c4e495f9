//! Finds the branch to blame when an `anyOf` or a `oneOf` refuses what the other version accepts.

use serde_json::Value;

use super::blame::{Detail, Part};
use super::{Versions, counterpart};
use crate::lint::keywords::{self, items, members, strings};
use crate::lint::tag_of;
use crate::schema::logic::{Compiled, Solver};

pub enum Difference {
    /// This branch refuses the value, and its counterpart accepts it.
    Within(String),
    /// This branch accepts the value as another one does, while its counterpart refuses it.
    Widened { branch: String, counterpart: String },
    /// No branch has a counterpart that explains it.
    Whole(Detail),
}

/// The branches of the other version's unions at this value.
#[derive(Default)]
struct OtherBranches {
    accepting: Vec<String>,
    refusing: Vec<String>,
}

pub fn difference(
    solver: &mut Solver,
    schemas: Versions<&Compiled>,
    at: &str,
    keyword: &str,
    part: &Part<'_>,
) -> Difference {
    let (schema, other) = (schemas.of(part.side), schemas.of(!part.side));
    let mut others = OtherBranches::default();
    for holder in &part.others {
        for branch in
            ["anyOf", "oneOf"].into_iter().flat_map(|keyword| counterpart::branches(other, holder, keyword))
        {
            let list =
                if part.others.contains(&branch) { &mut others.accepting } else { &mut others.refusing };
            list.push(branch);
        }
    }
    let matcher = Matcher { schema, other, part, others };
    let accepting = counterpart::accepting_branches(solver, schema, at, keyword, part.value);
    if accepting.is_empty() { matcher.without_match(at, keyword) } else { matcher.overlap(&accepting) }
}

struct Matcher<'a> {
    schema: &'a Compiled,
    other: &'a Compiled,
    part: &'a Part<'a>,
    others: OtherBranches,
}

impl Matcher<'_> {
    fn without_match(&self, at: &str, keyword: &str) -> Difference {
        let (root, value) = (&self.schema.schema, self.part.value);
        let mut candidates = counterpart::branches(self.schema, at, keyword);
        if let Some((name, tags)) = tag_of(root, items(&self.schema.node(at)[keyword]))
            && let Some(tag) = value.get(name)
        {
            let tagged = candidates.into_iter().zip(tags).filter(|(_, own)| *own == tag);
            candidates = tagged.map(|(branch, _)| branch).collect();
            if candidates.is_empty() {
                return Difference::Whole(Detail::Variant(name.into()));
            }
        }
        let is_used_by_other =
            |branch: &&String| self.referent(branch).is_some_and(|own| self.part.others.contains(&own));
        if let Some(branch) = candidates.iter().find(is_used_by_other) {
            return Difference::Within(branch.clone());
        }
        // A branch that is also in the other version, and refuses the value there too, is not the cause.
        let count = candidates.len();
        candidates.retain(|branch| {
            !self
                .others
                .refusing
                .iter()
                .chain(&self.others.accepting)
                .any(|other| self.is_same(branch, other))
        });
        if let Some(twin) = self.twin(&candidates, count) {
            return Difference::Within(twin);
        }
        candidates.retain(|branch| keywords::takes_type(root, self.schema.node(branch), value));
        candidates.sort_by_key(|branch| std::cmp::Reverse(self.likeness(branch)));
        match (&candidates[..], self.others.accepting.last()) {
            ([only], _) => Difference::Within(only.clone()),
            ([best, next, ..], _) if self.likeness(best) > self.likeness(next) => {
                Difference::Within(best.clone())
            }
            ([_, ..], _) | (_, None) => {
                match candidates.iter().find(|branch| self.others.accepting.contains(branch)) {
                    Some(same_place) => Difference::Within(same_place.clone()),
                    None => Difference::Whole(Detail::Keyword),
                }
            }
            ([], Some(_)) => Difference::Whole(Detail::Branch(self.lost_branch(at, keyword))),
        }
    }

    /// The only branch that changed, if it stands where the other version's accepting branch does.
    fn twin(&self, changed: &[String], count: usize) -> Option<String> {
        let is_same_length = count == self.others.accepting.len() + self.others.refusing.len();
        match changed {
            [only] if is_same_length && self.others.accepting.contains(only) => Some(only.clone()),
            _ => None,
        }
    }

    /// Of the other version's accepting branches, the one in the twin of this union, or else the innermost.
    fn lost_branch(&self, at: &str, keyword: &str) -> String {
        let list = format!("{at}/{keyword}");
        let in_twin = self
            .others
            .accepting
            .iter()
            .find(|own| own.rsplit_once('/').is_some_and(|(above, _)| above == list));
        in_twin.or(self.others.accepting.last()).cloned().unwrap_or_default()
    }

    fn overlap(&self, accepting: &[String]) -> Difference {
        let mut newcomers = Vec::new();
        for branch in accepting {
            if self.others.accepting.iter().any(|other| self.is_same(branch, other)) {
                continue;
            }
            let by_name = self.others.refusing.iter().find(|other| self.is_same(branch, other));
            let is_replaced = |other: &&String| {
                let (list, _) = branch.rsplit_once('/').unwrap_or_default();
                let mut siblings =
                    (0..items(self.schema.node(list)).len()).map(|index| format!("{list}/{index}"));
                *other == branch && !siblings.any(|sibling| self.is_same(&sibling, other))
            };
            match by_name.or_else(|| self.others.refusing.iter().find(is_replaced)) {
                Some(counterpart) => {
                    return Difference::Widened { branch: branch.clone(), counterpart: counterpart.clone() };
                }
                None => newcomers.push(branch),
            }
        }
        match newcomers.last() {
            Some(&branch) if !self.others.accepting.is_empty() => {
                Difference::Whole(Detail::Overlap(branch.clone()))
            }
            _ => Difference::Whole(Detail::Keyword),
        }
    }

    fn referent(&self, branch: &str) -> Option<String> {
        keywords::referent(self.schema.node(branch))
    }

    /// Whether a branch means what one of the other version does, or refers to the same definition.
    fn is_same(&self, branch: &str, other: &str) -> bool {
        let referent = self.referent(branch);
        self.schema.formula(branch) == self.other.formula(other)
            || referent.is_some() && referent == keywords::referent(self.other.node(other))
    }

    /// How much a branch is like what accepts the value in the other version.
    fn likeness(&self, branch: &str) -> i64 {
        let mut score = 0;
        let others = || self.part.others.iter().map(|at| self.other.node(at));
        for node in keywords::with_referents(&self.schema.schema, self.schema.node(branch)) {
            for (name, property) in members(&node["properties"]) {
                let is_shared = others().any(|other| other["properties"].get(name).is_some());
                score += if is_shared { 1 } else { -1 };
                // A constant that the value lacks speaks against the branch.
                let constant = property.get("const").or(only_item(&property["enum"]));
                score -= 4 * i64::from(
                    constant.zip(self.part.value.get(name)).is_some_and(|(own, found)| own != found),
                );
            }
            for name in strings(&node["required"]) {
                score += if self.part.value.get(name).is_some() { 1 } else { -1 };
            }
            for keyword in ["title", "description"] {
                score += 4 * i64::from(
                    node[keyword].is_string() && others().any(|other| other[keyword] == node[keyword]),
                );
            }
        }
        score
    }
}

fn only_item(list: &Value) -> Option<&Value> {
    if let [only] = items(list) { Some(only) } else { None }
}
