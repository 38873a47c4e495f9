//! Finds the branch to blame when an `anyOf` or a `oneOf` refuses what the other version accepts.

use std::collections::HashSet;

use serde_json::Value;

use super::cause::Detail;
use super::likeness::{self, Traits};
use super::logic::{Compiled, Formula, Solver};
use super::witness_part::WitnessPart;
use super::{Versions, counterpart};
use crate::document::items;
use crate::json_schema::keywords::{self, tag_of};

pub enum UnionDifference {
    /// This branch refuses the value, and its counterpart accepts it.
    Within(String),
    /// In a `oneOf`, this branch now accepts the value as another one does, while its counterpart
    /// refuses it.
    Widened { branch: String, counterpart: String },
    /// No branch has a counterpart that explains it.
    Whole(Detail),
}

/// Explains why the union under `keyword`, in the subschema at `at`, refuses the part.
pub fn difference(
    solver: &mut Solver,
    schemas: Versions<&Compiled>,
    at: &str,
    keyword: &str,
    part: &WitnessPart<'_>,
) -> UnionDifference {
    let schema = schemas.of(part.side);
    let other = schemas.of(!part.side);
    let branches = counterpart::branches(schema, at, keyword);
    let mut others = Vec::new();
    for holder in rival_holders(schemas, at, part) {
        others.extend(
            ["anyOf", "oneOf"]
                .into_iter()
                .flat_map(|keyword| counterpart::branches(other, holder, keyword)),
        );
    }
    // Running out of budget needs no handling here: no keyword is then found to refuse, and the
    // blame ends.
    let _ = solver.spend(16 * (branches.len() + others.len()));
    let matcher = BranchMatcher {
        schema,
        other,
        part,
        branches,
        others,
    };
    let accepting = counterpart::accepting_branches(solver, schema, at, keyword, part.value);
    if accepting.is_empty() {
        matcher.without_match(&schema.node(at)[keyword])
    } else {
        matcher.overlap(accepting)
    }
}

/// Returns the subschemas of the other version whose unions may be the counterpart of the one at
/// `at`.
fn rival_holders<'a>(
    schemas: Versions<&Compiled>,
    at: &str,
    part: &'a WitnessPart<'_>,
) -> Vec<&'a str> {
    let has_union = |side, at: &str| {
        ["anyOf", "oneOf"]
            .iter()
            .any(|keyword| schemas.of(side).node(at).get(keyword).is_some())
    };
    let mut holders = Vec::from_iter(
        part.others
            .iter()
            .map(String::as_str)
            .filter(|holder| has_union(!part.side, holder)),
    );
    if holders.contains(&at) {
        holders.retain(|holder| *holder == at || !has_union(part.side, holder));
    } else if holders.len() > 1 && holders.iter().any(|holder| !has_union(part.side, holder)) {
        holders.retain(|holder| !has_union(part.side, holder));
    }
    holders
}

struct BranchMatcher<'a> {
    schema: &'a Compiled,
    other: &'a Compiled,
    part: &'a WitnessPart<'a>,
    /// The branches of the union, and those of the other version's unions at the same value.
    branches: Vec<String>,
    others: Vec<String>,
}

impl BranchMatcher<'_> {
    /// Explains a union in which no branch accepts the value.
    fn without_match(&self, union: &Value) -> UnionDifference {
        let root = &self.schema.schema;
        let value = self.part.value;
        let mut candidates = self.branches.clone();
        if let Some((name, tags)) = tag_of(root, items(union))
            && let Some(tag) = value.get(name)
        {
            let tagged = candidates
                .into_iter()
                .zip(tags)
                .filter(|(_, branch_tag)| *branch_tag == tag);
            candidates = tagged.map(|(branch, _)| branch).collect();
            match &candidates[..] {
                [] => return UnionDifference::Whole(Detail::Variant(name.into())),
                [only] if self.others.len() <= self.branches.len() => {
                    return UnionDifference::Within(only.clone());
                }
                _ => {}
            }
        }
        let is_used_by_other = |branch: &&String| {
            referent(self.schema, branch).is_some_and(|target| self.part.others.contains(&target))
        };
        if let Some(branch) = candidates.iter().find(is_used_by_other) {
            return UnionDifference::Within(branch.clone());
        }
        let fits = |branch: &String| keywords::takes_type(root, self.schema.node(branch), value);
        let (accepting, refusing) = self.others_by_verdict();
        let Some(outermost) = accepting.first() else {
            candidates.retain(fits);
            return match &candidates[..] {
                [only] => UnionDifference::Within(only.clone()),
                _ => UnionDifference::Whole(Detail::Keyword),
            };
        };
        // A branch that the other version has too refuses the value in both, and so is not the
        // cause.
        let mut candidates =
            Identities::new(self.other, &self.others).unmatched(self.schema, candidates);
        candidates.retain(|branch| {
            fits(branch) || self.others.len() == self.branches.len() && accepting.contains(branch)
        });
        let rivals = Identities::new(self.schema, &self.branches).unmatched(self.other, refusing);
        for other_branch in &accepting {
            if let Some(branch) =
                most_alike(self.other, other_branch, self.schema, &candidates, &rivals)
            {
                return UnionDifference::Within(branch);
            }
        }
        UnionDifference::Whole(Detail::Branch(outermost.clone()))
    }

    /// Splits the other version's branches into those that accept the value, and the rest.
    fn others_by_verdict(&self) -> (Vec<String>, Vec<String>) {
        let accepts = |branch: &String| self.part.others.contains(branch);
        self.others.iter().cloned().partition(accepts)
    }

    /// Explains a `oneOf` in which several branches accept the value.
    fn overlap(&self, accepting: Vec<String>) -> UnionDifference {
        let (still_accepting, refusing) = self.others_by_verdict();
        let candidates =
            Identities::new(self.schema, &self.branches).unmatched(self.other, self.others.clone());
        let rivals =
            Identities::new(self.other, &self.others).unmatched(self.schema, self.branches.clone());
        let mut newcomer = None;
        for branch in
            Identities::new(self.other, &still_accepting).unmatched(self.schema, accepting)
        {
            let name = referent(self.schema, &branch);
            let namesake = refusing
                .iter()
                .find(|other_branch| name.is_some() && referent(self.other, other_branch) == name)
                .cloned();
            let by_likeness = || most_alike(self.schema, &branch, self.other, &candidates, &rivals);
            match namesake.or_else(by_likeness) {
                Some(counterpart) if refusing.contains(&counterpart) => {
                    return UnionDifference::Widened {
                        branch,
                        counterpart,
                    };
                }
                Some(_) => {}
                None => newcomer = Some(branch),
            }
        }
        match newcomer {
            Some(branch) if !self.others.is_empty() => {
                UnionDifference::Whole(Detail::Overlap(branch))
            }
            _ => UnionDifference::Whole(Detail::Keyword),
        }
    }
}

/// Finds the candidate in `other` that is most like the branch. Returns None if that candidate is
/// even more like one of the branch's `rivals`.
fn most_alike(
    schema: &Compiled,
    branch: &str,
    other: &Compiled,
    candidates: &[String],
    rivals: &[String],
) -> Option<String> {
    let traits = Traits::of(&schema.schema, branch);
    let mut best = None::<(u32, &String, Traits)>;
    for candidate in candidates {
        if likeness::require_unrelated_names(schema.node(branch), other.node(candidate)) {
            continue;
        }
        let candidate_traits = Traits::of(&other.schema, candidate);
        let likeness = candidate_traits.likeness(&traits);
        if best.as_ref().is_none_or(|(most, ..)| likeness > *most) {
            best = Some((likeness, candidate, candidate_traits));
        }
    }
    let (likeness, candidate, candidate_traits) = best?;
    let is_taken = rivals
        .iter()
        .any(|rival| candidate_traits.likeness(&Traits::of(&schema.schema, rival)) > likeness);
    (!is_taken).then(|| candidate.clone())
}

fn referent(schema: &Compiled, branch: &str) -> Option<String> {
    keywords::referent(schema.node(branch))
}

/// What identifies some branches: their meanings as formulas, and the definitions that they refer
/// to.
struct Identities {
    formulas: HashSet<Formula>,
    referents: HashSet<String>,
}

impl Identities {
    fn new(schema: &Compiled, branches: &[String]) -> Self {
        Self {
            formulas: branches
                .iter()
                .filter_map(|branch| schema.formula(branch))
                .collect(),
            referents: branches
                .iter()
                .filter_map(|branch| referent(schema, branch))
                .collect(),
        }
    }

    /// Keeps only those of the other version's branches that share neither with any of these.
    fn unmatched(&self, other: &Compiled, mut branches: Vec<String>) -> Vec<String> {
        branches.retain(|branch| {
            !other
                .formula(branch)
                .is_some_and(|formula| self.formulas.contains(&formula))
                && !referent(other, branch).is_some_and(|target| self.referents.contains(&target))
        });
        branches
    }
}
