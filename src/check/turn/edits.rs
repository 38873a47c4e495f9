//! How a tree differed from its start at some moment, in a form that can be stored.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::tree::{Difference, entries};
use crate::os::fs::{EntryState, Sha256};

#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edits(pub(super) BTreeMap<String, Edit>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Edit {
    pub before: Option<EntryState>,
    pub after: Option<EntryState>,
}

impl Edits {
    pub(super) fn of<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Self {
        let mut edits = BTreeMap::new();
        for difference in differences {
            let Difference { before, after, .. } = *difference;
            edits.insert(difference.path.clone(), Edit { before, after });
        }
        Self(edits)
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

    /// Takes in other edits, in place of its own at their paths.
    pub fn extend(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Lists the paths that were edited, edited again or put back between the two moments.
    pub(super) fn since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = &'a str> {
        entries::pair_up(earlier.iter(), self.iter())
            .filter(|(_, then, now)| then != now)
            .map(|(path, ..)| path)
    }

    pub(super) fn digest(&self) -> String {
        Sha256::of(&serde_json::to_vec(self).unwrap_or_default()).to_string()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (&str, Edit)> {
        self.0.iter().map(|(path, edit)| (path.as_str(), *edit))
    }
}
