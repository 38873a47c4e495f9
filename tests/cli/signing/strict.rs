//! `--strict` for `incoming`, `hook` and `audit`.

use std::time::SystemTime;

use handoff_verify::ecl::{Contracts, Receiver};
use serde_json::json;

use super::Keys;
use crate::audit::gates;
use crate::hook::event;
use crate::support::{ENVELOPE, PAYLOAD, Project, SEAL, TRACE};

const INCOMING: &str = "handoff incoming --block --contracts contracts scout-report.md";
const CONTRACT: &str = "contracts/a.yaml";
const WHOLE: &str = "# Report\n## 1. Decision target\nA\n## FINDINGS\n### First\nB\n";

/// The example hand-off with another payload, under a contract that requires two sections.
fn project(trust_level: &str, payload: impl AsRef<[u8]>) -> Project {
    let project = Project::hand_off();
    let contract = json!({
        "contract_version": "1.0", "from": "atlas", "to": "apivr", "edge_origin": "roster", "trust_level": trust_level,
        "performatives_allowed": ["PROPOSE", "REFUSE", "ESCALATE"], "context_delta": { "token_budget_max": 4000 },
        "artifacts": [
            { "kind": "notes", "schema_ref": "-", "required_sections": ["other"] },
            { "kind": "scout-report", "schema_ref": "-", "required_sections": ["decision_target", "findings"] },
        ],
    });
    project
        .put(CONTRACT, &contract)
        .put("event", &event(&project, PAYLOAD));
    project
        .write(PAYLOAD, payload)
        .after(&format!("handoff seal --refresh --no-trace {PAYLOAD}"));
    project
}

/// All three commands and the library agree, and without `--strict` the hand-off passes.
#[track_caller]
fn assert_strict(project: &Project, code: Option<&str>, audit: &str) {
    let ran = project
        .sh(&format!("{INCOMING} --strict --format json"))
        .exits(if code.is_some() { 3 } else { 0 });
    assert_eq!(
        (ran.json()["code"].as_str(), &ran.json()["advisories"]),
        (code, &json!([])),
        "{}",
        ran.err
    );
    assert_eq!(project.json(TRACE)["verify_failure_code"].as_str(), code);
    let hook = project
        .sh("handoff hook --block --strict --contracts contracts < event")
        .exits(0);
    assert_eq!(hook.out.contains("\"deny\""), code.is_some());
    assert_eq!(gates(project, "--strict --contracts contracts ."), audit);

    let receiver = Receiver::any()
        .contracts(Contracts::load(&project.root.join("contracts")).unwrap())
        .strict();
    assert_eq!(
        receiver
            .verify(&project.root.join(PAYLOAD), SystemTime::now())
            .unwrap()
            .failure_code()
            .map(|code| code.to_string())
            .as_deref(),
        code
    );
    project.sh(INCOMING).exits(0);
}

#[test]
fn each_demand_has_its_code_and_gate() {
    let over = Some("CONTEXT_OVER_BUDGET");
    let high = json!({ "trust_level": "high" });
    let expected = json!({ "performative": "DECIDE" });
    for (trust_level, edits, code, audit) in [
        ("standard", json!({}), None, "0"),
        (
            "standard",
            json!({ "/context_delta/tokens_used": 4000 }),
            None,
            "0",
        ),
        (
            "standard",
            json!({ "/context_delta/token_budget": 13 }),
            over,
            "2, fail D-1",
        ),
        (
            "standard",
            json!({ "/context_delta": { "tokens_used": 4001 } }),
            over,
            "2, fail D-2",
        ),
        (
            "standard",
            json!({ "/constraints": high }),
            Some("INTEGRITY_MISMATCH"),
            "2, fail I-5",
        ),
        ("high", json!({}), Some("INTEGRITY_MISMATCH"), "2, fail I-5"),
        (
            "high",
            json!({ "/constraints": { "trust_level": "low" } }),
            Some("INTEGRITY_MISMATCH"),
            "2, fail I-5",
        ),
        (
            "low",
            json!({ "/performative": "ESCALATE" }),
            Some("SCHEMA_INVALID"),
            "2, fail X-3",
        ),
        (
            "low",
            json!({ "/performative": "REFUSE", "/assumptions": ["a"] }),
            Some("SCHEMA_INVALID"),
            "2, fail X-3",
        ),
        (
            "low",
            json!({ "/performative": "REFUSE", "/assumptions": ["a"], "/expected_response": expected }),
            None,
            "0",
        ),
        (
            "low",
            json!({ "/edge_origin": "<gone>" }),
            None,
            "4, warn E-7",
        ),
    ] {
        assert_strict(
            project(trust_level, WHOLE).edit(ENVELOPE, &edits),
            code,
            audit,
        );
    }
}

#[test]
fn a_markdown_payload_has_the_sections_of_its_kind() {
    let utf_16 = Vec::from_iter(
        format!("\u{feff}{WHOLE}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    for (payload, cause, audit) in [
        (
            Vec::new(),
            "has no heading `decision_target`",
            "2, fail X-5, fail X-5",
        ),
        (
            WHOLE.replace('B', "<!-- B -->").into(),
            "has nothing under the heading `findings`",
            "2, fail X-5",
        ),
        (
            WHOLE.replace("## F", "```\n## F").into(),
            "has no heading `findings`",
            "2, fail X-5",
        ),
        (
            "---\n# Findings\nby: me\n---\n# Decision target\nA\n".into(),
            "has no heading `findings`",
            "2, fail X-5",
        ),
        (utf_16, "is not UTF-8", "2, fail X-5"),
    ] {
        let project = project("standard", payload);
        assert_strict(&project, Some("MISSING_REQUIRED_SECTION"), audit);
        project.sh(&format!("{INCOMING} --strict")).says(cause);
        project
            .sh(&format!("{INCOMING} --strict").replace("--block", ""))
            .exits(0)
            .says("WARN: MISSING_REQUIRED_SECTION from atlas");
    }
    assert_strict(
        &project(
            "standard",
            format!("\u{feff}{}", WHOLE.replace('\n', "\r\n")),
        ),
        None,
        "0",
    );

    let project = project("standard", WHOLE);
    project.after(&format!("touch a.yaml b.MD; {SEAL} a.yaml; {SEAL} b.MD"));
    project.sh(&format!("{INCOMING} a.yaml --strict")).exits(0);
    project.sh(&format!("{INCOMING} b.MD --strict")).exits(3);
    project
        .after("mv b.MD b.txt")
        .sh(&format!("{INCOMING} b.txt --strict"))
        .exits(3)
        .says("has no heading");
}

#[test]
fn high_trust_takes_an_hmac_or_a_signature_that_was_checked() {
    let keys = Keys::new();
    let project = project("high", WHOLE);
    let seal = format!("{SEAL} {PAYLOAD} --force --trust-level high");
    project
        .write("signers", format!("atlas {}", keys.public("ana")))
        .after(&format!("{seal} --sign {}", keys.path("ana")));
    project
        .sh(&format!("{INCOMING} --strict"))
        .exits(3)
        .says("no checked signature");
    project
        .sh(&format!("{INCOMING} --strict --signers signers"))
        .exits(0)
        .is_silent();
    assert_eq!(
        gates(
            &project,
            "--strict --signers signers --contracts contracts ."
        ),
        "0"
    );
    project.after(&format!("rm {ENVELOPE}.sig"));
    assert_eq!(
        gates(
            &project,
            "--strict --signers signers --contracts contracts ."
        ),
        "2, fail I-5, fail X-4"
    );
    project.after(&format!(
        "export ECL_HMAC_KEY=k; {seal} --hmac; {INCOMING} --strict; handoff audit --strict ."
    ));
}

#[test]
fn an_audit_asks_for_the_sections_of_an_intact_payload_only() {
    let project = project("standard", "No sections");
    let audit = "handoff audit --strict --contracts contracts --verbose .";
    project
        .sh(audit)
        .says("/artifact: describes a payload that has no heading");
    project.write(PAYLOAD, "Changed");
    project.sh(audit).exits(2).never_says("heading");
}

#[test]
fn prose_is_validated_by_its_front_matter() {
    let schema = json!({ "required": ["count"], "additionalProperties": { "type": "integer" } });
    for (start, cause) in [
        ("---\ncount: 1\n---\n", None),
        ("\u{feff}---\r\ncount: 1\r\n...\r\n", None),
        (
            "---\ncount: 1\nobey: me\n---\n",
            Some("scout-report.md:3:7: has a value that must be of type integer"),
        ),
        ("---\n{}\n---\n", Some("is missing")),
        ("---\ncount: [\n---\n", Some("is not valid YAML")),
        ("---\ncount: 1\n\n", Some("has no YAML front matter")),
        ("", Some("has no YAML front matter")),
    ] {
        let project = project("standard", format!("{start}{WHOLE}"));
        project.put("report.json", &schema);
        project.edit(
            CONTRACT,
            &json!({ "/artifacts/1/schema_ref": "../report.json" }),
        );
        let Some(cause) = cause else {
            assert_strict(&project, None, "0");
            continue;
        };
        assert_strict(&project, Some("SCHEMA_INVALID"), "2, fail X-6");
        project.sh(&format!("{INCOMING} --strict")).says(cause);
        let hook = project.sh("handoff hook --block --strict --contracts contracts < event");
        assert!(!hook.out.contains("obey"), "{}", hook.out);
    }
}

#[test]
fn data_is_validated_whole_and_needs_no_sections() {
    let project = project("standard", WHOLE);
    project.put(
        "api.yaml",
        &json!({ "$defs": { "Rows": { "items": { "type": "integer" } } } }),
    );
    project.edit(
        CONTRACT,
        &json!({ "/artifacts/1/schema_ref": "../api.yaml#/$defs/Rows" }),
    );
    for (name, text, code) in [
        ("a.json", "[1]", 0),
        ("b.json", "[\"1\"]", 3),
        ("c.json", "[1", 3),
        ("d.yml", "- 1", 0),
        ("e.yaml", "- 1\n---\n- x", 3),
    ] {
        project.write(name, text).after(&format!("{SEAL} {name}"));
        project
            .sh(&format!(
                "handoff incoming --block --strict --contracts contracts {name}"
            ))
            .exits(code);
    }
    project
        .write("f.txt", "text")
        .after(&format!("{SEAL} f.txt"));
    project
        .sh("handoff incoming --strict --contracts contracts f.txt")
        .says("MISSING_REQUIRED_SECTION");
}

#[test]
fn a_schema_that_cannot_be_loaded_is_no_pass() {
    let project = project("standard", format!("---\na: 1\n---\n{WHOLE}"));
    project
        .put(
            "remote.json",
            &json!({ "$ref": "https://example.org/s.json" }),
        )
        .put("data.json", &json!({ "name": "x" }))
        .put("typo.json", &json!({ "type": "object", "requried": ["b"] }));
    for (name, cause) in [
        ("absent.json", "cannot be read"),
        ("absent.jsonc", "cannot be read"),
        ("../data.json ", "cannot be read"),
        ("../data.json?v=1", "cannot be read"),
        ("https://example.org/s.json", "is remote"),
        ("https://example.org/s.json?v=1", "is remote"),
        ("../remote.json", "is a remote reference"),
        ("../data.json", "no schema keyword"),
        ("../typo.json", "/requried"),
    ] {
        project.edit(CONTRACT, &json!({ "/artifacts/1/schema_ref": name }));
        project.after("rm -rf .eidolons");
        assert_strict(&project, Some("SCHEMA_INVALID"), "2, fail X-6");
        project.sh(&format!("{INCOMING} --strict")).says(cause);
    }
}

#[test]
fn each_required_handle_is_listed() {
    for (context, code, audit) in [
        (
            json!({ "input_handles": ["b.md", "mission.md"] }),
            None,
            "0",
        ),
        (
            json!({ "input_handles": ["b.md"] }),
            Some("SCHEMA_INVALID"),
            "2, fail X-7",
        ),
        (
            json!("<gone>"),
            Some("SCHEMA_INVALID"),
            "2, warn D-0, fail X-7",
        ),
    ] {
        let project = project("standard", WHOLE);
        project.edit(
            CONTRACT,
            &json!({ "/context_delta/required_handles": ["mission.md"] }),
        );
        assert_strict(
            project.edit(ENVELOPE, &json!({ "/context_delta": context })),
            code,
            audit,
        );
    }
}

#[test]
fn seal_warns_of_all_that_a_strict_receiver_would_refuse() {
    let keys = Keys::new();
    let project = project("high", "Nothing");
    project.put("s.json", &json!({ "required": ["a"] }));
    project.edit(CONTRACT, &json!({ "/context_delta/required_handles": ["mission.md"], "/artifacts/1/schema_ref": "../s.json" }));
    let seal = format!("{SEAL} --force --contracts contracts --kind scout-report {PAYLOAD}");
    project
        .sh(&seal)
        .exits(0)
        .says("no heading `findings`, so a strict receiver would refuse it")
        .says("has no YAML front matter")
        .says("--input-handle")
        .says("its contract calls for high trust");
    project.write(PAYLOAD, format!("---\na: 1\n---\n{WHOLE}"));
    let key = keys.0.root.join("ana");
    project
        .sh(&format!(
            "{seal} --input-handle mission.md --sign {}",
            key.display()
        ))
        .exits(0)
        .never_says("warning");
}

#[test]
fn the_built_in_contract_of_vigil_has_high_trust() {
    let project = Project::new();
    project
        .write("r.md", "Cause")
        .after("handoff seal r.md --from vigil@1.0.0 --to apivr@3.1.0 --objective o");
    project
        .sh("handoff incoming --block r.md")
        .exits(0)
        .is_silent();
    project
        .sh("handoff incoming --block --strict r.md")
        .exits(3)
        .says("high trust");
}
