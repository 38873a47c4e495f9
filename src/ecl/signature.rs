//! Checks that an envelope is signed by the sender that it names.

use super::sidecar::Sidecar;
use crate::diagnostic::{Fault, Setting, text};
use crate::os::fs::Dir;
use crate::sign::{AllowedSigners, SignatureFile, signature_path};
use crate::wire::envelope::at;

/// Returns a fault unless a key of the sender signed the envelope. `dir` is the envelope's
/// directory.
pub fn fault(signers: &AllowedSigners, dir: &Dir, sidecar: &Sidecar) -> Option<Fault> {
    let Some(sender) = sidecar.claims().from else {
        let fault = Fault::new(
            at::FROM,
            "cannot be confirmed by a signature, since it has no valid name",
        );
        return Some(
            fault
                .hint("have the sender seal and sign it again")
                .setting(Setting::SealWithSignature),
        );
    };
    let signature = SignatureFile::beside(dir, &sidecar.name);
    let Err(fault) = signers.check(sender, &sidecar.bytes, &signature) else {
        return None;
    };
    let message = format!("cannot be confirmed: the signature {}", fault.message);
    let unconfirmed = Fault {
        found: fault.found,
        ..Fault::new(at::FROM, message)
    };
    Some(match fault.hint {
        Some(hint) => unconfirmed.hint(hint),
        None => {
            let name = text::path(signature_path(&sidecar.name));
            unconfirmed
                .hint(format!(
                    "have the sender sign it, and hand over {name} with the envelope"
                ))
                .setting(Setting::SealWithSignature)
        }
    })
}
