//! Checks that an envelope is signed by the sender that it names.

use super::sidecar::Sidecar;
use crate::fs::Dir;
use crate::json::{Fault, text};
use crate::sign::{AllowedSigners, SignatureFile, signature_path};

/// None if a key of the sender signed the envelope. `dir` is where the envelope lies.
pub fn fault(signers: &AllowedSigners, dir: &Dir, sidecar: &Sidecar) -> Option<Fault> {
    let Some(sender) = sidecar.claims().from else {
        let fault = Fault::new("/from", "cannot be confirmed by a signature, since it has no valid name");
        return Some(fault.hint("have the sender seal it again with --sign"));
    };
    let signature = SignatureFile::beside(dir, &sidecar.name);
    let Err(fault) = signers.check(sender, &sidecar.bytes, &signature) else { return None };
    let message = format!("cannot be confirmed: the signature {}", fault.message);
    let hint = fault.hint.unwrap_or_else(|| {
        let name = text::path(signature_path(&sidecar.name));
        format!("have the sender seal it with --sign, and hand over {name} with the envelope")
    });
    Some(Fault { found: fault.found, ..Fault::new("/from", message).hint(hint) })
}
