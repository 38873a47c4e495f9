//! The checks that a receiver makes, in the order of the protocol. The first step that fails gives
//! the code.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::claims::Claims;
use super::integrity::IntegrityResult;
use super::pairing::{Pair, Pairing, PayloadFile};
use super::strict::{self, HashedPayload, PayloadFaults};
use super::{Contracts, HmacKey, integrity, payload, sidecar, signature};
use crate::diagnostic::{Fault, Setting, text};
use crate::os::fs::{self, Keep, OpenFile};
use crate::sign::AllowedSigners;
use crate::wire::Valid;
use crate::wire::common::EclCode;
use crate::wire::envelope::{Agent, CODES, Envelope, at};

/// What a receiver requires of a hand-off.
#[derive(Clone, Debug, Default)]
pub struct Requirements {
    /// None accepts any addressee.
    pub addressee: Option<Agent>,
    /// None means the built-in contracts.
    pub contracts: Option<Contracts>,
    pub key: Option<HmacKey>,
    pub signers: Option<AllowedSigners>,
    pub needs_envelope: bool,
    pub needs_hmac: bool,
    pub is_strict: bool,
}

#[derive(Default)]
pub struct SeenPayload {
    /// It is None if the payload was not hashed.
    pub sha256: Option<String>,
    /// They are kept only if the caller asked for that.
    pub bytes: Option<Vec<u8>>,
}

pub struct StepFailure {
    pub code: EclCode,
    pub faults: Vec<Fault>,
    /// Whether the faults are about the envelope's file, or else about the payload's.
    pub is_in_envelope: bool,
}

impl StepFailure {
    fn in_envelope(code: EclCode, faults: impl IntoIterator<Item = Fault>) -> Self {
        Self {
            code,
            faults: Vec::from_iter(faults),
            is_in_envelope: true,
        }
    }

    fn in_payload(code: EclCode, faults: impl IntoIterator<Item = Fault>) -> Self {
        Self {
            is_in_envelope: false,
            ..Self::in_envelope(code, faults)
        }
    }

    /// A step that found no fault has passed.
    fn if_any(self) -> Result<(), Self> {
        if self.faults.is_empty() {
            Ok(())
        } else {
            Err(self)
        }
    }
}

impl Requirements {
    /// Runs the steps. What was read of the payload is in `seen`, though a later step may fail.
    pub fn check(
        &self,
        pairing: &Pairing,
        keep: Keep,
        seen: &mut SeenPayload,
    ) -> Result<(), StepFailure> {
        let Some(pair) = &pairing.pair else {
            let missing = self.needs_envelope.then(|| missing_envelope(&pairing.path));
            return StepFailure::in_payload(EclCode::SchemaInvalid, missing).if_any();
        };
        let Some(envelope) = &pair.sidecar.valid else {
            let faults = pair.sidecar.document.faults.clone();
            return Err(StepFailure::in_envelope(CODES.root, faults));
        };
        let claims = Claims::of(envelope);
        let (file, sha256) = self.check_integrity(&pairing.path, pair, &claims, keep, seen)?;

        let contracts = match &self.contracts {
            Some(contracts) => Cow::Borrowed(contracts),
            None => Cow::Owned(Contracts::built_in()),
        };
        self.check_contract(envelope, &claims, &contracts)?;
        if !self.is_strict {
            return Ok(());
        }
        let payload = HashedPayload {
            path: &pairing.path,
            file,
            sha256: &sha256,
        };
        self.check_strictly(&pair.sidecar.document.value, &claims, &payload, &contracts)
    }

    /// Checks the payload's digests, and the HMAC and the signature if they are required.
    fn check_integrity<'a>(
        &self,
        path: &Path,
        pair: &'a Pair,
        claims: &Claims<'_>,
        keep: Keep,
        seen: &mut SeenPayload,
    ) -> Result<(&'a OpenFile, String), StepFailure> {
        let code = EclCode::IntegrityMismatch;
        let unreadable = |error: &fs::Error| StepFailure::in_payload(code, [error.into()]);
        let file = match &pair.payload {
            PayloadFile::Open(file) => file,
            PayloadFile::Unusable(error) => return Err(unreadable(error)),
            PayloadFile::NotFound => {
                let fault = payload::missing(claims.path.unwrap_or_default());
                return Err(StepFailure::in_envelope(code, [fault]));
            }
        };
        let IntegrityResult {
            mut faults,
            sha256,
            bytes,
            ..
        } = integrity::check(file, claims, self.key.as_ref(), keep)
            .map_err(|error| unreadable(&error))?;
        *seen = SeenPayload {
            sha256: Some(sha256.clone()),
            bytes,
        };
        for fault in &mut faults {
            name_hashed_file(fault, path, pair);
        }
        if self.needs_hmac {
            faults.extend(claims.lacks_hmac());
        }
        if let Some(signers) = &self.signers {
            faults.extend(signature::fault(signers, &pair.directory, &pair.sidecar));
        }
        StepFailure::in_envelope(code, faults).if_any()?;
        Ok((file, sha256))
    }

    fn check_contract(
        &self,
        envelope: &Valid<Envelope>,
        claims: &Claims<'_>,
        contracts: &Contracts,
    ) -> Result<(), StepFailure> {
        if let Some(addressee) = &self.addressee
            && addressee.eidolon != envelope.to.eidolon
        {
            let fault = Fault::new(
                at::to::EIDOLON,
                format!("is not the receiver, {}", addressee.eidolon),
            )
            .found(text::brief(&envelope.to.eidolon))
            .hint("verify it as that receiver, or as any")
            .setting(Setting::Receiver);
            return Err(StepFailure::in_envelope(EclCode::UndeclaredEdge, [fault]));
        }
        for fault in contracts.check(claims) {
            if let Some(code) = fault.code.code() {
                return Err(StepFailure::in_envelope(code, [fault.code(code).convert()]));
            }
        }
        Ok(())
    }

    /// Runs the extra steps of a strict receiver. The contract's budget has been checked with the
    /// contract.
    fn check_strictly(
        &self,
        envelope: &Value,
        claims: &Claims<'_>,
        payload: &HashedPayload<'_>,
        contracts: &Contracts,
    ) -> Result<(), StepFailure> {
        StepFailure::in_envelope(EclCode::ContextOverBudget, claims.over_own_budget()).if_any()?;
        let contract = contracts.of_claims(claims);
        let PayloadFaults { sections, schema } = strict::payload_faults(payload, claims, contracts);
        StepFailure::in_payload(EclCode::MissingRequiredSection, sections).if_any()?;
        StepFailure::in_payload(EclCode::SchemaInvalid, schema).if_any()?;
        let missing = strict::missing_handles(envelope, contract);
        StepFailure::in_envelope(EclCode::SchemaInvalid, missing).if_any()?;
        // If there are signers, the signature has been checked by now, and that is enough for high
        // trust.
        if self.signers.is_none() {
            let unproven = strict::unproven_trust(claims, contract);
            StepFailure::in_envelope(EclCode::IntegrityMismatch, unproven).if_any()?;
        }
        StepFailure::in_envelope(EclCode::SchemaInvalid, strict::binding_advice(envelope)).if_any()
    }
}

fn missing_envelope(payload: &Path) -> Fault {
    let expected = text::path(sidecar::name_for(payload.file_stem().unwrap_or_default()));
    Fault::new("", "has no envelope, and one is required")
        .hint(format!("{expected} is missing, or is another file's"))
}

/// Adds the name of the file that was hashed to a mismatch, since it may not be the one that the
/// envelope names.
fn name_hashed_file(fault: &mut Fault, path: &Path, pair: &Pair) {
    let Some(digest) = &mut fault.found else {
        return;
    };
    let name = path.file_name().unwrap_or_default();
    *digest += &format!(" for {}", text::path(name));
    if let Some(named) = pair.sidecar.named()
        && named != name
        && let Some(hint) = &mut fault.hint
    {
        let named = text::brief(&named.to_string_lossy());
        hint.insert_str(0, &format!("`artifact.path` names {named} instead; "));
    }
}
