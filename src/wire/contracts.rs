//! Accessors for a contract that several modules need.

use super::types::contract::{Contract, MAX_CONTRACT_BYTES};
use crate::document::Limits;

pub const CONTRACT_LIMITS: Limits = Limits::strict(MAX_CONTRACT_BYTES);

impl Contract {
    pub fn budget(&self) -> Option<u64> {
        self.context_delta.as_ref()?.token_budget_max
    }

    /// Returns the sections that a kind of payload must have, each once. A contract may list a kind
    /// several times, and then all of its entries apply.
    pub fn required_sections(&self, kind: &str) -> Vec<String> {
        let mut names = Vec::new();
        for artifact in self
            .artifacts
            .iter()
            .filter(|artifact| *artifact.kind == kind)
        {
            for name in artifact.required_sections.iter().flatten() {
                if !names.contains(name) {
                    names.push(name.clone());
                }
            }
        }
        names
    }

    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.artifacts.iter().map(|artifact| artifact.kind.as_str())
    }
}
