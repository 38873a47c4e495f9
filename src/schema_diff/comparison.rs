//! What a comparison is asked for, and what it finds.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::{Fault, Problem};
use crate::document::copied_bytes;

/// What a comparison is asked to do beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiffOptions {
    /// Compare each definition with its namesake, even if the root constrains something.
    pub all_definitions: bool,
    /// Assume that no document of OLD uses a name that OLD leaves undeclared and unconstrained.
    pub allows_new_properties: bool,
}

/// The findings in each direction. A direction without findings is proved to be compatible.
#[derive(Debug, Default)]
pub struct Comparison {
    /// Why a document that OLD accepts may be refused by NEW.
    pub backward: Vec<DiffFinding>,
    /// Why a document that NEW accepts may be refused by OLD.
    pub forward: Vec<DiffFinding>,
    /// What the verdicts leave out.
    pub notes: Vec<Problem>,
}

/// The verdict for one direction. Sorting puts the worst last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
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
    /// It is never `Compatible`.
    pub verdict: Compatibility,
    /// What changed or is in doubt, and where.
    pub problem: Problem,
    pub witness: Option<Witness>,
    /// The pointer of the definition that it is about, and that the witness is a document of.
    pub definition: Option<String>,
}

/// A document that the validator accepted under one schema and refused under the other.
#[derive(Clone, Debug)]
pub struct Witness {
    pub document: Value,
    pub refusal: Fault,
}

/// How much memory the witnesses of one direction may still take. A short schema can call for a
/// long one.
pub struct WitnessRoom {
    bytes: u64,
}

impl WitnessRoom {
    pub fn new() -> Self {
        Self { bytes: 32 << 20 }
    }

    /// Whether to keep a witness. The first is always kept.
    pub fn takes(&mut self, document: &Value) -> bool {
        let has_room = self.bytes > 0;
        if has_room {
            self.bytes = self.bytes.saturating_sub(copied_bytes(document));
        }
        has_room
    }
}

impl DiffFinding {
    pub fn breaking(problem: Problem) -> Self {
        Self {
            verdict: Compatibility::Breaking,
            problem,
            witness: None,
            definition: None,
        }
    }

    pub fn unknown(problem: Problem) -> Self {
        Self {
            verdict: Compatibility::Unknown,
            problem,
            witness: None,
            definition: None,
        }
    }
}

impl Compatibility {
    /// The worst of the findings.
    pub(crate) fn of(findings: &[DiffFinding]) -> Self {
        findings
            .iter()
            .map(|finding| finding.verdict)
            .max()
            .unwrap_or(Self::Compatible)
    }
}

impl Comparison {
    pub fn problems_mut(&mut self) -> impl Iterator<Item = &mut Problem> {
        let findings = self.backward.iter_mut().chain(&mut self.forward);
        findings
            .map(|finding| &mut finding.problem)
            .chain(&mut self.notes)
    }

    pub fn both_ways(&mut self, finding: DiffFinding) {
        self.backward.push(finding.clone());
        self.forward.push(finding);
    }

    /// Records that the files with these problems could not be compared. Only the first problem of
    /// each is kept.
    pub fn unusable(&mut self, mut problems: Vec<Problem>) {
        problems.dedup_by(|later, first| later.file == first.file);
        for mut problem in problems {
            problem.fault.message.insert_str(0, "not compared: ");
            self.both_ways(DiffFinding::unknown(problem));
        }
    }
}
