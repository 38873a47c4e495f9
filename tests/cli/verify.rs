//! `handoff verify`

use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Project, VERIFY, artifact, column, equals, task};

fn actions(report: &Value) -> String {
    report["handoff"]["nextActions"].to_string()
}

#[test]
fn the_example_completes_with_nothing_on_stderr() {
    let ran = Project::delivery()
        .sh("handoff verify --input-json=- --artifact-root \"$PWD\" < task.json")
        .exits(0);
    let report = ran.json();
    assert_eq!(
        (&report["status"], &report["stopReason"]),
        (&json!("completed"), &json!("local_checks_completed"))
    );
    assert_eq!(column(&report["criterionResults"], "status"), ["passed"; 3]);
    assert_eq!(
        column(&report["artifactRefs"], "actualSha256"),
        column(&report["artifactRefs"], "sha256")
    );
    assert_eq!(report["artifactRefs"][0]["actualBytes"], 107);
    assert_eq!(
        (report.as_object().unwrap().len(), ran.err.as_str()),
        (16, "")
    );
}

#[test]
fn a_fault_in_the_task_blocks_with_its_code_and_place() {
    for (edits, code, place) in [
        (json!({ "/CANARY": true }), "invalid_input", "top level"),
        (json!({ "/taskId": "<gone>" }), "invalid_input", "/taskId"),
        (
            json!({ "/artifacts/1/path": "../CANARY" }),
            "unsafe_path",
            "/artifacts/1/path",
        ),
        (
            json!({ "/artifacts/1/path": "out/com1.json" }),
            "unsafe_path",
            "device name",
        ),
        (
            json!({ "/artifacts/1/path": "ORDERS.csv" }),
            "duplicate_artifact",
            "/artifacts/1/path",
        ),
        (
            json!({ "/artifacts/1/id": "orders" }),
            "duplicate_artifact",
            "/artifacts/1/id",
        ),
        (
            json!({ "/criteria/1/id": "report-intact" }),
            "duplicate_criterion",
            "/criteria/1/id",
        ),
        (
            json!({ "/criteria/1/type": "CANARY" }),
            "unsupported_criterion",
            "/criteria/1/type",
        ),
        (
            json!({ "/criteria/1/pointer": "total" }),
            "invalid_input",
            "/criteria/1/pointer",
        ),
        (
            json!({ "/criteria/0/artifactId": "absent" }),
            "invalid_input",
            "/criteria/0/artifactId",
        ),
        (
            json!({ "/criteria/2/inputArtifactId": "totals" }),
            "invalid_input",
            "/criteria/2/",
        ),
        (
            json!({ "/criteria/2/assertions/1/pointer": "/result/rowsRead" }),
            "invalid_input",
            "/assertions/1",
        ),
    ] {
        let report = Project::delivery()
            .edit("task.json", &edits)
            .sh(VERIFY)
            .exits(2)
            .never_says("CANARY")
            .json();
        assert_eq!(
            (&report["stopReason"], &report["taskId"]),
            (&json!(code), &Value::Null),
            "{edits}"
        );
        assert!(
            actions(&report).contains(place),
            "{edits}: {}",
            actions(&report)
        );
    }
}

#[test]
fn the_first_twenty_faults_come_at_once() {
    let artifacts = (0..30)
        .map(|number| artifact(&format!("a{number}"), "/absolute", ""))
        .collect();
    let report = Project::new()
        .put(
            "task.json",
            &task(artifacts, vec![equals("c", "a0", "", json!(1))]),
        )
        .sh(VERIFY)
        .json();
    assert_eq!(
        report["handoff"]["nextActions"].as_array().unwrap().len(),
        20
    );
    assert!(actions(&report).contains("/artifacts/19/path"));
}

#[test]
fn json_is_strict() {
    for (text, code) in [
        (&b""[..], "invalid_json"),
        (b"{} {}", "invalid_json"),
        (br#"{"a": "\ud800"}"#, "invalid_json"),
        (b"```json\n{}\n```", "invalid_json"),
        (br#"{"a": 1, "\u0061": 2}"#, "duplicate_json_key"),
        (b"[9007199254740992]", "invalid_number"),
        (b"[-1e300]", "invalid_number"),
        (b"\"\xff\"", "invalid_utf8"),
        (&[b'['; 34], "json_complexity"),
    ] {
        let project = Project::new();
        assert_eq!(
            project.write("task.json", text).sh(VERIFY).exits(2).json()["stopReason"],
            code
        );
        // Evidence is as strict, even where no criterion looks.
        let evidence = [&b"{\"seen\": 1, \"unseen\": "[..], text, b"}"].concat();
        let document = task(
            vec![artifact("e", "e.json", &evidence)],
            vec![equals("c", "e", "/seen", json!(1))],
        );
        let report = project
            .write("e.json", evidence)
            .put("task.json", &document)
            .sh(VERIFY)
            .exits(1)
            .json();
        assert_eq!(column(&report["failures"], "code"), [code]);
    }
}

#[test]
fn a_file_that_is_not_as_promised_fails_or_blocks() {
    for (change, exit, code, listed) in [
        ("rm out/totals.json", 1, "artifact_missing", 4),
        ("echo >> out/totals.json", 1, "bytes_mismatch", 4),
        (
            "tr 5 6 < out/totals.json > t; mv t out/totals.json",
            1,
            "sha256_mismatch",
            4,
        ),
        (
            "mv out/totals.json t; ln -s ../t out/totals.json",
            2,
            "unsafe_file",
            2,
        ),
        ("ln out/totals.json twin", 2, "unsafe_file", 2),
        (
            "rm out/totals.json; mkfifo out/totals.json",
            2,
            "unsafe_file",
            2,
        ),
        (
            "rm out/totals.json; mkdir out/totals.json",
            2,
            "unsafe_file",
            2,
        ),
        ("mv out real; ln -s real out", 2, "unsafe_scope", 2),
        ("rm -r out; touch out", 2, "unsafe_scope", 2),
    ] {
        let report = Project::delivery()
            .sh(&format!("{change}; {VERIFY}"))
            .exits(exit)
            .json();
        assert_eq!(
            report["failures"][0],
            json!({ "target": "totals", "code": code }),
            "{change}"
        );
        assert_eq!(
            column(&report["artifactRefs"], "id").len(),
            listed,
            "{change}"
        );
        let judged = if exit == 1 {
            &["null", "artifact_not_verified", "artifact_not_verified"][..]
        } else {
            &[]
        };
        assert_eq!(
            column(&report["criterionResults"], "code"),
            judged,
            "{change}"
        );
    }
}

#[test]
fn the_root_must_be_a_real_normalised_directory() {
    let project = Project::delivery();
    project.sh("ln -s . link").exits(0);
    for (root, code) in [
        (".", "invalid_artifact_root"),
        ("/", "invalid_artifact_root"),
        ("$PWD/", "invalid_artifact_root"),
        ("$PWD/out/..", "invalid_artifact_root"),
        ("$PWD/./out", "invalid_artifact_root"),
        ("$PWD/link", "unsafe_scope"),
        ("$PWD/link/out", "unsafe_scope"),
        ("$PWD/absent", "artifact_missing"),
    ] {
        let ran = project
            .sh(&format!(
                "handoff verify --artifact-root \"{root}\" --input-json task.json"
            ))
            .exits(2);
        let report = ran.never_says(project.root.to_str().unwrap()).json();
        assert_eq!(
            report["failures"],
            json!([{ "target": null, "code": code }]),
            "{root}"
        );
    }
    let report = project
        .sh("handoff verify --artifact-root \"$PWD/out\" --input-json task.json")
        .exits(2)
        .json();
    assert_eq!(report["stopReason"], "no_verifiable_evidence");
}

#[test]
fn values_are_compared_as_json() {
    let evidence = r#"{"n": 3.0, "z": -0, "o": {"a": 1, "b": [1, 2]}, "a/b": {"~": "x"}, "nil": null, "l": [7, {"k": 8}]}"#;
    let cases = [
        ("/n", json!(3), true),
        ("/z", json!(0), true),
        ("/o", json!({ "b": [1, 2], "a": 1 }), true),
        ("/o/b/1", json!(2), true),
        ("/a~1b/~0", json!("x"), true),
        ("/nil", Value::Null, true),
        ("/l/1/k", json!(8), true),
        ("/o/b", json!([2, 1]), false),
        ("/n", json!("3"), false),
        ("/absent", Value::Null, false),
        ("/l/0", Value::Null, false),
        ("/l/00", json!(7), false),
        ("/l/-", Value::Null, false),
        ("/n/deeper", Value::Null, false),
    ];
    let criteria = cases
        .iter()
        .enumerate()
        .map(|(index, (at, value, _))| equals(&format!("c{index}"), "e", at, value.clone()));
    let document = task(vec![artifact("e", "e.json", evidence)], criteria.collect());
    let report = Project::new()
        .write("e.json", evidence)
        .put("task.json", &document)
        .sh(VERIFY)
        .exits(1)
        .json();
    assert_eq!(
        column(&report["criterionResults"], "status"),
        cases.map(|(.., holds)| if holds { "passed" } else { "failed" })
    );
    assert!(
        actions(&report).contains("/absent: is missing")
            && actions(&report).contains("/n: does not equal")
    );
}

#[test]
fn a_receipt_is_held_to_its_task_and_files() {
    let other = "0".repeat(64);
    for (edits, code, place) in [
        (json!({ "/extra": 1 }), "invalid_input", "top level"),
        (
            json!({ "/taskId": "other" }),
            "receipt_binding_mismatch",
            "/taskId",
        ),
        (
            json!({ "/tool": "other" }),
            "receipt_binding_mismatch",
            "/tool",
        ),
        (
            json!({ "/toolVersion": "9" }),
            "receipt_binding_mismatch",
            "/toolVersion",
        ),
        (
            json!({ "/invocationId": "other" }),
            "receipt_binding_mismatch",
            "/invocationId",
        ),
        (
            json!({ "/inputSha256": other }),
            "receipt_binding_mismatch",
            "/inputSha256",
        ),
        (
            json!({ "/exitCode": 1 }),
            "receipt_not_successful",
            "/exitCode",
        ),
        (json!({ "/result": [] }), "receipt_shape", "/result"),
        (
            json!({ "/outputArtifacts/0": "<gone>" }),
            "receipt_artifact_mismatch",
            "/outputArtifacts",
        ),
        (
            json!({ "/outputArtifacts/0/id": "report" }),
            "receipt_artifact_mismatch",
            "/outputArtifacts",
        ),
        (
            json!({ "/outputArtifacts/-": { "id": "x", "bytes": 0, "sha256": other } }),
            "receipt_artifact_mismatch",
            "/outputArtifacts/2",
        ),
        (
            json!({ "/outputArtifacts/0/bytes": 1 }),
            "receipt_artifact_mismatch",
            "/outputArtifacts/0",
        ),
        (
            json!({ "/outputArtifacts/1/sha256": other }),
            "receipt_artifact_mismatch",
            "/outputArtifacts/1",
        ),
        (
            json!({ "/result/rowsRejected": 1 }),
            "receipt_assertion_mismatch",
            "/result/rowsRejected",
        ),
    ] {
        let report = Project::delivery()
            .edit("receipt.json", &edits)
            .refresh()
            .sh(VERIFY)
            .exits(1)
            .json();
        assert_eq!(
            report["failures"],
            json!([{ "target": "tally-ran", "code": code }]),
            "{edits}"
        );
        assert!(
            actions(&report).contains(place),
            "{edits}: {}",
            actions(&report)
        );
    }
}

#[test]
fn a_review_is_outstanding_and_no_failure() {
    let review = json!({ "id": "r", "description": "d", "type": "external_review", "capability": "browser" });
    let report = Project::delivery()
        .edit("task.json", &json!({ "/criteria/-": review }))
        .sh(VERIFY)
        .exits(1)
        .json();
    assert_eq!(
        report["missingCapabilities"],
        json!([{ "criterionId": "r", "capability": "browser" }])
    );
    assert_eq!(report["failures"], json!([]));
    assert!(actions(&report).contains("browser"));
}

#[test]
fn only_explain_shows_the_values_and_it_escapes_them() {
    let project = Project::delivery();
    project.edit(
        "task.json",
        &json!({ "/criteria/1/equals": "CANARY\u{1b}[2J\u{9b}" }),
    );
    project
        .sh(VERIFY)
        .exits(1)
        .never_says("CANARY")
        .never_says("537.75");
    let ran = project
        .sh(&format!("{VERIFY} --explain"))
        .exits(1)
        .says("CANARY")
        .says("537.75")
        .says("task.json:");
    assert!(
        !ran.never_says("\u{1b}")
            .never_says("\u{9b}")
            .out
            .contains("CANARY")
    );
}

#[test]
fn wrong_arguments_and_unreadable_tasks_still_get_a_report() {
    let project = Project::new();
    for (script, code) in [
        ("handoff verify", "invalid_arguments"),
        (&format!("{VERIFY} --input-json -"), "invalid_arguments"),
        (VERIFY, "local_read_failed"),
        (&format!("mkfifo task.json; {VERIFY}"), "local_read_failed"),
        (
            "yes | handoff verify --artifact-root \"$PWD\" --input-json -",
            "input_size",
        ),
    ] {
        assert_eq!(
            project.sh(script).exits(2).json()["stopReason"],
            code,
            "{script}"
        );
    }
}

#[test]
fn a_malformed_entry_hides_no_other_fault() {
    let edits = json!({ "/artifacts/0/bytes": "<gone>", "/artifacts/0/id": "totals", "/criteria/0/x": 1, "/criteria/0/artifactId": "absent" });
    let ran = Project::delivery()
        .edit("task.json", &edits)
        .sh(VERIFY)
        .exits(2)
        .says("/artifacts/0/bytes: is missing");
    ran.says("/artifacts/1/id: repeats")
        .says("a key in /criteria/0")
        .says("/criteria/0/artifactId: names no artifact");
}

#[test]
fn what_the_report_cannot_name_it_places() {
    Project::delivery()
        .edit("receipt.json", &json!({ "/CANARY": 1 }))
        .refresh()
        .sh(VERIFY)
        .says("field (line 26, column 3)")
        .never_says("CANARY");
    let project = Project::new();
    project
        .write("task.json", "{\"CANARY\": 1,\n\"CANARY\": 2}")
        .sh(VERIFY)
        .says("(line 2, column")
        .never_says("CANARY");
    project
        .sh(&format!("{VERIFY} --explain"))
        .says("actual:   \"CANARY\"");
}

#[test]
fn explain_shows_long_values_where_they_differ() {
    let long = "x".repeat(300);
    let project = Project::new();
    let evidence = json!({ "b": 2, "a": long }).to_string();
    let document = task(
        vec![artifact("e", "e.json", &evidence)],
        vec![equals("c", "e", "", json!({ "a": long, "b": 1 }))],
    );
    project
        .write("e.json", evidence)
        .put("task.json", &document)
        .sh(&format!("{VERIFY} --explain"))
        .says("expected: 1 at /b")
        .says("actual:   2 at /b");
}

#[test]
fn a_slow_writer_is_waited_for() {
    let project = Project::delivery();
    project
        .sh(
            "mkfifo f; (sleep 0.1; cat task.json > f) &> /dev/null & handoff verify \
             --artifact-root \"$PWD\" --input-json f",
        )
        .exits(0);
    let (ours, theirs) = UnixStream::pair().unwrap();
    theirs.set_nonblocking(true).unwrap();
    let mut command = project.command("handoff verify --artifact-root \"$PWD\" --input-json -");
    let mut child = command
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    (&ours)
        .write_all(project.read("task.json").as_bytes())
        .unwrap();
    ours.shutdown(std::net::Shutdown::Write).unwrap();
    assert!(child.wait().unwrap().success());
}

#[test]
fn an_output_is_listed_once_and_explain_says_what_was_expected_of_it() {
    let project = Project::delivery();
    let output = project.json("receipt.json")["outputArtifacts"][0].clone();
    project
        .edit("receipt.json", &json!({ "/outputArtifacts/-": output }))
        .refresh();
    project
        .sh(VERIFY)
        .exits(1)
        .says("/outputArtifacts/2/id: repeats that of output 0 [receipt_artifact_mismatch]");
    project
        .sh("handoff validate receipt.json")
        .exits(1)
        .says("/outputArtifacts/2/id: repeats")
        .says("(1 fault)");
    project.edit("receipt.json", &json!({ "/outputArtifacts/2": "<gone>", "/outputArtifacts/0/bytes": 1, "/outputArtifacts/1": "<gone>" })).refresh();
    project
        .sh(&format!("{VERIFY} --explain"))
        .says("expected: 116")
        .says("does not list the output `report`");
}

#[test]
fn explain_gives_the_descriptions_and_does_not_advise_itself() {
    let project = Project::new();
    let mut criterion = equals("c", "e", "/n", json!(2));
    criterion["description"] = "The count is right".into();
    project.write("e.json", "{\"n\": 1}").put(
        "task.json",
        &task(vec![artifact("e", "e.json", "{\"n\": 1}")], vec![criterion]),
    );
    let ran = project.sh(&format!("{VERIFY} --explain")).exits(1);
    assert!(
        actions(&ran.json()).contains("--explain shows both values"),
        "{}",
        ran.out
    );
    assert!(
        ran.err.contains("The count is right") && !ran.err.contains("--explain"),
        "{}",
        ran.err
    );
    project
        .sh("handoff check --task task.json")
        .exits(1)
        .never_says("--explain");

    project.write("e.json", "{\"n\": 6.02e23}").refresh();
    project
        .sh(VERIFY)
        .exits(1)
        .says("2^53 or more")
        .says("in a unit that makes it smaller")
        .never_says("timestamp");
}

#[test]
fn the_next_action_of_a_failure_names_the_task_only_if_it_is_about_all_of_it() {
    let first_action = |project: &Project, script: &str| {
        let report = project.sh(script).json();
        report["handoff"]["nextActions"][0]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let project = Project::delivery();
    let original = project.read("task.json");
    let stray = original.replacen('{', "{\"stray\": 1,", 1);
    let wrong = original.replacen("\"taskId\": \"", "\"taskId\": \"?", 1);
    for (task, is_whole) in [
        ("[]", true),
        (&" ".repeat(300_000), true),
        (&stray, false),
        (&wrong, false),
    ] {
        let action = first_action(project.write("task.json", task), VERIFY);
        assert_eq!(action.starts_with("the task "), is_whole, "{action}");
    }

    project.write("task.json", original);
    let action = first_action(&project, &VERIFY.replace("$PWD", "$PWD/absent"));
    assert!(action.starts_with("the artifact root "), "{action}");
    let action = first_action(&project, &VERIFY.replace("task.json", "absent"));
    assert!(action.contains("--explain shows the system's reason"));
    let action = first_action(project.write("orders.csv", ""), VERIFY);
    assert!(action.starts_with("/artifacts/0") && action.contains("orders.csv"));
}

#[test]
fn a_failure_offers_both_values_only_if_there_are_two() {
    let project = Project::new();
    project.write("a.json", "[1]");
    for (pointer, has_value) in [("/0", true), ("/1", false)] {
        let criteria = vec![equals("c", "a", pointer, json!(2))];
        let task = task(vec![artifact("a", "a.json", "[1]")], criteria);
        let report = project.put("task.json", &task).sh(VERIFY).json();
        assert_eq!(actions(&report).contains("both values"), has_value);
    }
}

#[test]
fn the_next_actions_of_a_report_say_if_there_are_more_than_twenty() {
    let project = Project::new();
    project.write("a.json", "1");
    for (count, has_more) in [(19, false), (20, false), (21, true), (22, true)] {
        let criteria = (0..count).map(|number| equals(&format!("c{number}"), "a", "", json!(2)));
        let task = task(vec![artifact("a", "a.json", "1")], criteria.collect());
        let report = project.put("task.json", &task).sh(VERIFY).json();
        assert_eq!(actions(&report).contains("more faults"), has_more);
    }
}

#[test]
fn the_rules_call_no_reference_unknown_while_an_artifact_has_no_id() {
    Project::delivery()
        .edit("task.json", &json!({ "/artifacts/0/id": "<gone>" }))
        .sh(&format!("{VERIFY} --explain"))
        .exits(2)
        .says("/artifacts/0/id")
        .never_says("/criteria/");
}
