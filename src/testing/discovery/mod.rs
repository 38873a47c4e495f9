//! Finds every project in a tree, and the command with which its owners run its tests. Nothing is
//! executed, installed or edited.

mod cargo;
mod go;
mod javascript;
mod make;
mod plan;
mod prose;
mod python;
mod script;
mod site;
mod survey;

pub use plan::{Plan, Proposal, Prose};
pub use site::Machine;
pub use survey::survey;
