//! Chooses what to compare: the two roots, and perhaps each definition with its namesake.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::usage::Usage;
use super::{Finding, Versions};
use crate::json::{Fault, Problem, pointer, text};
use crate::lint::{Bundle, keywords};
use crate::schema::logic::{Compiled, Solver};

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
    /// Each comes after those that it uses, so that a break is found in the definition that has it.
    pub pairs: Vec<Subject>,
    /// What holds in both directions, without a search.
    pub findings: Vec<Finding>,
    pub notes: Vec<Problem>,
}

/// `usage` is NEW's, and `unchanged` are the subschemas that are the same in OLD.
pub fn choose(
    bundles: Versions<&Bundle>,
    usage: &Usage,
    unchanged: &HashSet<String>,
    all_definitions: bool,
) -> Subjects {
    let (mut subjects, mut libraries) = (Subjects::default(), bundles.map(Libraries::of));
    let root = Versions { old: String::new(), new: String::new() };
    let mut pending = vec![Subject { at: root, definition: None }];
    while let Some(subject) = pending.pop() {
        let is_root = subject.definition.is_none();
        let at = subject.at.as_deref();
        if is_root && all_definitions || libraries.old.is_at(at.old) || libraries.new.is_at(at.new) {
            pending.extend(subjects.namesakes(bundles, at).into_iter().rev());
        } else if is_root {
            subjects.notes.extend(unused_changes(bundles, usage, unchanged));
        } else {
            subjects.findings.extend(changed_without_keywords(bundles, &subject));
        }
        subjects.pairs.push(subject);
    }
    // The root goes last, so that it comes after every definition.
    subjects.pairs.rotate_left(1);
    let starts = Vec::from_iter(subjects.pairs.iter().map(|subject| subject.at.new.clone()));
    let ranks = usage.ranks(&Vec::from_iter(starts.iter().map(String::as_str)));
    subjects.pairs.sort_by_key(|subject| ranks.get(subject.at.new.as_str()).copied());
    subjects
}

impl Subjects {
    /// Pairs the definitions in one subschema by name. One that is only in OLD is a finding.
    fn namesakes(&mut self, bundles: Versions<&Bundle>, at: Versions<&str>) -> Vec<Subject> {
        let successors = bundles.new.definitions(at.new);
        let pointers = HashSet::<&String>::from_iter(successors.iter().map(|(_, at)| at));
        let by_name = HashMap::<&str, &String>::from_iter(successors.iter().map(|(name, at)| (*name, at)));
        let mut pairs = Vec::new();
        for (name, old) in bundles.old.definitions(at.old) {
            // One name can stand both in `$defs` and in `definitions`.
            match pointers.get(&old).or(by_name.get(name)) {
                Some(&new) => {
                    let definition = Some(bundles.new.origin(new).1);
                    pairs.push(Subject { at: Versions { old, new: new.clone() }, definition });
                }
                None => {
                    let fault = Fault::new(&old, format!("definition `{}` was removed", text::brief(name)));
                    let problem = bundles.old.problem(fault.hint("keep it for the schemas that refer to it"));
                    let definition = Some(bundles.old.origin(&old).1);
                    self.findings.push(Finding { definition, ..Finding::breaking(problem) });
                }
            }
        }
        pairs
    }
}

/// Tells which subschemas of a bundle are libraries: they hold definitions, and themselves constrain nothing.
pub struct Libraries<'a> {
    bundle: &'a Bundle,
    solver: Solver,
    /// Made when it is first needed.
    compiled: Option<Compiled>,
}

impl<'a> Libraries<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        Self { bundle, solver: Solver::default(), compiled: None }
    }

    pub fn is_at(&mut self, at: &str) -> bool {
        let Self { bundle, solver, compiled } = self;
        let node = pointer::get(&bundle.schema, at).unwrap_or(&Value::Null);
        let has_one_type =
            keywords::with_referents(&bundle.schema, node).any(|node| node["type"].is_string());
        if has_one_type || bundle.definitions(at).is_empty() {
            return false;
        }
        let compiled = compiled.get_or_insert_with(|| Compiled::new(bundle.schema.clone(), None));
        matches!(compiled.compile(solver, at).and_then(|formula| solver.solve(!formula)), Ok(None))
    }
}

/// A definition without keywords, such as a group of further definitions, would pass for compatible.
fn changed_without_keywords(bundles: Versions<&Bundle>, subject: &Subject) -> Option<Finding> {
    let Versions { old, new } = bundles;
    let node = |bundle: &Bundle, at: &str| bundle.schema.pointer(at).cloned().unwrap_or(Value::Null);
    old.no_schema_at(&subject.at.old)?;
    new.no_schema_at(&subject.at.new)?;
    if node(old, &subject.at.old) == node(new, &subject.at.new) {
        return None;
    }
    let fault = Fault::new(&subject.at.new, "could not be decided: it changed, and holds no schema keyword");
    let problem = new.problem(fault.hint("if it is a group of schemas, compare each as FILE#/pointer"));
    Some(Finding { definition: subject.definition.clone(), ..Finding::unknown(problem) })
}

/// Says so if the verdict leaves out a definition that changed or was removed.
fn unused_changes(bundles: Versions<&Bundle>, usage: &Usage, unchanged: &HashSet<String>) -> Option<Problem> {
    let mut changed = bundles.old.definitions("");
    changed.retain(|(_, at)| !unchanged.contains(at));
    if changed.is_empty() {
        return None;
    }
    let used = [usage.reached_from(""), Usage::new(&bundles.old.schema).reached_from("")];
    changed.retain(|(_, at)| !used.iter().any(|used| used.contains(at)));
    let (name, _) = changed.first()?;
    let which = match changed.len() {
        1 => format!("definition `{}`", text::brief(name)),
        count => format!("{count} definitions, such as `{}`,", text::brief(name)),
    };
    let message = format!("the change to {which} is not compared, since the root does not use it");
    Some(Problem::with(bundles.new.file(), message).hint("pass --definitions to compare each definition"))
}
