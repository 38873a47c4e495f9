//! Random edits of random schemas, over so few names and values that random documents meet them.
//! `SEEDS` sets how many.

use fastrand::Rng;
use serde_json::{Value, json};

use super::compare;
use crate::lint::{Checker, keywords};
use crate::schema::diff::Verdict;

const NAMES: [&str; 4] = ["a", "b", "ab", ""];

fn pick(random: &mut Rng, list: Value) -> Value {
    random.choice(keywords::items(&list)).unwrap().clone()
}

fn document(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => pick(
            random,
            json!([
                null,
                true,
                false,
                "2026-01-31",
                "2026-02-31",
                "1.2.3.4",
                "00000000-0000-0000-0000-000000000000"
            ]),
        ),
        1 => pick(random, json!([0, 1, 2, 3, 4, 6, -1, 0.5, 1.5, 2.25, -0.5, 12])),
        2 => (0..random.u8(..4))
            .map(|_| random.choice(['a', 'a', 'b', 'b', '1', ' ', '\n', 'é']).unwrap())
            .collect::<String>()
            .into(),
        3 | 4 => (0..random.u8(..4)).map(|_| document(random, depth - 1)).collect(),
        _ => (0..random.u8(..4))
            .map(|_| (random.choice(["a", "b", "ab", "", "c"]).unwrap(), document(random, depth - 1)))
            .collect(),
    }
}

/// Sets one keyword. Only `inside` a field or an item may a subschema refer to the root.
fn add_keyword(node: &mut Value, random: &mut Rng, depth: u8, inside: bool) {
    let patterns = json!([
        "^a",
        "b$",
        "^[ab]*$",
        "^(ab)+$",
        "^.?$",
        "\\s",
        "\\W",
        "^(?!a).",
        "^(?=.*b)a",
        "a\\b",
        "^$",
        "a.?(?<!b)$",
        "^((?!ab).)*$",
        "^(?:(?!b|1)[^a])+$",
        "(.)\\1"
    ]);
    let (name, pattern) = (random.choice(NAMES).unwrap(), pick(random, patterns));
    let words = if depth == 0 { 0..12 } else { 0..22 };
    let sub = |random: &mut Rng, inside| schema(random, depth.saturating_sub(1), inside);
    let (keywords, value) = match random.u8(words) {
        0 | 1 => (
            "type",
            pick(
                random,
                json!([
                    "null",
                    "boolean",
                    "integer",
                    "number",
                    "string",
                    "array",
                    "object",
                    ["string", "integer"]
                ]),
            ),
        ),
        2 => ("const", document(random, 1)),
        3 => ("enum", json!([document(random, 0), document(random, 1), document(random, 0)])),
        4 => ("minimum maximum exclusiveMinimum exclusiveMaximum", pick(random, json!([0, 1, 1.5, 3]))),
        5 => ("multipleOf", pick(random, json!([0.5, 1, 2, 3]))),
        6 | 7 => (
            "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains",
            random.u8(..4).into(),
        ),
        8 => ("pattern", pattern),
        9 if random.bool() => ("format", pick(random, json!(["date", "uuid", "ipv4", "email"]))),
        9 => ("uniqueItems", true.into()),
        10 => ("required", json!([name])),
        11 => ("dependentRequired", json!({ name: [random.choice(NAMES)] })),
        12 | 13 => ("not if if then else", sub(random, inside)),
        14 | 15 => ("allOf anyOf oneOf", json!([sub(random, inside), sub(random, inside)])),
        16 | 17 => (
            "items contains unevaluatedItems additionalProperties propertyNames unevaluatedProperties",
            sub(random, true),
        ),
        18 => ("prefixItems", (0..random.u8(1..3)).map(|_| sub(random, true)).collect()),
        19 => ("properties", json!({ name: sub(random, true), "a": sub(random, true) })),
        20 => ("patternProperties", json!({ pattern.as_str().unwrap(): sub(random, true) })),
        _ => ("dependentSchemas", json!({ name: sub(random, inside) })),
    };
    node[random.choice(Vec::from_iter(keywords.split(' '))).unwrap()] = value;
}

fn schema(random: &mut Rng, depth: u8, inside: bool) -> Value {
    let mut node = match random.u8(..12) {
        0 | 1 => return random.bool().into(),
        2 if inside => json!({ "$ref": "#" }),
        _ => json!({}),
    };
    (0..random.u8(1..4)).for_each(|_| add_keyword(&mut node, random, depth, inside));
    node
}

fn edit(mut schema: Value, random: &mut Rng) -> Value {
    let (at, _) = random.choice(keywords::walk(&schema, "")).unwrap();
    match schema.pointer_mut(&at).unwrap() {
        Value::Bool(truth) => *truth = !*truth,
        Value::Object(node) if !node.is_empty() && random.bool() => {
            _ = node.shift_remove(&random.choice(node.keys()).unwrap().clone())
        }
        node => add_keyword(node, random, 1, false),
    }
    schema
}

#[test]
fn no_document_contradicts_a_compatible() {
    let seeds = std::env::var("SEEDS").map_or(400, |seeds| seeds.parse().unwrap());
    let mut random = Rng::with_seed(0);
    let documents: Vec<_> = (0..1500).map(|_| document(&mut random, 2)).collect();
    let mut counts = [0; 3];
    for seed in 0..seeds {
        let mut random = Rng::with_seed(seed);
        let old = schema(&mut random, 3, false);
        let new = (0..random.u8(1..3)).fold(old.clone(), |schema, _| edit(schema, &mut random));
        let comparison = compare(&old, &new);
        for (findings, takes, refuses) in
            [(comparison.backward, &old, &new), (comparison.forward, &new, &old)]
        {
            let [taker, refuser] = [takes, refuses].map(|schema| Checker::new(schema.clone()).unwrap());
            let is_lost = |document: &&Value| taker.accepts(document) && !refuser.accepts(document);
            let verdict = Verdict::of(&findings);
            counts[verdict as usize] += 1;
            if verdict == Verdict::Compatible {
                assert_eq!(documents.iter().find(is_lost), None, "seed {seed}: {takes} against {refuses}");
            }
            let mut witnesses =
                findings.iter().filter_map(|finding| Some(&finding.witness.as_ref()?.document));
            assert!(witnesses.all(|witness| is_lost(&witness)), "seed {seed}");
        }
    }
    let [compatible, unknown, breaking] = counts;
    println!("{compatible} compatible, {breaking} breaking, {unknown} unknown");
    assert!(compatible > seeds / 4 && breaking > seeds / 4 && unknown < seeds / 20, "{counts:?}");
}
