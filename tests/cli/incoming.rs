//! `handoff incoming`

use serde_json::json;

use crate::support::{ENVELOPE, PAYLOAD, Project, SEAL, column, sha256};

const BLOCK: &str = "handoff incoming --block scout-report.md";

#[test]
fn a_pass_is_silent_under_either_name() {
    let project = Project::hand_off();
    project.sh(BLOCK).exits(0).is_silent();
    project
        .sh(&format!(
            "mv {ENVELOPE} {PAYLOAD}.envelope.json; {BLOCK} --require-envelope"
        ))
        .exits(0)
        .is_silent();
}

#[test]
fn each_step_fails_with_its_code_and_cause() {
    let other = sha256("other");
    for (edits, code, cause) in [
        (
            json!({ "/colour": 1 }),
            "SCHEMA_INVALID",
            "/colour: is not a known field",
        ),
        (
            json!({ "/envelope_version": "3.0" }),
            "SCHEMA_INVALID",
            "scout-report.envelope.json:2:23: /envelope_version",
        ),
        (
            json!({ "/integrity/value": "TODO" }),
            "SCHEMA_INVALID",
            "placeholder",
        ),
        (
            json!({ "/artifact/sha256": "{{ sha }}" }),
            "SCHEMA_INVALID",
            "placeholder",
        ),
        (
            json!({ "/integrity/value": other }),
            "INTEGRITY_MISMATCH",
            "/integrity/value: does not match the payload, though",
        ),
        (
            json!({ "/artifact/sha256": other }),
            "INTEGRITY_MISMATCH",
            "/artifact/sha256: does not match the payload, though",
        ),
        (
            json!({ "/integrity/method": "hmac-sha256" }),
            "INTEGRITY_MISMATCH",
            "ECL_HMAC_KEY",
        ),
        (
            json!({ "/integrity/value": other, "/to/eidolon": "forge" }),
            "INTEGRITY_MISMATCH",
            "/integrity/value",
        ),
        (
            json!({ "/to/eidolon": "forge" }),
            "UNDECLARED_EDGE",
            "is not the receiver",
        ),
        (
            json!({ "/performative": "DECIDE", "/artifact/kind": "spec" }),
            "PERFORMATIVE_NOT_ALLOWED",
            "PROPOSE, INFORM, REFUSE",
        ),
        (
            json!({ "/artifact/kind": "spec" }),
            "ARTIFACT_KIND_NOT_ALLOWED",
            "allows scout-report",
        ),
    ] {
        let project = Project::hand_off();
        project.edit(ENVELOPE, &edits);
        for (script, exit, word) in [
            ("handoff incoming scout-report.md", 0, "WARN"),
            (BLOCK, 3, "REFUSE"),
        ] {
            let ran = project.sh(script).exits(exit).says(cause);
            let unindented: Vec<_> = ran
                .err
                .lines()
                .filter(|line| !line.starts_with(' '))
                .collect();
            assert_eq!(
                unindented,
                [format!("[apivr-verify-incoming] {word}: {code} from atlas")]
            );
            assert_eq!(ran.out, "");
        }
    }
}

#[test]
fn trouble_with_the_files_is_named() {
    for (change, code, cause) in [
        (
            "echo >> $P",
            "INTEGRITY_MISMATCH",
            "does not match the payload (found SHA-256",
        ),
        ("rm $P", "INTEGRITY_MISMATCH", "is missing"),
        (
            "mv $P real; ln -s real $P",
            "INTEGRITY_MISMATCH",
            "is a symlink",
        ),
        (
            "rm $P; mkfifo $P",
            "INTEGRITY_MISMATCH",
            "not a regular file",
        ),
        (
            "mv $E real; ln -s real $E",
            "SCHEMA_INVALID",
            "is a symlink",
        ),
        ("rm $E; mkfifo $E", "SCHEMA_INVALID", "not a regular file"),
        ("echo '[' > $E", "SCHEMA_INVALID", "is not JSON"),
    ] {
        Project::hand_off()
            .sh(&format!("P={PAYLOAD} E={ENVELOPE}; {change}; {BLOCK}"))
            .exits(3)
            .says(code)
            .says(cause);
    }
}

#[test]
fn only_a_change_of_line_ends_is_called_one() {
    let long = "x".repeat((64 << 10) - 1);
    for (sealed, received, line_ends) in [
        ("a\nb\n".to_owned(), "a\r\nb\r\n".to_owned(), true),
        ("a\r\n\r\nb".into(), "a\n\nb".into(), true),
        ("a\rb\nc\r".into(), "a\rb\r\nc\r".into(), true),
        (format!("{long}\ny"), format!("{long}\r\ny"), true),
        (format!("{long}\ry\n"), format!("{long}\ry\r\n"), true),
        ("ab\n".into(), "a\rb\r\n".into(), false),
        ("a\n".into(), "b\r\n".into(), false),
    ] {
        let project = Project::new();
        project
            .write(PAYLOAD, &sealed)
            .sh(&format!("{SEAL} {PAYLOAD}"))
            .exits(0);
        let ran = project.write(PAYLOAD, received).sh(BLOCK).exits(3);
        assert_eq!(
            ran.err.contains("CRLF"),
            line_ends,
            "{:?}",
            &sealed[sealed.len().saturating_sub(9)..]
        );
    }
}

#[test]
fn an_hmac_needs_the_right_key_and_is_never_printed() {
    // RFC 4231, test case 2.
    let payload = "what do ya want for nothing?";
    let tag = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843";
    let project = Project::hand_off();
    project
        .sh(&format!("ECL_HMAC_KEY=Jefe {BLOCK}"))
        .exits(0)
        .is_silent();
    project
        .sh(&format!("ECL_HMAC_KEY=Jefe {BLOCK} --require-hmac"))
        .exits(3)
        .says("an HMAC is required");
    let signed = json!({ "/artifact/sha256": sha256(payload), "/integrity": { "method": "hmac-sha256", "value": tag } });
    project.write(PAYLOAD, payload).edit(ENVELOPE, &signed);
    project
        .sh(&format!("ECL_HMAC_KEY=Jefe {BLOCK} --require-hmac"))
        .exits(0)
        .is_silent();
    project
        .sh(&format!("ECL_HMAC_KEY= {BLOCK}"))
        .exits(3)
        .says("unset or empty");
    project
        .sh(&format!("ECL_HMAC_KEY=CANARY {BLOCK}"))
        .exits(3)
        .says("the HMAC key is not the sender's (ECL_HMAC_KEY)")
        .never_says("CANARY");
    project.edit(ENVELOPE, &json!({ "/integrity/value": sha256(payload) }));
    project
        .sh(&format!("ECL_HMAC_KEY=Jefe {BLOCK}"))
        .exits(3)
        .never_says(&tag[..16]);
    // Whatever form a key, or the state that it leads to, were printed in, two keys would differ.
    let debugged = |key: &[u8]| format!("{:?}", handoff_verify::ecl::Receiver::any().key(key));
    assert_eq!(debugged(b"Jefe"), debugged(b"another key"));
    assert!(!debugged(b"Jefe").contains("Jefe"));
}

#[test]
fn an_hmac_may_be_repeated_as_the_artifacts_digest() {
    let project = Project::new();
    project
        .write(PAYLOAD, "sealed")
        .write("scout-report.yaml", "a sibling");
    project
        .sh(&format!("ECL_HMAC_KEY=k {SEAL} --hmac {PAYLOAD}"))
        .exits(0);
    project.edit(
        ENVELOPE,
        &json!({ "/artifact/sha256": project.json(ENVELOPE)["integrity"]["value"] }),
    );
    project
        .sh(&format!(
            "ECL_HMAC_KEY=k {BLOCK} --require-hmac scout-report.envelope.json"
        ))
        .exits(0)
        .is_silent();
    project
        .sh("ECL_HMAC_KEY=k handoff incoming --block scout-report.yaml")
        .exits(0)
        .is_silent();
    project
        .sh("ECL_HMAC_KEY=k handoff audit .")
        .exits(0)
        .says("1 intact");

    project
        .sh("rm scout-report.yaml; handoff audit .")
        .exits(2)
        .says("unset or empty")
        .says("0 changed, 1 unchecked");
    project
        .sh(BLOCK)
        .exits(3)
        .says("unset or empty")
        .never_says("does not match");
    project
        .sh(&format!("ECL_HMAC_KEY=other {BLOCK}"))
        .exits(3)
        .says("the HMAC key is not the sender's (ECL_HMAC_KEY)");
    project
        .sh(&format!("echo >> {PAYLOAD}; ECL_HMAC_KEY=k {BLOCK}"))
        .exits(3)
        .says("does not match");
    // A plain digest in both places is no HMAC.
    let plain = sha256(project.read(PAYLOAD));
    project.edit(
        ENVELOPE,
        &json!({ "/artifact/sha256": plain, "/integrity/value": plain }),
    );
    project
        .sh(&format!("ECL_HMAC_KEY=k {BLOCK}"))
        .exits(3)
        .says("is not the payload's HMAC");
}

#[test]
fn an_envelope_stands_for_its_payload_wherever_audit_finds_that() {
    for (arrange, envelope, payload) in [
        (":".to_owned(), ENVELOPE, PAYLOAD),
        (
            format!("mv {ENVELOPE} {PAYLOAD}.envelope.json"),
            "scout-report.md.envelope.json",
            PAYLOAD,
        ),
        (
            format!("mv {ENVELOPE} other.envelope.json"),
            "other.envelope.json",
            PAYLOAD,
        ),
        (
            format!("mkdir mail; mv {ENVELOPE} mail"),
            "mail/scout-report.envelope.json",
            PAYLOAD,
        ),
        (
            format!("mv {PAYLOAD} scout-report.txt"),
            ENVELOPE,
            "scout-report.txt",
        ),
    ] {
        let project = Project::hand_off();
        let check = format!("handoff incoming --block --format json {envelope}");
        let verdict = project.sh(&format!("{arrange}; {check}")).exits(0).json();
        assert_eq!(
            ["outcome", "payload", "envelope"].map(|key| &verdict[key]),
            ["pass", payload, envelope]
        );
        project.sh("handoff audit .").says("1 intact");
        project
            .sh(&format!("cd /; {check} --no-trace --project-root $OLDPWD")
                .replace(envelope, &format!("$OLDPWD/{envelope}")))
            .exits(0);
        project
            .write(payload, "changed")
            .sh(&check)
            .exits(3)
            .says("does not match the payload");
        project
            .sh(&format!("rm {payload}; {check}"))
            .exits(3)
            .says("INTEGRITY_MISMATCH")
            .says("is missing");
        project
            .write(envelope, "{")
            .sh(&check)
            .exits(3)
            .says("SCHEMA_INVALID");
        project
            .sh(&format!("rm {envelope}; {check}"))
            .refuses("is not a file");
    }
}

#[test]
fn an_intact_copy_does_not_stand_in_for_an_envelopes_changed_payload() {
    for (copy, artifact_path) in [
        ("scout-report", PAYLOAD),
        ("original.md", "original.md"),
        ("scout-report.bak", "gone.md"),
    ] {
        let project = Project::hand_off();
        project
            .write(copy, project.read(PAYLOAD))
            .edit(ENVELOPE, &json!({ "/artifact/path": artifact_path }));
        let check = format!("handoff incoming --block {ENVELOPE}");
        project.sh(&check).exits(0);
        project
            .write(PAYLOAD, "changed")
            .sh(&check)
            .exits(3)
            .says(&format!("for {PAYLOAD}"));
    }
}

#[test]
fn a_large_payload_is_tried_with_other_line_ends_if_they_give_its_size() {
    let project = Project::new();
    let lines = format!("{}\n", "x".repeat(1023)).repeat(17 << 10);
    project
        .write(PAYLOAD, &lines)
        .sh(&format!("{SEAL} {PAYLOAD}"))
        .exits(0);
    project
        .write(PAYLOAD, lines.replace('\n', "\r\n"))
        .sh(BLOCK)
        .exits(3)
        .says("CRLF");
    project
        .edit(ENVELOPE, &json!({ "/artifact/size_bytes": 1 }))
        .sh(BLOCK)
        .exits(3)
        .never_says("CRLF");
}

#[test]
fn a_shared_name_belongs_to_the_sibling_that_it_describes() {
    let project = Project::hand_off();
    project.write("scout-report.yaml", "other");
    project
        .sh("handoff incoming --block scout-report.yaml")
        .exits(0)
        .is_silent();
    project
        .sh("handoff incoming --block --require-envelope scout-report.yaml")
        .exits(3)
        .says("SCHEMA_INVALID");
    project
        .write(PAYLOAD, "changed")
        .sh("handoff incoming --block scout-report.yaml")
        .exits(3)
        .says("for scout-report.yaml")
        .says("names scout-report.md");
}

#[test]
fn too_many_tokens_only_advise() {
    let project = Project::hand_off();
    project
        .edit(ENVELOPE, &json!({ "/context_delta/tokens_used": 4000 }))
        .sh(BLOCK)
        .exits(0)
        .is_silent();
    project.edit(ENVELOPE, &json!({ "/context_delta/tokens_used": 4001 }));
    let verdict = project
        .sh(&format!("{BLOCK} --format json"))
        .exits(0)
        .says("WARN: CONTEXT_OVER_BUDGET from atlas")
        .json();
    assert_eq!(
        (&verdict["outcome"], &verdict["advisories"]),
        (&json!("pass"), &json!(["CONTEXT_OVER_BUDGET"]))
    );
}

#[test]
fn json_has_a_line_for_each_payload() {
    let project = Project::hand_off();
    let ran = project
        .write(PAYLOAD, "changed")
        .write("plain", "")
        .sh(&format!("{BLOCK} plain --format json"))
        .exits(3);
    let lines = json!(Vec::from_iter(
        ran.out
            .lines()
            .map(|line| line.parse::<serde_json::Value>().unwrap())
    ));
    assert_eq!(column(&lines, "outcome"), ["fail", "skipped"]);
    assert_eq!(column(&lines, "envelope"), [ENVELOPE, "null"]);
    assert_eq!(lines[0]["causes"][0]["pointer"], "/integrity/value");
    project
        .sh("handoff incoming absent")
        .refuses("absent: is not a file");
    project
        .sh("handoff incoming plain --receiver apivr")
        .refuses("--receiver: must be NAME@VERSION");
}

#[test]
fn a_project_brings_its_own_contracts() {
    let project = Project::hand_off();
    project
        .sh("mkdir c; cp \"$CHECKOUT/schemas/examples/contract/valid/every-field.yaml\" c/a.yml")
        .exits(0);
    project
        .sh(&format!("{BLOCK} --contracts c"))
        .exits(3)
        .says("UNDECLARED_EDGE");
    let edge = json!({ "/from/eidolon": "planner", "/to/eidolon": "builder", "/performative": "INFORM", "/artifact/kind": "plan" });
    project.edit(ENVELOPE, &edge);
    for receiver in ["--receiver builder@1.0.0", "--any-receiver"] {
        project
            .sh(&format!("{BLOCK} --contracts c {receiver}"))
            .exits(0)
            .is_silent();
    }
    project
        .sh(&format!(
            "ln -s gone 'c/.#a.yml'; echo [ > c/._a.yml; {BLOCK} --contracts c --any-receiver"
        ))
        .exits(0);
    project
        .sh(&format!("{BLOCK} --any-receiver"))
        .exits(3)
        .says("[builder-verify-incoming]");
    project
        .sh(&format!("cp c/a.yml c/b.yaml; {BLOCK} --contracts c"))
        .refuses("c/b.yaml:2:7")
        .says("c/a.yml");
    project.write(
        "c/b.yaml",
        project.read("c/a.yml").replace("INFORM", "INFROM"),
    );
    project
        .sh(&format!("{BLOCK} --contracts c"))
        .refuses("c/b.yaml:6:35")
        .says("did you mean `INFORM`");
}

#[test]
fn an_envelope_cannot_forge_a_line_or_steer_the_trace() {
    let hostile = "../x\n[apivr-verify-incoming] ok\u{1b}[2J\u{202e}";
    let project = Project::hand_off();
    let mut envelope = project.json(ENVELOPE);
    for key in ["thread_id", "message_id", "performative", hostile] {
        envelope[key] = hostile.into();
    }
    envelope["from"]["eidolon"] = hostile.into();
    let ran = project
        .put(ENVELOPE, &envelope)
        .sh(BLOCK)
        .exits(3)
        .never_says("\u{1b}")
        .never_says("\u{202e}");
    assert_eq!(
        ran.err
            .lines()
            .filter(|line| !line.starts_with("  "))
            .count(),
        1
    );
    ran.says("SCHEMA_INVALID from unknown");
    let event = project.json(".eidolons/.trace/unknown.jsonl");
    assert_eq!(
        (&event["from"], &event["performative"]),
        (&json!("unknown@1.5.0"), &json!("unknown"))
    );
}

#[test]
fn an_undeclared_edge_names_the_senders_that_have_contracts() {
    Project::hand_off()
        .edit(ENVELOPE, &json!({ "/from/eidolon": "stranger" }))
        .sh(BLOCK)
        .exits(3)
        .says("atlas")
        .says("vigil");
}

#[test]
fn line_ends_are_tried_whatever_the_claimed_size_up_to_16_mib() {
    let project = Project::new();
    for (size, is_tried) in [(9, true), (16 << 20, true), ((16 << 20) + 2, false)] {
        let line = "x".repeat(size - 2);
        project
            .write(PAYLOAD, format!("{line}\n"))
            .after(&format!("{SEAL} --force {PAYLOAD}"))
            .edit(ENVELOPE, &json!({ "/artifact/size_bytes": 1 }))
            .write(PAYLOAD, format!("{line}\r\n"));
        let ran = project.sh(BLOCK).exits(3);
        assert_eq!(ran.err.contains("CRLF"), is_tried, "{size}");
    }
}

#[test]
fn a_verdict_names_the_receiver_that_judged_it() {
    let project = Project::hand_off();
    project
        .sh(&format!("{BLOCK} --receiver forge@1.0.0"))
        .says("[forge-verify-incoming]");
}

#[test]
fn the_conversions_of_mixed_line_ends_give_the_size_of_a_large_payload() {
    let project = Project::new();
    let line = "x".repeat(16 << 20);
    project
        .write(PAYLOAD, format!("{line}\r\na\r\nb\r\n"))
        .after(&format!("{SEAL} {PAYLOAD}"))
        .write(PAYLOAD, format!("{line}\r\na\nb\n"))
        .sh(BLOCK)
        .exits(3)
        .says("CRLF");
}

#[test]
fn a_receiver_whose_name_is_too_long_to_trace_is_unknown_in_the_verdict() {
    let name = "a".repeat(129);
    Project::hand_off()
        .sh(&format!("{BLOCK} --receiver {name}@1.0.0"))
        .says("[unknown-verify-incoming]");
}

#[test]
fn a_changed_copy_is_found_where_only_the_hmac_shows_it() {
    let project = Project::hand_off();
    project.after(&format!("ECL_HMAC_KEY=k {SEAL} --force --hmac {PAYLOAD}"));
    let hmac = project.json(ENVELOPE)["integrity"]["value"].clone();
    let check = format!("ECL_HMAC_KEY=k handoff incoming --block {PAYLOAD}.envelope.json");
    project
        .edit(ENVELOPE, &json!({ "/artifact/sha256": hmac }))
        .after(&format!("mv {ENVELOPE} {PAYLOAD}.envelope.json; {check}"))
        .write("scout-report.md.bak", project.read(PAYLOAD).to_uppercase())
        .sh(&check)
        .exits(3)
        .says("for scout-report.md.bak");
}

#[test]
fn the_verdict_names_what_was_checked() {
    let project = Project::hand_off();
    let envelope = project.json(ENVELOPE);
    let named = || {
        let verdict = project
            .sh(&format!("handoff incoming --format json {PAYLOAD}"))
            .json();
        [
            "sender",
            "kind",
            "message_id",
            "thread_id",
            "parent_id",
            "sha256",
        ]
        .map(|key| verdict.get(key).unwrap().clone())
    };
    let at = [
        "/from/eidolon",
        "/artifact/kind",
        "/message_id",
        "/thread_id",
        "/parent_id",
        "/artifact/sha256",
    ];
    let mut expected = at.map(|at| envelope.pointer(at).unwrap().clone());
    assert_eq!(named(), expected);

    project.write(PAYLOAD, "Changed");
    expected[5] = crate::support::sha256("Changed").into();
    assert_eq!(named(), expected);

    project.edit(ENVELOPE, &json!({ "/from/eidolon": "Not a name" }));
    (expected[0], expected[5]) = (json!(null), json!(null));
    assert_eq!(named(), expected);

    project.after(&format!("rm {ENVELOPE}"));
    assert!(named().iter().all(|value| value.is_null()));
}
