//! The trace, which records a project's hand-offs: a file for each thread, with a line of JSON for
//! each event.

use std::ffi::OsStr;
use std::path::Path;
use std::time::SystemTime;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::party::{label, name_at};
use crate::diagnostic::{Problem, Setting, text};
use crate::os;
use crate::os::fs::{self, Appended, Dir, Stat};
use crate::wire::envelope::{at, field};

const DIRECTORIES: [&str; 2] = [".eidolons", ".trace"];

/// No event is nearly this long. The limit keeps a file without line ends out of memory.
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
    /// The envelope may be invalid, and even be any JSON value.
    pub(super) fn new(event: EventKind, envelope: &Value, now: SystemTime) -> Self {
        Self {
            ts: os::timestamp(now),
            event,
            message_id: name_at(envelope, at::MESSAGE_ID).into(),
            thread_id: name_at(envelope, at::THREAD_ID).into(),
            from: label(&envelope[field::FROM]),
            to: label(&envelope[field::TO]),
            performative: name_at(envelope, at::PERFORMATIVE).into(),
            integrity_method: name_at(envelope, at::integrity::METHOD).into(),
            verify_failure_code: None,
            context_tokens: None,
            model: None,
            tier: None,
        }
    }

    /// Appends the event to its thread's file. The file and its directories are created if they are
    /// missing.
    pub(super) fn append(&self, project_root: &Path) -> Result<Appended, Problem> {
        let root = Dir::following_links(project_root).map_err(|error| {
            Problem::with(
                project_root,
                format!("is the project root for the trace, and {error}"),
            )
            .kind((&error).into())
            .hint("make the project root a directory, or turn the trace off")
            .setting(Setting::Trace)
        })?;
        let name = format!("{}.jsonl", self.thread_id);
        self.append_under(root, &name).map_err(|error| {
            let path = project_root.join(DIRECTORIES.join("/")).join(&name);
            Problem::unusable(fs::normalise(&path), &error)
                .hint(
                    "make the trace a plain, writable file, use another project root, or turn the \
                     trace off",
                )
                .setting(Setting::Trace)
        })
    }

    fn append_under(&self, mut dir: Dir, name: &str) -> Result<Appended, fs::Error> {
        let line = serde_json::to_string(self).map_err(std::io::Error::from)?;
        for directory in DIRECTORIES {
            dir = dir.child_or_new(directory.as_ref())?;
        }
        dir.append(name.as_ref(), &text::escape(&line))
    }
}

/// The part of a line that an audit needs. ECL's own tools also write `receive` events, and other
/// fields.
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
    /// A line that was cut short, or is not an ECL event.
    #[serde(other)]
    Unknown,
}

/// Calls `visit` on each line of a thread's trace. Returns the metadata of the file that was read.
pub fn read(
    project: &Dir,
    thread: &str,
    mut visit: impl FnMut(TraceLine),
) -> Result<Stat, fs::Error> {
    let directory = project.descend(DIRECTORIES.map(OsStr::new), |_| Ok(()))?;
    let file = directory.open_regular(format!("{thread}.jsonl").as_ref(), u64::MAX)?;
    let mut line = Vec::new();
    let mut finish = |line: &mut Vec<u8>| {
        if !line.trim_ascii().is_empty() {
            visit(
                serde_json::from_slice(crate::document::without_bom(line))
                    .unwrap_or(TraceLine::Unknown),
            );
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
