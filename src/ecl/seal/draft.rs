//! A new envelope, from the sender's choices, the contract and the payload.

use std::path::Path;
use std::time::SystemTime;

use uuid::Uuid;

use crate::ecl::ENVELOPE_LIMITS;
use crate::ecl::integrity::Measured;
use crate::fs;
use crate::json::{Fault, Problem, Source, Syntax, text};
use crate::wire::PartialDocument;
use crate::wire::common::{EdgeOrigin, Performative};
use crate::wire::contract::Contract;
use crate::wire::envelope::{
    Agent, Artifact, Constraints, ContextDelta, Envelope, ExpectedResponse, Integrity, Ise,
    MAX_BYTES_PER_TOKEN, Trace, TraceTier,
};

/// What the sender chooses. The contract and the payload give the rest.
pub struct EnvelopeDraft {
    pub version: String,
    pub from: Agent,
    pub to: Agent,
    pub objective: String,
    pub performative: Performative,
    pub kind: Option<String>,
    pub schema_version: String,
    pub origin: Option<EdgeOrigin>,
    /// A new thread if None.
    pub thread_id: Option<String>,
    pub parent_id: Option<String>,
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
        payload: &Path,
        measured: Measured,
        contract: Option<&Contract>,
        now: SystemTime,
    ) -> Result<Envelope, Problem> {
        let Measured { size, sha256, method, value } = measured;
        Ok(Envelope {
            envelope_version: self.version,
            message_id: Uuid::now_v7().to_string(),
            thread_id: self.thread_id.unwrap_or_else(|| Uuid::now_v7().to_string()),
            parent_id: self.parent_id,
            from: self.from,
            to: self.to,
            performative: self.performative,
            edge_origin: self.origin.or(contract.map(|contract| contract.edge_origin)),
            context_delta: context(self.context, contract, &self.objective),
            objective: self.objective,
            artifact: Artifact {
                kind: self.kind.map_or_else(|| only_kind(contract), Ok)?.into(),
                schema_version: self.schema_version,
                path: payload.file_name().unwrap_or_default().to_string_lossy().into_owned().into(),
                sha256: sha256.into(),
                size_bytes: size,
            },
            constraints: self.constraints,
            expected_response: self.expected_response,
            confidence: self.confidence,
            assumptions: self.assumptions,
            ise: self.ise,
            integrity: Integrity { method, value: value.into() },
            trace: Trace { ts: fs::timestamp(now), host: self.host, model: self.model, tier: self.tier },
        })
    }
}

/// The thread and message ids of an envelope that is being answered, whatever else is wrong with it.
pub fn ids_of(parent: &Source) -> Result<(String, String), Vec<Problem>> {
    let (parts, _) = PartialDocument::read::<Envelope>(&parent.bytes, Syntax::Json, ENVELOPE_LIMITS);
    parts.valid_at("/thread_id").zip(parts.valid_at("/message_id")).ok_or_else(|| {
        let about_ids =
            |fault: &Fault| ["", "/thread_id", "/message_id"].contains(&fault.full_pointer().as_str());
        let hint =
            |fault: Fault| fault.hint("give --reply-to the envelope of the message that is being answered");
        parent.problems(parts.faults.into_iter().filter(about_ids).map(hint).collect())
    })
}

fn only_kind(contract: Option<&Contract>) -> Result<String, Problem> {
    let kinds: Vec<_> = contract.into_iter().flat_map(Contract::kinds).collect();
    let (why, hint) = match kinds[..] {
        [only] => return Ok(only.into()),
        [] => (
            "no known contract covers the edge",
            "check the names in --from and --to, pass --contracts DIR, or name the kind".into(),
        ),
        _ => ("the contract allows several", format!("choose one of {}", text::list(kinds))),
    };
    Err(Problem::new("", Fault::new("/artifact/kind", format!("is needed, since {why}")).hint(hint)))
}

/// The context as given, completed. None if neither the sender nor the contract says anything of it.
fn context(given: ContextDelta, contract: Option<&Contract>, objective: &str) -> Option<ContextDelta> {
    let given =
        ContextDelta { token_budget: given.token_budget.or(contract.and_then(Contract::budget)), ..given };
    if given == ContextDelta::default() {
        return None;
    }
    let summary = given.summary.unwrap_or_else(|| objective.into());
    Some(ContextDelta {
        token_budget: given.token_budget,
        tokens_used: given.tokens_used.or(Some((summary.len() as u64).div_ceil(MAX_BYTES_PER_TOKEN))),
        input_handles: given.input_handles.or(Some(Vec::new())),
        summary: Some(summary),
    })
}
