//! Parses and prints the names of senders and receivers.

use serde_json::{Value, json};

use crate::diagnostic::{Error, ErrorKind, Fault, Problem, pointer, text};
use crate::wire::Document;
use crate::wire::common::Id;
use crate::wire::envelope::{Agent, AgentVersion, MAX_USABLE_NAME_BYTES, field};
use crate::wire::party::Party;

/// What is written in place of a name that is missing or not usable.
pub const UNKNOWN: &str = "unknown";

/// Parses `NAME@VERSION`. The problems have no file name.
pub fn parse_agent(typed: &str) -> Result<Agent, Error> {
    let refuse = |fault| Problem::in_draft(fault).kind(ErrorKind::InvalidArgument);
    let Some((name, version)) = typed.split_once('@') else {
        let fault = Fault::new("", "must be NAME@VERSION").found(text::value(&typed.into()));
        let hint = "add the version, as in atlas@1.5.0 or human@n/a";
        return Err(refuse(fault.hint(hint)).into());
    };
    let agent = Agent {
        eidolon: name.to_owned().into(),
        version: version.to_owned().into(),
    };
    let faults = Party::schema().faults(&json!(agent));
    Error::if_any(faults.into_iter().map(refuse).collect())?;
    Ok(agent)
}

/// Whether a name from an envelope is safe to put into a path or a line of output.
pub fn is_usable_name(name: &str) -> bool {
    is_short(name) && Id::matches_pattern(name)
}

/// Returns the string at a pointer if it is a usable name, or else `unknown`. The document may be
/// invalid.
pub fn name_at<'a>(document: &'a Value, at: &str) -> &'a str {
    match pointer::get(document, at) {
        Some(Value::String(name)) if is_usable_name(name) => name,
        _ => UNKNOWN,
    }
}

/// Formats an agent as `NAME@VERSION`, with `unknown` for a part that is not usable.
pub fn label(agent: &Value) -> String {
    let name = agent[field::EIDOLON]
        .as_str()
        .filter(|name| is_usable_name(name));
    let is_usable_version = |version: &&str| {
        is_usable_name(version) || is_short(version) && AgentVersion::matches_pattern(version)
    };
    let version = agent[field::VERSION].as_str().filter(is_usable_version);
    format!("{}@{}", name.unwrap_or(UNKNOWN), version.unwrap_or(UNKNOWN))
}

fn is_short(name: &str) -> bool {
    name.len() as u64 <= MAX_USABLE_NAME_BYTES
}
