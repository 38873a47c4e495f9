//! The two versions of a tree, as far as a comparison needs them.

use std::collections::BTreeSet;

use super::change::Unreadable;
use crate::document;
use crate::os::fs::tree_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

pub enum Content {
    Bytes(Vec<u8>),
    /// It is too large to read, or was data that is no text.
    NotKept,
    /// A symlink, a device, or a file that could not be read.
    NotAFile,
}

pub trait Files {
    /// It is asked only for a path that the side has. If a read fails, the implementation must
    /// remember that, and discard the result of the comparison.
    fn read(&self, side: Side, path: &str) -> Content;

    /// Whether a file that was added has the very bytes of one that was removed.
    fn is_copy(&self, removed: &str, added: &str) -> bool;
}

pub struct Versions<'a> {
    pub files: &'a dyn Files,
    /// The paths at the start, sorted.
    pub old: Vec<&'a str>,
    /// The paths now, sorted.
    pub new: Vec<&'a str>,
    /// Those that were added or removed, or have other content.
    pub changed: BTreeSet<&'a str>,
}

impl<'a> Versions<'a> {
    pub fn paths(&self, side: Side) -> &[&'a str] {
        match side {
            Side::Old => &self.old,
            Side::New => &self.new,
        }
    }

    pub fn has(&self, side: Side, path: &str) -> bool {
        self.paths(side).binary_search(&path).is_ok()
    }

    pub fn is_added(&self, path: &str) -> bool {
        self.changed.contains(path) && !self.has(Side::Old, path)
    }

    pub fn is_removed(&self, path: &str) -> bool {
        self.changed.contains(path) && !self.has(Side::New, path)
    }

    /// The paths at the start that lie under a directory.
    pub fn old_under(&self, directory: &str) -> &[&'a str] {
        self.under(Side::Old, directory)
    }

    pub fn under(&self, side: Side, directory: &str) -> &[&'a str] {
        let (paths, prefix) = (self.paths(side), &*tree_path::join(directory, ""));
        let rest = &paths[paths.partition_point(|path| *path < prefix)..];
        &rest[..rest.partition_point(|path| path.starts_with(prefix))]
    }

    /// Returns the text with LF as its line end, or None if the side has no such path.
    pub fn text(&self, side: Side, path: &str) -> Option<Result<String, Unreadable>> {
        self.has(side, path)
            .then(|| match self.files.read(side, path) {
                Content::Bytes(bytes) => document::plain_text(&bytes)
                    .map(|text| text.replace("\r\n", "\n"))
                    .map_err(|_| Unreadable::NotUtf8),
                Content::NotKept => Err(Unreadable::TooLarge),
                Content::NotAFile => Err(Unreadable::NotAFile),
            })
    }

    /// Returns None if the side has no such path, or if that is no text.
    pub fn readable_text(&self, side: Side, path: &str) -> Option<String> {
        self.text(side, path)?.ok()
    }
}
