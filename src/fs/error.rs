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
    /// A name on the way to the file is a symlink or no directory.
    NotDirectory,
    TooLarge { limit: u64 },
    Changed,
    DirectoryChanged,
    Unsupported,
    Other(io::Error),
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

impl From<Errno> for Error {
    fn from(errno: Errno) -> Self {
        io::Error::from(errno).into()
    }
}

/// Reads on from the file's name: "report.md is missing".
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Missing => "is missing",
            Self::Denied => "cannot be opened: permission denied",
            Self::Symlink => "is a symlink",
            Self::NotRegular => "is not a regular file",
            Self::HardLinked => "has more than one hard link",
            Self::NotDirectory => "is reached through a symlink, or through something that is no directory",
            Self::Changed => "changed while it was being read",
            Self::DirectoryChanged => "had a directory on its path replaced while it was being read",
            Self::Unsupported => "cannot be opened safely on this platform",
            Self::TooLarge { limit } => return write!(f, "is larger than the limit of {limit} bytes"),
            Self::Other(error) => return write!(f, "cannot be used: {error}"),
        })
    }
}
