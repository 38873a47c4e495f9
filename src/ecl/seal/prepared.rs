//! An envelope that has passed every check, but has not been written yet.

use std::path::PathBuf;
use std::time::SystemTime;

use serde_json::json;

use crate::diagnostic::{Error, Fault, Problem, text};
use crate::ecl::trace::{Event, EventKind};
use crate::os::fs::Staged;
use crate::sign::SigningKey;
use crate::wire::Valid;
use crate::wire::envelope::Envelope;

pub struct PreparedEnvelope {
    pub path: PathBuf,
    pub envelope: Valid<Envelope>,
    /// What a receiver or an audit may object to.
    pub warnings: Vec<Fault>,
    /// One more warning, unless it is signed before it is written.
    pub(super) unproven_trust: Option<Fault>,
    pub(super) bytes: Vec<u8>,
    pub(super) signature: Option<String>,
}

impl PreparedEnvelope {
    pub fn sign(&mut self, key: &SigningKey) -> Result<(), Error> {
        self.signature = Some(key.sign(&self.bytes)?);
        Ok(())
    }

    pub(super) fn stage(&self) -> Result<Staged, Problem> {
        Staged::new(&self.path, &self.bytes)
            .map_err(|error| Problem::unwritable(&self.path, &error))
    }

    pub(super) fn emit_event(&self, now: SystemTime) -> Event {
        let Envelope {
            context_delta,
            trace,
            ..
        } = &*self.envelope;
        Event {
            context_tokens: context_delta
                .as_ref()
                .and_then(|context| context.tokens_used),
            model: Some(text::clip(&trace.model, 128)),
            tier: Some(trace.tier.to_string()),
            ..Event::new(EventKind::Emit, &json!(*self.envelope), now)
        }
    }
}
