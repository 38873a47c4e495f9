//! Everything that calls the operating system directly: safe reading and listing, hashing,
//! appending, atomic writing, threads and starting a command. No other module uses `nix`.

mod append;
mod clock;
mod command;
mod dir;
mod entries;
mod error;
mod file;
mod stat;

mod measure;
pub mod parallel;
mod paths;
mod pipes;
mod process;
mod root;
mod secrecy;
mod signals;
mod staged;
mod survey;
mod walk;

pub use append::Appended;
pub use clock::timestamp;
pub use command::{CommandEnd, run_command};
pub use dir::Dir;
pub use entries::{Entry, EntryState, Progress, Watcher};
pub use error::Error;
pub use file::OpenFile;
pub use measure::{Keep, Measurement, Sha256, hex};
pub use paths::{folder_of, in_real_folder, normalise, or_here, relative};
pub use pipes::{Blocking, open_named};
pub use process::{may_write, survive_size_limit};
pub use root::{Confined, ConfinedRoot};
pub use secrecy::{Withheld, descriptors_of, hide_memory};
pub use staged::Staged;
pub use stat::{FileKind, Identity, Stat};
pub use survey::{Filter, Survey, TreeError, TreeLimits};
pub use walk::{Listing, Listings, walk};

#[cfg(test)]
mod tests;
