//! The gate's state machine. It reads no file and writes none.
//!
//! ```text
//! none or Closed ── prompt ─────────▶ Working, in a new turn
//! Working or Waiting ── prompt ─────▶ Working, in the same turn
//! any ── stop: Refuse ──────────────▶ Working
//! any ── stop: KeepOpen ────────────▶ Waiting
//! any ── stop: Close ───────────────▶ Closed
//! ```
//!
//! A closed turn can get another stop, if some other hook has sent the agent back.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Working,
    /// The agent has stopped, and its background agents work on.
    Waiting,
    Closed,
}

/// How the work on one project stands. A turn stands as its worst project does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The agent only answered a question, or undid its work.
    Untouched,
    Verified,
    /// Nothing failed, and something waits for a review or a signature.
    Pending,
    /// The gate's state is lost, or the task cannot be used.
    Unchecked,
    /// All that fails has been given up on before.
    StillUnmet,
    /// The agent saw its run fail, was refused, and has changed nothing since.
    StoppedOnRed,
    Unmet,
}

impl Standing {
    pub fn has_failure(self) -> bool {
        self >= Self::StillUnmet
    }
}

pub enum PromptStep {
    OpenTurn,
    /// A new start would excuse every change so far. Gemini and Copilot send a prompt after each
    /// refusal, and any host does after an interruption.
    GoOn {
        /// Whether the owner may have edited the task since the last event.
        may_be_owners_edit: bool,
    },
}

pub fn at_prompt(phase: Option<Phase>) -> PromptStep {
    match phase {
        None | Some(Phase::Closed) => PromptStep::OpenTurn,
        Some(Phase::Working) => PromptStep::GoOn {
            may_be_owners_edit: true,
        },
        Some(Phase::Waiting) => PromptStep::GoOn {
            may_be_owners_edit: false,
        },
    }
}

/// What is known at a stop.
#[derive(Clone, Copy)]
pub struct Stop {
    pub standing: Standing,
    /// Whether something needs review that the conversation has not heard of.
    pub has_news_for_review: bool,
    /// Whether the turn was closed already, with the files as they are now.
    pub is_repeated: bool,
    pub has_background_agents: bool,
    /// Whether a `handoff run` is going, and there is time to wait for it.
    pub can_wait_for_run: bool,
    pub has_refusals_left: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StopStep {
    /// Let the agent stop, and check the work when its background agents have ended.
    KeepOpen,
    /// Wait, and then look again.
    WaitForRun,
    Refuse,
    /// Close the turn, and tell the user how each project stands. What fails is given up on.
    Close,
    /// The user has been told this already.
    CloseSilently,
}

pub fn at_stop(stop: Stop) -> StopStep {
    use Standing::{Unmet, Verified};
    match stop.standing {
        _ if stop.has_background_agents => StopStep::KeepOpen,
        standing if standing.has_failure() && stop.can_wait_for_run => StopStep::WaitForRun,
        Unmet if stop.has_refusals_left => StopStep::Refuse,
        _ if stop.has_news_for_review && stop.has_refusals_left => StopStep::Refuse,
        standing if standing <= Verified && stop.is_repeated => StopStep::CloseSilently,
        _ => StopStep::Close,
    }
}
