//! Proves that a subschema accepts every document, as the root of a library of definitions does.

use super::logic::Decision::Impossible;
use super::logic::{Compiled, Solver};
use crate::json_schema::keywords;
use crate::json_schema::load::Bundle;

pub struct Vacuity<'a> {
    bundle: &'a Bundle,
    solver: Solver,
    /// It is made when it is first needed.
    compiled: Option<Compiled>,
}

impl<'a> Vacuity<'a> {
    pub fn of(bundle: &'a Bundle) -> Self {
        Self {
            bundle,
            solver: Solver::default(),
            compiled: None,
        }
    }

    /// Whether it is proved that the subschema at a pointer accepts every document.
    pub fn constrains_nothing(&mut self, at: &str) -> bool {
        let Self {
            bundle,
            solver,
            compiled,
        } = self;
        if keywords::with_referents(&bundle.schema, bundle.node(at))
            .any(|node| node["type"].is_string())
        {
            return false;
        }
        let compiled = compiled.get_or_insert_with(|| Compiled::new(bundle.schema.clone(), None));
        matches!(
            compiled
                .compile(solver, at)
                .and_then(|formula| solver.solve(!formula)),
            Ok(Impossible)
        )
    }

    /// Whether the root holds definitions, and itself constrains nothing.
    pub fn is_library(&mut self) -> bool {
        !self.bundle.definitions("").is_empty() && self.constrains_nothing("")
    }
}
