//! A version 2 task, a NUL and a file of evidence, through to the report in every format.
#![no_main]

use handoff_fuzz::{RECEIPT, START, TASK, check, write};
use handoff_verify::fuzzing::sha256;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let task = parts.next().unwrap_or_default();
    let evidence = parts.next().unwrap_or_default();
    for name in ["evidence.json", "evidence.yaml", "evidence.md"] {
        write(name, evidence);
    }
    // With the example's own digest in the records, every other task would be refused at once.
    let (old, new) = (sha256(TASK.as_bytes()), sha256(task));
    write(".handoff/start.json", START.replacen(&old, &new, 1));
    write(
        ".handoff/receipts/pytest.json",
        RECEIPT.replacen(&old, &new, 1),
    );
    check(task);
});
