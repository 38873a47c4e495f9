//! The events that hosts send to a hook. Only the fields that an event's kind needs are read, since hosts
//! give the others many shapes.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::json::{self, Limits, Problem, Source, text};

/// Events carry whole prompts and files.
pub const MAX_EVENT_BYTES: u64 = 64 << 20;

pub const PRE_TOOL_USE: &str = "PreToolUse";
pub const BEFORE_TOOL: &str = "BeforeTool";
pub const AFTER_TOOL: &str = "AfterTool";

/// The agent reads a file.
pub struct ReadEvent {
    pub moment: ReadMoment,
    /// Empty if the host gave none.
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

impl ReadEvent {
    /// None for any other event or tool.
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
        Ok(Some(Self { moment, cwd: cwd.unwrap_or_default(), paths }))
    }
}

fn fields<T: DeserializeOwned>(event: &Source) -> Result<T, Problem> {
    if event.bytes.len() as u64 > MAX_EVENT_BYTES {
        let fault = Limits::strict(MAX_EVENT_BYTES).too_large();
        return Err(Problem::with(&event.name, fault.message));
    }
    let bytes = json::without_mark(&event.bytes);
    // serde would take an array for a struct.
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return Err(broken(event, "it is no JSON object"));
    }
    serde_json::from_slice(bytes).map_err(|error| broken(event, &error.to_string()))
}

pub fn broken(event: &Source, why: &str) -> Problem {
    Problem::with(&event.name, format!("is not a hook event: {}", text::brief(why)))
}
