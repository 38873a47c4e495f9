//! Why a repository could not be read.

use std::path::PathBuf;

use crate::os::fs::TreeError;

#[derive(Debug)]
pub enum Error {
    NoBase(NoBase),
    /// At the base, the path led out of the repository, through a symlink or into a submodule.
    NotStored {
        path: PathBuf,
    },
    /// `repository` is the directory of an inner repository, or else empty.
    MissingObject {
        repository: String,
        id: String,
    },
    Damaged {
        repository: String,
        part: Part,
    },
    TooManyRules {
        path: String,
    },
    Tree(TreeError),
}

/// Why there is no commit to compare with. A text is the revision, as the caller named it.
#[derive(Debug)]
pub enum NoBase {
    NotInRepository,
    /// The work could have pointed that symlink at other files than the base has there.
    RootBehindSymlink,
    /// `gix` reads no reference from a reftable.
    Reftable,
    NoHead,
    UnknownRevision(String),
    TooShallow(String),
    Unrelated(String),
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Configuration,
    Index,
    References,
    Objects,
}

impl From<TreeError> for Error {
    fn from(error: TreeError) -> Self {
        Self::Tree(error)
    }
}

impl From<NoBase> for Error {
    fn from(why: NoBase) -> Self {
        Self::NoBase(why)
    }
}
