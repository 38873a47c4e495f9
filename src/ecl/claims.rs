//! What an envelope says, for the checks that no schema can make.

use crate::json::Fault;
use crate::wire::common::{EdgeOrigin, Performative, TrustLevel};
use crate::wire::envelope::{Envelope, IntegrityMethod};
use crate::wire::{PartialDocument, Valid};

/// A valid envelope gives every required claim. An invalid one gives those that are sound, so that
/// an audit can still tell whether its payload is intact.
#[derive(Clone, Copy, Debug)]
pub struct Claims<'a> {
    pub from: Option<&'a str>,
    pub to: Option<&'a str>,
    pub performative: Option<Performative>,
    pub origin: Option<EdgeOrigin>,
    pub kind: Option<&'a str>,
    pub path: Option<&'a str>,
    pub sha256: Option<&'a str>,
    pub size: Option<u64>,
    pub method: Option<IntegrityMethod>,
    pub value: Option<&'a str>,
    pub trust_level: Option<TrustLevel>,
    pub token_budget: Option<u64>,
    pub tokens_used: Option<u64>,
    pub summary: Option<&'a str>,
}

impl<'a> Claims<'a> {
    pub fn of(envelope: &'a Valid<Envelope>) -> Self {
        let (artifact, context) = (&envelope.artifact, envelope.context_delta.as_ref());
        Self {
            from: Some(&envelope.from.eidolon),
            to: Some(&envelope.to.eidolon),
            performative: Some(envelope.performative),
            origin: envelope.edge_origin,
            kind: Some(&artifact.kind),
            path: Some(&artifact.path),
            sha256: Some(&artifact.sha256),
            size: Some(artifact.size_bytes),
            method: Some(envelope.integrity.method),
            value: Some(&envelope.integrity.value),
            trust_level: envelope.constraints.as_ref().and_then(|constraints| constraints.trust_level),
            token_budget: context.and_then(|context| context.token_budget),
            tokens_used: context.and_then(|context| context.tokens_used),
            summary: context.and_then(|context| context.summary.as_deref()),
        }
    }

    pub fn sound(parts: &'a PartialDocument) -> Self {
        Self {
            from: parts.valid_at("/from/eidolon"),
            to: parts.valid_at("/to/eidolon"),
            performative: parts.valid_at("/performative"),
            origin: parts.valid_at("/edge_origin"),
            kind: parts.valid_at("/artifact/kind"),
            path: parts.valid_at("/artifact/path"),
            sha256: parts.valid_at("/artifact/sha256"),
            size: parts.valid_at("/artifact/size_bytes"),
            // A method that is too weak for the trust level still says how to check the payload.
            method: parts.typed_at("/integrity/method"),
            value: parts.valid_at("/integrity/value"),
            trust_level: parts.valid_at("/constraints/trust_level"),
            token_budget: parts.valid_at("/context_delta/token_budget"),
            tokens_used: parts.valid_at("/context_delta/tokens_used"),
            summary: parts.valid_at("/context_delta/summary"),
        }
    }

    /// Whether `artifact.sha256` holds the HMAC instead of the plain digest, as ECL's own SDKs write it.
    pub fn repeats_hmac(&self) -> bool {
        self.method == Some(IntegrityMethod::HmacSha256) && self.value.is_some() && self.value == self.sha256
    }

    /// For a receiver that requires an HMAC.
    pub fn lacks_hmac(&self) -> Option<Fault> {
        if self.method != Some(IntegrityMethod::Sha256) {
            return None;
        }
        let fault = Fault::new("/integrity/method", "is a plain `sha256`, and an HMAC is required");
        Some(fault.hint("have the sender seal it with ECL_HMAC_KEY"))
    }

    pub fn over_own_budget(&self) -> Option<Fault> {
        let (used, budget) =
            self.tokens_used.zip(self.token_budget).filter(|(used, budget)| used > budget)?;
        let fault = Fault::new("/context_delta/tokens_used", "is above the envelope's own `token_budget`");
        Some(fault.found(format!("{used} of {budget}")).hint("shorten the context, or raise the budget"))
    }
}

/// Where an envelope is at odds with itself, so that a later check must fail whatever the payload.
pub fn contradictions(parts: &PartialDocument) -> Vec<Fault> {
    let claims = Claims::sound(parts);
    let plain = claims.value.zip(claims.sha256).filter(|_| claims.method == Some(IntegrityMethod::Sha256));
    let digests = plain.filter(|(value, sha256)| value != sha256).map(|_| {
        let fault =
            Fault::new("/integrity/value", "differs from `artifact.sha256`, so no payload can match both");
        fault.hint("run `handoff seal --refresh`")
    });
    digests.into_iter().chain(claims.over_own_budget()).collect()
}
