//! Writes the start record before the work, and reads it at each check.

use std::collections::BTreeSet;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::read::Record;
use super::write::{Purpose, RecordDraft};
use crate::check::criteria::data::load_schema;
use crate::check::record;
use crate::check::report::{Blocked, Finding, quoted};
use crate::check::task::{Task, patterns};
use crate::check::tree::entries::{self, TREE_LIMITS};
use crate::check::tree::{Evidence, Root, Scope, StartPlace, Unusable, is_never_in_tree};
use crate::diagnostic::{Problem, Setting, sentence};
use crate::document::Source;
use crate::os::fs::{self, Dir, Entry, FileKind, Identity, Sha256, Survey, Watcher};
use crate::os::{self, parallel};
use crate::wire::common::CheckCode;
use crate::wire::record::{MAX_RECORD_BYTES, RecordKind};
use crate::wire::task_2::Task2;

const WHEN_TO_START: &str =
    "whoever sets the task runs `handoff start` on the tree as it is before the work";

/// What `handoff start` is asked to do.
pub struct Start<'a> {
    pub root: &'a Path,
    pub task: &'a Source,
    /// None for the default place.
    pub record: Option<&'a Path>,
    pub may_replace: bool,
}

pub struct Started {
    pub entries: usize,
    pub record: PathBuf,
    /// Schema files that are missing or unusable, and cannot be corrected later without changing
    /// the task.
    pub warnings: Vec<Problem>,
}

impl Start<'_> {
    pub fn record(&self, now: SystemTime, watcher: Watcher<'_>) -> Result<Started, Vec<Problem>> {
        let task = Task::read(self.task)?;
        let root = Root::open(self.root)?;
        let place = root.start_place(self.record);
        let shown = self.record.map_or_else(
            || fs::normalise(&self.root.join(place.path())),
            Path::to_owned,
        );
        self.check_place(&root, &place, &shown)?;
        let (entries, schemas) = match &task {
            Task::One { .. } => (
                entries::read(&root.dir, &|path, _| !is_never_in_tree(path), watcher)
                    .map_err(Blocked::from)?,
                Vec::new(),
            ),
            Task::Two(task) => (self.read_tree(&root, task, watcher)?, task.schema_files()),
        };

        let task_sha256 = Sha256::of(&self.task.bytes);
        let draft = RecordDraft {
            task_id: task.id(),
            task_sha256,
            time: now,
            purpose: Purpose::Start,
            entries: &entries,
        };
        let write = || {
            let dir = match &place {
                StartPlace::InStateFolder(path) => root.make_folder_of(path)?,
                StartPlace::Elsewhere { path, .. } => Dir::following_links(fs::folder_of(path))?,
            };
            let staged = draft.stage(dir, place.path())?;
            if self.may_replace {
                staged.replace()
            } else {
                staged.create()
            }
        };
        write().map_err(|error: io::Error| Source::unwritable(&shown, &error))?;
        Ok(Started {
            entries: entries.len(),
            record: shown,
            warnings: unusable_schemas(schemas, &root, &entries),
        })
    }

    fn check_place(&self, root: &Root, place: &StartPlace, shown: &Path) -> Result<(), Problem> {
        let folder = match place {
            StartPlace::Elsewhere {
                is_in_tree: true, ..
            } => {
                let problem = Problem::with(shown, "is inside the tree that it would record");
                return Err(problem.hint("put it outside the root, or under .handoff"));
            }
            StartPlace::Elsewhere { path, .. } => match Dir::following_links(fs::folder_of(path)) {
                Err(fs::Error::Missing) => {
                    return Err(Problem::with(
                        shown,
                        "cannot be written: its directory is missing",
                    ));
                }
                folder => folder,
            },
            StartPlace::InStateFolder(path) => root.folder_of(path),
        };
        match folder.and_then(|dir| dir.inspect(place.path().file_name().unwrap_or_default())) {
            Err(fs::Error::Missing) => Ok(()),
            Err(error) => Err(Problem::with(shown, &error).hint(error.remedy())),
            Ok(stat) if stat.kind != FileKind::File => {
                Err(Problem::with(shown, "is not a regular file")
                    .hint("name another place")
                    .setting(Setting::StartRecord))
            }
            Ok(stat) if Some(stat.identity) == Identity::at(&self.task.name) => {
                Err(Problem::with(shown, "is the task itself")
                    .hint("give the record a file of its own"))
            }
            Ok(_) if self.may_replace => Ok(()),
            Ok(_) => {
                let hint = "if you replace it, every change so far counts as part of the start";
                Err(Problem::with(shown, "already exists")
                    .hint(hint)
                    .setting(Setting::ReplaceStartRecord))
            }
        }
    }

    fn read_tree(
        &self,
        root: &Root,
        task: &Task2,
        watcher: Watcher<'_>,
    ) -> Result<Vec<Entry>, Blocked> {
        let scope = Scope::new(task)?;
        let filter = |path: &str, is_directory| scope.takes(path, is_directory);
        let survey = Survey::new(&root.dir, "", &filter, TREE_LIMITS)?;
        let typos = unmatched_keeps(task, &self.task.name, survey.paths())?;
        if typos.is_empty() {
            Ok(survey.hash(watcher)?)
        } else {
            Err(Blocked(typos))
        }
    }
}

/// Returns a finding for each `keep` pattern that matches none of the paths.
pub(in crate::check) fn unmatched_keeps<'a>(
    task: &Task2,
    task_name: &Path,
    paths: impl Iterator<Item = &'a str> + Clone,
) -> Result<Vec<Finding>, Blocked> {
    let mut findings = Vec::new();
    for criterion in task.changes() {
        for pattern in patterns::unmatched(patterns::lines(&criterion.keep), paths.clone())? {
            let message = format!(
                "the `keep` pattern {} of `{}` matches nothing, so it protects nothing",
                quoted(pattern),
                criterion.id
            );
            let help = "correct it, see that `ignore` does not cover its files, or remove it";
            findings.push(
                Finding::new(CheckCode::InvalidTask, message, help)
                    .in_file(&task_name.to_string_lossy()),
            );
        }
    }
    Ok(findings)
}

fn unusable_schemas(paths: Vec<&str>, root: &Root, entries: &[Entry]) -> Vec<Problem> {
    let evidence = Evidence {
        root: &root.dir,
        entries,
        is_whole: true,
        advice: &|_| String::new(),
    };
    let mut findings = Vec::new();
    for path in BTreeSet::from_iter(paths) {
        if let Err(Unusable::Fails(finding)) =
            parallel::with_deep_stack(|| load_schema(path, &evidence))
        {
            findings.push(finding);
        }
    }
    let hint =
        "this `schemaFile` is part of the task, so correct it now and record the start again";
    Vec::<Problem>::from(Blocked(findings))
        .into_iter()
        .map(|problem| problem.hint(hint).setting(Setting::ReplaceStartRecord))
        .collect()
}

/// Loads the start record. If there is none, that is an error only if it `is_needed`.
pub(in crate::check) fn load(
    root: &Root,
    named: Option<&Path>,
    is_needed: bool,
) -> Result<Option<Record>, Blocked> {
    let place = root.start_place(named);
    let blocked = |code: CheckCode, message: String, help: &str| {
        about(&place, Finding::new(code, message, help))
    };
    let read = match &place {
        StartPlace::InStateFolder(path) => root
            .open_record(path)
            .map(|file| record::read(&mut file.into_reader())),
        StartPlace::Elsewhere { path, .. } => {
            open_elsewhere(path).map(|mut file| record::read(&mut file))
        }
    };
    let restore = format!("restore it; otherwise {WHEN_TO_START}");
    let finding = match read {
        Ok(Ok(record)) if record.kind() == RecordKind::Start => return Ok(Some(record)),
        Ok(Ok(_)) => blocked(
            CheckCode::StartInvalid,
            "is a receipt, not a start record".into(),
            &restore,
        ),
        Ok(Err(faults)) => {
            let (message, position) = faults
                .first()
                .map(|fault| (sentence::full(fault), fault.position))
                .unwrap_or_default();
            blocked(
                CheckCode::StartInvalid,
                format!("is damaged: {message}"),
                &restore,
            )
            .at(position)
        }
        // If `.handoff` is not a directory, there is no record.
        Err(fs::Error::Missing | fs::Error::NotDirectory) if !is_needed => return Ok(None),
        Err(fs::Error::Missing) => missing(&place),
        Err(error) => blocked(CheckCode::StartInvalid, error.to_string(), &restore),
    };
    Err(finding.into())
}

pub(in crate::check) fn missing(place: &StartPlace) -> Finding {
    about(
        place,
        Finding::new(
            CheckCode::StartMissing,
            "is missing, so there is no start to compare with",
            WHEN_TO_START,
        ),
    )
}

fn about(place: &StartPlace, finding: Finding) -> Finding {
    match place {
        StartPlace::InStateFolder(path) => finding.about(&path.to_string_lossy()),
        StartPlace::Elsewhere { path, .. } => finding.in_file(&path.to_string_lossy()),
    }
}

/// The caller chose it, so it may be a pipe or lie behind a symlink.
fn open_elsewhere(path: &Path) -> Result<impl Read, fs::Error> {
    if path.metadata()?.len() > MAX_RECORD_BYTES {
        return Err(fs::Error::TooLarge {
            limit: MAX_RECORD_BYTES,
        });
    }
    Ok(os::open_named(path)?.take(MAX_RECORD_BYTES))
}
