//! A file's metadata, reduced to what shows whether it has changed.

use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, SystemTime};

use nix::libc;
use nix::sys::stat::{self, FileStat};

use super::Error;

/// Seconds and nanoseconds since 1970.
pub type FileTime = (libc::time_t, libc::c_long);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    /// A sandbox masks a path by putting this device there.
    NullDevice,
    Other,
}

/// A file's device and inode, which identify it whatever its name is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(libc::dev_t, libc::ino_t);

impl Identity {
    /// Returns the identity of what is at the path. A final symlink is not followed.
    pub fn at(path: &Path) -> Option<Self> {
        Stat::at(path).map(|stat| stat.identity)
    }

    #[allow(clippy::unnecessary_cast, reason = "the types differ between systems")]
    pub(super) fn numbers(self) -> [u64; 2] {
        [self.0 as u64, self.1 as u64]
    }
}

/// Two of these are equal only if the file has not changed in between, as far as its metadata can
/// show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub identity: Identity,
    pub kind: FileKind,
    pub size: u64,
    pub hard_linked: bool,
    /// Whether its owner may execute it.
    pub is_executable: bool,
    /// Whether some users may not read it.
    pub is_private: bool,
    pub mtime: FileTime,
    /// Unlike the mtime, no program can set this.
    pub ctime: FileTime,
}

impl Stat {
    pub fn of(file: impl AsFd) -> Result<Self, Error> {
        Ok(Self::new(stat::fstat(file)?))
    }

    /// A final symlink is not followed.
    pub fn at(path: &Path) -> Option<Self> {
        stat::lstat(path).ok().map(Self::new)
    }

    pub(super) fn new(stat: FileStat) -> Self {
        Self {
            identity: Identity(stat.st_dev, stat.st_ino),
            kind: match stat.st_mode & libc::S_IFMT {
                libc::S_IFREG => FileKind::File,
                libc::S_IFDIR => FileKind::Directory,
                libc::S_IFLNK => FileKind::Symlink,
                libc::S_IFCHR if is_null_device(stat.st_rdev) => FileKind::NullDevice,
                _ => FileKind::Other,
            },
            size: stat.st_size.unsigned_abs(),
            hard_linked: stat.st_nlink > 1,
            is_executable: stat.st_mode & libc::S_IXUSR != 0,
            is_private: stat.st_mode & libc::S_IROTH == 0,
            mtime: (stat.st_mtime, stat.st_mtime_nsec),
            ctime: (stat.st_ctime, stat.st_ctime_nsec),
        }
    }

    /// The mtime, unless it is before 1970.
    pub fn modified(self) -> Option<SystemTime> {
        system_time(self.mtime)
    }

    /// The ctime, unless it is before 1970.
    pub fn changed(self) -> Option<SystemTime> {
        system_time(self.ctime)
    }

    /// Fails unless it is a regular file.
    pub fn regular(self) -> Result<Self, Error> {
        match self.kind {
            FileKind::File => Ok(self),
            FileKind::Symlink => Err(Error::Symlink),
            FileKind::Directory | FileKind::NullDevice | FileKind::Other => Err(Error::NotRegular),
        }
    }

    /// Fails if the file has a second hard link.
    pub fn single_link(self) -> Result<Self, Error> {
        if self.hard_linked {
            Err(Error::HardLinked)
        } else {
            Ok(self)
        }
    }

    /// Fails if the file has more than `limit` bytes.
    pub fn at_most(self, limit: u64) -> Result<Self, Error> {
        if self.size > limit {
            Err(Error::TooLarge { limit })
        } else {
            Ok(self)
        }
    }
}

fn is_null_device(device: libc::dev_t) -> bool {
    stat::stat("/dev/null").is_ok_and(|null| null.st_rdev == device)
}

fn system_time((seconds, nanoseconds): FileTime) -> Option<SystemTime> {
    let since_1970 = Duration::new(seconds.try_into().ok()?, nanoseconds.try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_1970)
}
