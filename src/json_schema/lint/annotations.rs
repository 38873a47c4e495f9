//! Checks the `x-` annotations from which the build generates codes, gates and limits.

use std::collections::HashSet;

use serde_json::Value;

use super::lists::{self, LabelList};
use crate::diagnostic::{Fault, pointer, text};
use crate::document::{items, members};
use crate::json_schema::load::Bundle;

/// `all_lists` are the lists of codes and gates in the schema's directory.
pub fn faults(bundle: &Bundle, all_lists: &[LabelList]) -> Vec<Fault> {
    let codes = lists::list_for(bundle, "x-code", all_lists);
    let gates = lists::list_for(bundle, "x-gate", all_lists);
    let mut limit_names = HashSet::new();
    let mut faults = Vec::new();
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            let at = pointer::child(at, keyword);
            match keyword.as_str() {
                "x-code" => faults.extend(label_faults(node, keyword, codes.as_ref(), &at)),
                "x-gate" => faults.extend(label_faults(node, keyword, gates.as_ref(), &at)),
                "x-limits" => faults.extend(limit_faults(node, &mut limit_names, &at)),
                "x-effects" if node.get("x-lists").is_some() => {
                    faults.extend(effect_faults(node, &at))
                }
                "x-rule" | "x-hint" | "x-lists" if !value.is_string() => {
                    faults.push(Fault::new(at, "must be a string"));
                }
                _ => {}
            }
        }
    }
    faults
}

/// Checks an `x-code` or an `x-gate`, which is one label or an object with a label for each
/// keyword.
fn label_faults(node: &Value, annotation: &str, list: Option<&LabelList>, at: &str) -> Vec<Fault> {
    let Some(by_keyword) = node[annotation].as_object() else {
        return Vec::from_iter(unknown_label(&node[annotation], annotation, list, at));
    };
    let mut faults = Vec::new();
    for (keyword, label) in by_keyword {
        let at = pointer::child(at, keyword);
        if node.get(keyword).is_some() {
            faults.extend(unknown_label(label, annotation, list, &at));
        } else {
            faults.push(Fault::new(at, "labels a keyword that is not beside it"));
        }
    }
    faults
}

fn unknown_label(
    label: &Value,
    annotation: &str,
    list: Option<&LabelList>,
    at: &str,
) -> Option<Fault> {
    let Some(label) = label.as_str() else {
        return Some(Fault::new(at, "must be a string"));
    };
    let hint = match list {
        None => format!("add it to an `enum` marked `\"x-lists\": \"{annotation}\"`"),
        Some(list) if list.values.iter().any(|known| known == label) => return None,
        Some(list) => {
            text::suggest(label, list.values.iter().map(String::as_str)).unwrap_or_else(|| {
                let file = text::path(&list.file);
                let pointer = text::brief(&list.pointer);
                format!("use one from this schema's list, {file}#{pointer}, or add it there")
            })
        }
    };
    let noun = annotation.trim_start_matches("x-");
    Some(
        Fault::new(
            at,
            format!("`{}` is not a known {noun}", text::brief(label)),
        )
        .hint(hint),
    )
}

fn limit_faults<'a>(node: &'a Value, seen: &mut HashSet<&'a str>, at: &str) -> Vec<Fault> {
    let Some(limits) = node["x-limits"].as_object() else {
        return vec![Fault::new(at, "must be an object")];
    };
    let mut faults = Vec::new();
    for (name, limit) in limits {
        let message = if limit_value(node, limit).is_none() {
            "must be a whole number, or name a keyword beside it that holds one"
        } else if !is_identifier(name, char::is_ascii_uppercase) {
            "must be named in capitals and `_`"
        } else if !seen.insert(name) {
            "is defined twice"
        } else {
            continue;
        };
        faults.push(Fault::new(pointer::child(at, name), message));
    }
    faults
}

/// Returns the value of an entry of `x-limits`, which is a number or the name of a keyword of
/// `node`.
pub fn limit_value(node: &Value, limit: &Value) -> Option<u64> {
    match limit {
        Value::String(keyword) => node[keyword].as_u64(),
        number => number.as_u64(),
    }
}

/// Checks `x-effects`, which names groups of the codes or gates in the `enum` beside it.
fn effect_faults(node: &Value, at: &str) -> Vec<Fault> {
    let Some(effects) = node["x-effects"].as_object() else {
        return vec![Fault::new(at, "must be an object")];
    };
    let mut faults = Vec::new();
    for (name, labels) in effects {
        let at = pointer::child(at, name);
        if !is_identifier(name, char::is_ascii_lowercase) || items(labels).is_empty() {
            faults.push(Fault::new(
                &at,
                "must be a list that is not empty, named in small letters and `_`",
            ));
        }
        for (index, label) in items(labels).iter().enumerate() {
            if !items(&node["enum"]).contains(label) {
                let fault =
                    Fault::new(pointer::child(&at, index), "is not in the `enum` beside it");
                faults.push(fault.found(text::value(label)));
            }
        }
    }
    faults
}

/// Whether the name starts with a letter, and has only letters and `_`.
fn is_identifier(name: &str, is_letter: fn(&char) -> bool) -> bool {
    name.starts_with(|first| is_letter(&first))
        && name.chars().all(|next| is_letter(&next) || next == '_')
}
