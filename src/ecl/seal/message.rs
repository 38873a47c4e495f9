//! What a program says about a payload that it hands over.

use std::path::Path;

use super::draft::{
    DEFAULT_ECL_VERSION, DEFAULT_PAYLOAD_VERSION, DEFAULT_PERFORMATIVE, DEFAULT_TIER,
    EnvelopeDraft, Parent,
};
use crate::Error;
use crate::document::Source;
use crate::ecl::{ENVELOPE_LIMITS, UNKNOWN, parse_agent};
use crate::wire::common::Performative;
use crate::wire::envelope::{Agent, ContextDelta, ExpectedResponse};

/// The receiver and the purpose of a hand-off, for [`Sender::seal`](crate::ecl::Sender::seal).
///
/// The contract between the two agents supplies the origin and the token budget, and the kind if it
/// allows only one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Message {
    to: Agent,
    objective: String,
    performative: Performative,
    kind: Option<String>,
    parent: Option<Parent>,
    summary: Option<String>,
    assumptions: Option<Vec<String>>,
    expected: Option<Performative>,
}

impl Message {
    /// A proposal to the agent `NAME@VERSION` that starts a new thread.
    pub fn new(to: &str, objective: impl Into<String>) -> Result<Self, Error> {
        Ok(Self {
            to: parse_agent(to).map_err(Error)?,
            objective: objective.into(),
            performative: DEFAULT_PERFORMATIVE,
            kind: None,
            parent: None,
            summary: None,
            assumptions: None,
            expected: None,
        })
    }

    /// Sets what the message asks of its receiver.
    pub fn performative(self, performative: Performative) -> Self {
        Self {
            performative,
            ..self
        }
    }

    /// Sets the kind of payload, such as `scout-report`.
    pub fn kind(self, kind: impl Into<String>) -> Self {
        Self {
            kind: Some(kind.into()),
            ..self
        }
    }

    /// Continues the thread of the envelope at this path, as an answer to it.
    pub fn reply_to(self, envelope: &Path) -> Result<Self, Error> {
        let parent = Parent::of(&Source::read(envelope, ENVELOPE_LIMITS.bytes)?).map_err(Error)?;
        Ok(Self {
            parent: Some(parent),
            ..self
        })
    }

    /// Gives the context in a few sentences. The default is the objective.
    pub fn summary(self, summary: impl Into<String>) -> Self {
        Self {
            summary: Some(summary.into()),
            ..self
        }
    }

    /// Adds something that the sender took for granted. A refusal or an escalation gives its reason
    /// here.
    pub fn assumption(mut self, assumption: impl Into<String>) -> Self {
        self.assumptions
            .get_or_insert_default()
            .push(assumption.into());
        self
    }

    /// Sets the performative that the sender hopes for in the answer.
    pub fn expect_answer(self, performative: Performative) -> Self {
        Self {
            expected: Some(performative),
            ..self
        }
    }

    pub(super) fn draft(&self, from: &Agent) -> EnvelopeDraft {
        let Self {
            to,
            objective,
            performative,
            kind,
            parent,
            summary,
            assumptions,
            expected,
        } = self.clone();
        EnvelopeDraft {
            version: DEFAULT_ECL_VERSION.into(),
            from: from.clone(),
            to,
            objective,
            performative,
            kind,
            schema_version: DEFAULT_PAYLOAD_VERSION.into(),
            origin: None,
            parent,
            context: ContextDelta {
                summary,
                ..ContextDelta::default()
            },
            constraints: None,
            expected_response: expected.map(|performative| ExpectedResponse {
                performative: Some(performative),
                shape_hint: None,
            }),
            confidence: None,
            assumptions,
            ise: None,
            host: UNKNOWN.into(),
            model: UNKNOWN.into(),
            tier: DEFAULT_TIER,
        }
    }
}
