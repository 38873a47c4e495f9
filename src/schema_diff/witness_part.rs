//! The part of a witness that is being explained.

use serde_json::Value;

use super::cause::Reversal;
use super::logic::Side;
use crate::diagnostic::pointer;

/// A value inside a witness that one version refuses and the other accepts.
#[derive(Clone)]
pub struct WitnessPart<'a> {
    /// The version that refuses it.
    pub side: Side,
    pub value: &'a Value,
    /// Its pointer in the witness.
    pub path: String,
    /// The subschemas that the other version applies to it.
    pub others: Vec<String>,
    pub reversal: Option<Reversal>,
}

impl WitnessPart<'_> {
    /// Returns the part for a member or an item of this one. The caller fills in `others`.
    pub fn inner<'a>(&self, step: impl ToString, value: &'a Value) -> WitnessPart<'a> {
        let path = pointer::child(&self.path, step);
        WitnessPart {
            side: self.side,
            value,
            path,
            others: Vec::new(),
            reversal: self.reversal.clone(),
        }
    }
}
