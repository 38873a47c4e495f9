//! A pointer, a line end and a document.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((pointer, document)) = text.split_once('\n') {
        handoff_verify::fuzzing::pointer(pointer, document.as_bytes());
    }
});
