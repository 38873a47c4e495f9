//! Checks that an envelope is signed by the sender that it names.

use super::sidecar::Sidecar;
use crate::fs::Dir;
use crate::json::{Fault, text};
use crate::sign::{AllowedSigners, SignatureFile, signature_path};

/// None if it is. `dir` is where the envelope lies.
pub fn fault(signers: &AllowedSigners, dir: &Dir, sidecar: &Sidecar) -> Option<Fault> {
    let signature = SignatureFile::beside(dir, &sidecar.name);
    let name = text::path(signature_path(&sidecar.name));
    if matches!(signature, SignatureFile::Missing) {
        let fault = Fault::new("", "is not signed, and a signature is required");
        return Some(fault.hint(format!("{name} is missing: have the sender seal it with --sign")));
    }
    let Some(sender) = sidecar.claims().from else {
        let fault = Fault::new("", "has no valid sender whose key could have signed it");
        return Some(fault.hint("have the sender seal it again"));
    };
    let mut fault = *signers.check(sender, &sidecar.bytes, &signature).err()?;
    fault.message.insert_str(0, "has a signature that ");
    fault.hint.get_or_insert_with(|| {
        format!("{name} does not vouch for it: have the sender seal it again with --sign")
    });
    Some(fault)
}
