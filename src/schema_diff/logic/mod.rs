//! Decides whether any JSON value meets a combination of schemas, and finds a small one that does.
//! - `compile` turns a schema into a Boolean `formula`. Its leaves are *atoms*: simple statements
//!   about one JSON type, such as "is a string of at least 3 characters". A *literal* is an atom or
//!   its negation.
//! - `solver` searches for a value that meets a formula, which is its *goal*. It picks a type, and
//!   asks that type's *theory* (`numbers`, `strings`, `arrays` or `objects`) for a value that meets
//!   the literals that it has assumed. It splits on a disjunction only if that value violates it.
//! - `evaluate` checks a given value against a formula.
//!
//! An answer of "no value" is a proof. Whatever cannot be proved or found within the budget is a
//! [`Doubt`].

mod answer;
mod arrays;
mod automata;
mod compile;
mod compiled;
mod distinct;
mod evaluate;
mod formats;
mod formula;
mod fractions;
mod limits;
mod matching;
mod numbers;
mod objects;
mod patterns;
mod product;
mod solver;
mod strings;
mod unevaluated;

pub use answer::{Decision, Doubt};
pub use compiled::Compiled;
pub use formula::{Formula, Origin, Side};
pub use solver::Solver;
