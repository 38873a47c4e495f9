//! What several stages ask of a contract.

use super::contract::{Contract, MAX_CONTRACT_BYTES};
use crate::json::Limits;

pub const CONTRACT_LIMITS: Limits = Limits::strict(MAX_CONTRACT_BYTES);

impl Contract {
    pub fn budget(&self) -> Option<u64> {
        self.context_delta.as_ref()?.token_budget_max
    }

    pub fn kinds(&self) -> impl Iterator<Item = &str> {
        self.artifacts.iter().map(|artifact| artifact.kind.as_str())
    }
}
