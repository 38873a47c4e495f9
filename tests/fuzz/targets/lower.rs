//! A schema and a document, one a line, under each draft.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((schema, document)) = text.split_once('\n') {
        handoff_verify::fuzzing::lower(schema, document);
    }
});
