//! The JSON that a hook prints for its host.

use schemars::JsonSchema;
use serde::Serialize;

use super::event::{ReadMoment, Sender, TurnEvent};

/// The gate's answer to its host. Codex ignores an answer that has any key it does not know.
#[derive(Serialize, JsonSchema)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum GateAnswer {
    /// Sends the agent back to work.
    Refusal {
        decision: Block,
        /// For the model. It quotes nothing from inside a file.
        reason: String,
    },
    /// Lets the agent go on or stop.
    Notice {
        /// For the user.
        system_message: String,
    },
    /// Tells the agent how its work will be checked.
    #[schemars(title = "Briefing")]
    Briefing {
        hook_specific_output: Context,
        /// The same text, for Copilot CLI, which looks for it only here.
        #[serde(skip_serializing_if = "Option::is_none")]
        additional_context: Option<String>,
        /// For the user.
        #[serde(skip_serializing_if = "Option::is_none")]
        system_message: Option<String>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    hook_event_name: String,
    /// For the model. It quotes nothing but the task's commands.
    additional_context: String,
}

impl GateAnswer {
    pub fn refusal(reason: String) -> Self {
        Self::Refusal {
            decision: Block::Block,
            reason,
        }
    }

    pub fn notice(system_message: String) -> Self {
        Self::Notice { system_message }
    }

    pub fn briefing(event: &TurnEvent, context: String, system_message: Option<String>) -> Self {
        Self::Briefing {
            additional_context: (event.sender == Sender::Copilot).then(|| context.clone()),
            hook_specific_output: Context {
                hook_event_name: event.name.clone(),
                additional_context: context,
            },
            system_message,
        }
    }
}

/// The hook's answer to its host. It holds no free text from the envelope or the payload.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadAnswer {
    /// Shown to the user.
    system_message: String,
    /// Denies a read in Gemini CLI.
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<Block>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    hook_specific_output: Specific,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Specific {
    hook_event_name: &'static str,
    /// A warning for the model.
    #[serde(skip_serializing_if = "Option::is_none")]
    additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision: Option<Decision>,
    #[serde(skip_serializing_if = "Option::is_none")]
    permission_decision_reason: Option<String>,
}

/// There is no `allow`, which would skip the user's own permission prompt.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Deny,
}

/// The one `decision` that every host knows.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Block,
}

impl ReadAnswer {
    pub fn warning(moment: ReadMoment, text: String) -> Self {
        let mut answer = Self::for_user(moment, text.clone());
        answer.hook_specific_output.additional_context = Some(text);
        answer
    }

    pub fn denial(moment: ReadMoment, text: String) -> Self {
        let mut answer = Self::for_user(moment, text.clone());
        if moment == ReadMoment::PreToolUse {
            answer.hook_specific_output.permission_decision = Some(Decision::Deny);
            answer.hook_specific_output.permission_decision_reason = Some(text);
        } else {
            answer.decision = Some(Block::Block);
            answer.reason = Some(text);
        }
        answer
    }

    fn for_user(moment: ReadMoment, system_message: String) -> Self {
        let hook_specific_output = Specific {
            hook_event_name: moment.event_name(),
            additional_context: None,
            permission_decision: None,
            permission_decision_reason: None,
        };
        Self {
            system_message,
            decision: None,
            reason: None,
            hook_specific_output,
        }
    }
}
