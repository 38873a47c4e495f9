//! The events that hosts send to a hook. Only the fields that an event's kind needs are read, since
//! hosts give the others many shapes.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use crate::diagnostic::{Problem, text};
use crate::document::{self, Limits, Source};

/// Events carry whole prompts and files.
pub const MAX_EVENT_BYTES: u64 = 64 << 20;

pub const USER_PROMPT_SUBMIT: &str = "UserPromptSubmit";
pub const STOP: &str = "Stop";
pub const SESSION_START: &str = "SessionStart";
pub const PRE_COMPACT: &str = "PreCompact";
const POST_COMPACT: &str = "PostCompact";
const PRE_TOOL_USE: &str = "PreToolUse";

// Gemini CLI has names of its own.
pub const BEFORE_AGENT: &str = "BeforeAgent";
pub const AFTER_AGENT: &str = "AfterAgent";
pub const PRE_COMPRESS: &str = "PreCompress";
const BEFORE_TOOL: &str = "BeforeTool";
const AFTER_TOOL: &str = "AfterTool";

/// The `source` of the `SessionStart` that follows a compaction.
pub const AFTER_COMPACTION: &str = "compact";

/// A conversation's main agent gets a prompt, is about to stop, or loses its early messages.
pub struct TurnEvent {
    pub moment: TurnMoment,
    /// As the host has it.
    pub name: String,
    pub sender: Sender,
    /// It can be any text, but is never empty.
    pub session_id: String,
    /// It is empty if the host gave none.
    pub cwd: PathBuf,
    /// Claude Code stops while its subagents work on, and sends a prompt when they end.
    pub has_background_agents: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnMoment {
    Prompt,
    Stop,
    /// The conversation is compacted, and no answer reaches the model.
    Compacting,
    /// It was compacted, and an answer can add to what the model is left with.
    Compacted,
}

/// The host whose events have this shape. One that is not known is taken for Claude Code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Claude,
    Codex,
    Gemini,
    Copilot,
}

/// The agent reads a file.
pub struct ReadEvent {
    pub moment: ReadMoment,
    /// It is empty if the host gave none.
    pub cwd: PathBuf,
    /// As the agent typed them. Empty if the event has no path field that we know.
    pub paths: Vec<PathBuf>,
}

/// When the host asks, which decides what an answer can do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ReadMoment {
    /// Claude Code and Copilot CLI, before the read. An answer can deny or warn.
    PreToolUse,
    /// Gemini CLI, before the read. An answer can only deny.
    BeforeTool,
    /// Gemini CLI, after the read. An answer can only warn.
    AfterTool,
}

impl ReadMoment {
    pub fn event_name(self) -> &'static str {
        match self {
            Self::PreToolUse => PRE_TOOL_USE,
            Self::BeforeTool => BEFORE_TOOL,
            Self::AfterTool => AFTER_TOOL,
        }
    }
}

#[derive(Deserialize)]
struct NameField {
    hook_event_name: String,
}

#[derive(Deserialize)]
struct TurnFields {
    session_id: String,
    cwd: Option<PathBuf>,
    /// Only a subagent has one.
    agent_id: Option<String>,
    background_tasks: Option<Vec<BackgroundTask>>,
    /// Only Codex sends this.
    turn_id: Option<IgnoredAny>,
    /// Only Gemini CLI and Copilot CLI send this.
    timestamp: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct SourceField {
    source: Option<String>,
}

#[derive(Deserialize)]
struct BackgroundTask {
    #[serde(rename = "type")]
    kind: Option<String>,
    status: Option<String>,
}

impl BackgroundTask {
    /// A shell or a monitor does not count: it may be a server, which never ends.
    fn is_agent_at_work(&self) -> bool {
        matches!(self.kind.as_deref(), Some("subagent" | "workflow"))
            && matches!(self.status.as_deref(), Some("running" | "pending"))
    }
}

#[derive(Deserialize)]
struct ToolField {
    tool_name: String,
}

#[derive(Deserialize)]
struct ReadFields {
    cwd: Option<PathBuf>,
    tool_input: ReadInput,
}

#[derive(Deserialize)]
struct ReadInput {
    file_path: Option<PathBuf>,
    /// Copilot CLI's name for it. That host loads Claude's settings too.
    #[serde(default)]
    path: Value,
}

impl TurnEvent {
    /// Returns None for any other event, and for a subagent's.
    pub fn parse(event: &Source) -> Result<Option<Self>, Problem> {
        let name = fields::<NameField>(event)?.hook_event_name;
        let source = || fields::<SourceField>(event).map(|field| field.source);
        let moment = match name.as_str() {
            USER_PROMPT_SUBMIT | BEFORE_AGENT => TurnMoment::Prompt,
            STOP | AFTER_AGENT => TurnMoment::Stop,
            PRE_COMPACT | POST_COMPACT | PRE_COMPRESS => TurnMoment::Compacting,
            SESSION_START if source()?.as_deref() == Some(AFTER_COMPACTION) => {
                TurnMoment::Compacted
            }
            _ => return Ok(None),
        };
        let TurnFields {
            session_id,
            cwd,
            agent_id,
            background_tasks,
            turn_id,
            timestamp,
        } = fields(event)?;
        if agent_id.is_some_and(|id| !id.is_empty()) {
            return Ok(None);
        }
        if session_id.is_empty() {
            return Err(broken(event, "its `session_id` is empty"));
        }
        let has_background_agents = background_tasks
            .iter()
            .flatten()
            .any(BackgroundTask::is_agent_at_work);
        let sender = match (name.as_str(), turn_id, timestamp) {
            (BEFORE_AGENT | AFTER_AGENT | PRE_COMPRESS, ..) => Sender::Gemini,
            (_, Some(_), _) => Sender::Codex,
            (_, _, Some(_)) => Sender::Copilot,
            _ => Sender::Claude,
        };
        Ok(Some(Self {
            moment,
            name,
            sender,
            session_id,
            cwd: cwd.unwrap_or_default(),
            has_background_agents,
        }))
    }
}

impl ReadEvent {
    /// Returns None for any other event or tool.
    pub fn parse(event: &Source) -> Result<Option<Self>, Problem> {
        let (moment, read_tool) = match fields::<NameField>(event)?.hook_event_name.as_str() {
            PRE_TOOL_USE => (ReadMoment::PreToolUse, "Read"),
            BEFORE_TOOL => (ReadMoment::BeforeTool, "read_file"),
            AFTER_TOOL => (ReadMoment::AfterTool, "read_file"),
            _ => return Ok(None),
        };
        if fields::<ToolField>(event)?.tool_name != read_tool {
            return Ok(None);
        }
        let ReadFields { cwd, tool_input } = fields(event)?;
        let mut paths = Vec::from_iter(tool_input.file_path);
        paths.extend(tool_input.path.as_str().map(PathBuf::from));
        Ok(Some(Self {
            moment,
            cwd: cwd.unwrap_or_default(),
            paths,
        }))
    }
}

fn fields<T: DeserializeOwned>(event: &Source) -> Result<T, Problem> {
    if event.bytes.len() as u64 > MAX_EVENT_BYTES {
        let fault = Limits::strict(MAX_EVENT_BYTES).too_large();
        return Err(Problem::with(&event.name, fault.message));
    }
    let bytes = document::without_bom(&event.bytes);
    // serde would take an array for a struct.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(broken(event, "it is not a JSON object"));
    }
    serde_json::from_slice(bytes).map_err(|error| broken(event, &error.to_string()))
}

pub fn broken(event: &Source, why: &str) -> Problem {
    Problem::with(
        &event.name,
        format!("is not a hook event: {}", text::brief(why)),
    )
}
