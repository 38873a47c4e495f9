//! Compares the generated validators with a standard one, on random edits of the examples.

use std::path::Path;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Document, baseline, contract, envelope, receipt, record, task, task_2};
use crate::document::{Limits, Source, items, members};

fn read(path: &Path) -> Value {
    Source::read(path, Limits::SCHEMA.bytes)
        .unwrap()
        .parse(Limits::SCHEMA)
        .unwrap()
}

/// Lists every value in a document with its pointer, children first.
fn values(value: &Value, at: String) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for (key, member) in members(value) {
        found.extend(values(member, format!("{at}/{key}")));
    }
    for (index, item) in items(value).iter().enumerate() {
        found.extend(values(item, format!("{at}/{index}")));
    }
    found.push((at, value.clone()));
    found
}

fn mutate(document: &mut Value, donors: &[(String, Value)], random: &mut Rng) {
    let odd = json!([
        null,
        true,
        0,
        -1,
        1.5,
        8_388_609,
        9_007_199_254_740_991_u64,
        "",
        " ",
        "1.1",
        "2.0.1",
        "NUL.txt",
        [],
        {},
        [[]]
    ]);
    let (at, _) = random.choice(values(document, String::new())).unwrap();
    let (donor_at, donor) = random.choice(donors).unwrap().clone();
    match (random.u8(..5), document.pointer_mut(&at).unwrap()) {
        (0..=2, Value::String(text)) => {
            let extra = random
                .choice([
                    "a", "Z", "0", ".", "..", "/", "~", " ", "\n", "é", "\u{2028}", "\u{feff}",
                    "\u{85}", "-",
                ])
                .unwrap();
            let place = text.floor_char_boundary(random.usize(..=text.len()));
            text.insert_str(
                place,
                &extra.repeat(*random.choice(&[1, 1, 1, 80, 500]).unwrap()),
            );
        }
        (0, Value::Object(members)) => members.retain(|_, _| random.u8(..6) > 0),
        (1, Value::Object(members)) => {
            members.insert(donor_at.rsplit('/').next().unwrap().into(), donor);
        }
        (2, Value::Object(members)) => {
            members.insert(
                random.choice(["x_a", "x_", "x_A", "x_a\n"]).unwrap().into(),
                donor,
            );
        }
        (0..=2, Value::Array(items)) => {
            *items = items
                .iter()
                .cycle()
                .take(*random.choice(&[0, 2, 9, 33, 65]).unwrap())
                .cloned()
                .collect()
        }
        (3, value) => *value = donor,
        (_, value) => *value = odd[random.usize(..15)].clone(),
    }
}

fn agrees<T: Document>() {
    let schemas = Path::new(env!("CARGO_MANIFEST_DIR")).join("schemas");
    let name = T::schema().name;
    let common = (
        "json-schema:///common.schema.json",
        read(&schemas.join("common.schema.json")),
    );
    let registry = jsonschema::Registry::new()
        .add(common.0, common.1)
        .unwrap()
        .prepare()
        .unwrap();
    let options = jsonschema::draft202012::options()
        .should_validate_formats(true)
        .with_registry(&registry);
    let standard = options
        .build(&read(&schemas.join(format!("{name}.schema.json"))))
        .unwrap();
    let examples = Source::list(&schemas.join(format!("examples/{name}/valid")), |_| true).unwrap();
    let examples: Vec<_> = examples.iter().map(|path| read(path)).collect();
    let donors: Vec<_> = examples
        .iter()
        .flat_map(|example| values(example, String::new()))
        .collect();

    let mut valid = 0;
    for seed in 0..2000 {
        let mut random = Rng::with_seed(seed);
        let mut document = random.choice(&examples).unwrap().clone();
        for _ in 0..random.u8(1..3) {
            mutate(&mut document, &donors, &mut random);
        }
        let faults = T::schema().faults(&document);
        assert_eq!(
            faults.is_empty(),
            standard.is_valid(&document),
            "seed {seed}: {document}"
        );
        assert!(
            faults.iter().all(|fault| fault.rule.is_some()),
            "seed {seed} fails with no reason: {document}"
        );
        if faults.is_empty() {
            valid += 1;
            T::deserialize(&document)
                .map(drop)
                .unwrap_or_else(|error| panic!("seed {seed}: {error}: {document}"));
        }
    }
    assert!(
        (50..1950).contains(&valid),
        "{valid} mutants of a {name} were valid"
    );
}

#[test]
fn generated_validators_agree_with_a_standard_one_and_what_they_accept_deserialises() {
    agrees::<task::Task>();
    agrees::<task_2::Task2>();
    agrees::<record::Record>();
    agrees::<receipt::Receipt>();
    agrees::<envelope::Envelope>();
    agrees::<contract::Contract>();
    agrees::<baseline::Baseline>();
}

#[test]
fn a_present_null_and_a_64_bit_bound_survive_in_the_types() {
    let assertion = |value| <task_2::Assertion as serde::Deserialize>::deserialize(value).unwrap();
    assert_eq!(
        assertion(json!({ "equals": null })).equals,
        Some(Value::Null)
    );
    assert_eq!(assertion(json!({ "atLeast": 1 })).equals, None);
    assert_eq!(
        assertion(json!({ "atLeast": u64::MAX - 1 })).at_least,
        Some((u64::MAX - 1).into())
    );
    assert_eq!(
        assertion(json!({ "atMost": i64::MIN + 1 })).at_most,
        Some((i64::MIN + 1).into())
    );
}
