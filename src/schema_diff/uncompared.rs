//! Finds changes that no verdict covers, so that they do not pass in silence.

use std::collections::HashSet;

use serde_json::json;

use super::extent::Extents;
use super::fingerprint::Fingerprint;
use super::logic::Side;
use super::usage::Usage;
use super::{DiffFinding, Versions};
use crate::diagnostic::{Fault, Problem, Setting, pointer, text};
use crate::json_schema::load::{Bundle, Malformed};

/// Finds a changed key that is not a keyword but seems to contain schemas, such as `components`.
pub fn changed_group(bundles: Versions<&Bundle>, at: Versions<&str>) -> Option<Problem> {
    let Versions { old, new } = bundles;
    for key in old.groups(at.old).into_iter().chain(new.groups(at.new)) {
        let places = at.map(|at| pointer::child(at, key));
        if old.written(&places.old) != new.written(&places.new) {
            let message = format!(
                "could not be decided: `{}` changed, and is not a keyword of JSON Schema",
                text::brief(key)
            );
            let fault =
                Fault::new(places.new, message).hint("compare each schema in it as FILE#/pointer");
            return Some(new.problem(fault));
        }
    }
    None
}

/// Names a definition that changed or was removed, and that neither root uses. `usage` is NEW's.
pub fn unused_definitions(
    bundles: Versions<&Bundle>,
    usage: &Usage,
    unchanged: &HashSet<String>,
) -> Option<Problem> {
    let mut changed = Vec::new();
    let mut pending = bundles.old.definitions("");
    while let Some((name, at)) = pending.pop() {
        pending.extend(bundles.old.definitions(&at));
        if !unchanged.contains(&at) {
            changed.push((name, at));
        }
    }
    if changed.is_empty() {
        return None;
    }
    let used = [
        usage.reached_from(""),
        Usage::new(&bundles.old.schema).reached_from(""),
    ];
    changed.retain(|(_, at)| !used.iter().any(|used| used.contains(at)));
    let (name, _) = changed.last()?;
    let which = match changed.len() {
        1 => format!("definition `{}`", text::brief(name)),
        count => format!("{count} definitions, such as `{}`,", text::brief(name)),
    };
    let message = format!("the change to {which} is not compared, since the root does not use it");
    Some(
        Problem::with(bundles.new.file(), message)
            .hint("compare each definition too")
            .setting(Setting::AllDefinitions),
    )
}

/// Returns a doubt for each malformed keyword of a collection. One that both versions have is
/// listed once.
pub fn malformed(bundles: Versions<&Bundle>, extents: Option<Extents<'_>>) -> Vec<DiffFinding> {
    let mut seen = HashSet::new();
    let mut findings = Vec::new();
    for side in [Side::New, Side::Old] {
        for Malformed {
            holder,
            problem,
            written,
        } in &bundles.of(side).malformed
        {
            if !seen.insert((&problem.fault.pointer, written)) {
                continue;
            }
            let mut problem = problem.clone();
            problem.fault.message.insert_str(0, "not compared: ");
            let reach = extents.map(|extents| extents.reach(side, holder));
            findings.push(DiffFinding {
                fingerprint: Fingerprint::of_text(&json!([written, reach]).to_string()),
                ..DiffFinding::unknown(problem)
            });
        }
    }
    findings
}
