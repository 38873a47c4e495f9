//! Sets of paths, and what is never part of a tree.

use foldhash::HashSet;

use crate::os::fs::{Filter, TreeError, tree_path};
use crate::wire::record::MAX_LEVELS;

/// The directory under the root that contains the records.
pub const STATE_DIRECTORY: &str = ".handoff";

pub fn is_never_in_tree(path: &str) -> bool {
    path == STATE_DIRECTORY || tree_path::name(path) == ".git"
}

/// A set of paths, each with everything under it.
#[derive(Default)]
pub struct Subtrees<'a> {
    tops: HashSet<&'a str>,
    /// The directories above them.
    ancestors: HashSet<&'a str>,
}

impl<'a> Subtrees<'a> {
    pub fn new(tops: impl IntoIterator<Item = &'a str>) -> Self {
        let tops: HashSet<_> = tops.into_iter().collect();
        // No walk goes deeper than this.
        let ancestors = tops
            .iter()
            .flat_map(|top| tree_path::directories_above(top).take(MAX_LEVELS as usize + 1))
            .collect();
        Self { tops, ancestors }
    }

    pub fn covers(&self, path: &str) -> bool {
        !self.tops.is_empty()
            && (self.tops.contains(path)
                || tree_path::directories_above(path).any(|above| self.tops.contains(above)))
    }

    pub fn covers_any_under(&self, directory: &str) -> bool {
        self.covers(directory) || self.ancestors.contains(directory)
    }
}

impl Filter for &Subtrees<'_> {
    type Mark = ();
    type Error = TreeError;

    fn directory(&self, path: &str) -> Option<Self> {
        (self.covers_any_under(path) && !is_never_in_tree(path)).then_some(self)
    }

    fn leaf(&self, path: &str) -> Option<()> {
        (self.covers(path) && !is_never_in_tree(path)).then_some(())
    }
}
