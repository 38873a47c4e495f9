//! The languages whose tests are found among results.

use super::key::Naming;
use super::{go, javascript, python, rust};

pub static NAMINGS: &[&Naming] = &[
    &python::NAMING,
    &javascript::NAMING,
    &go::NAMING,
    &rust::NAMING,
];
