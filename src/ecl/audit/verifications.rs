//! Finds the last verification of each message in the trace, and works out whether it is still
//! current. A trace has no digests, so this relies on later `emit` events, the audit's own verdict
//! and the times of files.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use uuid::Uuid;

use super::AuditedEnvelope;
use crate::diagnostic::text;
use crate::ecl::integrity::Condition;
use crate::ecl::trace::{self, TraceLine};
use crate::os::fs::{self, Dir};

/// What one thread's trace says.
#[derive(Default)]
pub struct Verifications {
    /// Only audited messages are kept, since a trace has no limit.
    messages: HashMap<Uuid, History>,
    trace_written: Option<SystemTime>,
    skipped_lines: usize,
    error: Option<fs::Error>,
}

#[derive(Default)]
struct History {
    /// How many envelopes have the message's id.
    envelopes: usize,
    last: Option<Verification>,
    is_sealed_since: bool,
}

struct Verification {
    time: String,
    /// The event, with a failure's code.
    result: String,
    is_pass: bool,
}

impl Verifications {
    pub fn read<'a>(
        project: &Dir,
        thread: Uuid,
        members: impl Iterator<Item = &'a AuditedEnvelope>,
    ) -> Self {
        let mut found = Self::default();
        for message in members.filter_map(|member| member.message.as_ref()) {
            found.messages.entry(message.id).or_default().envelopes += 1;
        }
        // The trace's file is named with the id as the envelope spelt it, which may be in either
        // case.
        for name in [format!("{thread:x}"), format!("{thread:X}")] {
            match trace::read(project, &name, |line| found.add(line)) {
                Err(fs::Error::Missing) => continue,
                Err(error) => found.error = Some(error),
                Ok(stat) => found.trace_written = stat.modified(),
            }
            break;
        }
        found
    }

    fn add(&mut self, line: TraceLine) {
        match line {
            TraceLine::Emit { message_id } => {
                if let Some(history) = self.history(&message_id) {
                    history.is_sealed_since = true;
                }
            }
            TraceLine::Receive {} => {}
            TraceLine::VerifyPass { message_id, ts } => {
                self.record(&message_id, &ts, "verify_pass", true)
            }
            TraceLine::VerifyFail {
                message_id,
                ts,
                verify_failure_code,
            } => {
                let result = format!("verify_fail {}", verify_failure_code.unwrap_or_default());
                self.record(&message_id, &ts, result.trim_end(), false);
            }
            TraceLine::Unknown => self.skipped_lines += 1,
        }
    }

    fn history(&mut self, message_id: &str) -> Option<&mut History> {
        self.messages.get_mut(&Uuid::try_parse(message_id).ok()?)
    }

    fn record(&mut self, message_id: &str, time: &str, result: &str, is_pass: bool) {
        if let Some(history) = self.history(message_id) {
            let time = text::clip(time, 40);
            let result = text::clip(result, 60);
            history.last = Some(Verification {
                time,
                result,
                is_pass,
            });
            history.is_sealed_since = false;
        }
    }

    /// Says what kept the trace from being read in full, in words that follow the thread's heading.
    pub fn remarks(&self) -> String {
        let mut remarks = String::new();
        if let Some(error) = &self.error {
            remarks += &format!(" (its trace {error})");
        }
        if self.skipped_lines > 0 {
            let lines = text::count(self.skipped_lines, "trace line");
            remarks += &format!(" ({lines} skipped: torn, or of another tool)");
        }
        remarks
    }

    /// Describes the message's last verification, or returns None if the trace has none.
    pub fn describe_last(&self, audited: &AuditedEnvelope) -> Option<String> {
        let message = audited.message.as_ref()?;
        let history = self.messages.get(&message.id)?;
        let Verification {
            time,
            result,
            is_pass,
        } = history.last.as_ref()?;
        let is_changed_or_gone =
            audited.payload == Some(Condition::Changed) || audited.digests.is_empty();
        Some(if history.is_sealed_since {
            format!("sealed again since it was checked at {time}")
        } else if history.envelopes > 1 {
            format!("one of the envelopes with this id was checked at {time}")
        } else if *is_pass && is_changed_or_gone {
            format!("no longer matches as it did at {time}")
        } else if message
            .written
            .is_some_and(|written| self.is_later(written, time))
        {
            format!("envelope written since its {result} at {time}")
        } else {
            format!("last {result} at {time}")
        })
    }

    /// Whether a file was written after an event of the trace.
    fn is_later(&self, written: SystemTime, event_time: &str) -> bool {
        if self
            .trace_written
            .is_some_and(|trace_written| written > trace_written)
        {
            return true;
        }
        // The event's time is cut to the second.
        let Ok(event) = humantime::parse_rfc3339(event_time) else {
            return false;
        };
        written
            .duration_since(event)
            .is_ok_and(|gap| gap >= Duration::from_secs(1))
    }
}
