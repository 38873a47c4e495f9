//! Accessors for a contract that several modules need.

use std::collections::HashSet;
use std::hash::Hash;

use super::SchemaRef;
use super::types::contract::{AllowedArtifact, Contract, MAX_CONTRACT_BYTES};
use crate::document::Limits;

pub const CONTRACT_LIMITS: Limits = Limits::strict(MAX_CONTRACT_BYTES);

impl Contract {
    pub fn budget(&self) -> Option<u64> {
        self.context_delta.as_ref()?.token_budget_max
    }

    /// A contract may list a kind several times, and then all of its entries apply.
    pub fn entries_for(&self, kind: &str) -> impl Iterator<Item = &AllowedArtifact> {
        self.artifacts
            .iter()
            .filter(move |artifact| *artifact.kind == kind)
    }

    /// Returns the sections that a kind of payload must have, each once.
    pub fn required_sections(&self, kind: &str) -> Vec<String> {
        let lists = self
            .entries_for(kind)
            .flat_map(|entry| &entry.required_sections);
        each_once(lists.flatten().cloned())
    }

    /// Returns the schemas that a kind of payload must be valid under, each once.
    pub fn schemas(&self, kind: &str) -> Vec<SchemaRef<'_>> {
        each_once(
            self.entries_for(kind)
                .filter_map(|entry| SchemaRef::parse(&entry.schema_ref)),
        )
    }

    pub fn required_handles(&self) -> &[String] {
        let handles = self
            .context_delta
            .as_ref()
            .and_then(|limits| limits.required_handles.as_deref());
        handles.unwrap_or_default()
    }

    /// Returns the kinds of payload, each once.
    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        each_once(self.artifacts.iter().map(|artifact| artifact.kind.as_str())).into_iter()
    }
}

fn each_once<T: Clone + Eq + Hash>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut seen = HashSet::new();
    items.filter(|item| seen.insert(item.clone())).collect()
}
