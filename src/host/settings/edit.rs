//! Adds the gate to the text of a host's settings, or takes it out, and changes nothing else.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::call::{Call, Rest};
use super::parse::parse_as;
use crate::diagnostic::{Fault, pointer};
use crate::document;
use crate::host::known::{Host, TIMEOUT_SECONDS, Trigger};

/// Returns settings that have only the gate.
pub fn snippet(host: &Host) -> String {
    with_gate("", host, &host.triggers(), &Call::plain()).unwrap_or_default()
}

/// Adds a hook for each trigger. Fails on a text that the host could not load either, since the gate
/// would never run from it.
pub fn with_gate(
    text: &str,
    host: &Host,
    triggers: &[Trigger],
    call: &Call,
) -> Result<String, Box<Fault>> {
    let (_, document) = parse(text, host)?;
    for Trigger { event, matcher } in triggers {
        let object = document.object_value_or_create();
        let object = object.ok_or_else(|| Fault::new("", "must be an object"))?;
        let hooks = object.object_value_or_create("hooks");
        let hooks = hooks.ok_or_else(|| Fault::new("/hooks", "must be an object"))?;
        let groups = hooks.array_value_or_create(event);
        let groups = groups
            .ok_or_else(|| Fault::new(pointer::child("/hooks", event), "must be an array"))?;

        let timeout = u64::from(TIMEOUT_SECONDS * host.timeout_units_per_second);
        let hook = object_of([
            ("type", Some("command".into())),
            ("command", Some(call.command.as_str().into())),
            ("args", call.args.clone().map(Into::into)),
            ("timeout", Some(timeout.into())),
        ]);
        groups.append(object_of([
            ("matcher", matcher.map(Into::into)),
            ("hooks", Some(CstInputValue::Array(vec![hook]))),
        ]));
    }
    Ok(document.to_string())
}

/// Takes the gate out of every event, with any list or object that had nothing else.
pub fn without_gate(text: &str, host: &Host) -> Result<String, Box<Fault>> {
    let (settings, document) = parse(text, host)?;
    let Some(root) = document.object_value() else {
        return Ok(text.into());
    };
    let Some(events) = root.object_value("hooks") else {
        return Ok(text.into());
    };
    let mut is_any_removed = false;
    for (event, values) in document::members(&settings["hooks"]) {
        let Some(groups) = events.array_value(event) else {
            continue;
        };
        let at = pointer::child("/hooks", event);
        let mut is_removed = false;
        for (index, group) in groups.elements().into_iter().enumerate() {
            let Some(object) = group.as_object() else {
                continue;
            };
            if is_emptied(&object, &values[index], &format!("{at}/{index}"))? {
                group.remove();
                is_removed = true;
            }
        }
        if is_removed && groups.elements().is_empty() {
            events
                .get(event)
                .into_iter()
                .for_each(|found| found.remove());
            is_any_removed = true;
        }
    }
    if is_any_removed && events.properties().is_empty() {
        root.get("hooks")
            .into_iter()
            .for_each(|found| found.remove());
    }
    Ok(document.to_string())
}

/// Takes the gate out of one group of hooks, and says whether that was all that it had.
fn is_emptied(group: &CstObject, value: &Value, at: &str) -> Result<bool, Box<Fault>> {
    let Some(hooks) = group.array_value("hooks") else {
        return Ok(false);
    };
    let mut is_removed = false;
    for (index, hook) in hooks.elements().into_iter().enumerate() {
        match Call::in_hook(&value["hooks"][index]).map(|call| call.rest) {
            None => {}
            Some(Rest::Nothing) => {
                hook.remove();
                is_removed = true;
            }
            Some(Rest::Command(rest)) => {
                if let Some(command) = hook.as_object().and_then(|hook| hook.get("command")) {
                    command.set_value(rest.into());
                }
            }
            Some(Rest::Entangled) => {
                let fault = Fault::new(
                    format!("{at}/hooks/{index}"),
                    "runs the gate as part of a larger command",
                );
                return Err(fault.hint("take it out by hand").into());
            }
        }
    }
    Ok(is_removed && hooks.elements().is_empty())
}

fn parse(text: &str, host: &Host) -> Result<(Value, CstRootNode), Box<Fault>> {
    let settings = parse_as(host, text)?;
    let document = CstRootNode::parse(text, &ParseOptions::default())
        .map_err(|error| Fault::new("", format!("is not JSON: {error}")))?;
    Ok((settings, document))
}

fn object_of<const N: usize>(fields: [(&str, Option<CstInputValue>); N]) -> CstInputValue {
    let present = fields
        .into_iter()
        .filter_map(|(key, value)| Some((key.to_owned(), value?)));
    CstInputValue::Object(present.collect())
}
