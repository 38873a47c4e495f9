//! Converts between paths from the root and paths from another directory.

use std::borrow::Cow;

use crate::os::fs::tree_path;

/// The place of a repository's top, or of a file of rules. At most one field is not empty.
#[derive(Clone, Debug, Default)]
pub struct Anchor {
    /// Its path from the root, if it is below that.
    pub directory: String,
    /// The root's path from it, if it is above that.
    pub path_to_root: String,
}

impl Anchor {
    pub fn below_root(directory: &str) -> Self {
        Self {
            directory: directory.into(),
            ..Self::default()
        }
    }

    pub fn above_root(path_to_root: &str) -> Self {
        Self {
            path_to_root: path_to_root.into(),
            ..Self::default()
        }
    }

    /// Returns the path from here, or None if it does not lie below here.
    pub(super) fn path_from_here<'a>(&self, from_root: &'a str) -> Option<Cow<'a, str>> {
        let below = tree_path::below(from_root, &self.directory)?;
        Some(match self.path_to_root.as_str() {
            "" => below.into(),
            path_to_root => tree_path::join(path_to_root, below).into(),
        })
    }

    /// Returns the path from the root, or None if it does not lie below the root.
    pub(super) fn path_from_root(&self, from_here: &str) -> Option<String> {
        let below = tree_path::below(from_here, &self.path_to_root)?;
        Some(tree_path::join(&self.directory, below))
    }
}
