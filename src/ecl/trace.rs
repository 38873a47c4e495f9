//! The project's record of hand-offs: one JSON line an event, one file a thread.

use std::ffi::OsStr;
use std::path::Path;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::party::{label, or_unknown};
use crate::fs::{self, Appended, Dir, Stat};
use crate::json::{Problem, text};

const FOLDERS: [&str; 2] = [".eidolons", ".trace"];

/// Far above any event, so that a file without line ends is not held in memory.
const MAX_LINE_BYTES: usize = 64 << 10;

/// One line of a trace. A value of the envelope that is not usable as a name is `unknown`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Event {
    /// When it happened, in UTC.
    pub ts: String,
    pub event: EventKind,
    pub message_id: String,
    pub thread_id: String,
    /// The sender, as NAME@VERSION.
    pub from: String,
    /// The receiver that verified, or for `emit` the one addressed.
    pub to: String,
    pub performative: String,
    pub integrity_method: String,
    /// On `verify_fail` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify_failure_code: Option<String>,
    /// On `emit` only, if the envelope gives `tokens_used`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<u64>,
    /// On `emit` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// On `emit` only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Emit,
    VerifyPass,
    VerifyFail,
}

impl Event {
    /// The envelope may be any JSON value.
    pub(super) fn new(event: EventKind, envelope: &Value, now: SystemTime) -> Self {
        Self {
            ts: fs::timestamp(now),
            event,
            message_id: or_unknown(&envelope["message_id"]).into(),
            thread_id: or_unknown(&envelope["thread_id"]).into(),
            from: label(&envelope["from"]),
            to: label(&envelope["to"]),
            performative: or_unknown(&envelope["performative"]).into(),
            integrity_method: or_unknown(&envelope["integrity"]["method"]).into(),
            verify_failure_code: None,
            context_tokens: None,
            model: None,
            tier: None,
        }
    }

    /// Appends to the thread's file, making what is missing below the project root.
    pub(super) fn append(&self, project_root: &Path) -> Result<Appended, Problem> {
        let name = format!("{}.jsonl", self.thread_id);
        let root = Dir::following_links(project_root).map_err(|error| {
            let message = format!("is the project root for the trace, and {error}");
            Problem::with(project_root, message).hint("give --project-root a directory, or pass --no-trace")
        })?;
        let appended = || {
            let line = serde_json::to_string(self).map_err(std::io::Error::from)?;

            let folder = FOLDERS.iter().try_fold(root, |dir, name| dir.child_or_new(name.as_ref()))?;
            folder.append(name.as_ref(), &text::escape(&line))
        };
        appended().map_err(|error: fs::Error| {
            let path = project_root.join(FOLDERS.join("/")).join(&name);
            let hint = "make the trace a plain, writable file, or pass --project-root or --no-trace";
            Problem::with(fs::normalise(&path), error).hint(hint)
        })
    }
}

/// What an audit reads of a line. ECL's own tools write `receive` too, and other fields than ours.
#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum TraceLine {
    Emit {
        message_id: String,
    },
    Receive {},
    VerifyPass {
        message_id: String,
        ts: String,
    },
    VerifyFail {
        message_id: String,
        ts: String,
        verify_failure_code: Option<String>,
    },
    /// Torn, or no event of ECL.
    #[serde(other)]
    Unknown,
}

/// Shows `visit` each line of a thread's trace, and returns the state of the file that was read.
pub fn read(project: &Dir, thread: &str, mut visit: impl FnMut(TraceLine)) -> Result<Stat, fs::Error> {
    let folder = project.descend(FOLDERS.map(OsStr::new), |_| Ok(()))?;
    let file = folder.open_regular(format!("{thread}.jsonl").as_ref(), u64::MAX)?;
    let mut line = Vec::new();
    let mut finish = |line: &mut Vec<u8>| {
        if !line.trim_ascii().is_empty() {
            visit(serde_json::from_slice(crate::json::without_bom(line)).unwrap_or(TraceLine::Unknown));
        }
        line.clear();
    };
    let read = file.stream(|chunk| {
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            line.extend(piece.iter().take(MAX_LINE_BYTES.saturating_sub(line.len())));
            if piece.ends_with(b"\n") {
                finish(&mut line);
            }
        }
    });
    finish(&mut line);
    read.map(|()| file.stat())
}
