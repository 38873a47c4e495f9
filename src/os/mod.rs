//! Everything that calls the operating system directly: files, processes and threads. No other
//! module uses `nix`.

mod clock;
mod command;
pub mod fs;
mod listener;
pub mod parallel;
mod pipes;
mod process;
mod secrecy;
mod signals;

pub use clock::timestamp;
pub use command::{CommandEnd, run_command, run_prepared};
pub use listener::Listener;
pub use pipes::{Blocking, open_named};
pub use process::{may_execute, may_write, survive_size_limit};
pub use secrecy::{Withheld, descriptors_of, hide_memory};
