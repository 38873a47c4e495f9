//! `--baseline` and `--write-baseline`

use serde_json::{Value, json};

use crate::support::{Project, edited};

const UNDER_BASELINE: &str = "handoff schema diff --baseline ok.json old.json next.json";

fn accepting(old: &Value, new: &Value) -> Project {
    let project = Project::new();
    project
        .put("old.json", old)
        .put("new.json", new)
        .put("next.json", new);
    assert_ne!(
        project.sh("handoff schema diff old.json new.json").code,
        Some(0),
        "{new}"
    );
    project.after(
        "handoff schema diff --write-baseline ok.json old.json new.json; handoff validate ok.json",
    );
    project
}

#[test]
fn a_further_tightening_of_an_accepted_rule_is_a_new_break() {
    let long = |end: &str| format!("^{}{end}", "[a-z]".repeat(40));
    let values = |count: u8| {
        json!(Vec::from_iter(
            (0..count).map(|number| format!("{number:>30}"))
        ))
    };
    let shared = |second: Value| json!({ "properties": { "a": { "$ref": "#/$defs/S" }, "b": second }, "$defs": { "S": { "maxLength": 5 } } });
    let closed =
        |properties: Value| json!({ "properties": properties, "additionalProperties": false });
    let typed = json!({ "type": "string" });
    for [old, new, further] in [
        [json!({}), closed(json!({ "b": {} })), closed(json!({}))],
        [json!(false), json!({ "required": ["k"] }), json!({})]
            .map(|when| json!({ "if": when, "then": { "required": ["a"] } })),
        [(9, "^a"), (5, "^a"), (5, "^ab")]
            .map(|(most, start)| json!({ "anyOf": [{ "maxLength": most }, { "pattern": start }] })),
        [9, 5, 4].map(|most| json!({ "maxLength": most })),
        ["", "a", "ab"].map(|end| json!({ "pattern": long(end) })),
        [30, 20, 19].map(|count| json!({ "enum": values(count) })),
        [json!([]), json!(["a"]), json!(["a", "b"])].map(|names| json!({ "required": names })),
        [
            json!({}),
            json!({ "a": typed }),
            json!({ "a": { "type": "string", "maxLength": 1 } }),
        ]
        .map(|all| json!({ "properties": all })),
        [
            json!({ "properties": { "a": {}, "b": {} } }),
            closed(json!({ "a": {}, "b": {} })),
            closed(json!({ "a": {} })),
        ],
        [
            json!({}),
            json!({ "not": { "enum": values(9) } }),
            json!({ "not": { "enum": values(10) } }),
        ],
        [
            edited(shared(json!({})), &json!({ "/$defs/S/maxLength": 9 })),
            shared(json!({})),
            shared(json!({ "$ref": "#/$defs/S" })),
        ],
    ] {
        let project = accepting(&old, &new);
        project
            .sh(UNDER_BASELINE)
            .exits(0)
            .says("0 new breaking changes")
            .says("backward: breaking, with 1 change accepted");
        project
            .put("next.json", &further)
            .sh(UNDER_BASELINE)
            .exits(1);
    }
}

#[test]
fn an_accepted_break_stays_so_beside_other_edits_and_hides_none() {
    let old = json!({ "properties": { "a": { "enum": [1, 2] }, "b": { "maxLength": 9 } } });
    let new = edited(
        old.clone(),
        &json!({ "/properties/a/enum": [1], "/required": ["a"], "/additionalProperties": false }),
    );
    let project = accepting(&old, &new);
    let wider = edited(
        new,
        &json!({ "/properties/a/enum": [3, 1], "/properties/b/maxLength": 10, "/title": "T" }),
    );
    project.put("next.json", &wider).sh(UNDER_BASELINE).exits(0);
    let report = project
        .edit("next.json", &json!({ "/properties/b/maxLength": 8 }))
        .sh(&format!("{UNDER_BASELINE} --format json"))
        .exits(1)
        .json();
    assert_eq!(report["backward"]["accepted"], 3);
    assert_eq!(report["backward"]["findings"].as_array().unwrap().len(), 1);
    project
        .put("next.json", &old)
        .sh(UNDER_BASELINE)
        .exits(0)
        .says("accepts 3 changes that this comparison lacks");
}

#[test]
fn a_doubt_is_accepted_only_while_the_files_stay_as_they_are() {
    let [old, new] = ["^(a+)b\\1$", "^(a+)(?:b)\\1$"].map(|pattern| json!({ "pattern": pattern }));
    let project = accepting(&old, &new);
    project
        .sh(UNDER_BASELINE)
        .exits(0)
        .says("backward: unknown, with");
    project
        .put("next.json", &json!({ "pattern": "^(a{1,900})(?:b)\\1$" }))
        .sh(UNDER_BASELINE)
        .exits(3);
}

#[test]
fn an_entry_is_for_one_file_and_never_for_an_unusable_one() {
    let project = Project::new();
    let [wide, narrow] = [9, 5].map(|most| json!({ "maxLength": most }));
    project
        .put("old/a.json", &wide)
        .put("old/b.json", &wide)
        .put("new/a.json", &narrow)
        .put("new/b.json", &wide);
    project.after("handoff schema diff --write-baseline ok.json old new; mv new moved");
    let diff = "handoff schema diff --baseline ok.json old moved";
    project.sh(diff).exits(0);
    project
        .put("moved/b.json", &narrow)
        .sh(diff)
        .exits(1)
        .says("moved/b.json:")
        .never_says("moved/a.json");
    project
        .write("moved/b.json", "{")
        .sh("handoff schema diff --write-baseline ok.json old moved")
        .exits(3);
    project.sh(diff).exits(3);
}

#[test]
fn a_damaged_baseline_is_refused_and_no_other_file_is_overwritten() {
    let project = accepting(&json!({}), &json!({ "maxLength": 5 }));
    project
        .edit("ok.json", &json!({ "/accepted/0/sha256": "TODO" }))
        .sh(UNDER_BASELINE)
        .refuses("/accepted/0/sha256");
    for (text, cause) in [
        ("{", "is not JSON"),
        ("", "is empty"),
        (
            "{\"baseline_version\": 1, \"findings\": []}",
            "diff_baseline_version",
        ),
    ] {
        project
            .write("ok.json", text)
            .sh(UNDER_BASELINE)
            .refuses(cause);
    }
    project
        .sh(&format!("rm ok.json; {UNDER_BASELINE}"))
        .refuses("cannot be read");
    project
        .sh("handoff schema diff --write-baseline old.json old.json new.json")
        .refuses("is not a baseline");
    assert_eq!(project.json("old.json"), json!({}));
}

#[test]
fn the_baseline_may_lie_among_the_schemas() {
    Project::new()
        .put("old/a.json", &json!({ "maxLength": 9 }))
        .put("new/a.json", &json!({ "maxLength": 5 }))
        .after("handoff schema diff --write-baseline old/ok.json old old")
        .after("handoff schema diff --write-baseline new/ok.json old new")
        .after("handoff schema diff --baseline new/ok.json old new");
}

#[test]
fn an_accepted_break_hides_no_change_to_a_number_that_is_rounded() {
    let schema = |most: u8, end: u8| {
        format!("{{\"maxLength\": {most}, \"maximum\": 1000000000000000000000{end}}}")
    };
    Project::new()
        .write("old.json", schema(9, 9))
        .write("new.json", schema(5, 9))
        .write("next.json", schema(5, 1))
        .after("handoff schema diff --write-baseline ok.json old.json new.json")
        .sh(UNDER_BASELINE)
        .exits(3);
}

/// Accepts one change to a directory, and expects the next to be a new break.
#[track_caller]
fn assert_is_new_break(write: impl Fn(&Project, &str, usize)) {
    let project = Project::new();
    for (step, top) in ["old", "new", "next"].into_iter().enumerate() {
        project
            .put(&format!("{top}/wide/s.json"), &json!({ "type": "string" }))
            .put(
                &format!("{top}/narrow/s.json"),
                &json!({ "type": "string", "maxLength": 3 }),
            );
        write(&project, top, step);
    }
    project
        .after("handoff schema diff --write-baseline ok.json old new")
        .sh("handoff schema diff --baseline ok.json old new")
        .exits(0)
        .says("with 1 change accepted");
    project
        .sh("handoff schema diff --baseline ok.json old next")
        .exits(1);
}

/// The schema of the first user narrows at step 1, and that of the second at step 2.
fn schema_of(user: usize, step: usize) -> &'static str {
    if step > user {
        "narrow/s.json"
    } else {
        "wide/s.json"
    }
}

fn contract(to: &str, artifacts: &[(&str, &str)]) -> Value {
    let artifacts = artifacts.iter();
    let artifacts = artifacts.map(|(kind, schema)| json!({ "kind": kind, "schema_ref": schema }));
    json!({
        "contract_version": "1.0", "from": "atlas", "to": to, "edge_origin": "roster",
        "performatives_allowed": ["INFORM"], "artifacts": Vec::from_iter(artifacts),
    })
}

#[test]
fn one_more_user_of_a_stricter_schema_is_a_new_break() {
    let reference = |user, step| json!({ "$ref": schema_of(user, step) });
    assert_is_new_break(|project, top, step| {
        let both = json!({ "properties": { "a": reference(0, step), "b": reference(1, step) } });
        project.put(&format!("{top}/a.json"), &both);
    });
    assert_is_new_break(|project, top, step| {
        for user in 0..2 {
            project.put(&format!("{top}/{user}.json"), &reference(user, step));
        }
    });
    assert_is_new_break(|project, top, step| {
        for (user, to) in ["apivr", "forge"].into_iter().enumerate() {
            let contract = contract(to, &[("report", schema_of(user, step))]);
            project.put(&format!("{top}/{to}.yaml"), &contract);
        }
    });
    assert_is_new_break(|project, top, step| {
        let kinds = [("report", schema_of(0, step)), ("plan", schema_of(1, step))];
        project.put(&format!("{top}/c.yaml"), &contract("apivr", &kinds));
    });
}

#[test]
fn an_entry_for_a_contract_is_for_one_edge_and_one_whole_name() {
    assert_is_new_break(|project, top, step| {
        let edges = if step < 2 {
            ["apivr", "forge"]
        } else {
            ["forge", "apivr"]
        };
        let [mut first, second] = edges.map(|to| contract(to, &[("report", "-")]));
        if step > 0 {
            first["trust_level"] = "high".into();
        }
        project
            .put(&format!("{top}/a.yaml"), &first)
            .put(&format!("{top}/b.yaml"), &second);
    });
    assert_is_new_break(|project, top, step| {
        let mut contract = contract("apivr", &[("report", "-")]);
        if step > 0 {
            contract["context_delta"] = json!({ "required_handles": [format!("{step:h>300}")] });
        }
        project.put(&format!("{top}/c.yaml"), &contract);
    });
}
