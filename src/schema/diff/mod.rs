//! Compares two schemas, or two directories of schemas and contracts.

mod change;
mod contracts;
mod counterpart;
mod folders;
mod labels;
mod pair;
mod relax;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use folders::compare as folders;
pub use pair::compare as schemas;

use super::logic::Side;
use crate::json::{Fault, Problem};
use crate::lint::copied_bytes;

/// What stands in the way of compatibility, in each direction. Nothing means that it was proved.
#[derive(Debug, Default)]
pub struct Comparison {
    /// Against "every document valid under OLD is valid under NEW".
    pub backward: Vec<Finding>,
    /// Against the reverse.
    pub forward: Vec<Finding>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It was proved that no document is lost.
    Compatible,
    /// Neither a proof nor a witness was found.
    Unknown,
    /// A witness shows a lost document, or a directory lost something else.
    Breaking,
}

#[derive(Clone, Debug)]
pub struct Finding {
    /// Never `Compatible`.
    pub verdict: Verdict,
    /// What changed or is in doubt, and where.
    pub problem: Problem,
    pub witness: Option<Witness>,
}

/// A document that the validator took under one schema and refused under the other.
#[derive(Clone, Debug)]
pub struct Witness {
    pub document: Value,
    pub refusal: Fault,
}

/// How much memory the witnesses of one direction may still take. A short schema can call for a long one.
struct WitnessRoom {
    bytes: u64,
}

impl WitnessRoom {
    fn new() -> Self {
        Self { bytes: 32 << 20 }
    }

    /// Whether to keep a witness. The first is always kept.
    fn takes(&mut self, document: &Value) -> bool {
        let has_room = self.bytes > 0;
        if has_room {
            self.bytes = self.bytes.saturating_sub(copied_bytes(document));
        }
        has_room
    }
}

impl Finding {
    fn breaking(problem: Problem) -> Self {
        Self { verdict: Verdict::Breaking, problem, witness: None }
    }

    fn unknown(problem: Problem) -> Self {
        Self { verdict: Verdict::Unknown, problem, witness: None }
    }
}

impl Verdict {
    /// The worst of the findings.
    pub fn of(findings: &[Finding]) -> Self {
        findings.iter().map(|finding| finding.verdict).max().unwrap_or(Self::Compatible)
    }
}

impl Comparison {
    fn both_ways(&mut self, finding: Finding) {
        self.backward.push(finding.clone());
        self.forward.push(finding);
    }
}

/// One thing in its two versions.
#[derive(Clone, Copy)]
struct Versions<T> {
    old: T,
    new: T,
}

impl<T: Copy> Versions<T> {
    fn of(self, side: Side) -> T {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }
}

#[cfg(test)]
mod tests;
