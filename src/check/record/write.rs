//! Writes a record, with each entry on a line of its own.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::time::SystemTime;

use serde::Serialize;

use crate::check::task::Task;
use crate::diagnostic::text;
use crate::document::members;
use crate::git::{Anchor, RuleFile};
use crate::os;
use crate::os::fs::{Dir, Entry, EntryState, Staged};
use crate::sign::Hasher;
use crate::testing::results::TestResult;
use crate::wire::record::{self, EntryType, MAX_RECORD_BYTES, RecordKind};

const BUFFER_BYTES: usize = 64 << 10;

pub struct RecordDraft<'a> {
    pub task: &'a Task,
    pub time: SystemTime,
    pub purpose: Purpose<'a>,
    pub entries: &'a [Entry],
}

/// The kind of record, with what only that kind holds.
pub enum Purpose<'a> {
    Start {
        rules: &'a [RuleFile],
        baselines: Vec<record::Baseline>,
    },
    Run {
        run: record::Run,
        outputs: &'a [RecordedOutput],
        /// It is None for a run without `results`.
        tests: Option<&'a [TestResult]>,
    },
    Approval(record::Approval),
}

/// One of a run's outputs.
pub struct RecordedOutput {
    pub entry: Entry,
    /// Whether the command wrote it.
    pub is_written: bool,
}

impl RecordDraft<'_> {
    /// Writes the record to a temporary file in `dir`, which will get the file name of `path`.
    /// Each byte also goes to `hasher`, if there is one.
    pub fn stage(&self, dir: Dir, path: &Path, hasher: Option<&mut Hasher>) -> io::Result<Staged> {
        let name = path.file_name().unwrap_or_default();
        Staged::within(dir, name, |file| match hasher {
            Some(hasher) => {
                self.write_json(&mut hasher.tee(&mut *file))?;
                check_size(file)
            }
            None => self.write(file),
        })
    }

    pub fn write(&self, file: &mut File) -> io::Result<()> {
        self.write_json(file)?;
        check_size(file)
    }

    fn write_json(&self, writer: &mut dyn Write) -> io::Result<()> {
        let (kind, run, approval, outputs) = match &self.purpose {
            Purpose::Start { .. } => (RecordKind::Start, None, None, &[][..]),
            Purpose::Run { run, outputs, .. } => (RecordKind::Run, Some(run), None, *outputs),
            Purpose::Approval(approval) => (RecordKind::Approval, None, Some(approval), &[][..]),
        };
        let ignore_rules = match self.purpose {
            Purpose::Start { rules, .. } if !rules.is_empty() => {
                Some(rules.iter().map(recorded_rules).collect())
            }
            _ => None,
        };
        let (baselines, tests) = match &self.purpose {
            Purpose::Start { baselines, .. } => {
                ((!baselines.is_empty()).then(|| baselines.clone()), None)
            }
            Purpose::Run { tests, .. } => (None, *tests),
            Purpose::Approval(_) => (None, None),
        };
        let head = record::Record {
            record_version: record::RECORD_VERSION,
            kind,
            task_id: self.task.id().clone(),
            task_sha256: self.task.sha256.to_string().into(),
            time: os::timestamp(self.time),
            run: run.cloned(),
            approval: approval.cloned(),
            ignore_rules,
            baselines,
            tests: tests.map(|_| Vec::new()),
            entries: Vec::new(),
            outputs: run.is_some().then(Vec::new),
        };
        let head = serde_json::to_value(head)?;
        let mut out = BufWriter::with_capacity(BUFFER_BYTES, writer);
        for (index, (field, value)) in members(&head).enumerate() {
            write!(
                out,
                "{}\n  \"{field}\": ",
                if index == 0 { "{" } else { "," }
            )?;
            match field.as_str() {
                record::field::ENTRIES => write_list(
                    &mut out,
                    self.entries.iter().map(|entry| recorded(entry, None)),
                )?,
                record::field::OUTPUTS => {
                    let outputs = outputs
                        .iter()
                        .map(|output| recorded(&output.entry, Some(output.is_written)));
                    write_list(&mut out, outputs)?;
                }
                record::field::TESTS => {
                    write_list(
                        &mut out,
                        tests.unwrap_or_default().iter().map(recorded_test),
                    )?;
                }
                _ => out.write_all(line(value)?.as_bytes())?,
            }
        }
        out.write_all(b"\n}\n")?;
        out.flush()
    }
}

fn check_size(file: &mut File) -> io::Result<()> {
    if file.stream_position()? > MAX_RECORD_BYTES {
        return Err(io::Error::other(format!(
            "it would be larger than the limit of {MAX_RECORD_BYTES} bytes"
        )));
    }
    Ok(())
}

fn write_list(
    out: &mut impl Write,
    entries: impl Iterator<Item = impl Serialize>,
) -> io::Result<()> {
    out.write_all(b"[")?;
    for (index, entry) in entries.enumerate() {
        write!(
            out,
            "{}\n    {}",
            if index == 0 { "" } else { "," },
            line(&entry)?
        )?;
    }
    out.write_all(b"\n  ]")
}

/// Formats a value as JSON on one line, escaped so that printing the record cannot control a
/// terminal.
fn line(value: &impl Serialize) -> io::Result<String> {
    Ok(text::escape(&serde_json::to_string(value)?))
}

fn recorded(Entry { path, state }: &Entry, written: Option<bool>) -> record::Entry {
    let (type_, sha256) = match *state {
        EntryState::File {
            sha256,
            is_executable: false,
        } => (EntryType::File, Some(sha256)),
        EntryState::File {
            sha256,
            is_executable: true,
        } => (EntryType::Executable, Some(sha256)),
        EntryState::Symlink { target } => (EntryType::Symlink, Some(target)),
        EntryState::Special => (EntryType::Special, None),
        EntryState::Masked => (EntryType::Masked, None),
        EntryState::Changing => (EntryType::Changing, None),
    };
    record::Entry {
        path: path.clone(),
        type_,
        sha256: sha256.map(|digest| digest.to_string().into()),
        written,
    }
}

fn recorded_test(
    TestResult {
        suite,
        name,
        outcome,
    }: &TestResult,
) -> record::Test {
    record::Test {
        suite: suite.to_string(),
        name: name.to_string(),
        outcome: *outcome,
    }
}

fn recorded_rules(file: &RuleFile) -> record::IgnoreFile {
    let RuleFile {
        anchor: Anchor {
            directory,
            path_to_root,
        },
        lines,
        begins_repository,
        ignores_case,
    } = file.clone();
    record::IgnoreFile {
        directory,
        path_to_root,
        lines,
        begins_repository,
        ignores_case,
    }
}
