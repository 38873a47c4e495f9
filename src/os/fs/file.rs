//! Reads an open file, and fails if it changes during the read.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use super::{Error, Stat};

/// A chunk is large enough to amortise a system call, and stays in cache while it is hashed.
const CHUNK: u64 = 64 << 10;

#[derive(Debug)]
pub struct OpenFile {
    file: File,
    stat: Stat,
}

impl OpenFile {
    /// Fails if the open file is not the one that was `inspected`.
    pub(super) fn new(file: File, inspected: Stat) -> Result<Self, Error> {
        let opened = Self {
            file,
            stat: inspected,
        };
        opened.confirm_unchanged()?;
        Ok(opened)
    }

    pub fn stat(&self) -> Stat {
        self.stat
    }

    /// Passes the whole file to `sink`, a chunk at a time. If this fails, the caller must discard
    /// what `sink` got.
    pub fn stream(&self, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
        // Asking for one byte more than there should be reveals a file that is longer than it says.
        let mut buffer = vec![0; (self.stat.size + 1).min(CHUNK) as usize];
        let mut offset = 0;
        loop {
            let wanted = (self.stat.size + 1 - offset).min(CHUNK) as usize;
            let read = match self.file.read_at(&mut buffer[..wanted], offset) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                read => read?,
            };
            offset += read as u64;
            if offset > self.stat.size || (read == 0 && offset < self.stat.size) {
                return Err(Error::Changed);
            }
            sink(&buffer[..read]);
            if offset == self.stat.size && read < wanted {
                return self.confirm_unchanged();
            }
        }
    }

    /// Returns a plain reader, which does not notice changes. Use it only for a file that is
    /// replaced, never rewritten.
    pub fn into_reader(self) -> impl io::Read {
        io::Read::take(self.file, self.stat.size)
    }

    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.stream(|chunk| bytes.extend_from_slice(chunk))?;
        Ok(bytes)
    }

    fn confirm_unchanged(&self) -> Result<(), Error> {
        if Stat::of(&self.file)? == self.stat {
            Ok(())
        } else {
            Err(Error::Changed)
        }
    }
}
