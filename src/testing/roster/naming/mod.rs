//! A file for each language: under which names its runners report a test.

mod go;
mod javascript;
mod key;
mod python;
mod rust;
mod table;

pub use key::{Files, Home, Key, Naming, Run};
pub use table::NAMINGS;
