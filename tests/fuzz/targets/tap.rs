//! Any bytes as TAP.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| handoff_verify::fuzzing::results("tap", bytes));
