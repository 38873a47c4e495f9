//! How a tree differed from its start at some moment, in a form that can be stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::tree::{Difference, entries};
use crate::os::fs::{EntryState, Sha256};

/// Each path that differed, with a mark for what it had instead.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits(BTreeMap<String, String>);

impl Edits {
    pub(super) fn of<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Self {
        let marked = |found: &Difference| (found.path.clone(), mark(found.after));
        Self(differences.into_iter().map(marked).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn remove(&mut self, path: &str) {
        self.0.remove(path);
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether the path was left in this very state.
    pub(super) fn has(&self, path: &str, state: Option<EntryState>) -> bool {
        self.0.get(path) == Some(&mark(state))
    }

    /// Lists the paths that were edited, edited again or put back between the two moments.
    pub(super) fn since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a str> {
        entries::pair_up(earlier.marks(), self.marks())
            .filter(|(_, then, now)| then != now)
            .map(|(path, ..)| path)
    }

    pub(super) fn digest(&self) -> String {
        let lines = self.marks().map(|(path, mark)| format!("{path:?}{mark}"));
        Sha256::of(String::from_iter(lines).as_bytes()).to_string()
    }

    fn marks(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.0.iter();
        all.map(|(path, mark)| (path.as_str(), mark.as_str()))
    }
}

pub(super) fn mark(state: Option<EntryState>) -> String {
    match state {
        None => "absent".into(),
        Some(EntryState::File {
            sha256,
            is_executable: false,
        }) => sha256.to_string(),
        Some(EntryState::File { sha256, .. }) => format!("executable {sha256}"),
        Some(EntryState::Symlink { target }) => format!("symlink {target}"),
        Some(EntryState::Special) => "special".into(),
        Some(EntryState::Masked) => "masked".into(),
        Some(EntryState::Changing) => "changing".into(),
    }
}
