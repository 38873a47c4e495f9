//! A tree whose entries have been hashed.

use foldhash::HashMap;

use super::links::Links;
use super::sieve::SeenBy;
use crate::git::{ObjectId, RuleFile};
use crate::os::fs::Entry;

#[derive(Default)]
pub struct Tree {
    /// Those that were wanted, sorted by path.
    pub entries: Vec<Entry>,
    /// The id that git would give each entry, if those were asked for.
    pub(super) blobs: Vec<Option<ObjectId>>,
    /// The paths that have the null device, which is no entry.
    pub masked: Vec<String>,
    pub links: Links,
    /// Git's ignore rules, sorted by directory, if they count.
    pub rules: Vec<RuleFile>,
    /// It has only the paths that a rule ignores.
    pub(super) seen_by: HashMap<String, SeenBy>,
}

impl Tree {
    pub fn is_ignored(&self, path: &str) -> bool {
        self.seen_by.contains_key(path)
    }

    pub fn is_seen_by_changes(&self, path: &str) -> bool {
        self.seen_by.get(path) != Some(&SeenBy::Inputs)
    }

    pub fn may_be_input(&self, path: &str) -> bool {
        self.seen_by.get(path) != Some(&SeenBy::Changes)
    }
}
