//! Reads which hooks a host's settings have, and adds the gate to them without changing anything
//! else.

use std::path::Path;

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};
use serde_json::Value;

use super::event::STOP;
use super::known::{FILES_WITH_STOP_HOOKS, Host};
use crate::diagnostic::{Fault, pointer};
use crate::document::{self, Limits, Source, Syntax};

pub const SETTINGS_LIMITS: Limits = Limits {
    allows_large_numbers: true,
    ..Limits::strict(1 << 20)
};

const GATE_COMMAND: &str = "handoff gate";

pub struct Edited {
    pub text: String,
    /// Whether the settings switch the gate off, or every hook.
    pub disables_gate: bool,
}

/// Returns settings that have only the gate.
pub fn snippet(host: &Host) -> String {
    with_gate("", host)
        .map(|edited| edited.text)
        .unwrap_or_default()
}

/// Adds the gate. Fails on a text that the host could not load either, since the gate would never
/// run from it.
pub fn with_gate(text: &str, host: &Host) -> Result<Edited, Box<Fault>> {
    let settings = parse_as(host, text)?;
    let document = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| Fault::new("", format!("is not JSON: {error}")))?;
    let object = document
        .object_value_or_create()
        .ok_or_else(|| Fault::new("", "must be an object"))?;
    let hooks = object
        .object_value_or_create("hooks")
        .ok_or_else(|| Fault::new("/hooks", "must be an object"))?;

    // The user may have given the gate a path or flags for one event, and both must agree.
    let command_for = |event: &str| hooks_in(&settings["hooks"][event]).find_map(gate_part);
    let command = host
        .events
        .into_iter()
        .find_map(command_for)
        .unwrap_or(GATE_COMMAND);
    for event in host.events {
        let Some(groups) = hooks.array_value_or_create(event) else {
            return Err(Fault::new(pointer::child("/hooks", event), "must be an array").into());
        };
        if command_for(event).is_none() {
            use jsonc_parser::json;
            let timeout = u64::from(host.timeout);
            groups.append(
                json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] }),
            );
        }
    }
    // Claude Code has the first switch, and Gemini CLI the others.
    let disables_gate = settings["disableAllHooks"] == true
        || settings["hooksConfig"]["enabled"] == false
        || settings["hooksConfig"]["disabled"]
            .as_array()
            .is_some_and(|off| off.contains(&command.into()));
    Ok(Edited {
        text: document.to_string(),
        disables_gate,
    })
}

/// Whether the settings under a project or a home directory run anything but the gate at a stop.
pub fn has_other_stop_hook(directory: &Path) -> bool {
    for name in FILES_WITH_STOP_HOOKS {
        let file = Source::read(&directory.join(name), SETTINGS_LIMITS.bytes);
        let Ok(settings) = file.and_then(|file| file.parse(SETTINGS_LIMITS)) else {
            continue;
        };
        if hooks_in(&settings["hooks"][STOP]).any(|hook| gate_part(hook).is_none()) {
            return true;
        }
    }
    false
}

/// Hosts are stricter than the parser that edits: they take JSON, and at most comments beside it.
fn parse_as(host: &Host, text: &str) -> Result<Value, Box<Fault>> {
    let mut scanner = Scanner::new(text, &Default::default());
    let mut plain = text.as_bytes().to_vec();
    while let Ok(Some(token)) = scanner.scan() {
        if !matches!(token, Token::CommentLine(_) | Token::CommentBlock(_)) {
            continue;
        }
        if !host.allows_comments {
            let fault = Fault::new(
                "",
                format!("has a comment, so {} does not load it", host.name),
            );
            let position = Some(document::position_at(
                text.as_bytes(),
                scanner.token_start(),
            ));
            return Err(fault.hint("remove the comments").at(position).into());
        }
        // Line ends stay, so that a fault keeps its line.
        let comment = plain
            .get_mut(scanner.token_start()..scanner.token_end())
            .unwrap_or_default();
        for byte in comment.iter_mut().filter(|byte| **byte != b'\n') {
            *byte = b' ';
        }
    }
    if plain.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    document::parse(&plain, Syntax::Json, SETTINGS_LIMITS).map_err(|fault| fault.convert().into())
}

/// Each hook of one event's groups.
fn hooks_in(groups: &Value) -> impl Iterator<Item = &Value> {
    groups
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|group| group["hooks"].as_array())
        .flatten()
}

/// The part of a hook's command that runs the gate, as in `npm run format && handoff gate`.
fn gate_part(hook: &Value) -> Option<&str> {
    let parts = hook["command"]
        .as_str()?
        .split([';', '\n'])
        .flat_map(|part| part.split("&&"));
    parts
        .map(str::trim)
        .find(|part| !part.starts_with('#') && runs_gate(part))
}

/// The program may have a path, in quotes or not, and the gate may have flags.
fn runs_gate(command: &str) -> bool {
    let words = Vec::from_iter(
        command
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\''])),
    );
    words
        .array_windows()
        .any(|[program, first]| Path::new(program).ends_with("handoff") && *first == "gate")
}
