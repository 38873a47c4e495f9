//! Safe reading, hashing, appending and atomic writing. The only user of `nix`.

mod dir;
mod error;
mod file;
mod process;
mod root;

pub use dir::{Dir, Kind, Stat};
pub use error::Error;
pub use file::{OpenFile, hex};
pub use process::{cores, open_named, survive_size_limit};
pub use root::{Confined, Root};
