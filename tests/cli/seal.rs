//! `handoff seal`

use fastrand::Rng;
use serde_json::json;

use crate::support::{ENVELOPE, PAYLOAD, Project, SEAL, TRACE, sha256};

#[test]
fn whatever_is_sealed_passes_until_a_byte_changes() {
    let mut random = Rng::with_seed(5);
    let optional = [
        "--confidence 0.5",
        "--assumption é",
        "--tokens-used 7",
        "--expect DECIDE",
        "--input-handle a.md",
        "--tier trance",
    ];
    for version in ["1.0", "1.1", "1.2", "2.0", "2.1"] {
        for (sign, require) in [("", "--require-envelope"), ("--hmac", "--require-hmac")] {
            for name in ["a.md", "./sub/résumé v2", "sub/a.tar.gz"] {
                let project = Project::new();
                project.write(
                    name,
                    Vec::from_iter((0..random.usize(..200)).map(|_| random.u8(..))),
                );
                let mut flags = String::new();
                for flag in optional {
                    if random.bool() {
                        flags += &format!(" {flag}");
                    }
                }
                project
                    .sh(&format!(
                        "ECL_HMAC_KEY=k {SEAL} '{name}' --ecl-version {version} {sign} {flags}"
                    ))
                    .exits(0);
                let check = format!("ECL_HMAC_KEY=k handoff incoming --block {require} '{name}'");
                project
                    .sh(&format!(
                        "{check} && ECL_HMAC_KEY=k handoff audit . > /dev/null"
                    ))
                    .exits(0)
                    .is_silent();
                project.corrupt(name, &mut random);
                project.sh(&check).exits(3).says("INTEGRITY_MISMATCH");
            }
        }
    }
}

#[test]
fn the_contract_gives_the_defaults_and_the_trace_gets_an_emit() {
    let project = Project::hand_off();
    let ran = project.write("reply.md", "r").sh(&format!(
        "{SEAL} reply.md --reply-to {ENVELOPE} --tokens-used 9 --model m"
    ));
    assert_eq!(ran.exits(0).out, "reply.envelope.json\n");
    let parent = project.json(ENVELOPE);
    let reply = project.json("reply.envelope.json");
    let event = project.json(TRACE);
    assert_eq!(
        [&reply["thread_id"], &reply["parent_id"]],
        [&parent["thread_id"], &parent["message_id"]]
    );
    let defaults = [
        "/envelope_version",
        "/performative",
        "/edge_origin",
        "/artifact/kind",
        "/context_delta/token_budget",
    ];
    assert_eq!(
        json!(defaults.map(|at| reply.pointer(at))),
        json!(["1.0", "PROPOSE", "roster", "scout-report", 4000])
    );
    assert_eq!(&reply["message_id"].as_str().unwrap()[14..15], "7");
    let keys: Vec<_> = event.as_object().unwrap().keys().skip(7).collect();
    assert_eq!(
        keys,
        ["integrity_method", "context_tokens", "model", "tier"]
    );
    assert_eq!(
        json!([event["event"], event["context_tokens"], event["model"]]),
        json!(["emit", 9, "m"])
    );
}

#[test]
fn an_error_names_its_flag_and_leaves_envelope_and_trace_as_they_were() {
    let project = Project::hand_off();
    let before = project.write(TRACE, "kept\n").read(ENVELOPE);
    let force = format!("{SEAL} {PAYLOAD} --force --reply-to {ENVELOPE}");
    for (script, reason) in [
        (format!("{SEAL} {PAYLOAD}"), "already exists"),
        (
            format!("{force} --performative DECIDE"),
            "--performative: is not allowed by the contract, which allows PROPOSE",
        ),
        (format!("{force} --kind spec"), "--kind: is not allowed"),
        (
            format!("{force} --tokens-used 4001"),
            "--tokens-used: is not allowed",
        ),
        (
            format!("{force} --confidence NaN"),
            "must be a finite number",
        ),
        (
            format!("{force} --confidence 2"),
            "--confidence: must be at most 1",
        ),
        (format!("{force} --deadline tomorrow"), "--deadline"),
        (format!("{force} --ecl-version 3.0"), "--ecl-version"),
        (
            format!("{force} --ecl-version 2.1 --trust-level high"),
            "--hmac",
        ),
        (format!("ECL_HMAC_KEY= {force} --hmac"), "ECL_HMAC_KEY"),
        (format!("{force} --project-root absent"), "trace"),
        (format!("ulimit -f 0; {force}"), "cannot be written"),
        (
            force.replace("atlas@1.5.0", "atlas"),
            "--from: must be NAME@VERSION",
        ),
        (force.replace("atlas@", "nobody@"), "--kind: is needed"),
        (
            format!("{SEAL} {PAYLOAD} --force --reply-to {PAYLOAD}"),
            "--reply-to",
        ),
        (format!("{SEAL} {ENVELOPE}"), "is an envelope"),
        (
            format!("handoff seal {PAYLOAD} --refresh --objective Other"),
            "--objective: disagrees",
        ),
    ] {
        project.sh(&script).refuses(reason);
        assert_eq!(
            (project.read(ENVELOPE), project.read(TRACE)),
            (before.clone(), "kept\n".into()),
            "{script}"
        );
    }
    assert_eq!(project.sh("ls -A | wc -l").out.trim(), "3");
}

#[test]
fn refresh_fills_a_template_and_keeps_its_every_other_byte() {
    let project = Project::hand_off();
    let filled = format!(
        "\u{feff}{}",
        project
            .read(ENVELOPE)
            .replace(
                "\"objective\"",
                "\"x_own\":\t[\"é\", 1.50, \"\\u0041\"],\"objective\""
            )
            .replace('\n', "\r\n")
    );
    let payload = project.read(PAYLOAD);
    let size = format!("\"size_bytes\": {}", payload.len());
    let template = filled
        .replace(&sha256(&payload), "PARENT_FILLS_SHA256")
        .replace(&size, "\"size_bytes\": \"TODO\"");
    project
        .write(ENVELOPE, template)
        .sh(&format!("handoff seal --refresh {PAYLOAD}"))
        .exits(0);
    assert_eq!(project.read(ENVELOPE), filled);
    project
        .write(ENVELOPE, filled.replace("PROPOSE", "DECIDE"))
        .sh(&format!("handoff seal --refresh {PAYLOAD}"))
        .refuses("/performative");
}

#[test]
fn a_sibling_keeps_its_envelope() {
    let project = Project::hand_off();
    let before = project.write("scout-report.yaml", "y").read(ENVELOPE);
    assert_eq!(
        project
            .sh(&format!("{SEAL} scout-report.yaml --force"))
            .exits(0)
            .out,
        "scout-report.yaml.envelope.json\n"
    );
    assert_eq!(project.read(ENVELOPE), before);
    project
        .sh("handoff incoming --block --require-envelope scout-report.{md,yaml} && handoff audit .")
        .exits(0);
    assert_eq!(
        project
            .write("scout-report", "")
            .sh(&format!("handoff seal --refresh {PAYLOAD}"))
            .exits(0)
            .out,
        format!("{ENVELOPE}\n")
    );
}

#[test]
fn an_envelope_that_may_be_a_siblings_is_left_alone() {
    for broken in ["{,", "{\"artifact\": {\"path\": \"TODO\"}}"] {
        let project = Project::hand_off();
        project
            .write(ENVELOPE, broken)
            .write("scout-report.yaml", "y")
            .sh(&format!("{SEAL} scout-report.yaml --force"))
            .exits(0);
        assert_eq!(project.read(ENVELOPE), broken);
    }
}

#[test]
fn what_a_receiver_or_an_audit_may_object_to_gets_a_warning() {
    let force = format!("{SEAL} {PAYLOAD} --force");
    for (script, warning) in [
        (format!("{force} --trust-level high"), "hmac-sha256"),
        (format!("{force} --performative REFUSE"), "/assumptions"),
        (format!("{force} --token-budget 4001"), "maximum, 4000"),
        (
            format!("ECL_HMAC_KEY=k {force} --hmac; {force}"),
            "was an HMAC",
        ),
        (
            force.replace("atlas@", "nobody@") + " --kind spec",
            "has no contract",
        ),
        (
            format!(
                "cp {ENVELOPE} other.envelope.json; touch other.md; handoff seal --refresh \
                 other.md"
            ),
            "does not name other.md",
        ),
    ] {
        Project::hand_off()
            .sh(&script)
            .exits(0)
            .says("warning: ")
            .says(warning);
    }
    assert_eq!(Project::hand_off().sh(&force).exits(0).err, "");
}

#[test]
fn signing_the_same_payload_with_another_key_gets_a_warning() {
    for again in [
        "handoff seal --refresh".to_owned(),
        format!("{SEAL} --force --hmac"),
    ] {
        let project = Project::new();
        project
            .write(PAYLOAD, "same")
            .sh(&format!("ECL_HMAC_KEY=one {SEAL} --hmac {PAYLOAD}"))
            .exits(0);
        project
            .sh(&format!("ECL_HMAC_KEY=one {again} {PAYLOAD}"))
            .exits(0)
            .never_says("another key");
        project
            .sh(&format!("ECL_HMAC_KEY=two {again} {PAYLOAD}"))
            .exits(0)
            .says("is now an HMAC under another key");
        project.edit(
            ENVELOPE,
            &json!({ "/artifact/sha256": project.json(ENVELOPE)["integrity"]["value"] }),
        );
        project
            .sh(&format!("ECL_HMAC_KEY=one {again} {PAYLOAD}"))
            .exits(0)
            .says("may now be an HMAC under another key");
        project.write(PAYLOAD, "changed");
        project
            .sh(&format!("ECL_HMAC_KEY=one {again} {PAYLOAD}"))
            .exits(0)
            .never_says("another key");
    }
}

#[test]
fn a_change_that_keeps_the_size_is_not_taken_for_another_key() {
    for flag in ["", "--hmac"] {
        Project::new()
            .write(PAYLOAD, "same")
            .after(&format!("ECL_HMAC_KEY=one {SEAL} {flag} {PAYLOAD}"))
            .write(PAYLOAD, "size")
            .sh(&format!(
                "ECL_HMAC_KEY=one handoff seal --refresh {PAYLOAD}"
            ))
            .exits(0)
            .never_says("another key");
    }
}

#[test]
fn siblings_that_are_sealed_at_once_each_get_an_envelope() {
    let project = Project::new();
    // Hashing these takes long enough for all to choose the same name.
    for (byte, name) in [(0, "r.md"), (1, "r.json"), (2, "r.txt")] {
        project.write(name, vec![byte; 16 << 20]);
    }
    let ran = project.sh(&format!(
        "for name in r.md r.json r.txt; do {SEAL} $name & done; wait"
    ));
    assert_eq!(
        (
            ran.out.lines().filter(|path| project.has(path)).count(),
            ran.err.as_str()
        ),
        (3, "")
    );
    project
        .sh("handoff incoming --block --require-envelope r.md r.json r.txt")
        .exits(0);
    project.sh("handoff audit .").exits(0).says("3 intact");
    assert_eq!(
        project
            .sh("cat .eidolons/.trace/*")
            .out
            .matches("\"emit\"")
            .count(),
        3
    );
}
