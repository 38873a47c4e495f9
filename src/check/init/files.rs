//! Lets the search for projects read the files of a tree that has not been hashed.

use crate::os::fs::{Dir, spelling, tree_path};
use crate::testing::limits::MAX_FILE_BYTES;
use crate::testing::{Content, Files, Side};

pub struct OnDisk<'a>(pub &'a Dir);

impl Files for OnDisk<'_> {
    /// A draft does without a file that cannot be read.
    fn read(&self, _: Side, path: &str) -> Content {
        let name = spelling::for_system(tree_path::name(path));
        let file = self
            .0
            .below(tree_path::parent(path))
            .and_then(|dir| dir.open_regular(&name, MAX_FILE_BYTES));
        file.and_then(|file| file.bytes())
            .map_or(Content::NotAFile, Content::Bytes)
    }

    fn is_copy(&self, _: &str, _: &str) -> bool {
        false
    }
}
