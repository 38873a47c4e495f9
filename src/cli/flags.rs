//! Flags and variables that several commands take.

use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::{CommandError, streams};
use crate::ecl::{self, Contracts, HmacKey};
use crate::json::{Fault, Label, Problem, pointer};
use crate::patterns::{Malformed, PathFilter};

/// The bytes of `ECL_HMAC_KEY`; none if it is unset.
pub fn hmac_key() -> Vec<u8> {
    std::env::var_os("ECL_HMAC_KEY").unwrap_or_default().into_vec()
}

pub fn warn_of_weak_key(key: Option<&HmacKey>) {
    if let Some(problem) = key.and_then(HmacKey::weakness) {
        streams::print_to_stderr(&format!("warning: {problem}\n"));
    }
}

/// None if the variable is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The project's directory, as every host but Codex gives it to a hook.
pub fn host_project() -> Option<PathBuf> {
    path_variable("CLAUDE_PROJECT_DIR")
}

/// The contracts of `--contracts`, or else the built-in ones.
pub fn contracts(folder: Option<&Path>) -> Result<Contracts, ecl::Error> {
    Ok(folder.map(Contracts::load).transpose()?.unwrap_or_else(Contracts::built_in))
}

pub fn globs(flag: &str, patterns: &[String]) -> Result<PathFilter, Problem> {
    PathFilter::new(patterns).map_err(|Malformed(why)| Problem::with(flag, why))
}

/// Parses a value of a generated enum. The error lists the values that its schema has.
pub fn listed<T: DeserializeOwned>(typed: &str) -> Result<T, String> {
    T::deserialize(serde_json::Value::from(typed)).map_err(|error| error.to_string())
}

pub fn finite(typed: &str) -> Result<serde_json::Number, String> {
    let number = typed.parse::<f64>().map_err(|error| error.to_string())?;
    serde_json::Number::from_f64(number).ok_or_else(|| "must be a finite number".into())
}

/// Moves each problem of a drafted document to the flag that gave the value. `*` is any one step.
pub fn blame(problems: Vec<Problem>, document: &str, flags: &[(&str, &str)]) -> CommandError {
    let place = |problem: Problem| {
        if !problem.file.as_os_str().is_empty() {
            return problem;
        }
        let fault = Fault { position: None, code: Label::None, ..*problem.fault };
        let gave = |pattern: &str| {
            let mut steps = pointer::steps(&fault.pointer);
            pointer::steps(pattern)
                .all(|wanted| steps.next().is_some_and(|step| wanted == "*" || wanted == step))
        };
        match flags.iter().find(|(pattern, _)| gave(pattern)) {
            Some((_, flag)) => Problem::new(flag, Fault { pointer: String::new(), ..fault }),
            None => Problem::new(document, fault),
        }
    };
    Vec::from_iter(problems.into_iter().map(place)).into()
}
