//! Compares two schemas, or two directories of schemas and contracts.

mod blame;
mod cause;
mod change;
mod contracts;
mod counterpart;
mod disputes;
mod folders;
mod judge;
mod known_names;
mod labels;
mod likeness;
mod losses;
mod pair;
mod relax;
mod search;
mod subjects;
mod uncompared;
mod unions;
mod usage;
mod vacuity;
mod values;

pub use folders::compare as folders;
pub use pair::compare as schemas;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
pub use vacuity::Vacuity;

use super::logic::Side;
use crate::fs::parallel;
use crate::json::{Fault, Problem, copied_bytes};

/// What a comparison is asked to do beyond the usual.
#[derive(Clone, Copy, Default)]
pub struct DiffOptions {
    /// Compare each definition with its namesake, even if the root constrains something.
    pub all_definitions: bool,
    /// Assume that no document of OLD uses a name that OLD leaves undeclared and unconstrained.
    pub allows_new_properties: bool,
}

/// What stands in the way of compatibility, in each direction. Nothing means that it was proved.
#[derive(Debug, Default)]
pub struct Comparison {
    /// Against "every document valid under OLD is valid under NEW".
    pub backward: Vec<DiffFinding>,
    /// Against the reverse.
    pub forward: Vec<DiffFinding>,
    /// What the verdicts leave out.
    pub notes: Vec<Problem>,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Compatibility {
    /// It was proved that no document is lost.
    Compatible,
    /// Neither a proof nor a witness was found.
    Unknown,
    /// A witness shows a lost document, or a directory lost something else.
    Breaking,
}

#[derive(Clone, Debug)]
pub struct DiffFinding {
    /// Never `Compatible`.
    pub verdict: Compatibility,
    /// What changed or is in doubt, and where.
    pub problem: Problem,
    pub witness: Option<Witness>,
    /// The pointer of the definition that it is about, and that the witness is a document of.
    pub definition: Option<String>,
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

impl DiffFinding {
    fn breaking(problem: Problem) -> Self {
        Self { verdict: Compatibility::Breaking, problem, witness: None, definition: None }
    }

    fn unknown(problem: Problem) -> Self {
        Self { verdict: Compatibility::Unknown, problem, witness: None, definition: None }
    }
}

impl Compatibility {
    /// The worst of the findings.
    pub fn of(findings: &[DiffFinding]) -> Self {
        findings.iter().map(|finding| finding.verdict).max().unwrap_or(Self::Compatible)
    }
}

impl Comparison {
    fn both_ways(&mut self, finding: DiffFinding) {
        self.backward.push(finding.clone());
        self.forward.push(finding);
    }

    /// Nothing can be said of a file with these problems. The first of each file stands for the rest.
    fn unusable(&mut self, mut problems: Vec<Problem>) {
        problems.dedup_by(|later, first| later.file == first.file);
        for mut problem in problems {
            problem.fault.message.insert_str(0, "not compared: ");
            self.both_ways(DiffFinding::unknown(problem));
        }
    }
}

/// One thing in its two versions.
#[derive(Clone, Copy)]
struct Versions<T> {
    old: T,
    new: T,
}

impl<T> Versions<T> {
    fn of(self, side: Side) -> T {
        match side {
            Side::Old => self.old,
            Side::New => self.new,
        }
    }

    /// The same, with one version replaced.
    fn with(self, side: Side, version: T) -> Self {
        match side {
            Side::Old => Self { old: version, ..self },
            Side::New => Self { new: version, ..self },
        }
    }

    fn map<U>(self, convert: impl Fn(T) -> U) -> Versions<U> {
        Versions { old: convert(self.old), new: convert(self.new) }
    }

    fn as_ref(&self) -> Versions<&T> {
        Versions { old: &self.old, new: &self.new }
    }
}

impl<T: Send> Versions<T> {
    /// Makes the two at once.
    fn for_each_side(make: impl Fn(Side) -> T + Sync) -> Self {
        let (old, new) = parallel::join_with_deep_stack(|| make(Side::Old), || make(Side::New));
        Self { old, new }
    }
}

impl Versions<String> {
    fn as_deref(&self) -> Versions<&str> {
        self.as_ref().map(String::as_str)
    }
}

#[cfg(test)]
mod tests;
