//! Drives the real binary on real files. One crate, so that it is linked once.

mod accessors;
mod action;
mod audit;
mod check;
mod docs;
mod faults;
mod gate;
mod hook;
mod incoming;
mod large;
mod library;
mod limits;
mod paperwork;
mod races;
mod released;
mod saved;
mod schema_check;
mod schema_diff;
mod seal;
mod signing;
mod support;
mod swapper;
mod trace;
mod validate;
mod verify;
mod workflow;
