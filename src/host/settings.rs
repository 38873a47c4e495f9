//! Adds the gate to the text of a host's settings, and keeps all else in it.

use std::path::Path;

use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstRootNode};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, json, parse_to_ast};

use super::known::Host;
use crate::json::{Fault, pointer, position_at};

const GATE_COMMAND: &str = "handoff gate";

pub struct Edited {
    pub text: String,
    /// Whether the settings switch every hook off.
    pub disables_hooks: bool,
}

/// The settings of a project that has no others.
pub fn snippet(host: &Host) -> String {
    with_gate("", host).map(|edited| edited.text).unwrap_or_default()
}

/// Fails on a text that the host could not load either, since the gate would never run from it.
pub fn with_gate(text: &str, host: &Host) -> Result<Edited, Box<Fault>> {
    let document = parse(text, host).map_err(|error| not_parsed(text, &error, host))?;
    let settings = document.object_value_or_create().ok_or_else(|| Fault::new("", "must be an object"))?;
    confirm_once(&settings, "", "hooks")?;
    let hooks =
        settings.object_value_or_create("hooks").ok_or_else(|| Fault::new("/hooks", "must be an object"))?;

    let mut lists = Vec::new();
    for event in host.events {
        confirm_once(&hooks, "/hooks", event)?;
        let wrong = || Fault::new(pointer::child("/hooks", event), "must be an array");
        lists.push(hooks.array_value_or_create(event).ok_or_else(wrong)?);
    }
    // The user may have given one of the two a path or flags, and both must agree.
    let command = lists.iter().find_map(gate_command).unwrap_or_else(|| GATE_COMMAND.into());
    for list in lists {
        if gate_command(&list).is_none() {
            let (command, timeout) = (command.as_str(), u64::from(host.timeout));
            list.append(json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }));
        }
    }
    Ok(Edited { text: document.to_string(), disables_hooks: disables_hooks(&settings) })
}

fn parse(text: &str, host: &Host) -> Result<CstRootNode, ParseError> {
    let syntax = ParseOptions {
        allow_comments: host.allows_comments,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    // The second parser takes comments whatever it is told.
    parse_to_ast(text, &CollectOptions::default(), &syntax)?;
    CstRootNode::parse(text, &syntax)
}

fn not_parsed(text: &str, error: &ParseError, host: &Host) -> Fault {
    let cause = match error.kind() {
        ParseErrorKind::CommentsNotAllowed => "has a comment".into(),
        ParseErrorKind::TrailingCommasNotAllowed => "has a trailing comma".into(),
        other => format!("is not JSON ({})", other.to_string().to_lowercase()),
    };
    let position = Some(position_at(text.as_bytes(), error.range().start));
    Fault { position, ..Fault::new("", format!("{cause}, so {} does not load it", host.name)) }
}

/// Of two keys with one name, we would add to the first, and a host may read the last.
fn confirm_once(object: &CstObject, at: &str, name: &str) -> Result<(), Box<Fault>> {
    let mut properties = object.properties();
    properties.retain(|property| property.decoded_name().is_some_and(|found| found == name));
    if properties.len() > 1 {
        return Err(Fault::new(pointer::child(at, name), "is given more than once").into());
    }
    Ok(())
}

/// The command that runs the gate, among one event's groups of hooks.
fn gate_command(groups: &CstArray) -> Option<String> {
    for group in groups.elements() {
        let Some(hooks) = field(&group, "hooks").and_then(|hooks| hooks.as_array()) else { continue };
        for hook in hooks.elements() {
            let command =
                field(&hook, "command").and_then(|value| value.as_string_lit()?.decoded_value().ok());
            if command.as_deref().is_some_and(runs_gate) {
                return command;
            }
        }
    }
    None
}

/// The program may have a path, in quotes or not, and the gate may have flags.
fn runs_gate(command: &str) -> bool {
    let words = Vec::from_iter(command.split_whitespace().map(|word| word.trim_matches(['"', '\''])));
    words.array_windows().any(|[program, first]| Path::new(program).ends_with("handoff") && *first == "gate")
}

/// Claude Code has the first switch, and Gemini CLI the second.
fn disables_hooks(settings: &CstObject) -> bool {
    let switch = |object: &CstObject, name| Some(object.get(name)?.value()?.as_boolean_lit()?.value());
    let enabled = settings.object_value("hooksConfig").and_then(|config| switch(&config, "enabled"));
    switch(settings, "disableAllHooks") == Some(true) || enabled == Some(false)
}

fn field(object: &CstNode, name: &str) -> Option<CstNode> {
    object.as_object()?.get(name)?.value()
}
