//! Random edits of random schemas of every draft, checked against that draft's own validator.
//! `SEEDS` sets how many.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{bundle, compare, generator};
use crate::document::{items, members};
use crate::json_schema::load::Draft;
use crate::schema_diff::comparison::{Compatibility, DiffFinding, DiffOptions};

pub const DRAFTS: [Draft; 5] = [Draft::V4, Draft::V6, Draft::V7, Draft::V2019, Draft::V2020];

pub fn seeds(default: u64) -> u64 {
    std::env::var("SEEDS").map_or(default, |seeds| seeds.parse().unwrap())
}

pub fn documents() -> Vec<Value> {
    let mut random = Rng::with_seed(0);
    (0..1500)
        .map(|_| generator::document(&mut random, 2))
        .collect()
}

/// The validator of the schema's own draft, for its root or one of its definitions. It knows
/// nothing of our lowering.
pub fn validator(schema: &Value, definition: Option<&str>) -> jsonschema::Validator {
    // Its `\b` counts letters outside ASCII.
    let schema = &schema
        .to_string()
        .replace(r"a\\b", r"a(?!\\w)")
        .parse::<Value>()
        .unwrap();
    let draft = jsonschema::Draft::default().detect(schema);
    let registry =
        jsonschema::Registry::new().add("urn:schema", draft.create_resource(schema.clone()));
    let registry = registry.unwrap().prepare().unwrap();
    let options = jsonschema::options()
        .should_validate_formats(true)
        .with_registry(&registry);
    options
        .build(&json!({ "$ref": format!("urn:schema#{}", definition.unwrap_or_default()) }))
        .unwrap()
}

/// Each draft is OLD's in turn. One NEW in three has another, and then it may have no edit at all.
fn pair(seed: u64) -> (Draft, Value, Value) {
    let mut random = Rng::with_seed(seed);
    let draft = DRAFTS[seed as usize % DRAFTS.len()];
    let old = generator::root(&mut random);
    let (new_draft, edits) = match random.u8(..3) {
        0 => (random.choice(DRAFTS).unwrap(), random.u8(..2)),
        _ => (draft, random.u8(1..3)),
    };
    let mut new = old.clone();
    for _ in 0..edits {
        new = generator::edit(new, &mut random);
    }
    (
        draft,
        generator::in_draft(old, draft),
        generator::in_draft(new, new_draft),
    )
}

/// Checks each witness, and that none of the documents is lost if there is no finding.
fn check(
    findings: &[DiffFinding],
    accepts: &Value,
    refuses: &Value,
    documents: &[&Value],
    seed: u64,
) {
    for finding in findings {
        if let Some(witness) = &finding.witness {
            let is_valid = |schema| {
                validator(schema, finding.definition.as_deref()).is_valid(&witness.document)
            };
            assert!(
                is_valid(accepts) && !is_valid(refuses),
                "seed {seed}: {finding:?}"
            );
        }
    }
    if findings.is_empty() {
        let accepter = validator(accepts, None);
        let refuser = validator(refuses, None);
        let lost = documents
            .iter()
            .find(|document| accepter.is_valid(document) && !refuser.is_valid(document));
        assert_eq!(lost, None, "seed {seed}: {accepts} against {refuses}");
    }
}

#[test]
fn no_document_contradicts_a_compatible_in_any_draft() {
    let seeds = seeds(600);
    let documents = documents();
    let documents = Vec::from_iter(&documents);
    let mut counts = [[0; 3]; DRAFTS.len()];
    for seed in 0..seeds {
        let (draft, old, new) = pair(seed);
        let comparison = compare(&old, &new, DiffOptions::default());
        for (findings, accepts, refuses) in [
            (comparison.backward, &old, &new),
            (comparison.forward, &new, &old),
        ] {
            check(&findings, accepts, refuses, &documents, seed);
            counts[draft as usize][Compatibility::of(&findings) as usize] += 1;
        }
    }
    let each = seeds / DRAFTS.len() as u64;
    for (draft, [compatible, unknown, breaking]) in DRAFTS.into_iter().zip(counts) {
        println!("{draft}: {compatible} compatible, {breaking} breaking, {unknown} unknown");
        assert!(
            compatible > each / 4 && breaking > each / 8 && unknown < each / 5,
            "{draft}: {counts:?}"
        );
    }
}

#[test]
fn a_lowered_schema_accepts_what_its_own_draft_does() {
    let documents = documents();
    for seed in 0..seeds(600) {
        let (_, schema, _) = pair(seed);
        let lowered = bundle(&schema);
        if lowered.undefined().is_none() {
            let checker = lowered.checker().unwrap();
            let original = validator(&schema, None);
            let disputed = documents
                .iter()
                .find(|document| checker.accepts(document) != original.is_valid(document));
            assert_eq!(disputed, None, "seed {seed}: {schema}");
        }
    }
}

/// Whether each object in the value has only names that the `properties` at its place declare.
fn uses_only_declared_names(schema: &Value, value: &Value) -> bool {
    let in_member = |(name, member): (&String, &Value)| {
        schema["properties"]
            .get(name)
            .is_some_and(|inner| uses_only_declared_names(inner, member))
    };
    members(value).all(in_member)
        && items(value)
            .iter()
            .all(|item| uses_only_declared_names(&Value::Null, item))
}

#[test]
fn allowing_new_properties_hides_no_break_in_the_declared_ones() {
    let documents = documents();
    let mut excused = 0;
    for seed in 0..seeds(300) {
        let mut random = Rng::with_seed(seed);
        let mut old = generator::root(&mut random);
        old["properties"]["a"] = generator::root(&mut random);
        let mut new = generator::edit(old.clone(), &mut random);
        if random.bool() {
            new["properties"]["c"] = json!({ "type": "null" });
        }
        let [old, new] = [old, new].map(|schema| generator::in_draft(schema, Draft::V2020));
        let findings = compare(
            &old,
            &new,
            DiffOptions {
                allows_new_properties: true,
                ..DiffOptions::default()
            },
        )
        .backward;
        let assumed = Vec::from_iter(
            documents
                .iter()
                .filter(|document| uses_only_declared_names(&old, document)),
        );
        check(&findings, &old, &new, &assumed, seed);
        excused += usize::from(
            findings.is_empty()
                && !compare(&old, &new, DiffOptions::default())
                    .backward
                    .is_empty(),
        );
    }
    assert!(excused > 20, "{excused}");
}

/// Three random schemas that refer to each other from their properties, items and unions.
fn members_of_collection(random: &mut Rng) -> Value {
    let mut schemas = json!({});
    for (index, name) in MEMBERS.iter().enumerate() {
        let mut schema = loop {
            let mut schema = generator::root(random);
            schema
                .as_object_mut()
                .unwrap()
                .retain(|keyword, _| !["$defs", "definitions"].contains(&keyword.as_str()));
            if !schema.to_string().contains("$") {
                break schema;
            }
        };
        let to = |name: &str| json!({ "$ref": format!("#/components/schemas/{name}") });
        let any = to(random.choice(MEMBERS).unwrap());
        let other = json!({ "maxLength": random.u8(..3), "type": "string" });
        schema["properties"]["a"] = match random.u8(..6) {
            0 => json!({ "anyOf": [other, any] }),
            1 => json!({ "oneOf": [other, any] }),
            2 => json!({ "not": any }),
            3 => json!({ "items": any }),
            _ => any,
        };
        // A reference to the same value must not lead back.
        if index > 0 && random.u8(..4) == 0 {
            schema["allOf"] = json!([to(MEMBERS[index - 1])]);
        }
        schemas[name] = schema;
    }
    schemas
}

const MEMBERS: [&str; 3] = ["A", "B", "C"];

#[test]
fn comparing_the_members_of_a_collection_one_at_a_time_hides_no_break() {
    let documents = documents();
    let mut counts = [0; 3];
    for seed in 0..seeds(150) {
        let mut random = Rng::with_seed(seed);
        let old = members_of_collection(&mut random);
        let mut new = old.clone();
        for _ in 0..random.u8(1..3) {
            let name = random.choice(MEMBERS).unwrap();
            let edited = generator::edit(new[name].clone(), &mut random);
            if edited.to_string().matches('$').count() <= new[name].to_string().matches('$').count()
            {
                new[name] = edited;
            }
        }
        let [old, new] = [old, new].map(|schemas| {
            let in_draft = |name| {
                (
                    name,
                    generator::in_draft(schemas[name].clone(), Draft::V2020),
                )
            };
            Value::from_iter(MEMBERS.map(in_draft))
        });
        let [old, new] = [old, new]
            .map(|schemas| json!({ "openapi": "3.1.0", "components": { "schemas": schemas } }));
        let comparison = compare(&old, &new, DiffOptions::default());
        for (findings, accepts, refuses) in [
            (comparison.backward, &old, &new),
            (comparison.forward, &new, &old),
        ] {
            counts[Compatibility::of(&findings) as usize] += 1;
            for name in MEMBERS.iter().filter(|_| findings.is_empty()) {
                let at = format!("/components/schemas/{name}");
                let [accepts, refuses] = [accepts, refuses].map(|api| validator(api, Some(&at)));
                let lost = documents
                    .iter()
                    .find(|document| accepts.is_valid(document) && !refuses.is_valid(document));
                assert_eq!(lost, None, "seed {seed}, {name}: {old} to {new}");
            }
        }
    }
    let [compatible, unknown, breaking] = counts;
    assert!(
        compatible > 50 && breaking > 50 && unknown * 5 < compatible + breaking,
        "{counts:?}"
    );
}
