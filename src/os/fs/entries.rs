//! Finds out what an entry of a tree is known by.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Digests, Dir, Error, FileKind, Keep, Sha256};

/// An editor may be saving a file just as we read it, and is soon done.
const ATTEMPTS: usize = 3;
const PAUSE: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The path is relative to the root, and [spelt](super::spelling) as text.
    pub path: String,
    pub state: EntryState,
}

/// Everything that is compared to decide whether an entry has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum EntryState {
    File {
        sha256: Sha256,
        is_executable: bool,
    },
    /// Only a digest of the target is kept, because the target may be an absolute path, or not be
    /// UTF-8.
    Symlink {
        target: Sha256,
    },
    /// A FIFO, a socket or a device.
    Special,
    /// A sandbox has put the null device there, so what is behind it is not known.
    Masked,
    /// It kept changing while it was read, so it is never known to be unchanged.
    Changing,
}

impl EntryState {
    pub fn digest_of_file(self) -> Option<Sha256> {
        match self {
            Self::File { sha256, .. } => Some(sha256),
            _ => None,
        }
    }
}

/// The bytes of a file, or the text of a symlink's target, as they are read.
pub enum Content<'a> {
    /// It begins again if the file changes meanwhile.
    Begins {
        size: u64,
    },
    Chunk(&'a [u8]),
}

impl Dir {
    /// Hashes an entry, and passes its content on to `sink`. A directory is no entry. A file whose
    /// digest is `known` is not read, so `sink` gets nothing of it.
    pub fn state_of(
        &self,
        name: &OsStr,
        known: Option<&Digests>,
        mut sink: impl FnMut(Content<'_>),
    ) -> Result<EntryState, Error> {
        for attempt in 0..ATTEMPTS {
            if attempt > 0 {
                std::thread::sleep(PAUSE);
            }
            match self.read_once(name, known, &mut sink) {
                Err(Error::Changed) => {}
                done => return done,
            }
        }
        Ok(EntryState::Changing)
    }

    fn read_once(
        &self,
        name: &OsStr,
        known: Option<&Digests>,
        mut sink: impl FnMut(Content<'_>),
    ) -> Result<EntryState, Error> {
        let stat = self.inspect(name)?;
        Ok(match stat.kind {
            FileKind::File => {
                let sha256 = match known.and_then(|known| known.get(stat)) {
                    Some(remembered) => remembered,
                    None => {
                        let file = self.open(name, stat)?;
                        sink(Content::Begins { size: stat.size });
                        let pass_on = |chunk: &[u8]| sink(Content::Chunk(chunk));
                        let sha256 = file.measure_with(Keep::Nothing, pass_on)?.sha256;
                        if let Some(known) = known {
                            known.learn(stat, sha256);
                        }
                        sha256
                    }
                };
                EntryState::File {
                    sha256,
                    is_executable: stat.is_executable,
                }
            }
            FileKind::Symlink => {
                let target = self.link_target(name)?;
                sink(Content::Begins {
                    size: target.len() as u64,
                });
                sink(Content::Chunk(target.as_bytes()));
                EntryState::Symlink {
                    target: Sha256::of(target.as_bytes()),
                }
            }
            FileKind::NullDevice => EntryState::Masked,
            FileKind::Other => EntryState::Special,
            FileKind::Directory => return Err(Error::Missing),
        })
    }
}
