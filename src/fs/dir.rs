//! An open directory, in which names are looked up one at a time without following links.

use std::ffi::{OsStr, OsString};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use nix::errno::Errno;
use nix::fcntl::{self, AtFlags, OFlag};
use nix::libc;
use nix::sys::stat::{self, FileStat, Mode};
use nix::unistd::{self, UnlinkatFlags};

use super::{Error, OpenFile};

/// Opens a directory that may be searched but not listed.
#[cfg(target_os = "linux")]
const SEARCH: Option<OFlag> = Some(OFlag::O_PATH);
#[cfg(target_os = "macos")]
const SEARCH: Option<OFlag> = Some(OFlag::O_SEARCH);
#[cfg(not(any(target_os = "linux", target_os = "macos")))]
const SEARCH: Option<OFlag> = None;

/// Opening a FIFO or a terminal succeeds, and must neither wait nor take the terminal over.
pub(super) const SAFE_OPEN_FLAGS: OFlag =
    OFlag::O_NOFOLLOW.union(OFlag::O_NONBLOCK).union(OFlag::O_NOCTTY).union(OFlag::O_CLOEXEC);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Symlink,
    Other,
}

/// Which file it is, whatever its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Identity(libc::dev_t, libc::ino_t);

impl Identity {
    /// Of what is under the path itself, link or not.
    pub fn at(path: &Path) -> Option<Self> {
        stat::lstat(path).ok().map(|stat| Stat::new(stat).identity)
    }
}

/// All that tells one state of a file from the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub identity: Identity,
    pub kind: FileKind,
    pub size: u64,
    pub hard_linked: bool,
    /// By its owner.
    pub is_executable: bool,
    times: [(libc::time_t, libc::c_long); 2],
}

impl Stat {
    pub fn of(file: impl AsFd) -> Result<Self, Error> {
        Ok(Self::new(stat::fstat(file)?))
    }

    fn new(stat: FileStat) -> Self {
        Self {
            identity: Identity(stat.st_dev, stat.st_ino),
            kind: match stat.st_mode & libc::S_IFMT {
                libc::S_IFREG => FileKind::File,
                libc::S_IFDIR => FileKind::Directory,
                libc::S_IFLNK => FileKind::Symlink,
                _ => FileKind::Other,
            },
            size: stat.st_size.unsigned_abs(),
            hard_linked: stat.st_nlink > 1,
            is_executable: stat.st_mode & libc::S_IXUSR != 0,
            times: [(stat.st_mtime, stat.st_mtime_nsec), (stat.st_ctime, stat.st_ctime_nsec)],
        }
    }

    /// Seconds and nanoseconds.
    pub fn mtime(self) -> (libc::time_t, libc::c_long) {
        self.times[0]
    }

    /// The mtime, unless it is before 1970.
    pub fn modified(self) -> Option<SystemTime> {
        system_time(self.mtime())
    }

    /// The ctime, unless it is before 1970.
    pub fn changed(self) -> Option<SystemTime> {
        system_time(self.ctime())
    }

    /// Unlike the mtime, no program can set it.
    pub fn ctime(self) -> (libc::time_t, libc::c_long) {
        self.times[1]
    }

    pub fn regular(self) -> Result<Self, Error> {
        match self.kind {
            FileKind::File => Ok(self),
            FileKind::Symlink => Err(Error::Symlink),
            FileKind::Directory | FileKind::Other => Err(Error::NotRegular),
        }
    }

    pub fn single_link(self) -> Result<Self, Error> {
        if self.hard_linked { Err(Error::HardLinked) } else { Ok(self) }
    }

    pub fn at_most(self, limit: u64) -> Result<Self, Error> {
        if self.size > limit { Err(Error::TooLarge { limit }) } else { Ok(self) }
    }
}

fn system_time((seconds, nanoseconds): (libc::time_t, libc::c_long)) -> Option<SystemTime> {
    let since_1970 = Duration::new(seconds.try_into().ok()?, nanoseconds.try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since_1970)
}

#[derive(Debug)]
pub struct Dir(OwnedFd);

impl AsFd for Dir {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Dir {
    /// Opens a path that the caller chose, symlinks and all. The empty path is the working directory.
    pub fn following_links(path: &Path) -> Result<Self, Error> {
        match fcntl::open(super::or_here(path), Self::flags()?, Mode::empty()) {
            Ok(dir) => Ok(Self(dir)),
            Err(Errno::ENOTDIR) => Err(Error::Missing),
            Err(errno) => Err(errno.into()),
        }
    }

    pub fn child(&self, name: &OsStr) -> Result<Self, Error> {
        match fcntl::openat(self, single_name(name)?, Self::flags()? | OFlag::O_NOFOLLOW, Mode::empty()) {
            Ok(child) => Ok(Self(child)),
            // A symlink gives the first on Linux and may give the second elsewhere.
            Err(Errno::ENOTDIR | Errno::ELOOP) => Err(Error::NotDirectory),
            Err(errno) => Err(errno.into()),
        }
    }

    /// Walks down through `names`, showing `visit` each directory on the way.
    pub fn descend<'a>(
        &self,
        names: impl IntoIterator<Item = &'a OsStr>,
        mut visit: impl FnMut(&Self) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut reached: Option<Self> = None;
        for name in names {
            let child = reached.as_ref().unwrap_or(self).child(name)?;
            visit(&child)?;
            reached = Some(child);
        }
        reached.map_or_else(|| self.duplicate(), Ok)
    }

    pub fn duplicate(&self) -> Result<Self, Error> {
        Ok(Self(self.0.try_clone()?))
    }

    /// What is under the name itself, link or not.
    pub fn inspect(&self, name: &OsStr) -> Result<Stat, Error> {
        match stat::fstatat(self, single_name(name)?, AtFlags::AT_SYMLINK_NOFOLLOW) {
            Ok(stat) => Ok(Stat::new(stat)),
            // No file can have such a name, as when a suffix is added to a long one.
            Err(Errno::ENAMETOOLONG) => Err(Error::Missing),
            Err(errno) => Err(errno.into()),
        }
    }

    /// Opens the regular file that was `inspected`, if it is still under the name and unchanged.
    pub fn open(&self, name: &OsStr, inspected: Stat) -> Result<OpenFile, Error> {
        let file =
            match fcntl::openat(self, single_name(name)?, OFlag::O_RDONLY | SAFE_OPEN_FLAGS, Mode::empty()) {
                Ok(file) => file,
                Err(Errno::ENOENT | Errno::ELOOP | Errno::ENXIO) => return Err(Error::Changed),
                Err(errno) => return Err(errno.into()),
            };
        OpenFile::hold(file.into(), inspected.regular()?)
    }

    /// Inspects and opens a regular file of at most `limit` bytes.
    pub fn open_regular(&self, name: &OsStr, limit: u64) -> Result<OpenFile, Error> {
        self.open_inspected(name, self.inspect(name)?, limit)
    }

    /// Opens what was `inspected`, if that is a regular file of at most `limit` bytes.
    pub fn open_inspected(&self, name: &OsStr, inspected: Stat, limit: u64) -> Result<OpenFile, Error> {
        self.open(name, inspected.regular()?.at_most(limit)?)
    }

    pub fn link_target(&self, name: &OsStr) -> Result<OsString, Error> {
        match fcntl::readlinkat(self, single_name(name)?) {
            // It is no symlink any more.
            Err(Errno::EINVAL) => Err(Error::Changed),
            target => Ok(target?),
        }
    }

    /// Removes a file or a symlink, if there is one.
    pub fn remove(&self, name: &OsStr) -> Result<(), Error> {
        match unistd::unlinkat(self, single_name(name)?, UnlinkatFlags::NoRemoveDir) {
            Ok(()) | Err(Errno::ENOENT) => Ok(()),
            Err(errno) => Err(errno.into()),
        }
    }

    fn flags() -> Result<OFlag, Error> {
        Ok(SEARCH.ok_or(Error::Unsupported)? | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC)
    }
}

/// One name that stays in its directory. A slash would defeat `O_NOFOLLOW`, even as in `link/`.
pub(super) fn single_name(name: &OsStr) -> Result<&OsStr, Error> {
    let leaves = name == ".." || name.as_bytes().iter().any(|byte| matches!(byte, b'/' | 0));
    if leaves { Err(Error::Missing) } else { Ok(name) }
}
