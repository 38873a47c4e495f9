//! A signers file, a NUL and a signature. Only a listed key passes, and only for what it signed.
#![no_main]

use handoff_verify::sign::AllowedSigners;

const SIGNED: &[u8] = include_bytes!("../../released/0.2.0/hand-off/report.envelope.json");
const SIGNATURE: &[u8] = include_bytes!("../../released/0.2.0/hand-off/report.envelope.json.sig");
const SIGNERS: &str = include_str!("../../released/0.2.0/hand-off/signers");

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut parts = bytes.splitn(2, |byte| *byte == 0);
    let file = parts.next().unwrap_or_default();
    let signature = parts.next().unwrap_or(SIGNATURE);
    let signers = match AllowedSigners::parse(file) {
        Ok(signers) => signers,
        Err(error) => return handoff_verify::fuzzing::assert_printable(&error.to_string()),
    };
    assert!(signers.verify("atlas", b"Not signed", signature).is_err());
    match signers.verify("atlas", SIGNED, signature) {
        Ok(()) => {
            let key = SIGNERS.split(' ').nth(2).unwrap();
            assert!(str::from_utf8(file).unwrap().contains(key));
        }
        Err(error) => handoff_verify::fuzzing::assert_printable(&error.to_string()),
    }
});
