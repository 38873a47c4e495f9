//! Compares two schemas, in both directions.

use serde_json::Value;

use super::judge::Judge;
use super::question::Question;
use super::subjects::{self, Subjects};
use super::usage::Usage;
use super::{Comparison, DiffFinding, DiffOptions, Versions, search, uncompared};
use crate::json::{Fault, Problem, items, members, pointer};
use crate::lint::Bundle;
use crate::schema::logic::Side;

/// Fails if a file is no schema, or cannot be compiled.
pub fn compare(old: &Bundle, new: &Bundle, rules: DiffOptions) -> Result<Comparison, Vec<Problem>> {
    let refusals = Vec::from_iter([old, new].into_iter().filter_map(Bundle::no_schema));
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let (bundles, mut comparison) = (Versions { old, new }, Comparison::default());
    let undefined = Versions::for_each_side(|side| {
        let bundle = bundles.of(side);
        bundle.undefined().map(|fault| bundle.problem(fault))
    });
    match undefined.new.or(undefined.old) {
        Some(_) if old.is_written_like(new) => {}
        Some(problem) => comparison.both_ways(DiffFinding::unknown(problem)),
        None => comparison = compare_defined(bundles, rules)?,
    }
    for findings in [&mut comparison.backward, &mut comparison.forward] {
        if findings.is_empty() {
            findings.extend(rounded(old, new).map(DiffFinding::unknown));
        }
        findings.sort_by_cached_key(|DiffFinding { verdict, problem, .. }| {
            (std::cmp::Reverse(*verdict), problem.file.clone(), problem.fault.position)
        });
    }
    comparison.notes.extend(uncompared::ignored_edit(bundles));
    if old.schema != new.schema {
        let unchecked =
            [new, old].into_iter().find_map(|bundle| Some(bundle.problem(bundle.unchecked_formats()?)));
        comparison.notes.extend(unchecked);
    }
    Ok(comparison)
}

fn compare_defined(bundles: Versions<&Bundle>, rules: DiffOptions) -> Result<Comparison, Vec<Problem>> {
    let Versions { old, new } = bundles;
    let usage = Usage::new(&new.schema);
    let unchanged = usage.unchanged(&new.schema, &old.schema);
    let Subjects { pairs, findings, notes } =
        subjects::choose(bundles, &usage, &unchanged, rules.all_definitions);
    let judge = |side| {
        let subjects = pairs.iter().map(|subject| subject.at.as_deref().of(side));
        Judge::new(bundles.of(side), side, subjects.collect())
    };
    let judges = Versions::for_each_side(judge);
    let judges = Versions { old: &judges.old?, new: &judges.new? };
    let question = |refuser| Question {
        bundles,
        subjects: &pairs,
        unchanged: &unchanged,
        judges,
        refuser,
        // Forward, the documents are NEW's, which do use its new properties.
        allows_new_properties: rules.allows_new_properties && refuser == Side::New,
    };
    let by_refuser = Versions::for_each_side(|refuser| search::findings(&question(refuser)));
    let mut comparison = Comparison { backward: by_refuser.new, forward: by_refuser.old, notes };
    for finding in findings {
        comparison.both_ways(finding);
    }
    Ok(comparison)
}

/// A number past 64 bits, which parsing rounds, if the two texts differ in their long runs of digits.
fn rounded(old: &Bundle, new: &Bundle) -> Option<Problem> {
    let runs = |bundle: &Bundle| {
        let runs = bundle.sources().flat_map(|source| source.bytes.split(|byte| !byte.is_ascii_digit()));
        runs.filter(|run| run.len() >= 19).map(<[u8]>::to_vec).collect::<Vec<_>>()
    };
    let is_large =
        |number: &Value| number.is_f64() && number.as_f64().is_some_and(|own| own.abs() >= 2_f64.powi(63));
    let find = |bundle: &Bundle| {
        let mut keywords = bundle
            .nodes()
            .flat_map(|(at, node)| members(node).map(move |(keyword, value)| (at, keyword, value)));
        let (at, keyword, _) =
            keywords.find(|(.., value)| is_large(value) || items(value).iter().any(is_large))?;
        Some(bundle.problem(Fault::new(
            pointer::child(at, keyword),
            "could not be decided: a number past 64 bits is rounded",
        )))
    };
    (runs(old) != runs(new)).then(|| find(new).or_else(|| find(old)))?
}
