//! The rules of a contract that only a strict receiver enforces.

use serde_json::{Value, json};

use crate::support::{Project, edited};

const DIFF: &str = "handoff schema diff old/contracts new/contracts";

fn contract() -> Value {
    json!({
        "contract_version": "1.0", "from": "atlas", "to": "apivr", "edge_origin": "roster", "performatives_allowed": ["INFORM"],
        "artifacts": [{ "kind": "report", "schema_ref": "report.md", "required_sections": ["Open risks"] }],
    })
}

fn project(old: &Value, new: &Value) -> Project {
    let project = Project::new();
    project
        .put("old/contracts/c.yaml", old)
        .put("new/contracts/c.yaml", new);
    project
}

#[test]
fn a_new_demand_breaks_backward_and_its_end_breaks_forward() {
    for (edits, demand) in [
        (
            json!({ "/artifacts/0/required_sections": ["open_risks", "plan"] }),
            "the section `plan` of `report`",
        ),
        (
            json!({ "/context_delta": { "required_handles": ["mission.md"] } }),
            "the handle `mission.md`",
        ),
        (json!({ "/trust_level": "high" }), "high trust"),
        (
            json!({ "/artifacts/0/schema_ref": "../report.json" }),
            "the schema ../report.json for `report`",
        ),
    ] {
        let project = project(&contract(), &edited(contract(), &edits));
        for script in [
            DIFF,
            "handoff schema diff old/contracts/c.yaml new/contracts/c.yaml",
        ] {
            project
                .sh(script)
                .exits(1)
                .says("1 breaking change")
                .says(&format!("{demand} is now required"))
                .says("forward: compatible");
        }
        project.sh("handoff schema diff new old").exits(0);
        project
            .sh("handoff schema diff new old --require forward")
            .exits(1)
            .says(&format!("{demand} is no longer required"));
    }
}

#[test]
fn the_schemas_that_contracts_name_are_compared_wherever_they_lie() {
    let naming = |name: &str| edited(contract(), &json!({ "/artifacts/0/schema_ref": name }));
    let project = project(&naming("../a.json"), &naming("../a.json"));
    project
        .sh(DIFF)
        .exits(0)
        .says("refuses their payloads: ../a.json");
    project
        .put("old/a.json", &json!({ "maxLength": 9 }))
        .sh(DIFF)
        .exits(3)
        .says("cannot be read");
    project
        .put("new/a.json", &json!({ "maxLength": 5 }))
        .sh(DIFF)
        .exits(1)
        .says("from 9 to 5");
    project
        .sh("handoff schema diff old new")
        .exits(1)
        .says("1 breaking change\n");
    project
        .put("new/b.yaml", &json!({ "maxLength": 10 }))
        .put("new/contracts/c.yaml", &naming("../b.yaml"))
        .sh(DIFF)
        .exits(0)
        .says("`schema_ref` of `report` changed");
}

#[test]
fn a_schema_that_a_strict_receiver_would_refuse_is_not_compatible() {
    let naming = edited(
        contract(),
        &json!({ "/artifacts/0/schema_ref": "../a.json" }),
    );
    let project = project(&naming, &naming);
    project.put("old/a.json", &json!({ "type": "string" })).put(
        "new/a.json",
        &json!({ "type": "string", "format": "date_time" }),
    );
    project.sh(DIFF).exits(3).says("would go unchecked");
}

#[test]
fn a_baseline_accepts_a_new_schema_only_as_it_is() {
    let project = project(
        &contract(),
        &edited(
            contract(),
            &json!({ "/artifacts/0/schema_ref": "../a.json" }),
        ),
    );
    project
        .put("new/a.json", &json!({ "required": ["a"] }))
        .after(&format!("{DIFF} --write-baseline ok.json"));
    project
        .sh(&format!("{DIFF} --baseline ok.json"))
        .exits(0)
        .never_says("not judged");
    project
        .put("new/a.json", &json!({ "required": ["a", "b"] }))
        .sh(&format!("{DIFF} --baseline ok.json"))
        .exits(1);
}
