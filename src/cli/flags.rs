//! Parsers for the flags and variables that several commands take.

use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::settings::HMAC_KEY_VARIABLE;
use super::streams;
use crate::diagnostic::{Error, Label, Problem, pointer};
use crate::ecl::{self, Contracts, HmacKey};

/// Returns the bytes of `ECL_HMAC_KEY`, which are empty if it is unset.
pub fn hmac_key() -> Vec<u8> {
    std::env::var_os(HMAC_KEY_VARIABLE)
        .unwrap_or_default()
        .into_vec()
}

pub fn warn_of_weak_key(key: Option<&HmacKey>) {
    if let Some(fault) = key.and_then(HmacKey::weakness) {
        let problem = Problem::new(HMAC_KEY_VARIABLE, fault);
        streams::print_to_stderr(&format!("warning: {problem}\n"));
    }
}

/// Returns None if the variable is unset or empty.
pub fn path_variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

/// The project's directory, as every host but Codex gives it to a hook.
pub fn host_project() -> Option<PathBuf> {
    path_variable("CLAUDE_PROJECT_DIR")
}

/// The contracts of `--contracts`, or else the built-in ones.
pub fn contracts(directory: Option<&Path>) -> Result<Contracts, ecl::Error> {
    match directory {
        Some(directory) => Contracts::load(directory),
        None => Ok(Contracts::built_in()),
    }
}

/// Parses a value of a generated enum. The error lists the values that its schema has.
pub fn listed<T: DeserializeOwned>(typed: &str) -> Result<T, String> {
    T::deserialize(serde_json::Value::from(typed)).map_err(|error| error.to_string())
}

pub fn finite(typed: &str) -> Result<serde_json::Number, String> {
    let number = typed.parse::<f64>().map_err(|error| error.to_string())?;
    serde_json::Number::from_f64(number).ok_or_else(|| "must be a finite number".into())
}

/// Which flag gives which field of a drafted document. In a pointer, `*` stands for any one step.
pub type FieldFlags<'a> = &'a [(&'a str, &'a str)];

/// Reports each problem in a drafted document as one of the flag that gave the value. A problem
/// that belongs to no flag is reported under the name `document`.
pub fn blame(mut error: Error, document: &str, flags: FieldFlags<'_>) -> Error {
    for Problem { file, fault, .. } in &mut error.problems {
        if file.is_some() {
            continue;
        }
        (fault.position, fault.code) = (None, Label::None);
        let mut flags = flags.iter();
        let flag = flags.find(|(field, _)| is_within_field(&fault.pointer, field));
        if flag.is_some() {
            fault.pointer.clear();
        }
        *file = Some(flag.map_or(document, |(_, flag)| flag).into());
    }
    error
}

fn is_within_field(at: &str, field: &str) -> bool {
    let mut steps = pointer::steps(at);
    pointer::steps(field).all(|wanted| {
        steps
            .next()
            .is_some_and(|step| wanted == "*" || wanted == step)
    })
}
