//! Any bytes as the output of `cargo test`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| handoff_verify::fuzzing::results("libtest", bytes));
