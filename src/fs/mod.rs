//! Safe reading, hashing, appending and atomic writing. The only user of `nix`.

mod append;
mod dir;
mod error;
mod file;
mod globs;
mod paths;
mod pipes;
mod process;
mod root;
mod staged;
mod walk;

pub use append::Appended;
pub use dir::{Dir, Identity, Kind, Stat};
pub use error::Error;
pub use file::{OpenFile, hex};
pub use globs::Globs;
pub use paths::{folder_of, in_real_folder, normalise, or_here, relative};
pub use pipes::{Patient, open_named};
pub use process::{cores, survive_size_limit};
pub use root::{Confined, Root};
pub use staged::Staged;
pub use walk::{Listing, walk};

#[cfg(test)]
mod tests;
