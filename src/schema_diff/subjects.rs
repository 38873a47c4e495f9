//! Chooses the pairs of subschemas to compare: the two roots, and perhaps each definition with the
//! one of the same name.

use std::collections::{HashMap, HashSet};

use super::usage::Usage;
use super::{DiffFinding, Vacuity, Versions, uncompared};
use crate::diagnostic::{Fault, Problem, text};
use crate::json_schema::load::Bundle;

/// One subschema in its two versions.
pub struct Subject {
    /// Its pointer into each bundle.
    pub at: Versions<String>,
    /// Its pointer in NEW's file, unless it is the root.
    pub definition: Option<String>,
}

impl Subject {
    /// Whether it has one pointer in both versions, and that is among these.
    pub fn is_among(&self, pointers: &HashSet<String>) -> bool {
        self.at.old == self.at.new && pointers.contains(&self.at.new)
    }
}

#[derive(Default)]
pub struct Subjects {
    /// Each comes after those that it uses, so that a break is found in the definition that has
    /// it.
    pub pairs: Vec<Subject>,
    /// What holds in both directions, without a search.
    pub findings: Vec<DiffFinding>,
    pub notes: Vec<Problem>,
}

/// `usage` is NEW's, and `unchanged` are the subschemas that are the same in OLD.
pub fn choose(
    bundles: Versions<&Bundle>,
    usage: &Usage,
    unchanged: &HashSet<String>,
    all_definitions: bool,
) -> Subjects {
    let mut subjects = Subjects::default();
    let mut vacuity = bundles.map(Vacuity::of);
    let mut compares_definitions = all_definitions
        || bundles.new.collection.is_some()
        || vacuity.old.is_library()
        || vacuity.new.is_library();
    if !compares_definitions {
        subjects
            .notes
            .extend(uncompared::unused_definitions(bundles, usage, unchanged));
    } else if let Some(problem) = bundles
        .new
        .undefined_for_definitions()
        .or_else(|| bundles.old.undefined_for_definitions())
    {
        subjects.findings.push(DiffFinding::unknown(problem));
        compares_definitions = false;
    }
    let root = Versions {
        old: String::new(),
        new: String::new(),
    };
    let mut pending = vec![Subject {
        at: root,
        definition: None,
    }];
    while let Some(subject) = pending.pop() {
        let at = subject.at.as_deref();
        if compares_definitions {
            pending.extend(subjects.pair_definitions(bundles, at).into_iter().rev());
        }
        // Such a subschema would be compatible whatever became of the schemas in it.
        if let Some(problem) = uncompared::changed_group(bundles, at)
            && vacuity.old.constrains_nothing(at.old)
        {
            subjects.findings.push(DiffFinding {
                definition: subject.definition.clone(),
                ..DiffFinding::unknown(problem)
            });
        }
        subjects.pairs.push(subject);
    }
    // The root goes last, so that it comes after every definition.
    subjects.pairs.rotate_left(1);
    let starts = Vec::from_iter(subjects.pairs.iter().map(|subject| subject.at.new.clone()));
    let ranks = usage.ranks(&Vec::from_iter(starts.iter().map(String::as_str)));
    subjects
        .pairs
        .sort_by_key(|subject| ranks.get(subject.at.new.as_str()).copied());
    subjects
}

impl Subjects {
    /// Pairs the definitions in one subschema by place, and the rest by name. One without a match
    /// is a finding.
    fn pair_definitions(&mut self, bundles: Versions<&Bundle>, at: Versions<&str>) -> Vec<Subject> {
        let olds = bundles.old.definitions(at.old);
        let news = bundles.new.definitions(at.new);
        // The subschema itself may have moved, so places count from it.
        let old_places =
            HashSet::<_>::from_iter(olds.iter().filter_map(|(_, old)| old.strip_prefix(at.old)));
        let (mut by_place, mut by_name) = (HashMap::new(), HashMap::<&str, Vec<&String>>::new());
        for (name, new) in &news {
            if let Some(place) = new.strip_prefix(at.new)
                && old_places.contains(place)
            {
                by_place.insert(place, new);
            } else {
                by_name.entry(name).or_default().push(new);
            }
        }
        let mut pairs = Vec::new();
        for (name, old) in &olds {
            let matches = match old
                .strip_prefix(at.old)
                .and_then(|place| by_place.get(place))
            {
                Some(&new) => vec![new],
                None => by_name.get(name.as_str()).cloned().unwrap_or_default(),
            };
            if let [new] = *matches {
                let definition = Some(bundles.new.origin(new).1);
                pairs.push(Subject {
                    at: Versions {
                        old: old.clone(),
                        new: new.clone(),
                    },
                    definition,
                });
            } else {
                self.findings
                    .push(unmatched(bundles.old, name, old, matches.len()));
            }
        }
        pairs
    }
}

/// Returns the finding for a definition of OLD when NEW has none of that name, or several.
fn unmatched(old: &Bundle, name: &str, at: &str, matches: usize) -> DiffFinding {
    let name = text::brief(name);
    let finding = if matches == 0 {
        let fault = Fault::new(at, format!("definition `{name}` was removed"));
        DiffFinding::stated(old.problem(fault.hint("keep it for those who use it")))
    } else {
        let message = format!(
            "could not be decided: definition `{name}` moved, and NEW has {matches} of that name"
        );
        DiffFinding::unknown(
            old.problem(Fault::new(at, message).hint("compare it as FILE#/pointer")),
        )
    };
    DiffFinding {
        definition: Some(old.origin(at).1),
        ..finding
    }
}
