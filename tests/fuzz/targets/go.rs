//! Any bytes as the output of `go test -json`.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| handoff_verify::fuzzing::results("go", bytes));
