//! Asks the solver for documents that one schema takes and the other refuses, and has the validator confirm them.

use std::collections::HashSet;

use serde_json::Value;

use super::{Comparison, Finding, Versions, Witness, WitnessRoom, change, relax};
use crate::json::{Fault, Problem, pointer};
use crate::lint::keywords::{items, members};
use crate::lint::{Bundle, Checker, weight};
use crate::render::sentence;
use crate::schema::logic::{Doubt, Origin, Side, Solver, compile};

/// Witnesses sought in one direction.
const MOST_WITNESSES: usize = 50;

/// A pattern this heavy may be refused by the validator for its size alone.
const HEAVY: u64 = 50_000;

/// Fails if a file is no schema, or cannot be compiled.
pub fn compare(old: &Bundle, new: &Bundle) -> Result<Comparison, Vec<Problem>> {
    let refusals = Vec::from_iter([old, new].into_iter().filter_map(Bundle::no_schema));
    if !refusals.is_empty() {
        return Err(refusals);
    }
    let mut comparison = Comparison::default();
    let undefined = [new, old].into_iter().find_map(|bundle| Some(bundle.problem(bundle.undefined()?)));
    match undefined {
        Some(_) if old.schema == new.schema && !new.nodes().any(|(_, node)| leaves_dynamically(node)) => {}
        Some(problem) => comparison.both_ways(Finding::unknown(problem)),
        None => {
            let judges = Versions { old: &Judge::new(old, Side::Old)?, new: &Judge::new(new, Side::New)? };
            if old.schema != new.schema {
                let search = |refuser| Search { bundles: Versions { old, new }, judges, refuser }.findings();
                comparison = Comparison { backward: search(Side::New), forward: search(Side::Old) };
            }
        }
    }
    for findings in
        [&mut comparison.backward, &mut comparison.forward].into_iter().filter(|own| own.is_empty())
    {
        findings.extend(rounded(old, new).map(Finding::unknown));
    }
    Ok(comparison)
}

/// Such a reference leads to a file that is not in the bundle.
fn leaves_dynamically(node: &Value) -> bool {
    node["$dynamicRef"].as_str().is_some_and(|target| !target.starts_with('#'))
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

/// The validator for one schema, unless that is too heavy. A proof needs none.
struct Judge {
    checker: Result<Checker, Doubt>,
    /// How many witnesses can be afforded, as each further one needs a validator of its own.
    rounds: usize,
}

impl Judge {
    fn new(bundle: &Bundle, side: Side) -> Result<Self, Vec<Problem>> {
        let (weight, pointer) = weight::of_schema(bundle);
        // Several validators are held at once, so each gets less room.
        let compile = || bundle.checker_within(weight::MOST_PATTERN_BYTES / 2);
        let checker = match (weight <= weight::BUDGET).then(compile) {
            Some(Err(problems)) if weight < HEAVY => return Err(problems),
            Some(Ok(checker)) => Ok(checker),
            _ => Err(Doubt {
                why: "this is too large for the validator to confirm a witness",
                origin: Some(Origin { side, pointer }),
            }),
        };
        Ok(Self { checker, rounds: ((weight::BUDGET / weight.max(1)) as usize).clamp(1, MOST_WITNESSES) })
    }

    fn checker(&self) -> Result<&Checker, Doubt> {
        self.checker.as_ref().map_err(Doubt::clone)
    }
}

/// The search in one direction.
struct Search<'a> {
    bundles: Versions<&'a Bundle>,
    judges: Versions<&'a Judge>,
    /// The schema that must refuse the witnesses.
    refuser: Side,
}

impl Search<'_> {
    fn findings(&self) -> Vec<Finding> {
        let mut findings = Vec::new();
        if let Err(Doubt { why, origin }) = self.collect(&mut findings) {
            let Origin { side, pointer } =
                origin.unwrap_or(Origin { side: Side::New, pointer: String::new() });
            let open = if findings.is_empty() { "could not be decided" } else { "may hide further breaks" };
            let fault = Fault::new(pointer, format!("{open}: {why}"));
            findings.push(Finding::unknown(self.bundles.of(side).problem(fault)));
        }
        findings
    }

    /// Each rule that refuses a witness is lifted, so that the next witness shows another break.
    fn collect(&self, findings: &mut Vec<Finding>) -> Result<(), Doubt> {
        let (source, judge) = (self.bundles.of(!self.refuser), self.judges.of(self.refuser));
        let mut solver = Solver::default();
        let mut formula = |side| compile(&mut solver, &self.bundles.of(side).schema, side);
        // The new schema comes first, so that what both share is placed in it.
        let formulas = Versions { new: formula(Side::New)?, old: formula(Side::Old)? };
        let lost = solver.formulas.all([formulas.of(!self.refuser), !formulas.of(self.refuser)]);
        let (mut goal, mut lifted, mut said) = (lost, None::<Checker>, HashSet::new());
        let mut room = WitnessRoom::new();
        for _ in 0..judge.rounds {
            let Some(document) = solver.solve(goal)? else { return Ok(()) };
            let refusals = self.confirm(&document)?;
            let checker = lifted.as_ref().unwrap_or(judge.checker()?);
            let mut schema = checker.schema().clone();
            for refusal in checker.faults(&document).into_iter().take(MOST_WITNESSES) {
                relax::lift(&mut schema, &source.schema, &refusal, &document);
                // Lifting a rule inside a condition can bring out a fault that the real schema does not find.
                let at = refusal.full_pointer();
                if refusals.iter().any(|real| pointer::below(&at, &real.full_pointer()).is_some()) {
                    let (side, fault) = change::describe(self.bundles, self.refuser, &refusal, &document);
                    if said.insert(sentence::full(&fault)) {
                        let witness = room
                            .takes(&document)
                            .then(|| Witness { document: Value::clone(&document), refusal });
                        findings.push(Finding {
                            witness,
                            ..Finding::breaking(self.bundles.of(side).problem(fault))
                        });
                    }
                }
            }
            let stuck = Doubt::anywhere("this break cannot be told apart from others");
            if schema == *checker.schema() {
                return Err(stuck);
            }
            let rest = compile(&mut solver, &schema, self.refuser)?;
            goal = solver.formulas.all([lost, !rest]);
            lifted = Some(Checker::new(schema).map_err(|_| stuck)?);
        }
        solver.solve(goal)?.map_or(Ok(()), |_| Err(Doubt::anywhere("only the first ones are listed")))
    }

    /// Why the validator refuses the document under one schema, if it takes it under the other.
    fn confirm(&self, document: &Value) -> Result<Vec<Fault>, Doubt> {
        let faults = |side| {
            let faults = self.judges.of(side).checker()?.faults_within_budget(document);
            faults.ok_or(Doubt::anywhere("the validator would take too long to confirm a witness"))
        };
        let (objections, refusals) = (faults(!self.refuser)?, faults(self.refuser)?);
        if objections.is_empty() && !refusals.is_empty() {
            return Ok(refusals);
        }
        let rule = objections.into_iter().find_map(|objection| objection.rule);
        let origin = rule.map(|rule| Origin { side: !self.refuser, pointer: rule.pointer() });
        Err(Doubt { why: "the validator did not confirm the witness that was found", origin })
    }
}
