//! Brings the sizes and digests of a task up to date, and keeps its every other byte.

use std::path::PathBuf;

use serde_json::json;

use super::{ArtifactRoot, Drafted};
use crate::delivery::judgement::Conclusion;
use crate::delivery::rules::id_of;
use crate::delivery::{Run, TASK_LIMITS, read_task};
use crate::json::{Fault, Outline, Problem, Source, Syntax, items, text};

pub fn refresh(place: &ArtifactRoot, task: &Source) -> Result<Drafted, Vec<Problem>> {
    let old = task.parse(TASK_LIMITS)?;
    let entries = items(&old["artifacts"]);
    let edited = |fills: &mut dyn Iterator<Item = (u64, String)>| {
        let edits = fills.enumerate().flat_map(|(index, (bytes, sha256))| {
            [("bytes", json!(bytes)), ("sha256", json!(sha256))]
                .map(|(field, value)| (format!("/artifacts/{index}/{field}"), value))
        });
        let edits: Vec<_> = edits.filter(|(at, value)| old.pointer(at) != Some(value)).collect();
        Outline::new(&task.bytes, Syntax::Json)
            .map(|outline| outline.replace(&task.bytes, &edits))
            .unwrap_or_default()
    };
    let read = |bytes: &[u8]| {
        let unplaced = |fault| Fault { position: None, ..fault };
        read_task(bytes).map_err(|faults| task.problems(faults.into_iter().map(unplaced).collect()))
    };
    // Placeholders may stand where sizes and digests belong, but no file is opened for a task with other faults.
    let blank = read(&edited(&mut entries.iter().map(|_| (0, "0".repeat(64)))))?;
    let files = place
        .read(&Vec::from_iter(blank.artifacts.iter().map(|entry| PathBuf::from(entry.path.as_str()))))?;
    let bytes = edited(&mut files.iter().map(|file| (file.entry.bytes, file.entry.sha256.to_string())));
    let new = read(&bytes)?;

    let mut notes = Vec::new();
    for (old, new) in entries.iter().zip(&new.artifacts) {
        if old["bytes"] != new.bytes || old["sha256"] != new.sha256.as_str() {
            let short = |digest: &str| text::clip(digest, 12);
            let (size, digest) =
                (text::value(&old["bytes"]), short(old["sha256"].as_str().unwrap_or("none")));
            notes.push(format!(
                "{} changed: {size} -> {} bytes, sha256 {digest} -> {}",
                new.path,
                new.bytes,
                short(&new.sha256)
            ));
        }
    }
    if notes.is_empty() {
        notes.push("nothing changed".into());
    }
    for (criterion, judgement) in Run::new(place.real(), &bytes).criteria() {
        if let (Conclusion::Failed, [finding, ..]) = (judgement.ending(), judgement.findings()) {
            notes.push(format!("the criterion `{}` fails now, with {}", id_of(criterion), finding.code()));
        }
    }
    Ok(Drafted { text: String::from_utf8_lossy(&bytes).into_owned(), notes })
}
