//! The checks that a receiver makes, in the order of the protocol. The first step that fails gives
//! the code.

use std::borrow::Cow;
use std::path::Path;

use serde_json::Value;

use super::claims::Claims;
use super::pairing::{Pair, Pairing, PayloadFile};
use super::strict::{self, HashedPayload};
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

pub struct StepResults {
    pub failure: Option<StepFailure>,
    /// The payload, if it is intact and the caller asked to keep it. A later step may still have
    /// failed.
    pub payload: Option<Vec<u8>>,
}

pub struct StepFailure {
    pub code: EclCode,
    pub faults: Vec<Fault>,
    /// Whether the faults are about the envelope's file, or else about the payload's.
    pub is_in_envelope: bool,
}

impl StepFailure {
    fn in_envelope(code: EclCode, faults: Vec<Fault>) -> Self {
        Self {
            code,
            faults,
            is_in_envelope: true,
        }
    }

    fn in_payload(code: EclCode, faults: Vec<Fault>) -> Self {
        Self {
            code,
            faults,
            is_in_envelope: false,
        }
    }
}

/// A payload that matches its envelope.
struct IntactPayload<'a> {
    file: &'a OpenFile,
    sha256: String,
    bytes: Option<Vec<u8>>,
}

impl Requirements {
    pub fn check(&self, pairing: &Pairing, keep: Keep) -> StepResults {
        let failed = |failure| StepResults {
            failure: Some(failure),
            payload: None,
        };
        let Some(pair) = &pairing.pair else {
            if self.needs_envelope {
                return failed(missing_envelope(&pairing.path));
            }
            return StepResults {
                failure: None,
                payload: None,
            };
        };
        let Some(envelope) = &pair.sidecar.valid else {
            return failed(StepFailure::in_envelope(
                CODES.root,
                pair.sidecar.document.faults.clone(),
            ));
        };
        let claims = Claims::of(envelope);
        let IntactPayload {
            file,
            sha256,
            bytes,
        } = match self.check_integrity(&pairing.path, pair, &claims, keep) {
            Ok(intact) => intact,
            Err(failure) => return failed(failure),
        };

        let contracts = match &self.contracts {
            Some(contracts) => Cow::Borrowed(contracts),
            None => Cow::Owned(Contracts::built_in()),
        };
        let mut result = self.check_contract(envelope, &claims, &contracts);
        if result.is_ok() && self.is_strict {
            let payload = HashedPayload {
                path: &pairing.path,
                file,
                sha256: &sha256,
            };
            result =
                self.check_strictly(&pair.sidecar.document.value, &claims, &payload, &contracts);
        }
        StepResults {
            failure: result.err(),
            payload: bytes,
        }
    }

    /// Checks the payload's digests, and the HMAC and the signature if they are required.
    fn check_integrity<'a>(
        &self,
        path: &Path,
        pair: &'a Pair,
        claims: &Claims<'_>,
        keep: Keep,
    ) -> Result<IntactPayload<'a>, StepFailure> {
        let unreadable = |error: &fs::Error| {
            let fault = Fault::from(error);
            StepFailure::in_payload(EclCode::IntegrityMismatch, vec![fault])
        };
        let file = match &pair.payload {
            PayloadFile::Open(file) => file,
            PayloadFile::Unusable(error) => return Err(unreadable(error)),
            PayloadFile::NotFound => {
                let fault = payload::missing(claims.path.unwrap_or_default());
                return Err(StepFailure::in_envelope(
                    EclCode::IntegrityMismatch,
                    vec![fault],
                ));
            }
        };
        let result = integrity::check(file, claims, self.key.as_ref(), keep)
            .map_err(|error| unreadable(&error))?;
        let mut faults = result.faults;
        for fault in &mut faults {
            name_hashed_file(fault, path, pair);
        }
        if self.needs_hmac {
            faults.extend(claims.lacks_hmac());
        }
        if let Some(signers) = &self.signers {
            faults.extend(signature::fault(signers, &pair.folder, &pair.sidecar));
        }
        if !faults.is_empty() {
            return Err(StepFailure::in_envelope(EclCode::IntegrityMismatch, faults));
        }
        Ok(IntactPayload {
            file,
            sha256: result.sha256,
            bytes: result.bytes,
        })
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
            return Err(StepFailure::in_envelope(
                EclCode::UndeclaredEdge,
                vec![fault],
            ));
        }
        for fault in contracts.check(claims) {
            if let Some(code) = fault.code.code() {
                return Err(StepFailure::in_envelope(
                    code,
                    vec![fault.code(code).convert()],
                ));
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
        if let Some(fault) = claims.over_own_budget() {
            return Err(StepFailure::in_envelope(
                EclCode::ContextOverBudget,
                vec![fault],
            ));
        }
        let contract = contracts.of_claims(claims);
        if let Some(contract) = contract {
            let missing = strict::missing_sections(payload, claims, contract);
            if !missing.is_empty() {
                return Err(StepFailure::in_payload(
                    EclCode::MissingRequiredSection,
                    missing,
                ));
            }
        }
        // If there are signers, the signature has been checked by now, and that is enough for high
        // trust.
        if self.signers.is_none()
            && let Some(fault) = strict::unproven_trust(claims, contract)
        {
            return Err(StepFailure::in_envelope(
                EclCode::IntegrityMismatch,
                vec![fault],
            ));
        }
        let ignored_advice = strict::binding_advice(envelope);
        if !ignored_advice.is_empty() {
            return Err(StepFailure::in_envelope(
                EclCode::SchemaInvalid,
                ignored_advice,
            ));
        }
        Ok(())
    }
}

fn missing_envelope(payload: &Path) -> StepFailure {
    let expected = text::path(sidecar::name_for(payload.file_stem().unwrap_or_default()));
    let fault = Fault::new("", "has no envelope, and one is required")
        .hint(format!("{expected} is missing, or is another file's"));
    StepFailure::in_payload(EclCode::SchemaInvalid, vec![fault])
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
        hint.insert_str(
            0,
            &format!(
                "`artifact.path` names {} instead; ",
                text::brief(&named.to_string_lossy())
            ),
        );
    }
}
