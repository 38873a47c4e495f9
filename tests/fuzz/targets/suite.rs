//! Two versions of a tree, written as the cases in `tests/suites` are.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| handoff_verify::fuzzing::suite(text));
