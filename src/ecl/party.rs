//! Senders and receivers, as they are typed and as they are recorded.

use serde_json::{Value, json};

use crate::json::{Fault, Problem, text};
use crate::wire::Valid;
use crate::wire::envelope::Agent;
use crate::wire::party::Party;

const UNKNOWN: &str = "unknown";

/// Reads `NAME@VERSION`. The problems have no file name.
pub fn agent(typed: &str) -> Result<Agent, Vec<Problem>> {
    let (name, version) = typed.split_once('@').ok_or_else(|| {
        let fault = Fault::new("", "must be NAME@VERSION").found(text::value(&typed.into()));
        Problem::new("", fault.hint("add the version, as in atlas@1.5.0 or human@n/a"))
    })?;
    match Valid::<Party>::new(&json!({ "eidolon": name, "version": version })) {
        Ok(party) => Ok(party.0.clone()),
        Err(faults) => Err(faults.into_iter().map(|fault| Problem::new("", fault)).collect()),
    }
}

/// Whether a name can go into a path or a line without steering it.
pub fn is_usable_name(name: &str) -> bool {
    name.len() <= 128
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

/// The value if it is a usable string, else `unknown`.
pub fn or_unknown(value: &Value) -> &str {
    value.as_str().filter(|name| is_usable_name(name)).unwrap_or(UNKNOWN)
}

/// `NAME@VERSION`, of as much of an agent as is usable.
pub fn label(agent: &Value) -> String {
    let version = if agent["version"] == "n/a" { "n/a" } else { or_unknown(&agent["version"]) };
    format!("{}@{version}", or_unknown(&agent["eidolon"]))
}
