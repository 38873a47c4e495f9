//! The recent turns, each with its verdict. Codex and Copilot show the user nothing else of them.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::store::{self, Store};
use crate::diagnostic::text;
use crate::document::Source;
use crate::os;

const LOG_FILE: &str = "log.json";

/// A conversation keeps this many turns, and a project's log shows as many.
const MAX_TURNS: usize = 30;

/// A verdict has under 4,000 bytes, and the roots are few.
const MAX_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub began: SystemTime,
    pub conversation: String,
    pub roots: Vec<PathBuf>,
    pub refusals: u32,
    pub verdict: String,
}

pub fn path_in(conversation: &Path) -> PathBuf {
    conversation.join(LOG_FILE)
}

/// A log that cannot be written changes no verdict.
pub fn write(conversation: &Path, entry: Entry) {
    let mut entries = read(conversation).unwrap_or_default();
    entries.retain(|other| other.began != entry.began);
    entries.push(entry);
    if let Ok(bytes) = serde_json::to_vec(latest(&entries)) {
        let _ = store::replace(&path_in(conversation), &bytes);
    }
}

/// Formats the turns that were about these roots or about one under them, the latest last.
pub fn of_project(store: &Store, roots: &[PathBuf]) -> String {
    let is_here = |theirs: &PathBuf| roots.iter().any(|root| theirs.starts_with(root));
    let logs = store.conversations().filter_map(|path| read(&path));
    let mut entries = Vec::from_iter(logs.flatten().filter(|it| it.roots.iter().any(is_here)));
    entries.sort_by_key(|entry| entry.began);
    if entries.is_empty() {
        return "The gate has seen no turn here in the last week. If an agent has worked here, its \
                host did not run the hooks.\n"
            .into();
    }
    Vec::from_iter(latest(&entries).iter().map(format)).join("\n")
}

fn format(entry: &Entry) -> String {
    let refusals = match entry.refusals {
        0 => String::new(),
        count => format!(", {}", text::count(count as usize, "refusal")),
    };
    let verdict = text::lines(entry.verdict.lines().map(text::escape));
    format!(
        "{} conversation {}{refusals}\n{}",
        os::timestamp(entry.began),
        text::brief(&entry.conversation),
        text::indent("  ", &verdict)
    )
}

fn read(conversation: &Path) -> Option<Vec<Entry>> {
    let file = Source::read(&path_in(conversation), MAX_BYTES).ok()?;
    serde_json::from_slice(&file.bytes).ok()
}

fn latest(entries: &[Entry]) -> &[Entry] {
    &entries[entries.len().saturating_sub(MAX_TURNS)..]
}
