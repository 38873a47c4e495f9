//! `handoff validate` on each format, and on documents that name their own schema.

use serde_json::json;

use crate::support::{Project, column};

fn project() -> Project {
    let project = Project::new();
    let schema = json!({ "type": "object", "properties": { "port": { "type": "integer" }, "at": { "format": "date-time", "type": "string" } } });
    project.put("schemas/s.json", &schema);
    project
}

#[test]
fn each_format_is_read_by_its_extension_with_the_place_of_each_fault() {
    let project = project();
    for (name, text, place) in [
        (
            "a.toml",
            "at = 2026-01-02T03:04:05Z\nport = 0x50\n[[rows]]\nshare = 1.5",
            "2:8",
        ),
        ("a.jsonl", "{}\r\n\n{\"port\": 0x50}\n", "3:10"),
        ("a.NDJSON", "{\"port\": 0x50}", "1:10"),
        (
            "a.jsonc",
            "// é\n{/* é */\"port\": 0x50, \"url\": \"//,]\", \"list\": [1, /**/],}",
            "2:17",
        ),
        ("a.yml", "at: 2026-01-02T03:04:05Z\nport: 0x50", "2:7"),
    ] {
        let script = format!("handoff validate --schema schemas/s.json {name}");
        project
            .write(name, text.replace("0x50", "80"))
            .sh(&script)
            .exits(0);
        project
            .write(name, text.replace("0x50", "\"80\""))
            .sh(&script)
            .exits(1)
            .says(&format!("{name}:{place}: /port"));
    }
    for (name, text, cause) in [
        (
            "a.toml",
            "port = 1\nport = 2",
            "a.toml:2:1: is not valid TOML",
        ),
        ("a.toml", "port = nan", "NaN"),
        ("a.toml", "port = 9223372036854775808", "past 64 bits"),
        ("a.jsonl", "{}\n{\n}", "a.jsonl:2:1: is not JSON"),
        ("a.jsonc", "{,}", "is not JSON"),
        ("a.jsonc", "{} /* open", "is not JSON"),
        ("a.json", "{} // no", "without comments"),
    ] {
        project
            .write(name, text)
            .sh(&format!("handoff validate --schema schemas/s.json {name}"))
            .exits(1)
            .says(cause);
    }
    project
        .write("a.jsonl", "\n")
        .sh("handoff validate --schema schemas/s.json a.jsonl")
        .exits(1)
        .says("is empty");
}

#[test]
fn yaml_is_1_2_from_a_pipe_too() {
    let project = project();
    let strings = [
        "2024_01_15",
        "0b11",
        "-0x1F",
        "+0o7",
        "0X1F",
        "1_0.5",
        "yes",
        "12:30",
        "0b11 apples",
    ];
    let expected = [json!(strings), json!([31, 7, -5, 1000, "0b1"])];
    project
        .put("exact.json", &json!({ "const": expected }))
        .write(
            "d.yaml",
            format!(
                "- [{}]\n- - 0x1F # é\n  - 0o7\n  - -5\n  - 1e3\n  - &a 0b1\n",
                strings.join(", ")
            ),
        )
        .after("handoff validate --schema exact.json d.yaml <(cat d.yaml) - < d.yaml");
    project
        .write("s.yaml", "type: string")
        .sh("handoff validate --schema <(cat s.yaml) d.yaml")
        .exits(1);
    project
        .sh("echo '{\"port\": 1,}' | handoff validate --schema schemas/s.json -")
        .exits(1)
        .says("is not JSON");
}

#[test]
fn a_contract_keeps_its_digit_groups() {
    Project::new()
        .sh("sed s/4000/4_000/ \"$CHECKOUT/schemas/contracts/atlas-to-apivr.yaml\" > c.yaml; handoff validate c.yaml")
        .exits(0)
        .says("valid contract");
}

#[test]
fn a_document_may_name_a_local_schema() {
    let project = project();
    for (name, text) in [
        (
            "c/a.yaml",
            "# yaml-language-server: $schema=../schemas/s.json\nport: PORT",
        ),
        (
            "c/a.yaml",
            "$schema: ../schemas/s.json#\nport: PORT\nfrom: a\nto: b\nnotes: c",
        ),
        (
            "c/a.json",
            "{\"$schema\": \"../schemas/s.json\", \"port\": PORT}",
        ),
        (
            "c/a.jsonc",
            "{\"$schema\": \"../schemas/s.json\", \"port\": PORT} // ours",
        ),
        ("c/a.toml", "#:schema ../schemas/s.json\nport = PORT"),
    ] {
        let script = format!("handoff validate {name}");
        project
            .write(name, text.replace("PORT", "1"))
            .sh(&script)
            .exits(0)
            .says("under schemas/s.json");
        project
            .write(name, text.replace("PORT", "true"))
            .sh(&script)
            .exits(1)
            .says("/port");
    }
    for (text, cause) in [
        ("$schema: https://example.org/s.json", "nothing is fetched"),
        ("$schema: absent.json", "absent.json: cannot be read"),
        (
            "$schema: a.json\n---\n$schema: b.json",
            "more than one schema",
        ),
        ("port: 1", "is not recognisable"),
    ] {
        project
            .write("d.yaml", text)
            .sh("handoff validate d.yaml")
            .exits(2)
            .says(cause);
    }
}

#[test]
fn a_document_of_ours_cannot_choose_a_laxer_schema() {
    project()
        .write("handoff.yaml", "# yaml-language-server: $schema=schemas/s.json\n{schemaVersion: 2, taskId: t, criteria: []}")
        .sh("handoff validate handoff.yaml")
        .exits(1)
        .says("invalid task-2");
}

#[test]
fn a_misspelt_keyword_or_format_is_named() {
    let schema = json!({ "requried": ["a"], "markdownDescription": "Fine", "items": { "format": "datetime" } });
    let report = project()
        .put("s.json", &schema)
        .write("d.json", "{}")
        .sh("handoff validate --format json --schema s.json d.json")
        .exits(0)
        .json();
    assert_eq!(
        column(&report["diagnostics"], "pointer")[..2],
        ["/requried", "/items/format"]
    );
}

#[test]
fn a_short_word_is_not_taken_for_a_misspelling_of_another() {
    let project = project();
    let validate = |schema| {
        project
            .put("s.json", &schema)
            .write("d.json", "{}")
            .sh("handoff validate --schema s.json d.json")
            .exits(0)
    };
    for format in ["ulid", "cuid", "guid", "uuid4", "mime"] {
        validate(json!({ "type": "object", "format": format, "note": "Fine" }))
            .never_says("did you mean");
    }
    for format in ["UUID", "uiud", "emial"] {
        validate(json!({ "format": format })).says("did you mean");
    }
    validate(json!({ "type": "object", "enums": [] })).says("did you mean `enum`");
}

#[test]
fn toml_with_too_many_values_is_refused_before_it_is_parsed() {
    for text in [
        format!("x = [{}", "{ a = 1 },".repeat(200_001)),
        format!("{}a = 1\n", "a.".repeat(50)).repeat(8_000),
    ] {
        project()
            .write("a.toml", text)
            .sh("handoff validate --schema schemas/s.json a.toml")
            .exits(2)
            .says("more than the limit of 400000 values");
    }
    project()
        .write("a.toml", format!("x = '{}'", ".".repeat(400_001)))
        .after("handoff validate --schema schemas/s.json a.toml");
}

#[test]
fn schema_check_refuses_a_default_that_its_own_schema_does() {
    let schema = |default: u8| json!({ "properties": { "retries": { "$ref": "#/$defs/count", "default": default } }, "$defs": { "count": { "minimum": 1, "default": 1 } } });
    let project = Project::new();
    project
        .put("s/job.json", &schema(1))
        .after("handoff schema check s");
    project
        .put("s/job.json", &schema(0))
        .sh("handoff schema check s")
        .exits(1)
        .says("/properties/retries/default: is refused by its own schema: must be at least 1");
}

#[test]
fn a_later_version_of_the_envelope_keeps_the_rules_of_the_last() {
    let project = Project::hand_off();
    project.after("handoff schema show envelope > s.json").edit(
        "s.json",
        &json!({ "/properties/envelope_version/pattern": "" }),
    );
    for version in ["2.2", "2.10.1", "3.0", "10.0"] {
        let edits = json!({ "/envelope_version": version, "/constraints": { "trust_level": "high" }, "/context_delta": {} });
        project
            .edit("scout-report.envelope.json", &edits)
            .sh("handoff validate --schema s.json scout-report.envelope.json")
            .exits(1)
            .says("/integrity/method")
            .says("/context_delta/summary");
    }
}
