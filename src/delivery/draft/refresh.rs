//! Updates the sizes and digests in a task, and keeps every other byte of it.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{ArtifactRoot, Drafted};
use crate::delivery::judgement::CriterionStatus;
use crate::delivery::{Run, TASK_LIMITS, read_task};
use crate::diagnostic::{Error, Fault, pointer, text};
use crate::document::{Outline, Source, Syntax, items};
use crate::os::fs::Sha256;
use crate::wire::Valid;
use crate::wire::task::{Artifact, Task, at, field};

pub fn refresh(root: &ArtifactRoot, source: &Source) -> Result<Drafted, Error> {
    let old = source.parse(TASK_LIMITS)?;
    let old_entries = items(&old[field::ARTIFACTS]);

    // The task may have placeholders such as "TODO" for sizes and digests. They are filled with
    // dummy values first, so that its other faults are found before any file is opened.
    let dummies = vec![(0, Sha256::of(b"").to_string()); old_entries.len()];
    let with_dummies = read_edited(source, &fill_in(source, &old, dummies))?;
    let paths = Vec::from_iter(
        with_dummies
            .artifacts
            .iter()
            .map(|entry| PathBuf::from(entry.path.as_str())),
    );
    let measured = root
        .read(&paths)?
        .into_iter()
        .map(|file| (file.entry.bytes, file.entry.sha256.to_string()));
    let bytes = fill_in(source, &old, measured.collect());
    let new = read_edited(source, &bytes)?;

    let mut notes = Vec::new();
    for (old_entry, new_entry) in old_entries.iter().zip(&new.artifacts) {
        notes.extend(describe_change(old_entry, new_entry));
    }
    if notes.is_empty() {
        notes.push("nothing changed".into());
    }
    for (criterion, judgement) in Run::new(root.real(), &bytes).criteria() {
        if let (CriterionStatus::Failed, [failure, ..]) = (judgement.status(), judgement.failures())
        {
            notes.push(format!(
                "the criterion `{}` fails now, with {}",
                criterion.id(),
                failure.code()
            ));
        }
    }
    Ok(Drafted {
        text: String::from_utf8_lossy(&bytes).into_owned(),
        notes,
    })
}

/// Returns the task's text with a size and a digest for each artifact. A value that is already
/// right keeps its text.
fn fill_in(source: &Source, old: &Value, sizes_and_digests: Vec<(u64, String)>) -> Vec<u8> {
    let mut edits = Vec::new();
    for (index, (size, digest)) in sizes_and_digests.into_iter().enumerate() {
        edits.push((
            pointer::item_field(at::ARTIFACTS, index, field::BYTES),
            json!(size),
        ));
        edits.push((
            pointer::item_field(at::ARTIFACTS, index, field::SHA256),
            json!(digest),
        ));
    }
    edits.retain(|(at, value)| old.pointer(at) != Some(value));
    Outline::new(&source.bytes, Syntax::Json)
        .map(|outline| outline.replace(&source.bytes, &edits))
        .unwrap_or_default()
}

/// Faults get their positions in the original file, not in the edited text.
fn read_edited(original: &Source, edited: &[u8]) -> Result<Valid<Task>, Error> {
    let unplaced =
        |faults: Vec<Fault<_>>| Vec::from_iter(faults.into_iter().map(|fault| fault.at(None)));
    read_task(edited).map_err(|faults| original.problems(unplaced(faults)).into())
}

fn describe_change(old: &Value, new: &Artifact) -> Option<String> {
    let old_size = &old[field::BYTES];
    let old_digest = &old[field::SHA256];
    if *old_size == new.bytes && old_digest == new.sha256.as_str() {
        return None;
    }
    let short = |digest: &str| text::clip(digest, 12);
    Some(format!(
        "{} changed: {} -> {} bytes, sha256 {} -> {}",
        new.path,
        text::value(old_size),
        new.bytes,
        short(old_digest.as_str().unwrap_or("none")),
        short(&new.sha256)
    ))
}
