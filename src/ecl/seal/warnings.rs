//! Finds what a receiver or an audit may object to in an envelope that can still be sealed.

use std::path::Path;

use serde_json::Value;

use crate::diagnostic::{Fault, Setting, text};
use crate::ecl::Contracts;
use crate::ecl::claims::Claims;
use crate::ecl::strict::{self, HashedPayload, PayloadFaults};
use crate::wire::common::TrustLevel;
use crate::wire::contract::Contract;
use crate::wire::envelope::{IntegrityMethod, at};
use crate::wire::validators::ADVICE;

/// A payload can have a thousand faults under its schema, and `validate` lists those.
const MAX_PAYLOAD_WARNINGS: usize = 50;

/// `old` is what the envelope that is being replaced claimed, if there is one.
pub fn find(
    envelope: &Value,
    claims: &Claims<'_>,
    old: Option<Claims<'_>>,
    contract: Option<&Contract>,
    payload: &Path,
) -> Vec<Fault> {
    let mut faults = ADVICE.faults(envelope);
    // The sender cannot be expected to give these two without a contract that supplies them.
    faults.retain(|fault| fault.pointer != at::EDGE_ORIGIN && fault.pointer != at::CONTEXT_DELTA);
    if let Some(max) = contract.and_then(Contract::budget)
        && claims.token_budget > Some(max)
    {
        faults.push(Fault::new(
            at::context_delta::TOKEN_BUDGET,
            format!("is above the contract's maximum, {max}"),
        ));
    }
    if claims.path.and_then(|path| Path::new(path).file_name()) != payload.file_name() {
        let fault = Fault::new(
            at::artifact::PATH,
            format!("does not name {}", text::path(payload)),
        );
        faults.push(fault.hint("correct it, or an audit may look for another payload"));
    }
    if let Some(old) = old {
        faults.extend(change_of_hmac(&old, claims));
    }
    faults
}

/// Finds what a strict receiver would miss in the payload, and among the handles.
pub fn of_strict_receiver(
    envelope: &Value,
    claims: &Claims<'_>,
    payload: &HashedPayload<'_>,
    contracts: &Contracts,
) -> Vec<Fault> {
    let PayloadFaults { sections, schema } = strict::payload_faults(payload, claims, contracts);
    let of_payload = sections
        .into_iter()
        .chain(schema)
        .take(MAX_PAYLOAD_WARNINGS);
    let of_payload = of_payload.map(|fault| strict::of_envelope(fault, payload.path));
    let handles = strict::missing_handles(envelope, contracts.of_claims(claims));
    let handles = handles.into_iter().map(|fault| {
        fault
            .hint("draw on it, and list it")
            .setting(Setting::SealWithHandle)
    });
    of_payload.chain(handles).map(refused_if_strict).collect()
}

/// Warns of a plain digest if only the contract calls for high trust. If the envelope does, the
/// advice has a warning already.
pub fn unproven_trust(claims: &Claims<'_>, contract: Option<&Contract>) -> Option<Fault> {
    let fault = strict::unproven_trust(claims, contract)?;
    let fault = fault
        .hint("sign it, or seal it with an HMAC")
        .setting(Setting::SealWithHmac);
    (claims.trust_level != Some(TrustLevel::High)).then(|| refused_if_strict(fault))
}

fn refused_if_strict(mut fault: Fault) -> Fault {
    fault.message += ", so a strict receiver would refuse it";
    fault
}

/// Warns if a receiver that has the old envelope's key would not accept the new one.
fn change_of_hmac(old: &Claims<'_>, new: &Claims<'_>) -> Option<Fault> {
    if !old.is_hmac() {
        return None;
    }
    if new.method == Some(IntegrityMethod::Sha256) {
        let fault = Fault::new(
            at::integrity::METHOD,
            "was an HMAC, and is now a plain digest",
        );
        return Some(
            fault
                .hint("seal it with an HMAC again")
                .setting(Setting::SealWithHmac),
        );
    }
    let message = if old.value.is_none() || old.value == new.value {
        return None;
    } else if old.sha256 == new.sha256 {
        "is now an HMAC under another key: the payload is the same, and the HMAC is not"
    } else if old.repeats_hmac() && old.size == new.size {
        "may now be an HMAC under another key: the payload's size is the same, and the HMAC is not"
    } else {
        return None;
    };
    let hint = "if the receiver has another key, seal it again with that one";
    Some(
        Fault::new(at::integrity::VALUE, message)
            .hint(hint)
            .setting(Setting::HmacKey),
    )
}
