//! Builds the formula for the documents that are lost: those that one version accepts and the other
//! refuses.

use std::collections::HashSet;

use serde_json::Value;

use super::Versions;
use super::known_names::KnownNames;
use super::logic::Decision::Impossible;
use super::logic::{Compiled, Doubt, Formula, Side, Solver};

pub struct Losses<'a> {
    pub solver: Solver,
    pub compiled: Versions<Compiled>,
    unchanged: &'a HashSet<String>,
    refuser: Side,
    /// It is set if documents are assumed to use only the names that OLD knows.
    known_names: Option<KnownNames>,
}

impl<'a> Losses<'a> {
    /// `unchanged` are the subschemas that are the same in both.
    pub fn new(
        schemas: Versions<Value>,
        unchanged: &'a HashSet<String>,
        refuser: Side,
        allows_new_properties: bool,
    ) -> Self {
        Self {
            solver: Solver::default(),
            compiled: Versions {
                old: Compiled::new(schemas.old, Some(Side::Old)),
                new: Compiled::new(schemas.new, Some(Side::New)),
            },
            unchanged,
            refuser,
            known_names: allows_new_properties.then(KnownNames::new),
        }
    }

    /// Whether the assumption left some places out, so that a witness may use a new name there.
    pub fn is_assumption_partial(&self) -> bool {
        self.known_names
            .as_ref()
            .is_some_and(|names| !names.is_complete())
    }

    pub fn formula(&mut self, at: Versions<&str>) -> Result<Formula, Doubt> {
        let Versions { old, new } = &mut self.compiled;
        // The new schema comes first, so that a doubt about what both share is placed in it.
        let new_formula = new.compile(&mut self.solver, at.new)?;
        new.share(old, self.unchanged);
        let formulas = Versions {
            old: old.compile(&mut self.solver, at.old)?,
            new: new_formula,
        };
        let mut parts = vec![formulas.of(!self.refuser), !formulas.of(self.refuser)];
        if let Some(known_names) = &mut self.known_names {
            let assumption = known_names.formula(&mut self.solver, &old.schema, at.old)?;
            // If OLD has no document without other names, its documents do use them.
            let assumed_documents = self.solver.formulas.all([formulas.old, assumption]);
            if !matches!(self.solver.solve(assumed_documents), Ok(Impossible)) {
                parts.push(assumption);
            }
        }
        Ok(self.solver.formulas.all(parts))
    }
}
