//! `handoff audit`

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{ENVELOPE, PAYLOAD, Project, TRACE, edited, sha256, uuid};

/// The exit code, then each finding's status and gate.
pub fn gates(project: &Project, flags: &str) -> String {
    let ran = project.sh(&format!("handoff audit --format json {flags}"));
    let result = ran.json();
    ran.exits(result["exit_code"].as_i64().unwrap() as i32);
    let rows = result["results"].as_array().unwrap().iter();
    let rows = rows.map(|row| {
        format!(
            ", {} {}",
            row["status"].as_str().unwrap(),
            row["id"].as_str().unwrap()
        )
    });
    format!("{}{}", result["exit_code"], rows.collect::<String>())
}

/// A copy of the example hand-off under another stem, with an id of its own.
fn add(project: &Project, stem: &str, id: usize, edits: &Value) {
    let identity = json!({ "/message_id": uuid(id), "/artifact/path": format!("{stem}.md") });
    let envelope = edited(edited(project.json(ENVELOPE), &identity), edits);
    project
        .put(&format!("{stem}.envelope.json"), &envelope)
        .write(&format!("{stem}.md"), project.read(PAYLOAD));
}

#[test]
fn each_fault_is_reported_once_under_its_gate() {
    let high = json!({ "trust_level": "high" });
    let with_ise = |version: &str, field: &str, value: Value| json!({ "/envelope_version": version, "/ise": { "assertion_grade": "validated", field: value } });
    let verification = |access: &str| json!({ "fresh_context": true, "checker": "a", "transcript_access": access });
    for (edits, expected) in [
        (json!({}), "0"),
        (json!({ "/objective": "<gone>" }), "2, fail E-2"),
        (json!({ "/envelope_version": "9.0" }), "2, fail E-3"),
        (json!({ "/performative": "SHOUT" }), "2, fail E-4"),
        (json!({ "/from/eidolon": "Atlas" }), "2, fail E-5"),
        (json!({ "/artifact/path": "../x" }), "2, fail E-6"),
        (
            json!({ "/edge_origin": "<gone>", "/context_delta": "<gone>" }),
            "4, warn E-7, warn D-0",
        ),
        (json!({ "/trace/tier": "gold" }), "2, fail E-8"),
        (json!({ "/integrity/value": "TODO" }), "2, fail I-1"),
        (json!({ "/integrity/value": sha256("") }), "2, fail I-3"),
        (json!({ "/integrity/method": "hmac-sha256" }), "2, fail I-3"),
        (json!({ "/artifact/size_bytes": 1 }), "4, warn I-4"),
        (
            json!({ "/envelope_version": "2.0", "/constraints": high }),
            "4, warn I-5, warn S-3",
        ),
        (
            json!({ "/envelope_version": "2.1", "/constraints": high }),
            "2, fail I-5, fail S-3",
        ),
        (
            json!({ "/envelope_version": "2.0", "/ise": {} }),
            "2, fail S-1",
        ),
        (
            with_ise(
                "2.0",
                "receiver_authorization",
                json!({ "auto_merge": false }),
            ),
            "0",
        ),
        (
            with_ise(
                "2.0",
                "receiver_authorization",
                json!({ "auto_merge": "yes" }),
            ),
            "2, fail S-2",
        ),
        (
            with_ise(
                "2.0",
                "receiver_authorization",
                json!({ "auto_delete": true }),
            ),
            "2, fail S-2",
        ),
        (with_ise("2.1", "verification", verification("none")), "0"),
        (
            with_ise("2.1", "verification", verification("full")),
            "2, fail S-4",
        ),
        (
            with_ise(
                "2.1",
                "verification",
                json!({ "fresh_context": true, "checker": "a" }),
            ),
            "2, fail S-4",
        ),
        (json!({ "/from/eidolon": "nobody" }), "2, fail C-1"),
        (json!({ "/to/eidolon": "nobody" }), "4, warn C-1"),
        (
            json!({ "/performative": "DECIDE", "/artifact/kind": "spec" }),
            "2, fail C-2, fail C-3",
        ),
        (json!({ "/edge_origin": "implicit" }), "4, warn C-4"),
        (
            json!({ "/context_delta/tokens_used": 4001 }),
            "2, fail D-1, fail D-2",
        ),
        (json!({ "/context_delta/summary": "x".repeat(800) }), "0"),
        (
            json!({ "/context_delta/summary": "x".repeat(801) }),
            "4, warn D-3",
        ),
        (json!({ "/confidence": 2 }), "2, fail X-1"),
        (
            json!({ "/envelope_version": "2.1.x", "/ise": { "assertion_grade": "validated", "verification": { "fresh_context": true, "checker": "a", "transcript_access": "none" } } }),
            "2, fail E-3",
        ),
        (json!({ "/parent_id": uuid(1) }), "4, warn X-2"),
        (
            json!({ "/performative": "REFUSE" }),
            "4, warn X-3, warn X-3",
        ),
    ] {
        assert_eq!(
            gates(Project::hand_off().edit(ENVELOPE, &edits), "."),
            expected,
            "{edits}"
        );
    }
}

#[test]
fn the_last_line_tells_intact_from_changed_and_unchecked() {
    let project = Project::hand_off();
    add(
        &project,
        "invalid-but-intact",
        1,
        &json!({ "/integrity/value": "TODO" }),
    );
    add(
        &project,
        "placeholders",
        2,
        &json!({ "/integrity/value": "TODO", "/artifact/sha256": "TODO" }),
    );
    add(
        &project,
        "keyless",
        3,
        &json!({ "/integrity/method": "hmac-sha256" }),
    );
    add(
        &project,
        "invalid-and-changed",
        4,
        &json!({ "/integrity/value": "TODO", "/artifact/sha256": sha256("") }),
    );
    project
        .sh("handoff audit .")
        .exits(2)
        .says("5 envelopes: 4 failed, 0 warned; payloads: 2 intact, 1 changed, 2 unchecked\n");
}

#[test]
fn broken_files_are_findings_and_the_search_stays_in_the_tree() {
    let project = Project::hand_off();
    project
        .write(".hidden/a.envelope.json", "{")
        .write(".git/a.envelope.json", "{")
        .write("big.envelope.json", vec![b' '; 2 << 20]);
    project
        .sh("mkfifo pipe.envelope.json; ln -s . loop; ln -s self.envelope.json self.envelope.json")
        .exits(0);
    assert_eq!(
        gates(&project, "."),
        "2, fail E-1, fail E-1, fail E-1, fail E-1"
    );
    assert_eq!(
        gates(
            &project,
            ". --exclude .hidden --exclude '{big,pipe,self}.*'"
        ),
        "0"
    );
    assert_eq!(gates(&project, ". --ignore E-1,X-2"), "0");
    assert_eq!(gates(&project, &format!("{ENVELOPE} ./{ENVELOPE}")), "0");
    assert!(!project.has(".eidolons"));
    for wrong in [
        "",
        "absent",
        ". --ignore Z-1",
        ". --contracts absent",
        ". --exclude '*'",
        ". --baseline big.envelope.json",
    ] {
        assert_eq!(
            project
                .sh(&format!("handoff audit {wrong}"))
                .exits(1)
                .says("error")
                .out,
            ""
        );
    }
}

#[test]
fn a_payload_is_found_along_its_path_but_through_no_symlink() {
    let project = Project::hand_off();
    project
        .edit(ENVELOPE, &json!({ "/artifact/path": "docs/a.md" }))
        .sh(&format!("mkdir docs; mv {PAYLOAD} docs/a.md"))
        .exits(0);
    assert_eq!(gates(&project, "."), "0");
    project.sh("mv docs real; ln -s real docs").exits(0);
    assert_eq!(gates(&project, "."), "2, fail I-2");
}

#[test]
fn threads_are_checked_across_envelopes() {
    for (one, other, expected) in [
        (json!({ "/parent_id": uuid(2) }), json!({}), "0"),
        (json!({ "/message_id": uuid(2) }), json!({}), "4, warn X-2"),
        (
            json!({ "/parent_id": uuid(2) }),
            json!({ "/thread_id": uuid(9) }),
            "4, warn X-2",
        ),
        (
            json!({ "/parent_id": uuid(2) }),
            json!({ "/parent_id": uuid(1) }),
            "4, warn X-2, warn X-2",
        ),
    ] {
        let project = Project::hand_off();
        add(&project, "one", 1, &one);
        add(&project, "other", 2, &other);
        assert_eq!(gates(&project, "."), expected, "{one} {other}");
    }
}

#[test]
fn the_tree_shows_verdicts_and_the_last_verification() {
    let project = Project::hand_off();
    add(
        &project,
        "a",
        1,
        &json!({ "/parent_id": project.json(ENVELOPE)["message_id"], "/performative": "INFORM" }),
    );
    project
        .write(TRACE, "{\"other\": \"tool\"}\n{\"torn")
        .sh("handoff incoming a.md; echo >> a.md; handoff incoming a.md");
    let ran = project
        .sh("handoff audit --tree .")
        .exits(2)
        .says("2 trace lines skipped")
        .says("PROPOSE scout-report  [ok]");
    ran.says(
        "└─ atlas -> apivr INFORM scout-report  [FAIL I-3]  a.envelope.json  last verify_fail \
         INTEGRITY_MISMATCH",
    );
}

#[test]
fn the_tree_shows_no_verification_of_other_bytes() {
    for (later, shown) in [
        (":", "[ok]  scout-report.envelope.json  last verify_pass at"),
        ("echo >> $P", "no longer matches as it did at"),
        (
            "echo >> $P; handoff seal --refresh $P",
            "sealed again since it was checked at",
        ),
        (
            "echo >> $P; sleep 0.05; handoff seal --refresh --no-trace $P",
            "envelope written since its verify_pass",
        ),
        ("rm $P", "no longer matches as it did at"),
        (
            "sleep 0.05; cp -p *.envelope.json e; mv e *.envelope.json",
            "envelope written since its verify_pass",
        ),
        (
            "mkdir copy; cp -p scout-report.* copy",
            "one of the envelopes with this id was checked",
        ),
    ] {
        let project = Project::hand_off();
        project
            .sh(&format!("P={PAYLOAD}; handoff incoming $P; {later}"))
            .exits(0);
        let ran = project.sh("handoff audit --tree .").says(shown);
        assert_eq!(
            ran.out.contains("last verify_pass"),
            later == ":",
            "{}",
            ran.out
        );
    }
}

#[test]
fn the_tree_knows_receive_events_and_keeps_only_the_audited_messages() {
    let project = Project::hand_off();
    project.sh(&format!("handoff incoming {PAYLOAD}")).exits(0);
    let pass = project.json(TRACE);
    let mut lines = vec![
        pass.to_string(),
        edited(pass.clone(), &json!({ "/event": "receive" })).to_string(),
    ];
    // These would take 60 MB if they were kept.
    let of_other = |id| {
        edited(
            pass.clone(),
            &json!({ "/message_id": uuid(id), "/from": "x".repeat(60_000) }),
        )
    };
    lines.extend((1..1000).map(|id| of_other(id).to_string()));
    let cap = if cfg!(target_os = "linux") {
        "ulimit -d 40000; "
    } else {
        ""
    };
    let ran = project
        .write(TRACE, lines.join("\n"))
        .sh(&format!("{cap}handoff audit --tree ."));
    ran.exits(0).says("last verify_pass").never_says("skipped");
}

#[test]
fn names_that_were_normalised_and_an_editors_lock_are_no_fault() {
    let project = Project::hand_off();
    add(
        &project,
        "cafe\u{301}",
        1,
        &json!({ "/artifact/path": "caf\u{e9}.md" }),
    );
    project
        .write("cafe\u{301}.json", "a sibling")
        .sh("handoff incoming --block caf*")
        .exits(0)
        .is_silent();
    project
        .sh("ln -s me@host.1 '.#scout-report.envelope.json'; handoff audit .")
        .exits(0)
        .says("2 intact");
    project.write("cafe\u{301}.md", "changed");
    assert_eq!(gates(&project, "."), "2, fail I-3");
    project.sh("handoff audit .").says("(found cafe\u{301}.md)");
    project
        .sh("handoff seal --refresh caf*.md && handoff audit .")
        .exits(0);
    add(
        &project,
        "cafe\u{301}",
        1,
        &json!({ "/artifact/path": "tea.md" }),
    );
    project
        .sh("handoff audit .")
        .exits(2)
        .says("pairs cafe\u{301}.md");
    project.sh("rm cafe\u{301}.json").exits(0);
    assert_eq!(gates(&project, "."), "2, fail I-2");
    project
        .sh("handoff audit .")
        .says("does not lead to the payload")
        .says("pairs cafe\u{301}.md")
        .never_says("missing");
}

#[test]
fn envelopes_may_be_named_one_by_one_in_any_order() {
    let project = Project::hand_off();
    for (id, stem) in ["a/1", "b/1", "a/2", "b/2"].into_iter().enumerate() {
        add(&project, stem, id, &json!({}));
    }
    project
        .write("a/2.md", "changed")
        .write("b/1.txt", "")
        .write("b/2.md", "changed too");
    let ran = project
        .sh("handoff audit {a,b}/1.envelope.json a/2.md a/*.envelope.json")
        .exits(2);
    ran.says("3 envelopes: 1 failed, 0 warned; payloads: 2 intact, 1 changed");
}

#[test]
fn a_flood_of_faults_under_an_ignored_gate_hides_no_other() {
    let ise = |consults: usize| {
        let provenance = json!({ "methodology_version": "a-1.0.0", "lateral_consults": vec![json!({}); consults] });
        json!({ "provenance": provenance, "assertion_grade": "wrong" })
    };
    for flood in [
        json!({ "/ise": ise(49_900) }),
        json!({ "/ise": ise(0), "/context_delta/input_handles": vec!["/"; 49_900] }),
    ] {
        let project = Project::hand_off();
        let later =
            json!({ "/envelope_version": "2.1", "/trace/tier": "gold", "/artifact/path": "../x" });
        project.write(
            ENVELOPE,
            edited(edited(project.json(ENVELOPE), &flood), &later).to_string(),
        );
        assert_eq!(
            gates(&project, ". --ignore X-1"),
            "2, fail E-6, fail E-8, fail S-1"
        );
    }
}

#[test]
fn a_deep_thread_takes_linear_space() {
    let project = Project::hand_off();
    for id in 1..=2000 {
        add(
            &project,
            &format!("m{id}"),
            id,
            &json!({ "/parent_id": (id > 1).then(|| uuid(id - 1)) }),
        );
    }
    assert!(
        project
            .sh("ulimit -s 512; handoff audit --tree .")
            .exits(0)
            .says("[depth 1999]")
            .out
            .len()
            < 400_000
    );
}

#[test]
fn sixty_alike_and_one_changed_payload_fit_a_screen() {
    let project = Project::hand_off();
    for id in 1..=60 {
        add(
            &project,
            &format!("a{id}"),
            id,
            &json!({ "/performative": "SHOUT" }),
        );
    }
    let ran = project
        .write(PAYLOAD, "changed")
        .sh("handoff audit .")
        .exits(2)
        .says("in 60 envelopes")
        .says("and 57 more");
    assert!(
        ran.out.lines().count() <= 8 && ran.out.starts_with(ENVELOPE),
        "{}",
        ran.out
    );
    assert_eq!(
        project
            .sh("handoff audit . --verbose")
            .out
            .matches("[E-4]")
            .count(),
        60
    );
    let annotations = project.sh("handoff audit . --format github").out;
    assert!(
        annotations.starts_with(&format!("::error file={ENVELOPE},line=")),
        "{annotations}"
    );
    assert_eq!(
        annotations,
        project.sh("handoff audit . --format github").out
    );
}

#[test]
fn a_baseline_accepts_old_faults_but_no_later_change() {
    let project = Project::hand_off();
    project
        .write(PAYLOAD, "changed once")
        .sh("handoff audit . --write-baseline b.json")
        .exits(0)
        .says("recorded 1 finding");
    project
        .sh("handoff validate b.json")
        .exits(0)
        .says("valid baseline");
    assert_eq!(gates(&project, "\"$PWD\" --baseline b.json"), "0");
    project
        .sh("mkdir sub; cd sub; handoff audit .. --project-root .. --baseline ../b.json")
        .exits(0)
        .says("1 known finding");
    project.write(PAYLOAD, "changed again");
    assert_eq!(gates(&project, ". --baseline b.json"), "2, fail I-3");
}

#[test]
fn names_and_keys_are_escaped_in_every_format() {
    let project = Project::hand_off();
    add(
        &project,
        "a\n\u{1b}[2J\u{9b}",
        1,
        &json!({ "/\n::error::\u{1b}\u{9b}": 1 }),
    );
    for flags in ["--tree", "--format json", "--format github"] {
        project
            .sh(&format!("handoff audit . {flags}"))
            .exits(2)
            .never_says("\u{1b}")
            .never_says("\u{9b}")
            .never_says("\n::error::");
    }
}

#[test]
fn no_tree_passes_audit_while_incoming_fails_a_file_in_it() {
    let example = Project::hand_off().json(ENVELOPE);
    let mut passed = 0;
    let names = ["a", "a.md", "a.yaml", "a.md.bak"];
    for seed in 0..200 {
        let project = Project::new();
        let mut random = Rng::with_seed(seed);
        let content = |random: &mut Rng| {
            if random.u8(..4) == 0 {
                "rare"
            } else {
                "common"
            }
        };
        for name in names {
            match random.u8(..12) {
                0..=5 => {
                    project.write(name, content(&mut random));
                }
                6 => std::os::unix::fs::symlink("a.md", project.root.join(name)).unwrap(),
                7 => {
                    // This fails if there is no `a.md`, which is one more case.
                    std::fs::hard_link(project.root.join("a.md"), project.root.join(name)).ok();
                }
                _ => {}
            }
        }
        for id in 0..random.usize(1..3) {
            let (text, [stem, path]) = (
                content(&mut random),
                [(); 2].map(|()| names[random.usize(..names.len())]),
            );
            let edits = json!({
                "/message_id": uuid(id), "/artifact/path": path, "/artifact/size_bytes": text.len(),
                "/artifact/sha256": sha256(text), "/integrity/value": sha256(text),
                "/to/eidolon": if random.u8(..20) == 0 { "nobody" } else { "apivr" },
            });
            project.put(
                &format!("{stem}.envelope.json"),
                &edited(example.clone(), &edits),
            );
        }
        if project.sh("handoff audit .").code == Some(0) {
            passed += 1;
            let ran = project.sh("handoff incoming --any-receiver --block --no-trace *");
            assert_eq!(ran.code, Some(0), "seed {seed}: {}", ran.err);
        }
    }
    assert!(
        passed > 20,
        "only {passed} trees passed, so the property was hardly tried"
    );
}

#[test]
fn a_baseline_hides_nothing_that_happens_later() {
    let strays = Value::Object(
        (0..60)
            .map(|number| (format!("/a{number}"), json!(1)))
            .collect(),
    );
    let placeholders = json!({ "/integrity/value": "TODO", "/artifact/sha256": "TODO" });
    for (edits, before, later) in [
        (json!({}), "echo , >> $E", "echo >> $P"),
        (
            placeholders,
            "echo a > scout-report.yaml",
            "echo b > scout-report.yaml",
        ),
        (
            json!({ "/to/eidolon": "idg" }),
            ":",
            "e=$(<$E); e=${e/idg/apivr}; echo \"${e/atlas/nobody}\" > $E",
        ),
        (strays, ":", "e=$(<$E); echo \"${e/a59/zzz}\" > $E"),
    ] {
        let project = Project::hand_off();
        let names = format!("P={PAYLOAD} E={ENVELOPE}");
        project
            .edit(ENVELOPE, &edits)
            .sh(&format!(
                "{names}; {before}; handoff audit . --write-baseline b; handoff audit . \
                 --baseline b"
            ))
            .exits(0);
        project
            .sh(&format!("{names}; {later}; handoff audit . --baseline b"))
            .exits(2);
    }
}

#[test]
fn a_baseline_replaces_only_a_baseline() {
    let project = Project::hand_off();
    project
        .sh("handoff audit . --write-baseline b && handoff audit . --write-baseline b")
        .exits(0);
    project.write("notes.md", "On \"baseline_version\"");
    for name in [ENVELOPE, PAYLOAD, "notes.md"] {
        project
            .sh(&format!("handoff audit --write-baseline {name} ."))
            .exits(1)
            .says("is not a baseline");
    }
    assert_eq!(gates(&project, "."), "0");
}

#[test]
fn a_payload_stands_for_its_envelope_and_is_blamed_once() {
    let project = Project::hand_off();
    add(&project, "sound", 1, &json!({}));
    project
        .write(PAYLOAD, "changed")
        .write("scout-report.html", "other");
    assert_eq!(
        gates(&project, &format!("sound.envelope.json {PAYLOAD}")),
        "2, fail I-3"
    );
}

#[test]
fn nothing_that_is_named_is_dropped_unasked() {
    let project = Project::hand_off();
    add(&project, "pkg/sound", 1, &json!({}));
    add(
        &project,
        "pkg/vendor/a",
        2,
        &json!({ "/integrity/value": sha256("") }),
    );
    for (glob, expected) in [
        ("/vendor", "2, fail I-3"),
        ("/pkg/vendor", "0"),
        ("vendor/*", "0"),
        ("pkg/vendor/*", "0"),
    ] {
        assert_eq!(
            gates(&project, &format!("pkg --exclude '{glob}'")),
            expected,
            "{glob}"
        );
    }
    project
        .write("unsealed.md", "")
        .sh(&format!("handoff audit {PAYLOAD} unsealed.md"))
        .exits(1)
        .says("unsealed.md: is not an envelope");
}

#[test]
fn a_baseline_accepts_a_finding_only_at_the_path_that_had_it() {
    let project = Project::hand_off();
    project
        .write(PAYLOAD, "changed")
        .after("handoff audit --write-baseline known.json .; handoff audit --baseline known.json .")
        .after("mkdir moved; mv scout-report.* moved")
        .sh("handoff audit --baseline known.json .")
        .exits(2);
}

#[test]
fn the_findings_under_a_gate_are_capped_at_fifty() {
    let project = Project::hand_off();
    for (faults, rows) in [(50, 50), (51, 51), (52, 51), (60, 51)] {
        project.edit(ENVELOPE, &json!({ "/assumptions": vec![1; faults] }));
        let report = project.sh("handoff audit --format json .").json();
        let results = report["results"].as_array().unwrap();
        assert_eq!(results.len(), rows, "{faults}");
        let mentions = report.to_string().matches("more than 50 faults").count();
        assert_eq!(mentions, rows - 50, "{faults}");
    }
}

#[test]
fn advice_under_the_gates_stays_unless_its_own_value_is_invalid() {
    let project = Project::hand_off();
    let edits = json!({ "/constraints": { "trust_level": "high" }, "/objective": 1 });
    project.edit(ENVELOPE, &edits);
    assert_eq!(gates(&project, "."), "2, warn I-5, fail X-1");
}

#[test]
fn threads_blame_a_reply_only_if_its_parent_could_be_known() {
    let project = Project::hand_off();
    let parent = project.json(ENVELOPE)["message_id"].clone();
    add(&project, "reply", 2, &json!({ "/parent_id": parent }));
    assert_eq!(gates(&project, "reply.envelope.json"), "0");
    project.edit(ENVELOPE, &json!({ "/thread_id": "none" }));
    project
        .sh("handoff audit --verbose .")
        .exits(2)
        .never_says("reply.envelope.json");
}

#[test]
fn a_baseline_may_replace_no_yaml_file() {
    Project::hand_off()
        .write("a.yaml", "baselineVersion: 1\nbaseline_version: 1\n")
        .sh("handoff audit --write-baseline a.yaml .")
        .exits(1);
}

#[test]
fn a_baseline_may_have_more_values_than_an_envelope() {
    let findings = Vec::from_iter((0..10_001).map(|number| {
        json!({ "path": number.to_string(), "gate": "E-7", "pointer": "", "payload_sha256": null })
    }));
    Project::hand_off()
        .put("b", &json!({ "baseline_version": 1, "findings": findings }))
        .sh("handoff audit . --baseline b")
        .exits(0);
}

#[test]
fn a_directory_with_the_envelopes_stem_is_not_its_payload() {
    let project = Project::hand_off();
    project.write("scout-report/figure.svg", "<svg/>");
    assert_eq!(gates(&project, "."), "0");
}

#[test]
fn a_baseline_depends_on_the_whole_envelope_only_once_findings_are_left_out() {
    for (strays, exit) in [(50, 0), (51, 2)] {
        let edits = (0..strays).map(|number| (format!("/a{number}"), json!(1)));
        Project::hand_off()
            .edit(ENVELOPE, &Value::Object(edits.collect()))
            .sh(&format!(
                "handoff audit . --write-baseline b; echo >> {ENVELOPE}; \
                 handoff audit . --baseline b"
            ))
            .exits(exit);
    }
}
