//! Reads a record, and validates it an entry at a time.

use std::fmt;
use std::io::Read;

use serde_json::Value;

use crate::check::limits::{MAX_RECORD_FAULTS, RECORD_PART_LIMITS};
use crate::diagnostic::{Fault, Position, sentence};
use crate::document::{self, Sink};
use crate::git::{Anchor, RuleFile};
use crate::os::fs::{self, Entry, EntryState, Sha256};
use crate::testing::results::TestResult;
use crate::wire::Valid;
use crate::wire::common::Id;
use crate::wire::record::{
    self, EntryType, MAX_ENTRIES, MAX_OUTPUTS, MAX_PATH_BYTES, MAX_TESTS, RecordKind,
};
use crate::wire::record_entry::{RecordEntry, at};
use crate::wire::record_test::RecordTest;
use crate::wire::task_2::Run;

/// A record that keeps every rule. Only [`read`] makes one.
pub struct Record {
    /// The fields outside the lists. Its own lists are empty.
    head: Valid<record::Record>,
    lists: Lists,
    rules: Vec<RuleFile>,
}

/// Why there is no record to use. The text follows the file's name.
pub enum RecordError {
    File(fs::Error),
    Damaged(Box<Fault>),
}

impl From<Vec<Fault>> for RecordError {
    fn from(faults: Vec<Fault>) -> Self {
        Self::Damaged(faults.into_iter().next().unwrap_or_default().into())
    }
}

impl RecordError {
    pub fn position(&self) -> Option<Position> {
        match self {
            Self::File(_) => None,
            Self::Damaged(fault) => fault.position,
        }
    }
}

impl fmt::Display for RecordError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(error) => error.fmt(f),
            Self::Damaged(fault) => write!(f, "is damaged: {}", sentence::full(fault)),
        }
    }
}

impl Record {
    pub fn kind(&self) -> RecordKind {
        self.head.kind
    }

    /// Whether it was made with a task that had this id and exactly these bytes.
    pub fn is_for_task(&self, id: &str, sha256: Sha256) -> bool {
        // No `..` here: a field that is added to the schema must either be checked, or be ignored
        // on purpose.
        let record::Record {
            task_id,
            task_sha256,
            // The callers check these through the other methods.
            kind: _,
            run: _,
            approval: _,
            entries: _,
            outputs: _,
            ignore_rules: _,
            baselines: _,
            tests: _,
            // A time proves nothing, and the schema has checked the version.
            time: _,
            record_version: _,
        } = &*self.head;
        **task_id == id && Sha256::from_hex(task_sha256) == Some(sha256)
    }

    pub fn task_id(&self) -> &str {
        &self.head.task_id
    }

    pub fn approval(&self) -> Option<&record::Approval> {
        self.head.approval.as_ref()
    }

    pub fn run(&self) -> Option<&record::Run> {
        self.head.run.as_ref()
    }

    /// They are sorted by path.
    pub fn entries(&self) -> &[Entry] {
        &self.lists.entries
    }

    /// They are sorted by path.
    pub fn outputs(&self) -> &[Entry] {
        &self.lists.outputs
    }

    /// They are sorted. None unless it is the receipt of a run with `results`.
    pub fn tests(&self) -> Option<&[TestResult]> {
        self.head
            .tests
            .as_ref()
            .map(|_| self.lists.tests.as_slice())
    }

    pub fn baselines(&self) -> &[record::Baseline] {
        self.head.baselines.as_deref().unwrap_or_default()
    }

    /// The digest of the receipt that a run had at the start.
    pub fn baseline_of(&self, run: &Id) -> Option<Sha256> {
        let mut baselines = self.baselines().iter();
        let sha256 = baselines.find_map(|record::Baseline { criterion, sha256 }| {
            (criterion == run).then_some(sha256)
        })?;
        Sha256::from_hex(sha256)
    }

    /// Whether it is a receipt of this run, in any version of the task, with results that are whole.
    pub fn can_be_baseline_of(&self, run: &Run) -> bool {
        let is_of_this_run = self.run().is_some_and(|recorded| {
            (&recorded.criterion, &recorded.command) == (&run.id, &run.command)
                && recorded.directory.as_deref().unwrap_or_default() == run.directory()
                && recorded.results_fault.is_none()
        });
        is_of_this_run && self.lists.tests.iter().any(TestResult::has_run)
    }

    /// The paths that a sandbox hid from a run.
    pub fn masked(&self) -> impl Iterator<Item = &str> {
        let masked = self
            .entries()
            .iter()
            .filter(|entry| entry.state == EntryState::Masked);
        masked.map(|entry| entry.path.as_str())
    }

    /// Git's ignore rules at the start, sorted by directory.
    pub fn rules(&self) -> &[RuleFile] {
        &self.rules
    }

    /// The outputs that were there before the run, and that it left alone.
    pub fn unwritten_outputs(&self) -> impl Iterator<Item = &Entry> {
        self.outputs()
            .iter()
            .zip(&self.lists.written)
            .filter(|(_, written)| !**written)
            .map(|(entry, _)| entry)
    }
}

/// Reads a record. Fails with at least one fault, and stops after 50.
pub fn read(reader: &mut dyn Read) -> Result<Record, Vec<Fault>> {
    let mut lists = Lists::default();
    let parsed = document::parse_stream(reader, RECORD_PART_LIMITS, &mut lists);
    let mut faults = std::mem::take(&mut lists.faults);
    match parsed {
        Ok(Some(head)) => match Valid::new(&head) {
            Ok(head) if faults.is_empty() => {
                let rules = rules(&head);
                lists.tests.sort_unstable();
                return Ok(Record { head, lists, rules });
            }
            Ok(_) => {}
            Err(mut in_head) => {
                in_head.append(&mut faults);
                faults = in_head;
            }
        },
        Ok(None) => {}
        Err(fault) => faults.push(fault.convert()),
    }
    Err(faults)
}

fn rules(head: &record::Record) -> Vec<RuleFile> {
    let mut files = Vec::new();
    for recorded in head.ignore_rules.iter().flatten().cloned() {
        let record::IgnoreFile {
            directory,
            path_to_root,
            lines,
            begins_repository,
            ignores_case,
        } = recorded;
        files.push(RuleFile {
            anchor: Anchor {
                directory,
                path_to_root,
            },
            lines,
            begins_repository,
            ignores_case,
        });
    }
    files.sort_by(|one, other| one.anchor.directory.cmp(&other.anchor.directory));
    files
}

#[derive(Default)]
struct Lists {
    entries: Vec<Entry>,
    outputs: Vec<Entry>,
    /// There is one for each output.
    written: Vec<bool>,
    tests: Vec<TestResult>,
    path_bytes: u64,
    faults: Vec<Fault>,
}

impl Sink for Lists {
    fn is_list(&self, field: &str) -> bool {
        [
            record::field::ENTRIES,
            record::field::OUTPUTS,
            record::field::TESTS,
        ]
        .contains(&field)
    }

    fn take(&mut self, field: &str, index: usize, item: Value) -> bool {
        let (added, max) = match field {
            record::field::TESTS => (self.add_test(&item), MAX_TESTS),
            record::field::OUTPUTS => (self.add(field, &item), MAX_OUTPUTS),
            _ => (self.add(field, &item), MAX_ENTRIES),
        };
        for mut fault in added.err().unwrap_or_default() {
            fault.pointer.insert_str(0, &format!("/{field}/{index}"));
            self.faults.push(fault);
        }
        if index as u64 >= max || self.path_bytes > MAX_PATH_BYTES {
            let message = format!(
                "is past the limit of {max} entries, or of {MAX_PATH_BYTES} bytes of paths"
            );
            self.faults.push(Fault::new(format!("/{field}"), message));
            return false;
        }
        self.faults.len() < MAX_RECORD_FAULTS
    }
}

impl Lists {
    fn add_test(&mut self, item: &Value) -> Result<(), Vec<Fault>> {
        let valid = Valid::<RecordTest>::new(item)?;
        let RecordTest(record::Test {
            suite,
            name,
            outcome,
        }) = &*valid;
        let shared = self
            .tests
            .last()
            .map(|last| &last.suite)
            .filter(|last| ***last == **suite);
        self.tests.push(TestResult {
            suite: shared.map_or_else(|| suite.as_str().into(), Clone::clone),
            name: name.as_str().into(),
            outcome: *outcome,
        });
        Ok(())
    }

    /// Validates one entry and adds it to its list. The faults' pointers are relative to the entry.
    fn add(&mut self, field: &str, item: &Value) -> Result<(), Vec<Fault>> {
        let valid = Valid::<RecordEntry>::new(item)?;
        let RecordEntry(record::Entry {
            path,
            type_,
            sha256,
            written,
        }) = &*valid;
        self.path_bytes += path.len() as u64;
        let list = if field == record::field::OUTPUTS {
            &mut self.outputs
        } else {
            &mut self.entries
        };
        if list.last().is_some_and(|last| last.path >= *path) {
            let fault = Fault::new(at::PATH, "does not come after the path before it");
            return Err(vec![fault.hint("sort the entries, and list each once")]);
        }
        let Some(state) = state(
            *type_,
            sha256.as_ref().and_then(|hex| Sha256::from_hex(hex)),
        ) else {
            return Err(vec![Fault::new(at::SHA256, "is not a digest")]);
        };
        list.push(Entry {
            path: path.clone(),
            state,
        });
        if field == record::field::OUTPUTS {
            self.written.push(*written == Some(true));
        }
        Ok(())
    }
}

fn state(entry_type: EntryType, sha256: Option<Sha256>) -> Option<EntryState> {
    Some(match entry_type {
        EntryType::File => EntryState::File {
            sha256: sha256?,
            is_executable: false,
        },
        EntryType::Executable => EntryState::File {
            sha256: sha256?,
            is_executable: true,
        },
        EntryType::Symlink => EntryState::Symlink { target: sha256? },
        EntryType::Special => EntryState::Special,
        EntryType::Masked => EntryState::Masked,
        EntryType::Changing => EntryState::Changing,
    })
}

#[cfg(test)]
mod tests;
