//! What became of one incoming payload.

use schemars::JsonSchema;
use serde::Serialize;

use crate::json::Problem;
use crate::wire::common::EclCode;

/// The verdict on one payload. It serialises to a line of `handoff incoming --format json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Verdict {
    /// The path that was asked about. For an envelope, that of its payload, if one was found.
    pub(super) payload: String,
    /// Null if it has none.
    pub(super) envelope: Option<String>,
    pub(super) outcome: Outcome,
    /// Null unless the outcome is `fail`.
    pub(crate) code: Option<EclCode>,
    /// Why it failed, or what the advisory is about: the first 50.
    pub(super) causes: Vec<Cause>,
    /// Codes that never fail a hand-off.
    pub(crate) advisories: Vec<EclCode>,
    /// The same causes, in full.
    #[serde(skip)]
    pub(crate) problems: Vec<Problem>,
    #[serde(skip)]
    pub(crate) unlisted: usize,
    /// A usable name, or `unknown`.
    #[serde(skip)]
    pub(crate) sender: String,
    #[serde(skip)]
    pub(crate) receiver: String,
    #[serde(skip)]
    pub(crate) untraced: Option<Problem>,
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
pub(super) struct Cause {
    /// The place in the envelope, or null if the cause is the payload's file.
    pub pointer: Option<String>,
    pub message: String,
}

impl Verdict {
    /// The verdict.
    pub fn outcome(&self) -> Outcome {
        self.outcome
    }

    /// The failure's code, such as `INTEGRITY_MISMATCH`.
    pub fn code(&self) -> Option<String> {
        self.code.map(|code| code.to_string())
    }

    /// Codes that only advise, such as `CONTEXT_OVER_BUDGET`.
    pub fn advisories(&self) -> impl Iterator<Item = String> {
        self.advisories.iter().map(ToString::to_string)
    }

    /// Each cause's pointer into the envelope, unless it is about the payload's file, and its message.
    pub fn causes(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.causes.iter().map(|cause| (cause.pointer.as_deref(), cause.message.as_str()))
    }

    /// Why the trace was not written, if it was asked for and failed.
    pub fn trace_error(&self) -> Option<String> {
        self.untraced.as_ref().map(ToString::to_string)
    }
}
