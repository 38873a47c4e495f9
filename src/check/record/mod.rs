//! A tree's entries at one moment: the start record, and a run's receipt.

mod read;
mod write;

pub use read::{Record, read};
pub use write::{Draft, Output};
