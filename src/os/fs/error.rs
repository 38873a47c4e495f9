//! Why a file could not be used.

use std::{fmt, io};

use nix::errno::Errno;

#[derive(Debug)]
pub enum Error {
    Missing,
    Denied,
    Symlink,
    NotRegular,
    HardLinked,
    /// A directory on the way to the file is a symlink, or is not a directory.
    NotDirectory,
    TooLarge {
        limit: u64,
    },
    Changed,
    DirectoryChanged,
    Locked,
    Unsupported,
    Other(io::Error),
}

impl Error {
    /// Returns a hint that says how to fix it.
    pub fn remedy(&self) -> &'static str {
        match self {
            Self::Missing => "put it there, or correct the path",
            Self::Denied => "let this user read it and search the directories above it",
            Self::Symlink | Self::HardLinked => "replace it with a plain copy",
            Self::NotRegular => "use a plain file, not a directory, a pipe or a device",
            Self::NotDirectory => "use the real path, with real directories only",
            Self::TooLarge { .. } => "hand over a smaller file",
            Self::Changed | Self::Locked => "try again once nothing writes to it",
            Self::DirectoryChanged => "try again once the directories are stable",
            Self::Unsupported => "use Linux or macOS",
            Self::Other(_) => "try again once that is fixed",
        }
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::NotFound => Self::Missing,
            io::ErrorKind::PermissionDenied => Self::Denied,
            _ => Self::Other(error),
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Missing => Errno::ENOENT.into(),
            Error::Denied => Errno::EACCES.into(),
            Error::Other(error) => error,
            error => Self::other(format!("it {error}")),
        }
    }
}

impl From<Errno> for Error {
    fn from(errno: Errno) -> Self {
        io::Error::from(errno).into()
    }
}

/// The text follows the file's name, as in "report.md is missing".
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "is missing",
            Self::Denied => "cannot be opened: permission denied",
            Self::Symlink => "is a symlink",
            Self::NotRegular => "is not a regular file",
            Self::HardLinked => "has more than one hard link",
            Self::NotDirectory => {
                "is reached through a symlink, or through something that is not a directory"
            }
            Self::Changed => "changed while it was being read",
            Self::DirectoryChanged => {
                "had a directory on its path replaced while it was being read"
            }
            Self::Locked => "is locked by another process",
            Self::Unsupported => "cannot be opened safely on this platform",
            Self::TooLarge { limit } => {
                return write!(f, "is larger than the limit of {limit} bytes");
            }
            Self::Other(error) => return write!(f, "cannot be used: {error}"),
        })
    }
}
