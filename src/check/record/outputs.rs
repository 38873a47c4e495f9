//! What lies under a run's outputs, and which of it the command wrote.

use std::collections::BTreeMap;

use super::write::RecordedOutput;
use crate::check::report::Blocked;
use crate::check::tree::{self, Coverage, Listing, Root, Subtrees};
use crate::os::fs::{self, Entry, EntryState, Stat, Watcher};
use crate::wire::task_2::Run;

pub struct Outputs(BTreeMap<String, (Stat, EntryState)>);

impl Outputs {
    pub fn read(root: &Root, run: &Run, watcher: Watcher<'_>) -> Result<Self, Blocked> {
        let paths = tree::paths_in(&root.dir, "", &Subtrees::new(run.output_paths()))?;
        let stats = fs::inspect_all(&root.dir, &Vec::from_iter(paths.iter().map(String::as_str)))?;
        let stats = BTreeMap::from_iter(stats);
        let coverage = Coverage::of_paths(run.output_paths());
        let hashed =
            Listing::of_paths(stats.keys().copied()).hash(&root.dir, &coverage, None, watcher)?;
        let with_stat =
            |Entry { path, state }| stats.get(path.as_str()).map(|stat| (path, (*stat, state)));
        Ok(Self(
            hashed.entries.into_iter().filter_map(with_stat).collect(),
        ))
    }

    pub fn stats(&self) -> impl Iterator<Item = Stat> {
        self.0.values().map(|(stat, _)| *stat)
    }

    /// A file was written if its identity, its content or its mtime moved. A `chmod` is no write.
    pub fn since(self, before: &Self) -> Vec<RecordedOutput> {
        let stamp = |(stat, state): &(Stat, EntryState)| {
            let content = match *state {
                EntryState::File { sha256, .. } => Ok(sha256),
                other => Err(other),
            };
            (stat.identity, stat.mtime, content)
        };
        let recorded = |(path, now): (String, (Stat, EntryState))| RecordedOutput {
            is_written: before.0.get(&path).map(stamp) != Some(stamp(&now)),
            entry: Entry { path, state: now.1 },
        };
        self.0.into_iter().map(recorded).collect()
    }
}
