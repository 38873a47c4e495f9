//! A fault within one sentence, for outputs that have no place for its parts.

use std::fmt::Display;

use crate::json::{Fault, text};

/// Place, rule and what was found.
pub fn full<C>(fault: &Fault<C>) -> String {
    match fault.full_pointer().as_str() {
        "" => fault.reason(),
        pointer => format!("{}: {}", text::brief(pointer), fault.reason()),
    }
}

/// The reason, for an output that has a pointer and no position.
pub fn placed_reason<C>(fault: &Fault<C>) -> String {
    if fault.unexpected_key.is_some() { fault.reason() } else { fault.reason() + &coordinates(fault) }
}

/// Place and rule, without the document's own text.
pub fn discreet<C>(fault: &Fault<C>) -> String {
    let message = &fault.message;
    let said = match (text::brief(&fault.pointer).as_str(), &fault.unexpected_key) {
        ("", None) => message.clone(),
        ("", Some(_)) => format!("a key at the top level {message}"),
        (pointer, None) => format!("{pointer}: {message}"),
        (pointer, Some(_)) => format!("a key in {pointer} {message}"),
    };
    said + &coordinates(fault)
}

/// What a discreet sentence is about.
pub enum Topic<'a> {
    /// The fault's message says so itself.
    Unnamed,
    Task,
    /// A delivered file, which leaves the part of the task at `demand` unmet.
    File {
        demand: &'a str,
        path: &'a str,
    },
}

/// Where, which rule and what to do, without the document's own text.
pub fn next_action(subject: Topic<'_>, fault: &Fault<impl Display>) -> String {
    let is_whole = fault.pointer.is_empty() && fault.unexpected_key.is_none();
    let place = match subject {
        Topic::Unnamed => String::new(),
        Topic::Task => "the task ".into(),
        Topic::File { demand, path } if is_whole => format!("{demand}: {} ", text::path(path)),
        Topic::File { demand, path } => format!("{demand}: in {}, ", text::path(path)),
    };
    let hint = fault.hint.as_deref().unwrap_or("correct it");
    let stop = if hint.ends_with('?') { "" } else { "." };
    format!("{place}{} [{}]; {hint}{stop}", discreet(fault), fault.code)
}

/// ` (line 3, column 7)`, where no pointer that may be shown says as much.
fn coordinates<C>(fault: &Fault<C>) -> String {
    match fault.position {
        Some(at) if fault.pointer.is_empty() || fault.unexpected_key.is_some() => {
            format!(" (line {}, column {})", at.line, at.column)
        }
        _ => String::new(),
    }
}
