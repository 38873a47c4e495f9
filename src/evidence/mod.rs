//! From text to facts: JUnit reports, Markdown sections, and the order of numbers.

pub mod accents;
pub mod junit;
pub mod nearest;
pub mod numbers;
pub mod sections;

#[cfg(test)]
mod tests;
