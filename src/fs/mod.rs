//! Safe reading, hashing, appending and atomic writing. The only user of `nix`.

mod append;
mod dir;
mod error;
mod file;
mod paths;
mod process;
mod root;
mod staged;
mod walk;

pub use append::Appended;
pub use dir::{Dir, Identity, Kind, Stat};
pub use error::Error;
pub use file::{OpenFile, hex};
pub use paths::{Globs, folder_of, normalise, or_here, relative};
pub use process::{cores, open_named, survive_size_limit};
pub use root::{Confined, Root};
pub use staged::Staged;
pub use walk::{Listing, walk};
