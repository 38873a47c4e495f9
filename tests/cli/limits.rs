//! Input at each stated limit, just past it and at ten times it, within 512 MiB.

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{ENVELOPE, PAYLOAD, Project, Ran, VERIFY, artifact, column, equals, task};

pub fn capped(project: &Project, script: &str) -> Ran {
    project.sh(&format!(
        "{}{script}",
        if cfg!(target_os = "linux") {
            "ulimit -v 524288; "
        } else {
            ""
        }
    ))
}

fn padded(text: String, size: usize) -> String {
    " ".repeat(size - text.len()) + &text
}

/// A task whose one criterion parses `text`.
fn evidence(project: &Project, text: String) {
    let document = task(
        vec![artifact("e", "e.json", &text)],
        vec![equals("c", "e", "/0", json!(0))],
    );
    project.write("e.json", text).put("task.json", &document);
}

fn resize(project: &Project, name: &str, size: usize) {
    File::create(project.root.join(name))
        .unwrap()
        .set_len(size as u64)
        .unwrap();
}

#[test]
fn a_delivery_is_taken_at_each_limit_and_refused_past_it() {
    let field = |at: &'static str, value: fn(usize) -> Value| {
        move |project: &Project, size| {
            project.edit("task.json", &json!({ at: value(size) }));
        }
    };
    let files = |project: &Project, count| {
        let artifacts = (0..count)
            .map(|number| format!("f{number}"))
            .map(|name| artifact(&name, &name, project.write(&name, "0").read(&name)));
        project.put(
            "task.json",
            &task(artifacts.collect(), vec![equals("c", "f0", "", json!(0))]),
        );
    };
    let declared = |project: &Project, size: usize| {
        let sizes =
            (0..size.div_ceil(8 << 20)).map(|index| (size - index * (8 << 20)).min(8 << 20));
        let artifacts = sizes.enumerate().map(|(index, size)| {
            resize(project, &format!("f{index}"), size);
            json!({ "id": format!("f{index}"), "path": format!("f{index}"), "bytes": size, "sha256": "0".repeat(64) })
        });
        project.put(
            "task.json",
            &task(artifacts.collect(), vec![equals("c", "f0", "", json!(0))]),
        );
    };
    let on_disk = |project: &Project, size: usize| {
        declared(project, size);
        let edits = (0..size.div_ceil(8 << 20))
            .map(|index| (format!("/artifacts/{index}/bytes"), json!(0)));
        project.edit("task.json", &Value::Object(edits.collect()));
    };
    type Fill<'a> = &'a dyn Fn(&Project, usize);
    // The limit, the code past it, the failures at it, and how to reach a size.
    let limits: [(usize, &str, &[&str], Fill<'_>); 13] = [
        (262_144, "input_size", &[], &|project, size| {
            project.write("task.json", padded(project.read("task.json"), size));
        }),
        (64, "invalid_input", &[], &files),
        (
            128,
            "invalid_input",
            &[],
            &field("/criteria", |count| {
                (0..count)
                    .map(|number| equals(&format!("c{number}"), "totals", "/orders", json!(5)))
                    .collect()
            }),
        ),
        (
            32,
            "invalid_input",
            &["receipt_assertion_mismatch"],
            &field("/criteria/2/assertions", |count| {
                (0..count)
                    .map(|number| json!({ "pointer": format!("/result/{number}"), "equals": 0 }))
                    .collect()
            }),
        ),
        (
            500,
            "invalid_input",
            &[],
            &field("/criteria/0/description", |length| {
                "😀".repeat(length).into()
            }),
        ),
        (
            80,
            "invalid_input",
            &[],
            &field("/criteria/0/id", |length| "i".repeat(length).into()),
        ),
        (
            240,
            "unsafe_path",
            &["artifact_missing", "artifact_not_verified"],
            &field("/artifacts/0/path", |length| "p".repeat(length).into()),
        ),
        (
            8 << 20,
            "artifact_size",
            &["bytes_mismatch", "artifact_not_verified"],
            &|project, size| resize(project, "orders.csv", size),
        ),
        (
            32 << 20,
            "manifest_size",
            &["sha256_mismatch", "artifact_not_verified"],
            &declared,
        ),
        (
            32 << 20,
            "artifact_total_size",
            &["bytes_mismatch", "artifact_not_verified"],
            &on_disk,
        ),
        (1 << 20, "input_size", &[], &|project, size| {
            evidence(project, padded("[0]".into(), size.min(8 << 20)))
        }),
        (50_000, "json_complexity", &[], &|project, count| {
            evidence(project, json!(vec![0; count - 1]).to_string())
        }),
        (32, "json_complexity", &[], &|project, depth| {
            evidence(
                project,
                format!("[0,{}{}]", "[".repeat(depth), "]".repeat(depth)),
            )
        }),
    ];
    for (limit, code, at_limit, fill) in limits {
        for size in [limit, limit + 1, limit * 10] {
            let project = Project::delivery();
            fill(&project, size);
            let report = capped(&project, VERIFY).json();
            let mut codes = column(&report["failures"], "code");
            codes.dedup();
            if size == limit {
                assert_eq!(codes, at_limit, "{code} at {size}: {report}");
                assert_eq!(
                    report["status"] == "completed",
                    at_limit.is_empty(),
                    "{report}"
                );
            } else {
                assert_eq!(codes.last(), Some(&code), "{code} at {size}: {report}");
            }
        }
    }
}

#[test]
fn other_documents_are_taken_at_their_limit_and_refused_past_it() {
    for (name, limit, script, refused) in [
        (
            ENVELOPE,
            1 << 20,
            "handoff incoming --block scout-report.md",
            3,
        ),
        (
            "c/atlas-to-apivr.yaml",
            256 << 10,
            "handoff incoming --block --contracts c scout-report.md",
            2,
        ),
        ("s.json", 4 << 20, "handoff schema diff s.json s.json", 2),
    ] {
        let project = Project::hand_off();
        let text = project
            .sh(&format!(
                "cp -R \"$CHECKOUT/schemas/contracts\" c; echo '{{}}' > s.json; cat {name}"
            ))
            .out;
        let fill =
            |size: usize| project.write(name, format!("{text}{}", "\n".repeat(size - text.len())));
        capped(fill(limit), script).exits(0);
        for size in [limit + 1, limit * 10] {
            capped(fill(size), script)
                .exits(refused)
                .says(&format!("limit of {limit} bytes"));
        }
    }
    let project = Project::hand_off();
    resize(&project, PAYLOAD, (1 << 30) + 1);
    capped(&project, "handoff incoming --block scout-report.md")
        .exits(3)
        .says("limit of 1073741824 bytes");
    capped(&project, "handoff hook < /dev/zero")
        .exits(1)
        .says("limit");
    capped(&project, "handoff validate /dev/zero")
        .exits(2)
        .says("limit");
}

#[test]
fn a_document_that_is_all_faults_is_answered() {
    let project = Project::hand_off();
    project.write(
        "task.json",
        task(Vec::new(), vec![json!({}); 49_000]).to_string(),
    );
    assert_eq!(
        capped(&project, VERIFY).exits(2).json()["stopReason"],
        "invalid_input"
    );
    capped(&project, "handoff validate task.json")
        .exits(1)
        .says("at most 128 items (found 49000)");
    project.edit(ENVELOPE, &json!({ "/assumptions": vec![0; 49_000] }));
    capped(&project, "handoff incoming --block scout-report.md")
        .exits(3)
        .says("and 48950 more");
}

#[test]
fn unknown_fields_after_the_first_five_hundred_are_counted() {
    let strays = |count| Value::from_iter((0..count).map(|number| (format!("/x{number}"), 0)));
    let project = Project::delivery();
    project.edit("receipt.json", &strays(500));
    capped(&project, "handoff validate receipt.json")
        .exits(1)
        .says("/x499:")
        .never_says("not listed");
    project
        .edit("receipt.json", &strays(40_000))
        .edit("receipt.json", &json!({ "/exitCode": 1 }));
    let ran = capped(&project, "handoff validate receipt.json")
        .exits(1)
        .never_says("/x500:");
    ran.says("has 39500 unknown fields not listed here")
        .says("/exitCode:");
    project
        .edit("receipt.json", &json!({ "/exitCode": 0 }))
        .refresh();
    assert_eq!(
        column(
            &capped(&project, VERIFY).exits(1).json()["failures"],
            "code"
        ),
        ["invalid_input"]
    );
}

#[test]
fn yaml_aliases_cannot_multiply_a_contract() {
    let levels = (1..12).map(|level| {
        format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{}, ", level - 1).repeat(9)
        )
    });
    let project = Project::new();
    project.write(
        "c.yaml",
        format!("a0: &a0 [x]\n{}", levels.collect::<String>()),
    );
    capped(&project, "handoff validate --kind contract c.yaml")
        .exits(1)
        .says("aliases that repeat more than the limit");
}
