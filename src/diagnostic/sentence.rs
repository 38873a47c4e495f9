//! Formats a fault as one sentence, for outputs that have no separate fields for its parts.

use std::fmt::Display;

use super::fault::Fault;
use super::text;

/// Returns the pointer, the message and what was found.
pub fn full<C>(fault: &Fault<C>) -> String {
    match fault.full_pointer().as_str() {
        "" => fault.reason(),
        pointer => format!("{}: {}", text::brief(pointer), fault.reason()),
    }
}

/// Returns the message and what was found, for an output that has a field for the pointer but none
/// for the position.
pub fn placed_reason<C>(fault: &Fault<C>) -> String {
    if fault.unexpected_key.is_some() {
        fault.reason()
    } else {
        fault.reason() + &coordinates(fault)
    }
}

/// Returns the pointer and the message, but no text from the document, so that a model may read it.
pub fn redacted<C>(fault: &Fault<C>) -> String {
    let message = &fault.message;
    let sentence = match (text::brief(&fault.pointer).as_str(), &fault.unexpected_key) {
        ("", None) => message.clone(),
        ("", Some(_)) => format!("a key at the top level {message}"),
        (pointer, None) => format!("{pointer}: {message}"),
        (pointer, Some(_)) => format!("a key in {pointer} {message}"),
    };
    sentence + &coordinates(fault)
}

/// What the sentence of [`next_action`] is about.
pub enum Topic<'a> {
    /// The fault's message names its own subject.
    Unnamed,
    Task,
    /// A delivered file. `task_pointer` is the pointer of the part of the task that it does not
    /// meet.
    File {
        task_pointer: &'a str,
        path: &'a str,
    },
}

/// Returns the place, the rule and the fix, but no text from the document.
pub fn next_action(subject: Topic<'_>, fault: &Fault<impl Display>) -> String {
    let is_whole = fault.pointer.is_empty() && fault.unexpected_key.is_none();
    let place = match subject {
        Topic::Unnamed => String::new(),
        Topic::Task => "the task ".into(),
        Topic::File { task_pointer, path } if is_whole => {
            format!("{task_pointer}: {} ", text::path(path))
        }
        Topic::File { task_pointer, path } => format!("{task_pointer}: in {}, ", text::path(path)),
    };
    let hint = fault.hint.as_deref().unwrap_or("correct it");
    let stop = if hint.ends_with('?') { "" } else { "." };
    format!("{place}{} [{}]; {hint}{stop}", redacted(fault), fault.code)
}

/// Returns ` (line 3, column 7)` if the pointer alone does not locate the fault.
fn coordinates<C>(fault: &Fault<C>) -> String {
    match fault.position {
        Some(at) if fault.pointer.is_empty() || fault.unexpected_key.is_some() => {
            format!(" (line {}, column {})", at.line, at.column)
        }
        _ => String::new(),
    }
}
