//! Reads the Test Anything Protocol, versions 12 to 14, as `node --test`, mocha and bats write it.

mod document;
mod line;

pub use document::read;
