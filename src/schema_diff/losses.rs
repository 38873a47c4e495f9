//! Builds the formula for the documents that are lost: those that one version accepts and the other
//! refuses.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use serde_json::Value;

use super::Versions;
use super::known_names::KnownNames;
use super::logic::{Compiled, Doubt, Formula, Side, Solver};

pub struct Losses<'a> {
    pub solver: Solver,
    pub compiled: Versions<Compiled>,
    unchanged: &'a HashSet<String>,
    opaque: &'a HashSet<String>,
    refuser: Side,
    /// It is set if documents are assumed not to use the names that only NEW knows.
    known_names: Option<KnownNames<'a>>,
}

impl<'a> Losses<'a> {
    /// `unchanged` are the subschemas that are the same in both, and `opaque` the references that
    /// are not looked through.
    pub fn new(
        schemas: Versions<Arc<Value>>,
        unchanged: &'a HashSet<String>,
        opaque: &'a HashSet<String>,
        refuser: Side,
        new_names: Option<&BTreeSet<String>>,
    ) -> Self {
        Self {
            solver: Solver::default(),
            known_names: new_names.map(|names| KnownNames::new(names, opaque)),
            compiled: Versions {
                old: Compiled::new(schemas.old, Some(Side::Old)),
                new: Compiled::new(schemas.new, Some(Side::New)),
            },
            unchanged,
            opaque,
            refuser,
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
        // NEW comes first, so that a doubt about what both share is placed in it, unless it must
        // borrow from OLD.
        let (first_side, first, second) = match self.refuser {
            Side::New if !self.opaque.is_empty() => (Side::Old, old, new),
            _ => (Side::New, new, old),
        };
        let formula = first.compile(&mut self.solver, at.of(first_side))?;
        first.share(second, self.unchanged);
        let lender = Some((&*first, self.opaque));
        let other = second.compile_borrowing(&mut self.solver, at.of(!first_side), lender)?;
        let formulas = match first_side {
            Side::Old => Versions {
                old: formula,
                new: other,
            },
            Side::New => Versions {
                old: other,
                new: formula,
            },
        };
        let mut parts = vec![formulas.of(!self.refuser), !formulas.of(self.refuser)];
        if let Some(known_names) = &mut self.known_names {
            parts.push(known_names.formula(&mut self.solver, &self.compiled.old.schema, at.old)?);
        }
        Ok(self.solver.formulas.all(parts))
    }
}
