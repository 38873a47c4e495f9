//! Any bytes as jest's JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| handoff_verify::fuzzing::results("jest", bytes));
