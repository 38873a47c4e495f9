//! Reads JUnit XML, for a run's results and for the `tests` criterion.

mod elements;
mod results;
mod syntax;
mod xml;

pub use elements::{Case, Item};
pub use results::read;
pub use xml::{NotWellFormed, RootElement, parse};
