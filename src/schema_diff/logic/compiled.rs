//! A bundled schema, with the formula of each subschema that has been needed so far.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::compile::{CompileState, Compiler};
use super::formula::{Formula, Side};
use super::{Doubt, Solver, patterns};
use crate::diagnostic::pointer;

/// The formulas belong to one solver, and every method must be given that same one.
#[derive(Clone)]
pub struct Compiled {
    /// It must have a single meaning. After an edit, [`Self::forget`] all that it affects.
    pub schema: Arc<Value>,
    /// The subschemas whose `oneOf` is read as an `anyOf`.
    pub overlapping: HashSet<String>,
    /// The subschemas whose formulas are those of the other version.
    pub borrowed: HashSet<String>,
    side: Option<Side>,
    states: HashMap<String, CompileState>,
    /// The subschemas that were compiled since the last [`Self::share`].
    unshared: Vec<String>,
}

impl Compiled {
    /// `side` is where its doubts are placed, if it is one of the two versions.
    pub fn new(schema: impl Into<Arc<Value>>, side: Option<Side>) -> Self {
        Self {
            schema: schema.into(),
            overlapping: HashSet::new(),
            borrowed: HashSet::new(),
            side,
            states: HashMap::new(),
            unshared: Vec::new(),
        }
    }

    /// Compiles the subschema at a pointer, and all that it applies.
    pub fn compile(&mut self, solver: &mut Solver, at: &str) -> Result<Formula, Doubt> {
        self.compile_borrowing(solver, at, None)
    }

    /// Like [`Self::compile`], but takes the formulas of some subschemas from the other version, if
    /// that has compiled them.
    pub fn compile_borrowing(
        &mut self,
        solver: &mut Solver,
        at: &str,
        lender: Option<(&Self, &HashSet<String>)>,
    ) -> Result<Formula, Doubt> {
        let mut borrow = |at: &str| {
            let (lender, _) = lender.filter(|(_, opaque)| opaque.contains(at))?;
            let state = lender.states.get(at)?.clone();
            self.borrowed.insert(at.into());
            Some(state)
        };
        let mut compiler = Compiler::new(
            solver,
            &self.schema,
            self.side,
            &self.overlapping,
            &mut self.states,
            &mut borrow,
        );
        let formula = compiler.whole(at);
        self.unshared.append(&mut compiler.finished);
        // A formula that was begun may stand on one that will never be finished.
        formula.inspect_err(|_| {
            self.states.clear();
            self.borrowed.clear();
        })
    }

    /// Gives the other version the formulas of the subschemas that are the `same` in both, to save
    /// compiling them twice.
    pub fn share(&mut self, other: &mut Self, same: &HashSet<String>) {
        for at in self.unshared.drain(..).filter(|at| same.contains(at)) {
            if let Some(state) = self.states.get(&at) {
                other.states.entry(at).or_insert_with(|| state.clone());
            }
        }
    }

    pub fn schema_mut(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.schema)
    }

    pub fn forget(&mut self, at: &str) {
        self.states.remove(at);
        self.borrowed.remove(at);
    }

    /// It is null if there is none.
    pub fn node(&self, at: &str) -> &Value {
        pointer::get(&self.schema, at).unwrap_or(&Value::Null)
    }

    /// Returns None if the subschema has not been compiled.
    pub fn formula(&self, at: &str) -> Option<Formula> {
        self.finished(at).map(|(formula, _)| formula)
    }

    /// Returns None if that is in doubt.
    pub fn accepts(&self, solver: &mut Solver, at: &str, value: &Value) -> Option<bool> {
        solver.holds(self.formula(at)?, value).ok()
    }

    /// The keywords of a subschema that certainly refuse the value.
    pub fn refusing_keywords(&self, solver: &mut Solver, at: &str, value: &Value) -> Vec<&str> {
        let mut refusing = Vec::new();
        for (keyword, formula) in self
            .finished(at)
            .into_iter()
            .flat_map(|(_, keywords)| keywords.iter())
        {
            if let Ok(false) = solver.holds(*formula, value) {
                refusing.push(keyword.as_str());
            }
        }
        refusing
    }

    fn finished(&self, at: &str) -> Option<(Formula, &[(String, Formula)])> {
        match self.states.get(at)? {
            CompileState::Finished { formula, keywords } => Some((*formula, keywords)),
            CompileState::Unfinished(_) => None,
        }
    }
}

impl Solver {
    /// Whether an ECMAScript pattern certainly matches a text.
    pub fn is_match(&mut self, pattern: &str, text: &str) -> bool {
        let formula = patterns::formula(&mut self.formulas, pattern);
        self.holds(formula, &text.into()).unwrap_or(false)
    }
}
