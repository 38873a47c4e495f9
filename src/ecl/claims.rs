//! The fields of an envelope that handwritten code checks, because no schema can.

use crate::diagnostic::{Fault, Setting};
use crate::wire::common::{EdgeOrigin, Performative, TrustLevel};
use crate::wire::envelope::{
    Agent, Artifact, Authorization, Constraints, ContextDelta, Envelope, ExpectedResponse,
    Integrity, IntegrityMethod, Ise, Provenance, Trace, Verification, at,
};
use crate::wire::{PartialDocument, Valid};

/// What an envelope says about its hand-off.
/// A valid envelope has every required claim. An invalid one still has those that are valid by
/// themselves, so that an audit can tell whether its payload is intact.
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
    /// The digest or the HMAC in `integrity.value`.
    pub value: Option<&'a str>,
    pub trust_level: Option<TrustLevel>,
    pub token_budget: Option<u64>,
    pub tokens_used: Option<u64>,
    pub summary: Option<&'a str>,
}

impl<'a> Claims<'a> {
    pub fn of(envelope: &'a Valid<Envelope>) -> Self {
        // No `..` here: a field that is added to the schema must either become a claim, or be
        // ignored on purpose.
        let Envelope {
            from,
            to,
            performative,
            edge_origin,
            artifact,
            context_delta,
            constraints,
            integrity,
            // An audit checks these across envelopes, in `audit/threads.rs`.
            message_id: _,
            thread_id: _,
            parent_id: _,
            // Only the envelope and advice schemas have rules about these.
            envelope_version: _,
            objective: _,
            expected_response:
                None
                | Some(ExpectedResponse {
                    performative: _,
                    shape_hint: _,
                }),
            confidence: _,
            assumptions: _,
            ise:
                None
                | Some(Ise {
                    assertion_grade: _,
                    provenance:
                        None
                        | Some(Provenance {
                            methodology_version: _,
                            tool_surface: _,
                            lateral_consults: _,
                        }),
                    receiver_authorization:
                        None
                        | Some(Authorization {
                            auto_route: _,
                            auto_merge: _,
                            auto_deploy: _,
                        }),
                    verification:
                        None
                        | Some(Verification {
                            fresh_context: _,
                            checker: _,
                            transcript_access: _,
                        }),
                }),
            trace:
                Trace {
                    ts: _,
                    host: _,
                    model: _,
                    tier: _,
                },
        } = &**envelope;
        let Artifact {
            kind,
            schema_version: _,
            path,
            sha256,
            size_bytes,
        } = artifact;
        let Integrity { method, value } = integrity;
        let name = |Agent {
                        eidolon,
                        version: _,
                    }: &'a Agent| eidolon.as_str();
        let mut claims = Self {
            from: Some(name(from)),
            to: Some(name(to)),
            performative: Some(*performative),
            origin: *edge_origin,
            kind: Some(kind),
            path: Some(path),
            sha256: Some(sha256),
            size: Some(*size_bytes),
            method: Some(*method),
            value: Some(value),
            trust_level: None,
            token_budget: None,
            tokens_used: None,
            summary: None,
        };
        if let Some(Constraints {
            deadline_ts: _,
            trust_level,
        }) = constraints
        {
            claims.trust_level = *trust_level;
        }
        if let Some(ContextDelta {
            token_budget,
            tokens_used,
            input_handles: _,
            summary,
        }) = context_delta
        {
            claims.token_budget = *token_budget;
            claims.tokens_used = *tokens_used;
            claims.summary = summary.as_deref();
        }
        claims
    }

    /// Takes the claims that are valid by themselves from an envelope that may not be.
    pub fn of_partial(document: &'a PartialDocument) -> Self {
        Self {
            from: document.valid_at(at::from::EIDOLON),
            to: document.valid_at(at::to::EIDOLON),
            performative: document.valid_at(at::PERFORMATIVE),
            origin: document.valid_at(at::EDGE_ORIGIN),
            kind: document.valid_at(at::artifact::KIND),
            path: document.valid_at(at::artifact::PATH),
            sha256: document.valid_at(at::artifact::SHA256),
            size: document.valid_at(at::artifact::SIZE_BYTES),
            // A method that is too weak for the trust level still says how to check the payload.
            method: document.typed_at(at::integrity::METHOD),
            value: document.valid_at(at::integrity::VALUE),
            trust_level: document.valid_at(at::constraints::TRUST_LEVEL),
            token_budget: document.valid_at(at::context_delta::TOKEN_BUDGET),
            tokens_used: document.valid_at(at::context_delta::TOKENS_USED),
            summary: document.valid_at(at::context_delta::SUMMARY),
        }
    }

    /// Whether `artifact.sha256` holds the HMAC instead of the plain digest, as ECL's own SDKs
    /// write it.
    pub fn repeats_hmac(&self) -> bool {
        self.is_hmac() && self.value.is_some() && self.value == self.sha256
    }

    pub fn is_hmac(&self) -> bool {
        self.method == Some(IntegrityMethod::HmacSha256)
    }

    /// Returns the fault to report if an HMAC is required and the envelope has only a plain digest.
    pub fn lacks_hmac(&self) -> Option<Fault> {
        if self.method != Some(IntegrityMethod::Sha256) {
            return None;
        }
        let fault = Fault::new(
            at::integrity::METHOD,
            "is a plain `sha256`, and an HMAC is required",
        );
        Some(
            fault
                .hint("have the sender seal it with an HMAC")
                .setting(Setting::SealWithHmac),
        )
    }

    pub fn over_own_budget(&self) -> Option<Fault> {
        let used = self.tokens_used?;
        let budget = self.token_budget?;
        if used <= budget {
            return None;
        }
        let fault = Fault::new(
            at::context_delta::TOKENS_USED,
            "is above the envelope's own `token_budget`",
        );
        Some(
            fault
                .found(format!("{used} of {budget}"))
                .hint("shorten the context, or raise the budget"),
        )
    }
}

/// Finds claims that contradict each other, so that the hand-off will fail whatever its payload is.
pub fn contradictions(document: &PartialDocument) -> Vec<Fault> {
    let claims = Claims::of_partial(document);
    let mut faults = Vec::new();
    if claims.method == Some(IntegrityMethod::Sha256)
        && let (Some(value), Some(sha256)) = (claims.value, claims.sha256)
        && value != sha256
    {
        let fault = Fault::new(
            at::integrity::VALUE,
            "differs from `artifact.sha256`, so no payload can match both",
        );
        faults.push(
            fault
                .hint("refresh the envelope's digests")
                .setting(Setting::Refresh),
        );
    }
    faults.extend(claims.over_own_budget());
    faults
}
