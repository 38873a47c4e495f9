//! Searches for a value that meets a formula.

use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;

use super::answer::Decision::{Found, Impossible};
use super::answer::{Answer, Attempts, Doubt};
use super::automata::Automaton;
use super::formula::{FALSE, Formula, Formulas, Node, TRUE, Type};
use super::limits::{MAX_NESTED_CALLS, MAX_STEPS, MAX_STEPS_GIVEN_BACK};

/// An atom that must hold, or must not.
pub struct Literal {
    pub formula: Formula,
    pub node: Rc<Node>,
    pub holds: bool,
}

#[derive(Default)]
pub struct Solver {
    pub formulas: Formulas,
    pub(super) automata: HashMap<Formula, Automaton>,
    pub(super) validators: HashMap<Formula, Option<jsonschema::Validator>>,
    typed: HashMap<(Formula, Type), Formula>,
    answers: HashMap<Formula, Answer>,
    /// The goals that are being solved. The flag is set once an inner answer has assumed that the
    /// goal has no value.
    open: HashMap<Formula, bool>,
    /// The goals for which no value was found, in the order of their answers.
    unsolved: Vec<Formula>,
    depth: usize,
    /// The steps that [`Self::renew_budget`] has given back.
    given_back: u64,
}

/// What is assumed on one path of the search.
#[derive(Clone, Default)]
struct Branch {
    known: HashSet<Formula>,
    atoms: Vec<Formula>,
    /// Disjunctions that are neither met nor split yet.
    clauses: Vec<Formula>,
}

/// A disjunction, and those of its options that are still possible.
type Clause = (Formula, Vec<Formula>);

enum ClauseState {
    Met,
    /// These options are not known to be false.
    Open(Vec<Formula>),
}

/// How a value relates to a set of literals.
enum Fit {
    MeetsAll,
    BreaksOne,
    /// It certainly breaks none, but one could not be decided.
    InDoubt(Doubt),
}

impl Solver {
    pub fn spend(&mut self, steps: usize) -> Result<(), Doubt> {
        self.formulas.work = self.formulas.work.saturating_add(steps as u64);
        if self.is_spent() {
            Err(Doubt::spent())
        } else {
            Ok(())
        }
    }

    pub fn is_spent(&self) -> bool {
        self.formulas.work > MAX_STEPS
    }

    /// Gives back the steps that have been spent, up to a limit, for the next of many subjects.
    pub fn renew_budget(&mut self) {
        let steps = self
            .formulas
            .work
            .min(MAX_STEPS_GIVEN_BACK - self.given_back);
        self.formulas.work -= steps;
        self.given_back += steps;
    }

    pub(super) fn doubt(&self, why: &'static str, about: Formula) -> Doubt {
        Doubt {
            why,
            origin: self.formulas.origins.get(&about.positive()).cloned(),
        }
    }

    /// Runs a nested step. A doubt from it that has no place yet gets that of `about`.
    pub(super) fn deeper<T>(
        &mut self,
        about: Formula,
        step: impl FnOnce(&mut Self) -> Result<T, Doubt>,
    ) -> Result<T, Doubt> {
        if self.depth >= MAX_NESTED_CALLS {
            return Err(self.doubt("the search nests too deeply", about));
        }
        self.depth += 1;
        let result = self.spend(1).and_then(|()| step(self));
        self.depth -= 1;
        result.map_err(|doubt| {
            if doubt.origin.is_none() {
                self.doubt(doubt.why, about)
            } else {
                doubt
            }
        })
    }

    /// Copies a value for a witness, and charges the budget for its size.
    pub(super) fn copy(&mut self, value: &Value) -> Result<Value, Doubt> {
        fn size(value: &Value) -> usize {
            match value {
                Value::String(text) => 8 + text.len() / 8,
                Value::Array(items) => 8 + items.iter().map(size).sum::<usize>(),
                Value::Object(members) => {
                    32 + members
                        .iter()
                        .map(|(key, member)| 8 + key.len() / 8 + size(member))
                        .sum::<usize>()
                }
                _ => 8,
            }
        }
        self.spend(size(value)).map(|()| value.clone())
    }

    pub fn solve(&mut self, goal: Formula) -> Answer {
        if let Some(answer) = self.answers.get(&goal) {
            return answer.clone();
        }
        // This goal is being solved further up. Its smallest value has no part that meets the same
        // goal, so it is safe to assume here that there is none.
        if let Some(was_assumed_empty) = self.open.get_mut(&goal) {
            *was_assumed_empty = true;
            return Ok(Impossible);
        }
        self.open.insert(goal, false);
        let earlier = self.unsolved.len();
        let answer = self.deeper(goal, |solver| {
            let mut attempts = Attempts::default();
            for subject in Type::ALL {
                let typed = solver.typed(goal, subject)?;
                if let Some(value) =
                    attempts.value_of(solver.search(subject, Branch::default(), typed))
                {
                    return Ok(Found(value));
                }
            }
            attempts.give_up()
        });
        // If that assumption turned out to be wrong, the failures that depended on it are void.
        if self.open.remove(&goal) == Some(true) && !matches!(answer, Ok(Impossible)) {
            for dependent in self.unsolved.drain(earlier..) {
                self.answers.remove(&dependent);
            }
        }
        if !matches!(answer, Ok(Found(_))) {
            self.unsolved.push(goal);
        }
        self.answers.insert(goal, answer.clone());
        answer
    }

    /// Simplifies a formula for values of one type.
    fn typed(&mut self, formula: Formula, subject: Type) -> Result<Formula, Doubt> {
        let key = (formula.positive(), subject);
        let typed = match (&*self.formulas.node(formula), self.typed.get(&key)) {
            (_, Some(typed)) => *typed,
            (Node::All(parts), _) => {
                let each = |solver: &mut Self| {
                    parts
                        .iter()
                        .map(|part| solver.typed(*part, subject))
                        .collect()
                };
                let parts: Vec<_> = self.deeper(formula, each)?;
                let typed = self.formulas.all(parts);
                self.typed.insert(key, typed);
                typed
            }
            (Node::Later(slot), _) => self.deeper(formula, |solver| {
                solver.typed(solver.formulas.later[*slot], subject)
            })?,
            (Node::Is(value_type), _) => TRUE.is(*value_type == subject),
            (atom, _) if atom.subject() == Some(subject) => formula.positive(),
            _ => FALSE,
        };
        Ok(typed.is(formula.is_positive()))
    }

    /// Searches for a value of one type that meets `assumption` and everything that the branch has
    /// assumed.
    fn search(&mut self, subject: Type, mut branch: Branch, assumption: Formula) -> Answer {
        let Found(clauses) = self.propagate(&mut branch, assumption)? else {
            return Ok(Impossible);
        };
        let model = self.theory(subject, &branch.atoms);
        let mut violated = None;
        for (clause, options) in clauses {
            match &model {
                Ok(Impossible) => break,
                Ok(Found(value)) if self.holds(clause, value).unwrap_or(false) => {}
                _ => {
                    violated = Some((clause, options));
                    break;
                }
            }
        }
        let Some((clause, options)) = violated else {
            return model;
        };
        branch.clauses.retain(|other| *other != clause);
        let mut attempts = Attempts::default();
        for option in options {
            self.spend(branch.known.len())?;
            if let Some(value) = attempts.value_of(self.deeper(option, |solver| {
                solver.search(subject, branch.clone(), option)
            })) {
                return Ok(Found(value));
            }
        }
        attempts.give_up()
    }

    /// Assumes a formula and everything that follows from it. Returns the clauses that are still
    /// open, those with the fewest options first.
    fn propagate(&mut self, branch: &mut Branch, assumption: Formula) -> Answer<Vec<Clause>> {
        let mut forced = vec![assumption];
        let mut open = Vec::new();
        while !forced.is_empty() {
            while let Some(formula) = forced.pop() {
                if formula == FALSE || branch.known.contains(&!formula) {
                    return Ok(Impossible);
                }
                match &*self.formulas.node(formula) {
                    _ if !branch.known.insert(formula) => {}
                    Node::All(parts) if formula.is_positive() => forced.extend(parts),
                    Node::All(_) => branch.clauses.push(formula),
                    _ => branch.atoms.push(formula),
                }
                self.spend(2)?;
            }
            open.clear();
            for clause in std::mem::take(&mut branch.clauses) {
                let ClauseState::Open(options) = self.state_of(branch, clause)? else {
                    continue;
                };
                match options[..] {
                    [] => return Ok(Impossible),
                    [only] => forced.push(only),
                    _ => {
                        branch.clauses.push(clause);
                        open.push((clause, options));
                    }
                }
            }
        }
        open.sort_by_key(|(_, options)| options.len());
        Ok(Found(open))
    }

    fn state_of(&mut self, branch: &Branch, clause: Formula) -> Result<ClauseState, Doubt> {
        let Node::All(negated) = &*self.formulas.node(clause) else {
            return Ok(ClauseState::Met);
        };
        let mut options = Vec::new();
        for option in negated.iter().map(|part| !*part) {
            if branch.known.contains(&option) {
                return Ok(ClauseState::Met);
            }
            let node = self.formulas.node(option);
            let parts = match &*node {
                Node::All(parts) if option.is_positive() => &parts[..],
                _ => &[],
            };
            self.spend(1 + parts.len())?;
            let is_refuted = |part: &Formula| branch.known.contains(&!*part);
            if !parts.iter().chain([&option]).any(is_refuted) {
                options.push(option);
            }
        }
        Ok(ClauseState::Open(options))
    }

    /// Asks the theory of one type for a value that meets the atoms.
    fn theory(&mut self, subject: Type, atoms: &[Formula]) -> Answer {
        self.spend(4 * atoms.len())?;
        let literal = |&formula: &Formula| Literal {
            formula,
            node: self.formulas.node(formula),
            holds: formula.is_positive(),
        };
        let mut literals: Vec<_> = atoms.iter().map(literal).collect();
        // Formulas are numbered in the order of the schema, so this gives the witness's fields that
        // order too.
        literals.sort_by_key(|literal| literal.formula);
        match subject {
            Type::Null => self.first_fit(&literals, [Value::Null]),
            Type::Boolean => self.first_fit(&literals, [false.into(), true.into()]),
            Type::Number => self.number(&literals),
            Type::String => self.string(&literals),
            Type::Array => self.array(&literals),
            Type::Object => self.object(&literals),
        }
    }

    /// Returns the first of the candidates that meets all the literals.
    pub(super) fn first_fit(
        &mut self,
        literals: &[Literal],
        candidates: impl IntoIterator<Item = Value>,
    ) -> Answer {
        let mut attempts = Attempts::default();
        for candidate in candidates {
            self.spend(4)?;
            match self.fit(literals, &candidate) {
                Fit::MeetsAll => return Ok(Found(Rc::new(candidate))),
                Fit::BreaksOne => {}
                Fit::InDoubt(doubt) => attempts.add_doubt(doubt),
            }
        }
        attempts.give_up()
    }

    fn fit(&mut self, literals: &[Literal], value: &Value) -> Fit {
        let mut first_doubt = None;
        for literal in literals {
            match self.holds(literal.formula, value) {
                Ok(true) => {}
                Ok(false) => return Fit::BreaksOne,
                Err(doubt) => first_doubt = first_doubt.or(Some(doubt)),
            }
        }
        first_doubt.map_or(Fit::MeetsAll, Fit::InDoubt)
    }
}
