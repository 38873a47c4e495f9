//! One file that criteria look at. It is read once, and parsed once in each format.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::data_file::{self, DataFile};
use super::entries;
use crate::check::limits::{MAX_KEPT_EVIDENCE_BYTES, MIN_KEPT_FILE_BYTES};
use crate::check::report::{Blocked, Finding};
use crate::check::task::schemas::{self, AssertionSchema};
use crate::diagnostic::{Fault, ParseError};
use crate::document::{Source, Syntax};
use crate::os::fs::{self, Entry, EntryState, Keep, Measurement, OpenFile, Sha256, TreeError};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Data, DataFormat, MAX_EVIDENCE_BYTES, Task2};

/// Why a criterion could not be judged.
#[derive(Clone)]
pub enum Unusable {
    /// Its evidence is missing or invalid, so it fails.
    Fails(Finding),
    Blocks(Blocked),
}

impl<T: Into<Blocked>> From<T> for Unusable {
    fn from(cause: T) -> Self {
        Self::Blocks(cause.into())
    }
}

impl Unusable {
    pub fn invalid(path: &str, message: impl Into<String>, help: &str) -> Self {
        Self::Fails(Finding::new(CheckCode::EvidenceInvalid, message, help).about(path))
    }
}

/// The entries that have been hashed, which evidence must agree with.
#[derive(Clone, Copy)]
pub struct Hashed<'a> {
    pub entries: &'a [Entry],
    /// If it is not, the entries are only the task's schema files, or none.
    pub is_whole_tree: bool,
}

type ParsedData = Result<Rc<DataFile>, Box<Fault<ParseError>>>;

/// A regular file in the tree. Only [`Evidence::open`](super::Evidence::open) makes one.
pub struct EvidenceFile {
    path: String,
    file: OpenFile,
    /// What hashing the tree found at the path, and whether it looked there at all.
    in_tree: Option<EntryState>,
    must_be_in_tree: bool,
    content: OnceCell<Result<Measurement, Unusable>>,
    data: RefCell<HashMap<DataFormat, ParsedData>>,
    schema: OnceCell<Result<AssertionSchema, Unusable>>,
}

impl EvidenceFile {
    pub(super) fn new(path: &str, file: OpenFile, hashed: Hashed<'_>) -> Self {
        Self {
            path: path.into(),
            file,
            in_tree: entries::state_at(hashed.entries, path),
            must_be_in_tree: hashed.is_whole_tree,
            content: OnceCell::new(),
            data: RefCell::default(),
            schema: OnceCell::new(),
        }
    }

    pub fn size(&self) -> u64 {
        self.file.stat().size
    }

    /// How much of [`MAX_KEPT_EVIDENCE_BYTES`] it takes to keep this file.
    pub(super) fn weight(&self) -> u64 {
        let schema = self.schema.get().and_then(|schema| schema.as_ref().ok());
        let bytes = self.size() + schema.map_or(0, |schema| schema.bytes);
        if self.data.borrow().is_empty() {
            bytes.max(MIN_KEPT_FILE_BYTES)
        } else {
            // Parsed data can be far larger than its text, so it takes all the room.
            bytes.max(MAX_KEPT_EVIDENCE_BYTES)
        }
    }

    /// Fails unless the bytes are those that were hashed with the tree.
    pub fn bytes(&self) -> Result<&[u8], Unusable> {
        let size = self.size();
        if size <= MAX_EVIDENCE_BYTES
            && let Some(bytes) = &self.content()?.bytes
        {
            return Ok(bytes);
        }
        let message = format!("has {size} bytes, and at most {MAX_EVIDENCE_BYTES} are parsed");
        let help = "check a smaller file, such as a summary";
        Err(Unusable::invalid(&self.path, message, help))
    }

    /// Hashes the file, whatever its size.
    pub fn sha256(&self) -> Result<Sha256, Unusable> {
        Ok(self.content()?.sha256)
    }

    /// Parses the file for this criterion, and for the task's others that read it in its format.
    pub fn data(&self, criterion: &Data, task: &Task2) -> Result<Rc<DataFile>, Unusable> {
        let bytes = self.bytes()?;
        let format = data_file::format_of(criterion);
        let is_alike = |other: &&Data| {
            other.path.normal() == self.path && data_file::format_of(other) == format
        };
        let sharing = Vec::from_iter(task.data().filter(is_alike));
        let parse = |criteria: &[&Data]| DataFile::parse(bytes, format, criteria).map(Rc::new);
        let mut parsed = self.data.borrow_mut();
        match parsed.entry(format).or_insert_with(|| parse(&sharing)) {
            // The limit on asserted values applies to each criterion, and not to all together.
            Err(fault) if fault.code == ParseError::TooComplex && sharing.len() > 1 => {
                parse(&[criterion])
            }
            shared => shared.clone(),
        }
        .map_err(|fault| Unusable::Fails(self.invalid(&fault)))
    }

    /// Compiles the file as the `schemaFile` of an assertion.
    pub fn schema(&self) -> Result<&AssertionSchema, Unusable> {
        let compile = || {
            let source =
                Source::json(&self.path, self.bytes()?).read_as(Syntax::of(self.path.as_ref()));
            schemas::in_file(source).map_err(|error| {
                let first = error.problems.into_iter().next();
                let fault = first.map(|problem| problem.fault).unwrap_or_default();
                let finding =
                    Finding::of_fault(CheckCode::EvidenceInvalid, &fault, "correct the schema");
                Unusable::Fails(finding.about(&self.path))
            })
        };
        self.schema
            .get_or_init(compile)
            .as_ref()
            .map_err(Clone::clone)
    }

    /// Returns the finding for a file that cannot be parsed.
    pub fn invalid<C>(&self, fault: &Fault<C>) -> Finding {
        Finding::of_fault(CheckCode::EvidenceInvalid, fault, "have it written again")
            .about(&self.path)
    }

    fn content(&self) -> Result<&Measurement, Unusable> {
        let read = || {
            let content = self.file.measure(Keep::UpTo(MAX_EVIDENCE_BYTES))?;
            let is_same = match self.in_tree {
                Some(EntryState::File { sha256, .. }) => sha256 == content.sha256,
                Some(_) => false,
                None => !self.must_be_in_tree,
            };
            is_same.then_some(content).ok_or(fs::Error::Changed)
        };
        let blocking = |error| TreeError::at(&self.path, error).into();
        let content = self.content.get_or_init(|| read().map_err(blocking));
        content.as_ref().map_err(Clone::clone)
    }
}
