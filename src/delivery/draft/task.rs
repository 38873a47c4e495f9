//! Drafts a task for the files that are there now.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ArtifactRoot;
use super::drafted::Drafted;
use super::files::MeasuredFile;
use super::ids::{self, Ids};
use super::recorded::MatchedReceipt;
use crate::delivery::{EVIDENCE_LIMITS, read_task};
use crate::diagnostic::{Error, Problem, Setting, text};
use crate::document::Source;
use crate::glob::PathFilter;
use crate::os::fs::Identity;
use crate::wire::common::Id;
use crate::wire::task::{
    ArtifactIntegrity, ArtifactIntegrityType, Criterion, ExternalReview, ExternalReviewType,
    JsonEquals, JsonEqualsType, SCHEMA_VERSION, Task,
};

/// What the user asks for. Paths are as they were typed.
pub struct TaskDraft<'a> {
    pub task_id: &'a str,
    /// The files and directories to deliver. Empty means everything under the root.
    pub paths: &'a [PathBuf],
    pub exclude: PathFilter,
    /// The file that the task is being written to, which cannot be one of its artifacts.
    pub stdout_file: Option<Identity>,
    pub equalities: Vec<Equality>,
    pub receipts: &'a [PathBuf],
    pub reviews: &'a [String],
}

/// A value that a JSON file must have at a pointer.
pub struct Equality {
    pub path: PathBuf,
    pub pointer: String,
    pub equals: Value,
}

pub fn task(root: &ArtifactRoot, draft: &TaskDraft<'_>) -> Result<Drafted, Error> {
    let mut notes = Vec::new();
    let paths = gather(root, draft, &mut notes)?;
    let mut files = root.read(&paths)?;
    let index_of = |typed: &Path| {
        let below = root.below(typed)?;
        paths
            .iter()
            .position(|path| *path == below)
            .ok_or_else(|| Problem::with(typed, "is not a file"))
    };
    let mut receipts = Vec::new();
    for typed in draft.receipts {
        let index = index_of(typed)?;
        receipts.push(MatchedReceipt::find(
            &evidence(root, &files[index])?,
            index,
            &files,
            draft.task_id,
        )?);
    }
    assign_ids(&mut files, &paths, &receipts)?;

    let mut ids = Ids::default();
    let mut criteria = Vec::from_iter(files.iter().map(|MeasuredFile { entry, .. }| {
        Criterion::from(ArtifactIntegrity {
            id: ids.take(&format!("intact-{}", entry.id)),
            description: format!("{} is intact", entry.path).into(),
            type_: ArtifactIntegrityType::ArtifactIntegrity,
            artifact_id: entry.id.clone(),
        })
    }));
    for Equality {
        path,
        pointer,
        equals,
    } in &draft.equalities
    {
        let file = &files[index_of(path)?];
        let at = if pointer.is_empty() {
            "its root".into()
        } else {
            text::clip(pointer, 40)
        };
        let found = evidence(root, file)?
            .parse(EVIDENCE_LIMITS)?
            .pointer(pointer)
            .cloned();
        if found.as_ref() != Some(equals) {
            let found = found.as_ref().map_or_else(|| "nothing".into(), text::value);
            let wanted = text::value(equals);
            notes.push(format!(
                "{} has {found} at {at}, not {wanted}: this task fails now",
                text::path(path)
            ));
        }
        criteria.push(Criterion::from(JsonEquals {
            id: ids.take(&format!("equals-{}{pointer}", file.entry.id)),
            description: format!("{} holds the expected value at {at}", file.entry.path).into(),
            type_: JsonEqualsType::JsonEquals,
            artifact_id: file.entry.id.clone(),
            pointer: pointer.clone().into(),
            equals: equals.clone(),
        }));
    }
    for receipt in &receipts {
        criteria.push(receipt.criterion(&files, &mut ids, &mut notes)?.into());
    }
    criteria.extend(draft.reviews.iter().map(|capability| {
        Criterion::from(ExternalReview {
            id: ids.take(&format!("review-{capability}")),
            description: format!(
                "A review with the capability {}",
                text::clip(capability, 80)
            )
            .into(),
            type_: ExternalReviewType::ExternalReview,
            capability: Id(capability.clone()),
        })
    }));
    let artifacts = files.into_iter().map(|file| file.entry).collect();
    let text = text::document(&Task {
        schema_version: SCHEMA_VERSION,
        task_id: Id(draft.task_id.into()),
        artifacts,
        criteria,
    });
    read_task(text.as_bytes()).map_err(Error::in_draft)?;
    Ok(Drafted { text, notes })
}

/// Returns the paths to deliver, relative to the root and sorted. A file that a criterion reads is
/// always included.
fn gather(
    root: &ArtifactRoot,
    draft: &TaskDraft<'_>,
    notes: &mut Vec<String>,
) -> Result<Vec<PathBuf>, Error> {
    let read = draft
        .equalities
        .iter()
        .map(|equality| &equality.path)
        .chain(draft.receipts);
    let mut named = Vec::new();
    let mut problems = Vec::new();
    for typed in draft.paths.iter().chain(read) {
        match root.below(typed) {
            Ok(below) => {
                let shown = root.shown(&below);
                if typed != "."
                    && Identity::at(typed)
                        .is_some_and(|identity| Some(identity) != Identity::at(&shown))
                {
                    notes.push(format!(
                        "took {} from the artifact root, as {}",
                        text::path(typed),
                        text::path(shown)
                    ));
                }
                named.push(below);
            }
            Err(problem) => problems.push(problem),
        }
    }
    Error::if_any(problems)?;
    let needed = named.split_off(draft.paths.len());
    let named = if named.is_empty() {
        vec![PathBuf::new()]
    } else {
        named
    };
    let mut paths = root.list(&named, &draft.exclude, &needed, draft.stdout_file, notes)?;
    paths.extend(needed);
    if paths.is_empty() {
        let problem = Problem::with(
            crate::os::fs::or_here(&root.shown("")),
            "gives no file to deliver",
        );
        return Err(problem
            .hint("a task needs at least one; check that some are not excluded")
            .setting(Setting::Exclude)
            .into());
    }
    Ok(paths.into_iter().collect())
}

/// Gives each file its id: the one that a receipt has for it, or else one made of its name.
fn assign_ids(
    files: &mut [MeasuredFile],
    paths: &[PathBuf],
    receipts: &[MatchedReceipt],
) -> Result<(), Problem> {
    let mut ids = Ids::default();
    let mut fixed = vec![None; files.len()];
    for receipt in receipts {
        for (index, id) in receipt.outputs() {
            if fixed[index] != Some(id) && (fixed[index].is_some() || !ids.reserve(id)) {
                let others = receipts
                    .iter()
                    .take_while(|other| other.name() != receipt.name());
                let others = text::list(others.map(|other| text::path(other.name())));
                let message =
                    format!("does not agree with {others} on which file has the id `{id}`");
                return Err(Problem::with(receipt.name(), message)
                    .hint("write the receipts again, and give each output its id")
                    .setting(Setting::OutputIds));
            }
            fixed[index] = Some(id);
        }
    }
    for ((file, fixed), name) in files.iter_mut().zip(fixed).zip(ids::names(paths)) {
        file.entry.id = fixed.cloned().unwrap_or_else(|| ids.take(&name));
    }
    Ok(())
}

/// Returns a file that a criterion will parse. Fails if it is too large for that.
fn evidence(root: &ArtifactRoot, file: &MeasuredFile) -> Result<Source, Problem> {
    let name = root.shown(file.entry.path.as_str());
    let bytes = file
        .bytes
        .clone()
        .ok_or_else(|| Problem::new(&name, EVIDENCE_LIMITS.too_large()))?;
    Ok(Source::json(name, bytes))
}
