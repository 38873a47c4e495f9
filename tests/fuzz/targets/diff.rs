//! Two schemas and a document, one a line.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let [old, new, document] = text.splitn(3, '\n').collect::<Vec<_>>()[..] {
        handoff_verify::fuzzing::diff(old, new, document);
    }
});
