//! Edits any one keyword of a schema, or field of a contract. The comparison may pass over it in
//! silence only if the two versions mean the same.

use fastrand::Rng;
use serde_json::{Value, json};

use super::random::{DRAFTS, documents, seeds, validator};
use super::{compare, generator};
use crate::document::{Disk, Source, members};
use crate::json_schema::keywords;
use crate::json_schema::load::written_subschemas;
use crate::schema_diff::{Comparison, DiffOptions, Versions, contracts};
use crate::wire::Valid;
use crate::wire::contract::Contract;
use crate::wire::validators::CONTRACT;

/// What no validator acts on, so that no verdict can show a change to it.
#[rustfmt::skip]
const NOT_RULES: [&str; 13] = [
    "default", "nullable", "deprecated", "readOnly", "contentMediaType", "discriminator", "maxlength", "requried",
    "x-internal", "x-limits", "description", "title", "examples",
];

fn is_silent(comparison: &Comparison) -> bool {
    // This note is about the whole schema, and names no edit.
    let is_general = |message: &str| message.ends_with("not checked");
    comparison.backward.is_empty()
        && comparison.forward.is_empty()
        && comparison
            .notes
            .iter()
            .all(|note| is_general(&note.fault.message))
}

/// The pointers of the subschemas that are objects.
fn nodes(schema: &Value) -> Vec<String> {
    let mut found = Vec::new();
    let mut pending = vec![String::new()];
    while let Some(at) = pending.pop() {
        if let Some(node) = schema.pointer(&at).filter(|node| node.is_object()) {
            pending.extend(written_subschemas(node, &at));
            found.push(at);
        }
    }
    found
}

/// No two of these are equal, so none can stand in for another.
fn annotation(keyword: &str, random: &mut Rng) -> Value {
    match keyword {
        "examples" => json!([random.u64(..)]),
        "x-limits" => json!({ "LIMIT": random.u32(..) }),
        _ => json!(random.u64(..).to_string()),
    }
}

#[test]
fn no_edit_of_a_keyword_is_silent_unless_it_means_the_same() {
    let documents = documents();
    let (mut silent, mut only_named) = (0, 0);
    for seed in 0..seeds(1200) {
        let mut random = Rng::with_seed(seed);
        let draft = DRAFTS[seed as usize % DRAFTS.len()];
        let mut old = generator::in_draft(generator::root(&mut random), draft);
        let places = nodes(&old);
        for _ in 0..3 {
            let keyword = random.choice(NOT_RULES).unwrap();
            let at = random.choice(&places).unwrap();
            old.pointer_mut(at).unwrap()[keyword] = annotation(keyword, &mut random);
        }

        let mut new = old.clone();
        let node = new.pointer_mut(random.choice(&places).unwrap()).unwrap();
        let donor = generator::in_draft(generator::root(&mut random), draft);
        let is_editable =
            |keyword: &&String| !keyword.starts_with('$') && *keyword != "definitions";
        let keywords_of = |node| {
            Vec::from_iter(
                members(node)
                    .map(|(keyword, _)| keyword)
                    .filter(is_editable)
                    .cloned(),
            )
        };
        let before = node.clone();
        let edited = match random.u8(..3) {
            0 => random.choice(keywords_of(&before)).inspect(|keyword| {
                node.as_object_mut().unwrap().shift_remove(keyword);
            }),
            1 => random
                .choice(keywords_of(&donor))
                .filter(|keyword| !donor[keyword].to_string().contains("$ref"))
                .inspect(|keyword| {
                    node[keyword] = donor[keyword].clone();
                }),
            _ => random
                .choice(NOT_RULES)
                .map(str::to_owned)
                .inspect(|keyword| {
                    node[keyword] = annotation(keyword, &mut random);
                }),
        };
        let Some(keyword) = edited else { continue };
        let loses_property =
            members(&before["properties"]).any(|(name, _)| node["properties"].get(name).is_none());

        let comparison = compare(&old, &new, DiffOptions::default());
        if !is_silent(&comparison) {
            only_named +=
                usize::from(comparison.backward.is_empty() && comparison.forward.is_empty());
            continue;
        }
        silent += 1;
        let case = format!("seed {seed}, {keyword}: {old} to {new}");
        let is_rule = keywords::constrains(&keyword)
            || ["dependencies", "additionalItems"].contains(&&*keyword);
        // Through these, another subschema may still declare the property for the same object.
        let is_composed = ["$ref", "allOf"]
            .iter()
            .any(|keyword| new.to_string().contains(keyword));
        assert!(is_rule && (!loses_property || is_composed), "{case}");
        let [old, new] = [&old, &new].map(|schema| validator(schema, None));
        assert!(
            documents
                .iter()
                .all(|document| old.is_valid(document) == new.is_valid(document)),
            "{case}"
        );
    }
    assert!(
        silent > 10 && only_named > 200,
        "{silent} silent, {only_named} only named"
    );
}

/// Each field, with values that all mean something different. Null leaves it out.
fn contract_fields() -> Vec<(&'static str, Value)> {
    vec![
        ("/contract_version", json!(["1.0", "1.0.1"])),
        ("/from", json!(["atlas", "vigil"])),
        ("/to", json!(["apivr", "forge"])),
        (
            "/edge_origin",
            json!(["roster", "composition", "emitted-request"]),
        ),
        (
            "/performatives_allowed",
            json!([["INFORM"], ["PROPOSE"], ["INFORM", "PROPOSE"]]),
        ),
        ("/trust_level", json!([null, "low", "standard", "high"])),
        ("/notes", json!([null, "Why", "Why not"])),
        ("/context_delta/token_budget_max", json!([null, 0, 100])),
        (
            "/context_delta/required_handles",
            json!([null, ["a.md"], ["b.md"], ["a.md", "b.md"]]),
        ),
        ("/artifacts/0/kind", json!(["report", "spec"])),
        (
            "/artifacts/0/schema_ref",
            json!(["a.md", "b.md", "a.json", "b.yaml"]),
        ),
        (
            "/artifacts/0/required_sections",
            json!([null, ["risks"], ["plan"], ["plan", "risks"]]),
        ),
        ("/artifacts/0/evidence_anchor_required", json!([null, true])),
    ]
}

fn set(contract: &mut Value, at: &str, value: &Value) {
    let (holder, field) = at.rsplit_once('/').unwrap();
    let holder = contract
        .pointer_mut(holder)
        .unwrap()
        .as_object_mut()
        .unwrap();
    match value {
        Value::Null => drop(holder.shift_remove(field)),
        _ => drop(holder.insert(field.into(), value.clone())),
    }
}

#[test]
fn no_edit_of_a_field_of_a_contract_is_silent() {
    let fields = contract_fields();
    let schema: Value = CONTRACT.source.parse().unwrap();
    for holder in [
        &schema,
        &schema["$defs"]["allowedArtifact"],
        &schema["$defs"]["contextLimits"],
    ] {
        for (name, _) in members(&holder["properties"]) {
            assert!(
                fields
                    .iter()
                    .any(|(at, _)| at.split('/').any(|step| step == name)),
                "{name} is not tried"
            );
        }
    }
    for seed in 0..seeds(600) {
        let mut random = Rng::with_seed(seed);
        let mut pick = |values: &Value| random.choice(values.as_array().unwrap()).unwrap().clone();
        let mut old = json!({ "artifacts": [{}], "context_delta": {} });
        for (at, values) in &fields {
            set(&mut old, at, &pick(values));
        }
        let mut new = old.clone();
        let (at, values) = &fields[seed as usize % fields.len()];
        set(&mut new, at, &pick(values));
        assert!(Valid::<Contract>::new(&new).is_ok(), "{new}");

        let sources = Versions {
            old: &old,
            new: &new,
        }
        .map(|contract| Source::json("absent/c.yaml", contract.to_string()));
        let stores = Versions {
            old: &Disk as _,
            new: &Disk as _,
        };
        let mut comparison =
            contracts::compare_files(sources.as_ref(), stores, DiffOptions::default()).unwrap();
        comparison
            .notes
            .retain(|note| !note.fault.message.contains("neither version has"));
        assert_eq!(
            is_silent(&comparison),
            old == new,
            "seed {seed}: {old} to {new}"
        );
    }
}
