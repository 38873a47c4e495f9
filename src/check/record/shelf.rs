//! Stocks the copies of a start whose files are not all in the tree.

use std::io;
use std::path::Path;

use super::copies::{self, CopyOf};
use crate::os::fs::{self, Dir, Sha256};
use crate::testing::Content;
use crate::wire::record::MAX_RECORD_BYTES;

/// The directory of a record's copies.
pub struct Shelf(Dir);

impl Shelf {
    /// Creates the directory if it is missing.
    pub fn beside(record: &Path) -> io::Result<Self> {
        let parent = Dir::following_links(fs::directory_of(record))?;
        let path = copies::directory_for(record);
        Ok(Self(
            parent.child_or_new(path.file_name().unwrap_or_default())?,
        ))
    }

    /// Returns None unless there is an intact copy, or what stands for one.
    pub fn get(&self, sha256: Sha256) -> Option<Content> {
        copies::read_copy(&self.0, sha256, CopyOf::Code).ok()
    }

    /// Without the bytes of that digest, the file can only be compared as a whole.
    pub fn put(&self, sha256: Sha256, bytes: Option<&[u8]>) -> io::Result<()> {
        match bytes.filter(|bytes| Sha256::of(bytes) == sha256) {
            Some(bytes) => self.0.write_new(sha256.to_string().as_ref(), bytes, true),
            None => self.0.write_new(&copies::stand_in_name(sha256), b"", true),
        }
    }

    /// Adds the copies of another record that it lacks. One that is lost shows when it is needed.
    pub fn add_those_of(&self, record: &Path) -> io::Result<()> {
        let directory = copies::directory_for(record);
        let Ok(other) = Dir::following_links(&directory) else {
            return Ok(());
        };
        let names = fs::Listing::of(&directory)?.files;
        for name in names.iter().filter(|name| self.0.inspect(name).is_err()) {
            let file = other.open_regular(name, MAX_RECORD_BYTES);
            if let Ok(bytes) = file.and_then(|file| file.bytes()) {
                self.0.write_new(name, &bytes, true)?;
            }
        }
        Ok(())
    }
}
