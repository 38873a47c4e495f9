//! Asks the solver for documents that one version accepts and the other refuses, and has the
//! validator confirm them.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::cause::BreakCause;
use super::fingerprint::Fingerprint;
use super::limits::{MAX_CAUSES, MAX_SOLVERS, MAX_WITNESSES};
use super::logic::Decision::Found;
use super::logic::{Compiled, Doubt, Origin, Side};
use super::losses::Losses;
use super::question::Question;
use super::subjects::Subject;
use super::usage::Usage;
use super::{DiffFinding, Versions, Witness, WitnessRoom, blame, change, disputes, relax};
use crate::diagnostic::{Fault, Setting, pointer};

const TOO_MANY: &str = "only the first ones are listed";

pub fn findings(question: &Question<'_>) -> Vec<DiffFinding> {
    let mut found = FindingList {
        findings: Vec::new(),
        breaks: HashMap::new(),
        latest: None,
        reasons: HashSet::new(),
        doubts: HashSet::new(),
        room: WitnessRoom::new(),
    };
    let none_opaque = HashSet::new();
    let (mut search, mut exact_search) = (None, None);
    let mut solvers = 0;
    for (index, subject) in question.subjects.iter().enumerate() {
        if subject.is_among(question.settled) {
            continue;
        }
        let mut slot = &mut search;
        let mut current = slot.get_or_insert_with(|| BreakSearch::new(question, question.opaque));
        let mut result = current.list_breaks(index, &mut found);
        // An opaque reference can mislead where its two versions describe different parts.
        if result.is_err() && !question.opaque.is_empty() && !current.is_at_a_limit() {
            slot = &mut exact_search;
            current = slot.get_or_insert_with(|| BreakSearch::new(question, &none_opaque));
            result = current.list_breaks(index, &mut found);
        }
        if let Err(doubt) = result {
            found.add_doubt(question, subject, doubt);
        }
        if current.witnesses > MAX_WITNESSES {
            break;
        }
        if current.losses.solver.is_spent() {
            (*slot, solvers) = (None, solvers + 1);
            if found.has_break() || solvers == MAX_SOLVERS {
                found.add_doubt(question, subject, Doubt::spent());
                break;
            }
        } else if question.bundles.new.collection.is_some() {
            current.losses.solver.renew_budget();
        }
    }
    disputes::check(question, &mut found.findings);
    found.findings
}

/// The findings so far, each once.
struct FindingList {
    findings: Vec<DiffFinding>,
    /// The index of each break, by its text.
    breaks: HashMap<String, usize>,
    /// The index of the break that a witness has shown last.
    latest: Option<usize>,
    reasons: HashSet<&'static str>,
    doubts: HashSet<(Side, String, &'static str)>,
    room: WitnessRoom,
}

impl FindingList {
    fn has_break(&self) -> bool {
        !self.breaks.is_empty()
    }

    /// `finding` has no witness yet.
    fn add_break(
        &mut self,
        subject: &Subject,
        finding: DiffFinding,
        document: &Value,
        refusal: &Fault,
    ) {
        let index = *self
            .breaks
            .entry(finding.problem.to_string())
            .or_insert(self.findings.len());
        self.latest = Some(index);
        if let Some(same) = self.findings.get_mut(index) {
            same.fingerprint.merge(finding.fingerprint);
            return;
        }
        let witness = self.room.takes(document).then(|| Witness {
            document: document.clone(),
            refusal: refusal.clone(),
        });
        self.findings.push(DiffFinding {
            witness,
            definition: subject.definition.clone(),
            ..finding
        });
    }

    /// Makes the latest break stand for a cause that no break has been listed for.
    fn widen_latest(&mut self, fingerprint: Fingerprint) {
        let covers_it = |finding: &DiffFinding| finding.fingerprint.covers(&fingerprint);
        if self.findings.iter().any(covers_it) {
            return;
        }
        if let Some(latest) = self.latest.and_then(|index| self.findings.get_mut(index)) {
            latest.fingerprint.merge(fingerprint);
        }
    }

    fn add_doubt(
        &mut self,
        question: &Question<'_>,
        subject: &Subject,
        Doubt { why, origin }: Doubt,
    ) {
        let is_placed = origin.is_some();
        let Origin { side, pointer } = origin.unwrap_or(Origin {
            side: Side::New,
            pointer: subject.at.new.clone(),
        });
        // A doubt without a place adds nothing to one with the same reason.
        let is_new_reason = self.reasons.insert(why);
        let is_new = self.doubts.insert((side, pointer.clone(), why));
        if is_new && (is_placed || is_new_reason) {
            let open = if self.has_break() {
                "may hide further breaks"
            } else {
                "could not be decided"
            };
            let problem = question
                .bundles
                .of(side)
                .problem(Fault::new(pointer, format!("{open}: {why}")));
            self.findings.push(DiffFinding {
                definition: subject.definition.clone(),
                ..DiffFinding::unknown(problem)
            });
        }
    }
}

struct BreakSearch<'a> {
    question: &'a Question<'a>,
    /// The references that it does not look through.
    opaque: &'a HashSet<String>,
    losses: Losses<'a>,
    /// It is made at the first witness.
    relaxed: Option<Relaxed>,
    witnesses: usize,
}

/// The refuser without the rules that have refused a witness, so that the next witness shows
/// another break.
struct Relaxed {
    compiled: Compiled,
    usage: Usage,
}

impl<'a> BreakSearch<'a> {
    fn new(question: &'a Question<'a>, opaque: &'a HashSet<String>) -> Self {
        let schemas = question.bundles.map(|bundle| bundle.schema.clone());
        let losses = Losses::new(
            schemas,
            question.unchanged,
            opaque,
            question.refuser,
            question.new_names,
        );
        Self {
            question,
            opaque,
            losses,
            relaxed: None,
            witnesses: 0,
        }
    }

    fn is_at_a_limit(&self) -> bool {
        self.witnesses > MAX_WITNESSES || self.losses.solver.is_spent()
    }

    /// Finds the breaks in one subject. Returns `Ok` only once it is proved that there are no more.
    fn list_breaks(&mut self, index: usize, found: &mut FindingList) -> Result<(), Doubt> {
        let subject = &self.question.subjects[index];
        let refuser = self.question.refuser;
        let at = subject.at.as_deref();
        let lost = self.losses.formula(at)?;
        loop {
            let mut goal = lost;
            if let Some(Relaxed { compiled, .. }) = &mut self.relaxed {
                let lender = (self.losses.compiled.as_ref().of(!refuser), self.opaque);
                let accepted = compiled.compile_borrowing(
                    &mut self.losses.solver,
                    at.of(refuser),
                    Some(lender),
                )?;
                goal = self.losses.solver.formulas.all([lost, !accepted]);
            }
            let Found(document) = self.losses.solver.solve(goal)? else {
                return Ok(());
            };
            self.witnesses += 1;
            if self.witnesses > MAX_WITNESSES {
                return Err(Doubt::anywhere(TOO_MANY));
            }
            match self.confirm(index, &document) {
                Ok(refusals) => self.list_causes(subject, &document, &refusals, found)?,
                Err(doubt) if self.opaque.is_empty() => {
                    found.add_doubt(self.question, subject, doubt)
                }
                Err(doubt) => return Err(doubt),
            }
            let lifted = self.relax(at, &document)?;
            // These can be more than were listed, since a value of the wrong type shows no other
            // fault until the type is lifted.
            if let Some(extents) = self.question.extents {
                for cause in &lifted {
                    found.widen_latest(extents.of_cause(cause));
                }
            }
        }
    }

    /// Has the validators confirm a witness, and returns the faults for which the refuser refuses
    /// it.
    fn confirm(&self, index: usize, document: &Value) -> Result<Vec<Fault>, Doubt> {
        let Question {
            judges, refuser, ..
        } = *self.question;
        judges.of(!refuser).confirm_valid(index, document)?;
        judges.of(refuser).confirm_invalid(index, document)
    }

    fn list_causes(
        &mut self,
        subject: &Subject,
        document: &Value,
        refusals: &[Fault],
        found: &mut FindingList,
    ) -> Result<(), Doubt> {
        let Question {
            bundles, refuser, ..
        } = *self.question;
        let Losses {
            solver, compiled, ..
        } = &mut self.losses;
        let causes = blame::causes(
            solver,
            compiled.as_ref(),
            refuser,
            subject.at.as_deref(),
            document,
        );
        for cause in &causes {
            let Some(refusal) = nearest_refusal(cause, refusals) else {
                continue;
            };
            let mut problem = change::describe(bundles, cause);
            if change::is_new_optional_property(bundles, cause) {
                if self.losses.is_assumption_partial() {
                    let why = "OLD has too many variants to tell which properties are new";
                    found.add_doubt(self.question, subject, Doubt::anywhere(why));
                    continue;
                }
                if self.question.new_names.is_none() {
                    problem = problem
                        .hint("if no document uses that name yet, allow new properties")
                        .setting(Setting::AllowNewProperties);
                }
            }
            let fingerprint = self.question.extents.map(|extents| extents.of_cause(cause));
            let finding = DiffFinding {
                property: change::property(cause),
                fingerprint: fingerprint.unwrap_or_default(),
                ..DiffFinding::breaking(problem)
            };
            found.add_break(subject, finding, document, refusal);
        }
        // There may be no causes if the solver's budget ran out while looking for them.
        if causes.is_empty()
            && !found.has_break()
            && let Some(refusal) = refusals.first()
        {
            let problem = bundles
                .new
                .problem(Fault::new(&subject.at.new, "this schema changed"));
            found.add_break(subject, DiffFinding::breaking(problem), document, refusal);
        }
        if causes.len() < MAX_CAUSES {
            Ok(())
        } else {
            Err(Doubt::anywhere(TOO_MANY))
        }
    }

    /// Lifts the rules that still refuse a witness, and returns their causes.
    fn relax(&mut self, at: Versions<&str>, document: &Value) -> Result<Vec<BreakCause>, Doubt> {
        let refuser = self.question.refuser;
        let Losses {
            solver, compiled, ..
        } = &mut self.losses;
        let Relaxed {
            compiled: relaxed,
            usage,
        } = self.relaxed.get_or_insert_with(|| {
            let compiled = compiled.as_ref().of(refuser);
            Relaxed {
                compiled: compiled.clone(),
                usage: Usage::new(&compiled.schema),
            }
        });
        let versions = compiled.as_ref().with(refuser, relaxed);
        let mut edited = Vec::new();
        let causes = blame::causes(solver, versions, refuser, at, document);
        for cause in &causes {
            edited.extend(relax::lift(relaxed, compiled.as_ref().of(!refuser), cause));
        }
        if edited.is_empty() {
            solver.spend(0)?;
            return Err(Doubt::anywhere(
                "this break cannot be told apart from others",
            ));
        }
        // `usage` does not know a branch that `lift` has added, so start from the subschemas above
        // each edit.
        let above = edited
            .iter()
            .flat_map(|at| pointer::ancestors(at))
            .map(str::to_owned);
        for at in usage.affected_by(above.collect(), &relaxed.borrowed) {
            relaxed.forget(&at);
        }
        Ok(causes)
    }
}

/// The validator's fault that lies nearest to the part of the witness that the cause is about.
fn nearest_refusal<'a>(cause: &BreakCause, refusals: &'a [Fault]) -> Option<&'a Fault> {
    let part = cause.part();
    let shared_steps = |refusal: &Fault| {
        let place = refusal.full_pointer();
        pointer::ancestors(&place)
            .filter(|above| pointer::below(&part, above).is_some())
            .count()
    };
    refusals
        .iter()
        .min_by_key(|refusal| std::cmp::Reverse(shared_steps(refusal)))
}
