//! Checks the rules of a version 2 task that no schema can state: ids and commands are unique,
//! outputs do not overlap, and patterns, expressions and schemas compile.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::pattern_rules::PatternChecker;
use super::patterns::lines;
use super::{expression, schemas};
use crate::delivery::repeats;
use crate::diagnostic::{Fault, Label, pointer, text};
use crate::document::items;
use crate::os::fs::tree_path;
use crate::wire::PartialDocument;
use crate::wire::task_2::{
    Approval, CODES, Changes, Criterion, Data, Expression, File, Run, RunType, Suite, Tests, at,
    field,
};

/// A run's results may be written here, where git does not see them.
pub const REPORTS_DIRECTORY: &str = ".handoff/reports";

/// Checks the well-formed parts of a task that may be invalid, so that one round of fixes is
/// enough.
pub fn task_faults(document: &PartialDocument) -> Vec<Fault> {
    let listed = items(&document.value[field::CRITERIA]);
    let structural = faults_by_criterion(&document.faults);
    let mut criteria = Vec::new();
    let mut has_malformed_run = false;
    for (index, value) in listed.iter().enumerate() {
        let at = pointer::child(at::CRITERIA, index);
        let faults = structural.get(at.as_str()).map_or(&[][..], Vec::as_slice);
        has_malformed_run |= value[field::TYPE] == RunType::Run.to_string() && !faults.is_empty();
        if let Some(criterion) = without_malformed_fields(value, faults) {
            criteria.push((at, criterion));
        }
    }

    let mut faults = repeated_ids(listed);
    let ignore = Vec::from_iter(
        items(&document.value[field::IGNORE])
            .iter()
            .map(|line| line.as_str().unwrap_or_default()),
    );
    let mut patterns = PatternChecker::default();
    faults.extend(patterns.faults(at::IGNORE, &ignore));
    let mut runs = Vec::new();
    for (at, criterion) in &criteria {
        faults.extend(compile_faults(at, criterion, &mut patterns));
        if let Criterion::Run(run) = criterion {
            runs.push((at.as_str(), run));
        }
    }
    faults.extend(repeated_commands(&runs));
    faults.extend(overlapping_outputs(&runs));
    faults.extend(misplaced_results(&runs));
    // A run that is malformed may be the one that writes the report.
    if !runs.is_empty() && !has_malformed_run {
        faults.extend(reports_of_no_run(&criteria, &runs));
    }
    let faulty: HashSet<_> = document.faults.iter().map(Fault::full_pointer).collect();
    faults.retain(|fault| !faulty.contains(&fault.pointer));
    faults
        .into_iter()
        .map(|fault| fault.code(Label::from(CODES.root)))
        .collect()
}

/// Groups faults by the first two steps of their pointers, such as `/criteria/3`.
fn faults_by_criterion(faults: &[Fault]) -> HashMap<&str, Vec<&Fault>> {
    let mut grouped = HashMap::<&str, Vec<&Fault>>::new();
    for fault in faults {
        if let Some(at) =
            pointer::ancestors(&fault.pointer).find(|above| above.matches('/').count() == 2)
        {
            grouped.entry(at).or_default().push(fault);
        }
    }
    grouped
}

/// Reads a criterion without the fields that have faults. Returns None if one of those is required.
fn without_malformed_fields(value: &Value, faults: &[&Fault]) -> Option<Criterion> {
    let mut fields = value.as_object()?.clone();
    for fault in faults {
        // A string that only breaks a pattern is still a string.
        if fault
            .rule
            .as_ref()
            .is_some_and(|rule| rule.keyword == "not" || rule.keyword == "pattern")
        {
            continue;
        }
        // The pointer is /criteria/INDEX/FIELD/…
        if let Some(field) = pointer::steps(&fault.full_pointer()).nth(2) {
            fields.swap_remove(&field);
        }
    }
    Criterion::deserialize(Value::Object(fields)).ok()
}

/// Compiles the patterns, regular expressions and schemas in a criterion, and returns their faults.
fn compile_faults(at: &str, criterion: &Criterion, checker: &mut PatternChecker) -> Vec<Fault> {
    let mut patterns = |field: &str, list| checker.faults(&pointer::child(at, field), &lines(list));
    let expressions = |field: &str, list| expression_faults(&pointer::child(at, field), list);
    match criterion {
        Criterion::Changes(Changes {
            allow,
            deny,
            keep,
            require,
            ..
        }) => [
            patterns(field::ALLOW, allow),
            patterns(field::DENY, deny),
            patterns(field::KEEP, keep),
            patterns(field::REQUIRE, require),
        ]
        .concat(),
        Criterion::Suite(Suite { tests, except, .. }) => [
            patterns(field::TESTS, tests),
            patterns(field::EXCEPT, except),
        ]
        .concat(),
        Criterion::Run(Run { inputs, except, .. })
        | Criterion::Approval(Approval { inputs, except, .. }) => [
            patterns(field::INPUTS, inputs),
            patterns(field::EXCEPT, except),
        ]
        .concat(),
        Criterion::File(File { match_, forbid, .. }) => [
            expressions(field::MATCH, match_),
            expressions(field::FORBID, forbid),
        ]
        .concat(),
        Criterion::Data(data) => schema_faults(at, data),
        Criterion::Tests(_) => Vec::new(),
    }
}

fn expression_faults(at: &str, list: &Option<Vec<Expression>>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (index, source) in list.iter().flatten().enumerate() {
        if let Err(why) = expression::compile(source) {
            let fault = Fault::new(
                pointer::child(at, index),
                format!("is not a regular expression: {why}"),
            );
            faults
                .push(fault.hint("use the syntax of Rust's regex crate, which has no look-around"));
        }
    }
    faults
}

fn schema_faults(at: &str, data: &Data) -> Vec<Fault> {
    let mut faults = Vec::new();
    let assertions_at = pointer::child(at, field::ASSERTIONS);
    for (index, assertion) in data.assertions.iter().enumerate() {
        if let Some(Err(found)) = assertion.schema.as_ref().map(schemas::inline) {
            let schema_at = pointer::item_field(&assertions_at, index, field::SCHEMA);
            faults.extend(found.into_iter().map(|fault| fault.moved_under(&schema_at)));
        }
    }
    faults
}

fn repeated_ids(criteria: &[Value]) -> Vec<Fault> {
    let ids = criteria
        .iter()
        .enumerate()
        .filter_map(|(index, value)| Some((index, value[field::ID].as_str()?.to_lowercase())));
    let mut faults = Vec::new();
    for (index, first) in repeats(ids) {
        let message = format!(
            "repeats the id of {}, or differs from it only in case",
            pointer::child(at::CRITERIA, first)
        );
        faults.push(
            Fault::new(pointer::item_field(at::CRITERIA, index, field::ID), message)
                .hint("give each criterion an id of its own"),
        );
    }
    faults
}

fn repeated_commands(runs: &[(&str, &Run)]) -> Vec<Fault> {
    let repeated = repeats(
        runs.iter()
            .map(|(at, run)| (*at, (&run.command, run.directory()))),
    );
    let fault = |(at, first)| {
        let fault = Fault::new(
            pointer::child(at, field::COMMAND),
            format!("repeats the command of {first}"),
        );
        fault.hint("`handoff run` finds a criterion by its command, so merge the two, or give one another `directory`")
    };
    repeated.into_iter().map(fault).collect()
}

fn overlapping_outputs(runs: &[(&str, &Run)]) -> Vec<Fault> {
    // With a slash at the end, all that lies under a path comes straight after it.
    let mut outputs = BTreeMap::<String, Vec<(&str, String)>>::new();
    for (at, run) in runs {
        let listed = run.output_paths().enumerate();
        let listed = listed.map(|(index, path)| (format!("{}/{index}", field::OUTPUTS), path));
        let report = run.results_path().filter(|path| is_in_reports(path));
        for (field, path) in listed.chain(report.map(|path| (results_path_field(), path))) {
            outputs
                .entry(format!("{path}/"))
                .or_default()
                .push((at, field));
        }
    }
    let mut faults = Vec::new();
    let mut outermost = None::<(&str, &str)>;
    for (path, places) in &outputs {
        for (at, field) in places {
            match outermost {
                Some((top, owner)) if path.starts_with(top) => {
                    if owner != *at {
                        let message = format!(
                            "overlaps `{}`, an output of {owner}",
                            text::brief(top.trim_end_matches('/'))
                        );
                        faults.push(
                            Fault::new(format!("{at}/{field}"), message)
                                .hint("give each run outputs of its own"),
                        );
                    }
                }
                _ => outermost = Some((path, at)),
            }
        }
    }
    faults
}

pub fn is_in_reports(path: &str) -> bool {
    tree_path::is_within(path, REPORTS_DIRECTORY)
}

fn results_path_field() -> String {
    format!("{}/{}", field::RESULTS, field::PATH)
}

fn misplaced_results(runs: &[(&str, &Run)]) -> Vec<Fault> {
    let misplaced = runs.iter().filter(|(_, run)| {
        run.results_path().is_some_and(|path| {
            !is_in_reports(path)
                && !run
                    .output_paths()
                    .any(|output| tree_path::is_within(path, output))
        })
    });
    let fault = |(at, _): &(&str, &Run)| {
        let message = format!("is neither in {REPORTS_DIRECTORY}/ nor within this run's `outputs`");
        Fault::new(format!("{at}/{}", results_path_field()), message)
            .hint("have the command write it there, or add it to the `outputs`")
    };
    misplaced.map(fault).collect()
}

/// In a task that has runs, each JUnit report must be the output of one.
fn reports_of_no_run(criteria: &[(String, Criterion)], runs: &[(&str, &Run)]) -> Vec<Fault> {
    let outputs: Vec<_> = runs
        .iter()
        .flat_map(|(_, run)| run.output_paths())
        .collect();
    let mut faults = Vec::new();
    for (at, criterion) in criteria {
        let Criterion::Tests(Tests { path, .. }) = criterion else {
            continue;
        };
        if !outputs
            .iter()
            .any(|output| tree_path::is_within(path.normal(), output))
        {
            let message = "is not within the `outputs` of a run, so it could be typed by hand";
            let fault = Fault::new(pointer::child(at, field::PATH), message);
            faults.push(fault.hint("add it to the `outputs` of the run that writes it"));
        }
    }
    faults
}
