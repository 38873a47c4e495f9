//! Strict parsing, pointers and positions. Also compiled into the build script.

mod fault;
mod outline;
pub mod pointer;
mod selection;
mod source;
mod strict;
pub mod text;

pub use fault::{Fault, Position, Problem, Rule};
pub use outline::Outline;
pub use selection::Selection;
pub use source::{Source, Syntax};
pub use strict::{Limits, parse, parse_selected, without_mark};
