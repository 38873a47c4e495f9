//! The result of verifying one hand-off.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

use super::pairing::Pairing;
use crate::diagnostic::{Fault, Problem, sentence};
use crate::wire::common::EclCode;
use crate::wire::envelope::at;

/// The verdict on one payload. It serialises to a line of `handoff incoming --format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Verdict {
    /// The path that was asked about. For an envelope, that of its payload, if one was found.
    payload: String,
    /// Null if it has none.
    envelope: Option<String>,
    pub(super) outcome: Outcome,
    /// Null unless the outcome is `fail`.
    pub(crate) code: Option<EclCode>,
    /// Why it failed, or what the advisory is about: the first 50.
    causes: Vec<Cause>,
    /// Codes that never fail a hand-off.
    pub(crate) advisories: Vec<EclCode>,
    /// The sender's name. This and the next four are what the envelope says, and are null where it
    /// has no valid value.
    sender: Option<String>,
    /// The kind of payload.
    kind: Option<String>,
    message_id: Option<String>,
    thread_id: Option<String>,
    parent_id: Option<String>,
    /// The digest of the bytes that were checked. Null if the payload was not read.
    sha256: Option<String>,
    /// The same causes, in full.
    #[serde(skip)]
    pub(crate) problems: Vec<Problem>,
    /// How many more causes there are.
    #[serde(skip)]
    pub(crate) unlisted: usize,
    /// A usable name, or `unknown`.
    #[serde(skip)]
    pub(crate) sender_name: String,
    #[serde(skip)]
    pub(crate) receiver: String,
    #[serde(skip)]
    pub(crate) trace_problem: Option<Problem>,
    #[serde(skip)]
    pub(super) payload_bytes: Option<PayloadBytes>,
}

/// Whether a payload may be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The payload matches a valid envelope that keeps its contract.
    Pass,
    /// One of the steps failed.
    Fail,
    /// The payload has no envelope and needs none, so nothing was checked.
    Skipped,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Cause {
    /// The place in the envelope, or null if the cause is the payload's file.
    pointer: Option<String>,
    message: String,
}

#[derive(Clone)]
pub(super) struct PayloadBytes(pub Vec<u8>);

/// A payload can be large, or secret, so logging a verdict must not print it.
impl fmt::Debug for PayloadBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

impl Verdict {
    /// Whether the payload may be read.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// Why it failed. This is None unless the outcome is [`Outcome::Fail`].
    pub fn failure_code(&self) -> Option<EclCode> {
        self.code
    }

    /// The codes that only advise, and did not fail the hand-off.
    pub fn advisory_codes(&self) -> &[EclCode] {
        &self.advisories
    }

    /// The sender's name, if the envelope has a valid one.
    pub fn sender(&self) -> Option<&str> {
        self.sender.as_deref()
    }

    /// The kind of payload, if the envelope has a valid one.
    pub fn kind(&self) -> Option<&str> {
        self.kind.as_deref()
    }

    /// The id of this message, if the envelope has a valid one.
    pub fn message_id(&self) -> Option<&str> {
        self.message_id.as_deref()
    }

    /// The id of its thread, if the envelope has a valid one.
    pub fn thread_id(&self) -> Option<&str> {
        self.thread_id.as_deref()
    }

    /// The id of the message that it answers, if the envelope has a valid one.
    pub fn parent_id(&self) -> Option<&str> {
        self.parent_id.as_deref()
    }

    /// The SHA-256 of the bytes that were checked, in hex. This is None if they were not read.
    pub fn sha256(&self) -> Option<&str> {
        self.sha256.as_deref()
    }

    /// Exactly the bytes that were verified, so that the file need not be read again.
    ///
    /// This is None unless the outcome is [`Outcome::Pass`], and the payload is within the size
    /// that was given to
    /// [`Receiver::keep_payload_up_to`](crate::ecl::Receiver::keep_payload_up_to).
    pub fn payload_bytes(&self) -> Option<&[u8]> {
        self.payload_bytes.as_ref().map(|bytes| bytes.0.as_slice())
    }

    /// Each cause as a pointer into the envelope and a message. There is no pointer if it is about
    /// the payload's file.
    pub fn causes(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.causes
            .iter()
            .map(|cause| (cause.pointer.as_deref(), cause.message.as_str()))
    }

    /// Why the trace was not written, if it was asked for and failed.
    pub fn trace_error(&self) -> Option<String> {
        self.trace_problem.as_ref().map(ToString::to_string)
    }

    /// A verdict with no failure yet.
    pub(super) fn new(pairing: &Pairing, sha256: Option<String>) -> Self {
        let claimed = |at| pairing.pair.as_ref()?.sidecar.document.valid_at(at);
        Self {
            payload: pairing.path.to_string_lossy().into(),
            envelope: pairing
                .pair
                .as_ref()
                .map(|pair| pair.envelope_path.to_string_lossy().into()),
            outcome: if pairing.pair.is_some() {
                Outcome::Pass
            } else {
                Outcome::Skipped
            },
            code: None,
            causes: Vec::new(),
            advisories: Vec::new(),
            problems: Vec::new(),
            unlisted: 0,
            sender: claimed(at::from::EIDOLON),
            kind: claimed(at::artifact::KIND),
            message_id: claimed(at::MESSAGE_ID),
            thread_id: claimed(at::THREAD_ID),
            parent_id: claimed(at::PARENT_ID),
            sha256,
            sender_name: String::new(),
            receiver: String::new(),
            trace_problem: None,
            payload_bytes: None,
        }
    }

    pub(super) fn add_cause(&mut self, problem: Problem, is_in_envelope: bool) {
        let pointer = is_in_envelope.then(|| problem.fault.full_pointer());
        self.causes.push(Cause {
            pointer,
            message: sentence::placed_reason(&problem.fault),
        });
        self.problems.push(problem);
    }

    /// Lets the command line add the names of its flags and variables to each fault.
    pub(crate) fn reword(&mut self, reword: fn(&mut Fault)) {
        for (problem, cause) in self.problems.iter_mut().zip(&mut self.causes) {
            reword(&mut problem.fault);
            cause.message = sentence::placed_reason(&problem.fault);
        }
        if let Some(problem) = &mut self.trace_problem {
            reword(&mut problem.fault);
        }
    }
}
