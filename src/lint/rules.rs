//! Mistakes in a valid schema: rules that would silently go unenforced, or could never hold.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::Bundle;
use super::lists::{self, LabelList};
use crate::explain::Checker;
use crate::json::{Fault, items, members, pointer, strings, text};
use crate::keywords;
use crate::keywords::{AppliesTo, FORMATS};

/// Each keyword here does nothing without one of its partners.
const PARTNERS: &[(&str, &[&str])] = &[
    ("then", &["if"]),
    ("else", &["if"]),
    ("if", &["then", "else"]),
    ("minContains", &["contains"]),
    ("maxContains", &["contains"]),
];

const RANGES: &[(&str, &str)] = &[
    ("minimum", "maximum"),
    ("minimum", "exclusiveMaximum"),
    ("exclusiveMinimum", "maximum"),
    ("exclusiveMinimum", "exclusiveMaximum"),
    ("minContains", "maxContains"),
    ("minLength", "maxLength"),
    ("minItems", "maxItems"),
    ("minProperties", "maxProperties"),
];

/// `all_lists` are those of the schema's directory.
pub fn faults(bundle: &Bundle, all_lists: &[LabelList]) -> Vec<Fault> {
    let codes = lists::list_for(bundle, "x-code", all_lists);
    let gates = lists::list_for(bundle, "x-gate", all_lists);
    let mut faults = Vec::from_iter(bundle.undefined());
    let mut limits = HashSet::new();
    for (at, node) in bundle.nodes() {
        for (keyword, value) in members(node) {
            let at = pointer::child(at, keyword);
            faults.extend(unenforced(&bundle.schema, node, keyword, value, &at));
            match keyword.as_str() {
                "required" => faults
                    .extend(around(&bundle.schema, &at).flat_map(|own| forbidden_names(own, value, &at))),
                "dependentRequired" => {
                    let lists = members(value).map(|(name, list)| (pointer::child(&at, name), list));
                    faults.extend(lists.flat_map(|(at, list)| forbidden_names(node, list, &at)));
                }
                "x-code" => faults.extend(unlisted(node, keyword, codes.as_ref(), &at)),
                "x-gate" => faults.extend(unlisted(node, keyword, gates.as_ref(), &at)),
                "x-limits" => faults.extend(bad_limits(node, &mut limits, &at)),
                "x-rule" | "x-hint" | "x-lists" if !value.is_string() => {
                    faults.push(Fault::new(at, "must be a string"));
                }
                _ => {}
            }
        }
        for (low, high) in RANGES {
            if let (Some(least), Some(most)) = (node[low].as_f64(), node[high].as_f64())
                && (least > most
                    || least == most && [low, high].iter().any(|own| own.starts_with("exclusive")))
            {
                faults.push(Fault::new(
                    pointer::child(at, high),
                    format!("leaves no room above `{low}`, so nothing can pass"),
                ));
            }
        }
    }
    faults
}

fn unenforced(root: &Value, node: &Value, keyword: &str, value: &Value, at: &str) -> Option<Fault> {
    let fault = |why: String, hint: Option<String>| Fault {
        hint,
        ..Fault::new(at, format!("would go unenforced: {why}"))
    };
    let Some((_, scope)) = keywords::describe(keyword) else {
        let hint = text::suggest(keyword, keywords::names());
        // Other tools' annotations are welcome, unless they look like a slip for one of ours.
        if keyword.starts_with("x-") && hint.is_none() {
            return None;
        }
        let hint =
            hint.unwrap_or_else(|| "remove it, or start its name with `x-` if it is only a note".into());
        return Some(fault("it is not a keyword that draft 2020-12 asserts".into(), Some(hint)));
    };
    if let Some(format) = value.as_str().filter(|format| keyword == "format" && !FORMATS.contains(format)) {
        let hint = text::suggest(format, FORMATS.iter().copied()).or_else(|| Some("use `pattern`".into()));
        return Some(fault(format!("`{}` is not an asserted format", text::brief(format)), hint));
    }
    if let Some((_, partners)) = PARTNERS.iter().find(|(own, _)| *own == keyword)
        && partners.iter().all(|partner| node.get(partner).is_none())
    {
        return Some(fault(format!("there is no `{}` beside it", partners.join("` or `")), None));
    }
    let AppliesTo::Only(wanted) = scope else { return None };
    let types = types_at(root, at)?;
    let fits = |own: &&str| *own == wanted || (*own, wanted) == ("integer", "number");
    let why =
        format!("it applies to the type {wanted}, and the value here is of type {}", types.join(" or "));
    (!types.iter().any(fits)).then(|| fault(why, Some("use the keyword for that type".into())))
}

/// The subschemas that apply whenever the keyword at `at` does, and to the same value.
fn around<'a>(root: &'a Value, at: &str) -> impl Iterator<Item = &'a Value> {
    let above = |at: &&str| {
        let (parent, step) = at.rsplit_once('/')?;
        let conditional =
            ["then", "else"].contains(&step) && !parent.ends_with("roperties") && !parent.ends_with("/$defs");
        if conditional { Some(parent) } else { parent.strip_suffix("/allOf") }.map(str::len)
    };
    let holders =
        std::iter::successors(at.rsplit_once('/').map(|(holder, _)| holder), move |at| at.get(..above(at)?));
    holders.filter_map(|at| root.pointer(at)).flat_map(|node| keywords::with_referents(root, node))
}

/// The types that the value of the keyword at `at` can have, if a subschema says.
fn types_at<'a>(root: &'a Value, at: &str) -> Option<Vec<&'a str>> {
    let type_of = |value| jsonschema::JsonType::from(value).as_str();
    let stated = |node: &'a Value| match (node.get("type"), node.get("const"), node.get("enum")) {
        (Some(types), ..) => Some(strings(types).collect()),
        (_, Some(only), _) => Some(vec![type_of(only)]),
        (.., values) => Some(BTreeSet::from_iter(items(values?).iter().map(type_of)).into_iter().collect()),
    };
    around(root, at).find_map(stated)
}

/// Required names that a closed object does not allow.
fn forbidden_names(node: &Value, required: &Value, at: &str) -> Vec<Fault> {
    let patterns = || members(&node["patternProperties"]).map(|(pattern, _)| pattern);
    let allowed = |name: &str| {
        let matches =
            |pattern| Checker::new(json!({ "pattern": pattern })).is_ok_and(|own| own.accepts(&name.into()));
        let extends = ["$ref", "allOf", "anyOf", "oneOf", "if", "dependentSchemas"]
            .iter()
            .any(|own| node.get(own).is_some());
        let closed = match node.get("additionalProperties") {
            Some(additional) => *additional == false,
            None => node["unevaluatedProperties"] == false && !extends,
        };
        match node["properties"].get(name) {
            Some(field) => *field != false,
            None => !closed || patterns().any(matches),
        }
    };
    let names = strings(required).enumerate().filter(|(_, name)| !allowed(name));
    let faults = names.map(|(index, name)| {
        let known = members(&node["properties"]).map(|(name, _)| name.as_str());
        let hint = text::suggest(name, known).unwrap_or_else(|| "add it to `properties`".into());
        let message = format!("requires `{}`, which this closed object forbids", text::brief(name));
        Fault::new(pointer::child(at, index), message).hint(hint)
    });
    faults.collect()
}

/// Codes and gates that the schema's own list lacks, and labels for keywords that are not there.
fn unlisted(node: &Value, annotation: &str, list: Option<&LabelList>, at: &str) -> Vec<Fault> {
    let known: Vec<&str> = list.iter().flat_map(|list| &list.values).map(String::as_str).collect();
    let check = |at: String, label: &Value| match label.as_str() {
        Some(label) if known.contains(&label) => None,
        Some(label) => {
            let hint = text::suggest(label, known.iter().copied());
            let hint = hint.unwrap_or_else(|| match list {
                Some(list) => format!(
                    "use one from this schema's list, {}#{}, or add it there",
                    text::path(&list.file),
                    text::brief(&list.pointer)
                ),
                None => format!("add it to an `enum` marked `\"x-lists\": \"{annotation}\"`"),
            });
            let noun = annotation.trim_start_matches("x-");
            Some(Fault::new(at, format!("`{}` is not a known {noun}", text::brief(label))).hint(hint))
        }
        None => Some(Fault::new(at, "must be a string")),
    };
    let Some(by_keyword) = node[annotation].as_object() else {
        return Vec::from_iter(check(at.into(), &node[annotation]));
    };
    let faults = by_keyword.iter().filter_map(|(keyword, label)| match node.get(keyword) {
        Some(_) => check(pointer::child(at, keyword), label),
        None => Some(Fault::new(pointer::child(at, keyword), "labels a keyword that is not beside it")),
    });
    faults.collect()
}

fn bad_limits<'a>(node: &'a Value, seen: &mut HashSet<&'a str>, at: &str) -> Vec<Fault> {
    let Some(limits) = node["x-limits"].as_object() else {
        return vec![Fault::new(at, "must be an object")];
    };
    let faults = limits.iter().filter_map(|(name, limit)| {
        let is_name = name.starts_with(char::is_uppercase)
            && name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        let message = match limit.as_str().map_or(limit, |keyword| &node[keyword]).as_u64() {
            None => "must be a whole number, or name a keyword beside it that holds one",
            Some(_) if !is_name => "must be named in capitals and `_`",
            Some(_) if !seen.insert(name) => "is defined twice",
            Some(_) => return None,
        };
        Some(Fault::new(pointer::child(at, name), message))
    });
    faults.collect()
}
