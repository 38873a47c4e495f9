//! The `run` criterion: a command succeeded on the files as they are now.

mod account;
mod baseline;
mod ending;
mod freshness;
mod judge;

pub use account::failed_before;
pub use judge::judge;
