//! Safe reading and listing, hashing, appending and atomic writing.

mod append;
mod dir;
mod entries;
mod error;
mod file;
mod measure;
mod paths;
mod root;
mod staged;
mod stat;
mod survey;
mod walk;

pub use append::Appended;
pub use dir::Dir;
pub use entries::{Entry, EntryState, Progress, Watcher};
pub use error::Error;
pub use file::OpenFile;
pub use measure::{Keep, Measurement, Sha256, hex};
pub use paths::{directory_of, in_real_directory, normalise, or_here, relative};
pub use root::{Confined, ConfinedRoot};
pub use staged::Staged;
pub(super) use staged::Temporary;
pub use stat::{FileKind, Identity, Stat};
pub use survey::{Filter, Survey, TreeError, TreeLimits};
pub use walk::{Listing, Listings, walk};

#[cfg(test)]
mod tests;
