//! Finds the names of the properties that NEW declares somewhere, and OLD does not declare there.

use std::collections::BTreeSet;

use super::Versions;
use super::alignment::{self, Step};
use super::subjects::Subject;
use crate::json_schema::load::Bundle;

/// If there are too many places, some are left out, which can only report more breaks.
pub fn find(bundles: Versions<&Bundle>, subjects: &[Subject]) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    alignment::walk(bundles, subjects, |_, inner| {
        inner.retain(|(step, starts)| {
            if let Step::Property(name) = step
                && starts.old.is_empty()
            {
                // Forbidding a name does not make it a property.
                if starts.new.iter().any(|at| *bundles.new.node(at) != false) {
                    names.insert(name.clone());
                }
                return false;
            }
            !starts.new.is_empty()
        });
    });
    names
}
