//! Builds a new envelope from the sender's choices, the contract and the payload.

use std::path::Path;
use std::time::SystemTime;

use uuid::Uuid;

use crate::diagnostic::{Error, Fault, Problem, Setting, text};
use crate::document::{Source, Syntax};
use crate::ecl::ENVELOPE_LIMITS;
use crate::ecl::integrity::Measured;
use crate::os;
use crate::wire::PartialDocument;
use crate::wire::common::{EdgeOrigin, Performative};
use crate::wire::contract::Contract;
use crate::wire::envelope::{
    Agent, Artifact, Constraints, ContextDelta, Envelope, ExpectedResponse, Integrity, Ise,
    MAX_BYTES_PER_TOKEN, Trace, TraceTier, at,
};

/// The oldest version of ECL, which every receiver accepts.
pub const DEFAULT_ECL_VERSION: &str = "1.0";
/// The version of the payload's own format, unless the sender gives one.
pub const DEFAULT_PAYLOAD_VERSION: &str = "1.0";
pub const DEFAULT_PERFORMATIVE: Performative = Performative::Propose;
pub const DEFAULT_TIER: TraceTier = TraceTier::Standard;

/// What the sender chooses. The contract and the payload give the rest.
#[derive(Clone, Debug)]
pub struct EnvelopeDraft {
    pub version: String,
    pub to: Agent,
    pub objective: String,
    pub performative: Performative,
    pub kind: Option<String>,
    pub schema_version: String,
    pub origin: Option<EdgeOrigin>,
    /// None starts a new thread.
    pub parent: Option<Parent>,
    pub context: ContextDelta,
    pub constraints: Option<Constraints>,
    pub expected_response: Option<ExpectedResponse>,
    pub confidence: Option<serde_json::Number>,
    pub assumptions: Option<Vec<String>>,
    pub ise: Option<Ise>,
    pub host: String,
    pub model: String,
    pub tier: TraceTier,
}

impl EnvelopeDraft {
    pub(super) fn envelope(
        self,
        from: Agent,
        payload: &Path,
        measured: Measured,
        contract: Option<&Contract>,
        now: SystemTime,
    ) -> Result<Envelope, Problem> {
        let Measured {
            size,
            sha256,
            method,
            value,
        } = measured;
        let (thread_id, parent_id) = match self.parent {
            Some(parent) => (parent.thread_id, Some(parent.message_id)),
            None => (Uuid::now_v7().to_string(), None),
        };
        let kind = match self.kind {
            Some(kind) => kind,
            None => only_kind(contract)?,
        };
        Ok(Envelope {
            envelope_version: self.version,
            message_id: Uuid::now_v7().to_string(),
            thread_id,
            parent_id,
            from,
            to: self.to,
            performative: self.performative,
            edge_origin: self
                .origin
                .or(contract.map(|contract| contract.edge_origin)),
            context_delta: context(self.context, contract, &self.objective),
            objective: self.objective,
            artifact: Artifact {
                kind: kind.into(),
                schema_version: self.schema_version,
                path: payload
                    .file_name()
                    .unwrap_or_default()
                    .to_string_lossy()
                    .into_owned()
                    .into(),
                sha256: sha256.into(),
                size_bytes: size,
            },
            constraints: self.constraints,
            expected_response: self.expected_response,
            confidence: self.confidence,
            assumptions: self.assumptions,
            ise: self.ise,
            integrity: Integrity {
                method,
                value: value.into(),
            },
            trace: Trace {
                ts: os::timestamp(now),
                host: self.host,
                model: self.model,
                tier: self.tier,
            },
        })
    }
}

/// The message that a new one answers.
#[derive(Clone, Debug)]
pub struct Parent {
    thread_id: String,
    message_id: String,
}

impl Parent {
    /// Takes the ids from its envelope, which may have other faults.
    pub fn of(envelope: &Source) -> Result<Self, Error> {
        let (document, _) =
            PartialDocument::read::<Envelope>(&envelope.bytes, Syntax::Json, ENVELOPE_LIMITS);
        if let (Some(thread_id), Some(message_id)) = (
            document.valid_at(at::THREAD_ID),
            document.valid_at(at::MESSAGE_ID),
        ) {
            return Ok(Self {
                thread_id,
                message_id,
            });
        }
        let mut faults = Vec::new();
        for fault in document.faults {
            if ["", at::THREAD_ID, at::MESSAGE_ID].contains(&fault.full_pointer().as_str()) {
                faults.push(
                    fault
                        .hint("name the envelope of the message that is being answered")
                        .setting(Setting::ReplyTo),
                );
            }
        }
        Err(envelope.problems(faults).into())
    }
}

/// Returns the kind of payload if the contract allows only one.
fn only_kind(contract: Option<&Contract>) -> Result<String, Problem> {
    let kinds: Vec<_> = contract.into_iter().flat_map(Contract::kinds).collect();
    let needed = |why: &str| {
        Problem::in_draft(Fault::new(
            at::artifact::KIND,
            format!("is needed, since {why}"),
        ))
    };
    match kinds[..] {
        [only] => Ok(only.into()),
        [] => Err(needed("no known contract covers the edge")
            .hint(
                "check the names of the sender and the receiver, give your own contracts, or name \
                 the kind",
            )
            .setting(Setting::KindOrContracts)),
        _ => Err(needed("the contract allows several")
            .hint(format!("choose one of {}", text::list(kinds)))),
    }
}

/// Fills in the fields of the context that the sender left out. Returns None if neither the sender
/// nor the contract gives any.
fn context(
    given: ContextDelta,
    contract: Option<&Contract>,
    objective: &str,
) -> Option<ContextDelta> {
    let given = ContextDelta {
        token_budget: given.token_budget.or(contract.and_then(Contract::budget)),
        ..given
    };
    if given == ContextDelta::default() {
        return None;
    }
    let summary = given.summary.unwrap_or_else(|| objective.into());
    Some(ContextDelta {
        token_budget: given.token_budget,
        tokens_used: given
            .tokens_used
            .or(Some((summary.len() as u64).div_ceil(MAX_BYTES_PER_TOKEN))),
        input_handles: given.input_handles.or(Some(Vec::new())),
        summary: Some(summary),
    })
}
