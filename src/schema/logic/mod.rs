//! Decides whether any JSON value meets a combination of schemas, and finds a small one that does.
//!
//! A schema becomes a Boolean formula over atoms, each about one JSON type. The solver picks a type,
//! asks that type's theory for a value that meets the atoms assumed so far, and splits only on a
//! disjunction that this value violates. "No value" is a proof; whatever cannot be proved is a [`Doubt`].

mod arrays;
mod automata;
mod compile;
mod compiled;
mod distinct;
mod evaluate;
mod formats;
mod formula;
mod numbers;
mod objects;
mod patterns;
mod product;
mod solver;
mod strings;
mod unevaluated;

pub use compiled::Compiled;
pub use formula::{Formula, Origin, Side};
pub use solver::{Doubt, Solver};
