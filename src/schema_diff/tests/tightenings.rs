//! Tightens each keyword of our own schemas in turn.

use serde_json::{Value, json};

use super::compare;
use crate::document::{items, members};
use crate::json_schema::keywords;
use crate::schema_diff::comparison::{Compatibility, DiffOptions};
use crate::wire::validators::{CONTRACT, ENVELOPE, RECEIPT, TASK};

/// Each keyword of a subschema that can be made stricter, with its stricter value.
fn tightenings(node: &Value) -> Vec<(&'static str, Value)> {
    let shorter = |keyword: &'static str| {
        items(&node[keyword])
            .split_last()
            .filter(|(_, rest)| !rest.is_empty())
            .map(|(_, rest)| (keyword, rest.into()))
    };
    let number = |keyword| node[keyword].as_u64();
    let bounds = |least: &'static str, most: &'static str| {
        vec![
            (least, (number(least).unwrap_or(0) + 1).into()),
            (most, (number(most).unwrap_or(3) - 1).into()),
        ]
    };
    let mut found: Vec<_> = ["enum", "type", "oneOf"]
        .into_iter()
        .filter_map(shorter)
        .collect();
    found.extend(match node["type"].as_str().unwrap_or_default() {
        "string" => [
            bounds("minLength", "maxLength"),
            vec![("format", "hostname".into())],
        ]
        .concat(),
        "integer" | "number" => {
            [bounds("minimum", "maximum"), vec![("multipleOf", 2.into())]].concat()
        }
        "array" => [
            bounds("minItems", "maxItems"),
            vec![("uniqueItems", true.into())],
        ]
        .concat(),
        "object" => vec![("additionalProperties", false.into())],
        _ => Vec::new(),
    });
    found.extend(
        node["pattern"]
            .as_str()
            .and_then(|pattern| pattern.strip_prefix('^'))
            .map(|rest| ("pattern", format!("^(?![^1]*$){rest}").into())),
    );
    let optional = members(&node["properties"])
        .map(|(name, _)| json!(name))
        .filter(|name| !items(&node["required"]).contains(name));
    found.extend(optional.map(|name| {
        (
            "required",
            [items(&node["required"]), &[name]].concat().into(),
        )
    }));
    found.retain(|(keyword, value)| {
        node[keyword] != *value && (*keyword != "format" || node.get("format").is_none())
    });
    found
}

#[test]
fn every_tightening_of_our_schemas_is_breaking_or_proved_to_change_nothing() {
    let mut cases = Vec::new();
    for built_in in [&TASK, &RECEIPT, &ENVELOPE, &CONTRACT] {
        let old: Value = built_in.source.parse().unwrap();
        // A list of codes says nothing about documents.
        for (at, node) in keywords::walk(&old, "")
            .into_iter()
            .filter(|(_, node)| node.get("x-lists").is_none())
        {
            cases.extend(
                tightenings(node)
                    .into_iter()
                    .map(|(keyword, value)| (built_in, at.clone(), keyword, value)),
            );
        }
    }
    let verdicts =
        crate::os::parallel::map(&cases, cases.len(), |_, (built_in, at, keyword, value)| {
            let old: Value = built_in.source.parse().unwrap();
            let mut new = old.clone();
            new.pointer_mut(at).unwrap()[keyword] = value.clone();
            let comparison = compare(&old, &new, DiffOptions::default());
            let case = format!("{}#{at}/{keyword}: {value}", built_in.name);
            let verdict = Compatibility::of(&comparison.backward);
            assert_ne!(
                verdict,
                Compatibility::Unknown,
                "{case}: {:?}",
                comparison.backward
            );
            assert_eq!(
                verdict == Compatibility::Breaking,
                comparison
                    .backward
                    .iter()
                    .any(|finding| finding.witness.is_some())
            );
            // A stricter condition or `not` widens the whole, and the others say what already
            // holds.
            let widens = ["/not", "/if", "/highTrust", "/bindsTrust"]
                .iter()
                .any(|step| at.contains(step));
            let implied = (*keyword == "minLength" && *value == 1)
                || at.contains("/signed")
                || at.ends_with("/contract_version");
            assert!(
                verdict == Compatibility::Breaking || widens || implied,
                "{case}"
            );
            verdict
        });
    let breaking = verdicts
        .iter()
        .filter(|verdict| **verdict == Compatibility::Breaking)
        .count();
    println!("{breaking} of {} break", verdicts.len());
    assert!(breaking * 4 > verdicts.len() * 3);
}
