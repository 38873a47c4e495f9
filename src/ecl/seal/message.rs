//! What a program says about a payload that it hands over.

use std::path::Path;

use super::draft::{
    DEFAULT_ECL_VERSION, DEFAULT_PAYLOAD_VERSION, DEFAULT_PERFORMATIVE, DEFAULT_TIER,
    EnvelopeDraft, Parent,
};
use crate::diagnostic::Error;
use crate::document::Source;
use crate::ecl::{ENVELOPE_LIMITS, UNKNOWN, parse_agent};
use crate::wire::common::Performative;
use crate::wire::envelope::ContextDelta;

/// The receiver and the purpose of a hand-off, for [`Sender::seal`](crate::ecl::Sender::seal).
///
/// The contract between the two agents supplies the origin and the token budget, and the kind if it
/// allows only one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message(pub(super) EnvelopeDraft);

impl Message {
    /// A proposal to the agent `NAME@VERSION` that starts a new thread.
    pub fn new(to: &str, objective: impl Into<String>) -> Result<Self, Error> {
        Ok(Self(EnvelopeDraft {
            version: DEFAULT_ECL_VERSION.into(),
            to: parse_agent(to)?,
            objective: objective.into(),
            performative: DEFAULT_PERFORMATIVE,
            kind: None,
            schema_version: DEFAULT_PAYLOAD_VERSION.into(),
            origin: None,
            parent: None,
            context: ContextDelta::default(),
            constraints: None,
            expected_response: None,
            confidence: None,
            assumptions: None,
            ise: None,
            host: UNKNOWN.into(),
            model: UNKNOWN.into(),
            tier: DEFAULT_TIER,
        }))
    }

    /// Sets what the message asks of its receiver.
    pub fn performative(mut self, performative: Performative) -> Self {
        self.0.performative = performative;
        self
    }

    /// Sets the kind of payload, such as `scout-report`.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.0.kind = Some(kind.into());
        self
    }

    /// Continues the thread of the envelope at this path, as an answer to it.
    pub fn reply_to(mut self, envelope: &Path) -> Result<Self, Error> {
        self.0.parent = Some(Parent::of(&Source::read(envelope, ENVELOPE_LIMITS.bytes)?)?);
        Ok(self)
    }

    /// Gives the context in a few sentences. The default is the objective.
    pub fn summary(mut self, summary: impl Into<String>) -> Self {
        self.0.context.summary = Some(summary.into());
        self
    }

    /// Adds something that the sender took for granted. A refusal or an escalation gives its reason
    /// here.
    pub fn assumption(mut self, assumption: impl Into<String>) -> Self {
        let assumptions = self.0.assumptions.get_or_insert_default();
        assumptions.push(assumption.into());
        self
    }

    /// Sets the performative that the sender hopes for in the answer.
    pub fn expect_answer(mut self, performative: Performative) -> Self {
        self.0
            .expected_response
            .get_or_insert_default()
            .performative = Some(performative);
        self
    }
}
