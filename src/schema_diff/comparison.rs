//! What a comparison is asked for, and what it finds.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Versions;
use super::fingerprint::Fingerprint;
use super::logic::Side;
use crate::diagnostic::{Fault, Problem};
use crate::document::copied_bytes;
use crate::json_schema::load::{Bundle, SchemaOptions};
use crate::os::fs;

/// What a comparison is asked to do beyond the usual.
#[derive(Clone, Copy, Debug, Default)]
pub struct DiffOptions {
    /// Compare each definition with its namesake, even if the root constrains something.
    pub all_definitions: bool,
    /// Assume that no document of OLD uses a name that only NEW declares, unless OLD constrains it.
    pub allows_new_properties: bool,
    /// Give each break its fingerprint, which takes time, and which only a baseline needs.
    pub takes_fingerprints: bool,
    pub schema: SchemaOptions,
}

impl DiffOptions {
    pub(super) fn for_loading(self) -> SchemaOptions {
        SchemaOptions {
            opens_collections: true,
            ..self.schema
        }
    }
}

/// One side of a comparison, as the caller named it.
#[derive(Debug, Default)]
pub enum Compared {
    #[default]
    Bytes,
    File(PathBuf),
    Directory(PathBuf),
}

impl Compared {
    pub fn is(&self, file: &Path) -> bool {
        matches!(self, Self::File(path) if path == file)
    }

    /// The name of the file, unless it is a pipe.
    pub fn lasting_name(&self) -> Option<&Path> {
        let Self::File(path) = self else { return None };
        let is_pipe = path.starts_with("/dev") || path.starts_with("/proc") || path == "<stdin>";
        path.file_name().map(Path::new).filter(|_| !is_pipe)
    }

    /// The directory from which its references start.
    pub fn directory(&self) -> &Path {
        match self {
            Self::Bytes => Path::new(""),
            Self::File(path) => path.parent().unwrap_or(path),
            Self::Directory(path) => path,
        }
    }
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
    pub paths: Versions<Compared>,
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
    /// The name of the property, if the change is that it came, went or became required.
    pub property: Option<String>,
    pub fingerprint: Fingerprint,
    /// Whether a baseline lists it.
    pub is_accepted: bool,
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
            ..Self::unknown(problem)
        }
    }

    /// A break that has no witness. Its message is its fingerprint, unless a name in it was cut
    /// short: two breaks could then read alike, so the caller must give it another.
    pub fn stated(problem: Problem) -> Self {
        let mut finding = Self::breaking(problem);
        let message = &finding.problem.fault.message;
        if !message.contains('…') {
            finding.fingerprint = Fingerprint::of_text(message);
        }
        finding
    }

    /// The file that it lies in, if that is one which the compared schemas refer to.
    pub(super) fn referred_file(&self, bundles: Versions<&Bundle>) -> Option<&Path> {
        let file = self.problem.file.as_deref()?;
        (file != bundles.old.file() && file != bundles.new.file()).then_some(file)
    }

    pub fn unknown(problem: Problem) -> Self {
        Self {
            verdict: Compatibility::Unknown,
            problem,
            witness: None,
            definition: None,
            property: None,
            fingerprint: Fingerprint::default(),
            is_accepted: false,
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

    pub(super) fn findings_mut(&mut self) -> impl Iterator<Item = &mut DiffFinding> {
        self.backward.iter_mut().chain(&mut self.forward)
    }

    /// The findings of the direction in which this version is the one that refuses.
    pub(super) fn against(&mut self, refuser: Side) -> &mut Vec<DiffFinding> {
        match refuser {
            Side::New => &mut self.backward,
            Side::Old => &mut self.forward,
        }
    }

    pub fn extend(&mut self, other: Self) {
        self.backward.extend(other.backward);
        self.forward.extend(other.forward);
        self.notes.extend(other.notes);
    }

    /// Keeps each finding and note once. A change in a shared file is found for each schema or
    /// contract that uses it, under each spelling of its path.
    pub fn merge_repeats(&mut self) {
        let identity = |problem: &Problem| {
            let file = problem.file.as_deref().map(fs::normalise);
            Problem {
                file,
                ..problem.clone()
            }
            .to_string()
        };
        for findings in [&mut self.backward, &mut self.forward] {
            let mut places = HashMap::new();
            for finding in std::mem::take(findings) {
                let place = *places
                    .entry(identity(&finding.problem))
                    .or_insert(findings.len());
                match findings.get_mut(place) {
                    Some(first) => first.fingerprint.merge(finding.fingerprint),
                    None => findings.push(finding),
                }
            }
        }
        let mut seen = HashSet::new();
        self.notes.retain(|note| seen.insert(identity(note)));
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
