//! `handoff start`, and what becomes of a record that is missing, damaged or not in its place.

use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::json;

use super::{CHECK, findings};
use crate::support::{BINARY, Project};

const START: &str = ".handoff/start.json";
const RECEIPT: &str = ".handoff/receipts/r.json";

fn project() -> Project {
    let project = Project::new();
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": [
        { "id": "c", "type": "changes", "allow": [] },
        { "id": "r", "type": "run", "command": ["true"] },
    ] });
    project
        .put("work/handoff.yaml", &task)
        .after("cd work; echo 1 | tee a > b; ln -s \"$PWD/a\" link");
    project
}

fn finds(project: &Project, flags: &str) -> Vec<String> {
    findings(&project.sh(&format!("cd work; {CHECK} {flags}")).json())
}

#[test]
fn records_are_valid_follow_the_umask_and_travel_with_the_tree() {
    let project = project();
    project.after("cd work; umask 027; handoff start; handoff run -- true; cp -RP . ../copy; rm a");
    project
        .sh(&format!("cd copy; handoff validate {START} {RECEIPT}"))
        .exits(0);
    project
        .sh(&format!(
            "cd work; ls -l {START} {RECEIPT} | cut -c-10 | uniq"
        ))
        .says("-rw-r-----\n")
        .never_says("\n-");
    assert_eq!(project.read("work/.handoff/.gitignore"), "*\n");
    let record = project.read(&format!("work/{START}"));
    assert!(!record.contains(project.root.to_str().unwrap()), "{record}");
    assert_eq!(
        record
            .lines()
            .filter(|line| line.contains("\"path\""))
            .count(),
        4
    );
    project
        .sh("ln -s copy alias; handoff check --root alias")
        .exits(0);
}

#[test]
fn a_start_is_not_replaced_or_misplaced_by_accident() {
    let project = project();
    project
        .sh("cd work; handoff start --start inside.json")
        .refuses("is inside the tree");
    project
        .sh("ln -s work alias; handoff start --root work --start alias/inside.json")
        .refuses("is inside the tree");
    project
        .sh("cd work; handoff start --start .handoff/../inside.json")
        .refuses("is inside the tree");
    project
        .sh("cd work; handoff start --start ../gone/s.json")
        .refuses("its directory is missing");
    project
        .sh("mkfifo pipe; cd work; handoff start --force --start ../pipe")
        .refuses("is not a regular file");
    project.after("cd work; handoff start --start ../outside.json");
    assert!(!project.has("work/.handoff") && !project.has("work/inside.json"));

    project.after("cd work; handoff start --start .handoff/first/s.json; handoff start; touch new");
    project
        .sh("cd work; handoff start")
        .refuses("already exists");
    project.after("cd work; handoff start --force; handoff run -- true");
    assert_eq!(finds(&project, ""), [""; 0]);
    for record in [
        "../outside.json",
        ".handoff/first/s.json",
        "<(cat ../outside.json)",
    ] {
        assert_eq!(
            finds(&project, &format!("--start {record}")),
            ["change_not_allowed new"]
        );
    }
    assert_eq!(
        finds(&project, "--start ../absent.json"),
        ["start_missing ../absent.json"]
    );
}

#[test]
fn a_keep_pattern_that_protects_nothing_is_refused() {
    let project = Project::with_criteria(
        json!([{ "id": "c", "type": "changes", "keep": ["/tests/", "/test/", "b.py"] }]),
    );
    let ran = project
        .after("mkdir tests cache; touch tests/a cache/b.py")
        .sh("handoff start");
    ran.refuses("`/test/` of `c` matches nothing")
        .says("`b.py`")
        .never_says("`/tests/`");
    assert!(!project.has(".handoff"));
}

#[test]
fn a_damaged_record_is_named_with_its_cause() {
    for (damage, cause) in [
        ("head -c 300 $r > cut; mv cut $r", "ends too early"),
        (": > $r", "ends too early"),
        ("echo '[]' > $r", "where an object or a list belongs"),
        ("echo '{}' > $r", "is missing"),
        ("echo '{}' >> $r", "is not JSON"),
        (
            "sed -i.bak 's/\"path\":\"b\"/\"path\":\"a\"/' $r",
            "/entries/1/path: does not come after",
        ),
        (
            "sed -i.bak 's/\"path\":\"a\"/\"path\":\"..\\/a\"/' $r",
            "/entries/0/path: must be a path from the root",
        ),
        (
            "sed -i.bak 's/\"type\":\"file\"/\"type\":\"special\"/' $r",
            "/entries/0/sha256: is not allowed",
        ),
        (
            "sed -i.bak 's/\"kind\"/\"entries\": [], \"kind\"/' $r",
            "repeats a key",
        ),
        ("printf '\\377\\376{\\0' > $r", "is not UTF-8"),
        (
            "{ printf '{\"a\": \"'; head -c 76000000 /dev/zero | tr '\\0' x; } > $r",
            "more than 75497472 bytes",
        ),
        (
            "dd if=/dev/null of=$r bs=1 seek=10000000000 2> /dev/null",
            "larger than the limit",
        ),
        ("rm $r; mkfifo $r", "is not a regular file"),
        ("mv $r ../moved; ln -s \"$PWD/../moved\" $r", "is a symlink"),
    ] {
        for (record, exit, code) in [(START, 2, "start_invalid"), (RECEIPT, 1, "receipt_invalid")] {
            let project = project();
            project.after(&format!(
                "cd work; handoff start; handoff run -- true; r={record}; {damage}"
            ));
            project
                .sh("cd work; handoff check")
                .exits(exit)
                .says(code)
                .says(cause);
        }
    }
}

#[test]
fn a_record_may_be_saved_in_another_layout_but_not_in_anothers_place() {
    let project = project();
    project.after("cd work; handoff start; handoff run -- true");
    let name = format!("work/{START}");
    project.write(
        &name,
        format!("\u{feff}{:#}", project.json(&name)).replace('\n', "\r\n"),
    );
    assert_eq!(finds(&project, ""), [""; 0]);
    assert_eq!(
        finds(&project, &format!("--start {RECEIPT}")),
        [format!("start_invalid {RECEIPT}")]
    );
    assert_eq!(
        finds(project.after(&format!("cd work; cp {START} {RECEIPT}")), ""),
        ["receipt_mismatch"]
    );
    assert_eq!(
        finds(project.after("rm -r work/.handoff"), ""),
        [format!("start_missing {START}")]
    );
}

#[test]
fn nothing_is_read_or_written_through_a_symlink() {
    for link in [".handoff", ".handoff/receipts"] {
        let project = project();
        project.after(&format!(
            "cd work; handoff start; handoff run -- true; mv {link} ../away; ln -s \
             \"$PWD/../away\" {link}"
        ));
        let before = project.sh("ls -liR away").out;
        project
            .sh("cd work; handoff run -- true")
            .exits(125)
            .says("symlink");
        project
            .sh("cd work; handoff check")
            .says("symlink")
            .never_says("completed");
        assert_eq!(
            project.sh("cd work; handoff start --force").code == Some(2),
            link == ".handoff"
        );
        assert_eq!(project.sh("ls -liR away").out, before);
    }
}

#[test]
fn the_task_and_its_schema_files_must_be_those_of_the_start() {
    let data = json!({ "id": "d", "type": "data", "path": "m.json", "assertions": [{ "schemaFile": "cache/s.json" }] });
    for criteria in [
        json!([data]),
        json!([data, { "id": "c", "type": "changes", "deny": ["x"] }]),
    ] {
        let project = Project::with_criteria(criteria);
        project
            .write("m.json", "1")
            .write("cache/s.json", "{\"minimum\": 2}")
            .after("handoff start");
        assert_eq!(project.findings(), ["assertion_failed m.json"]);
        assert_eq!(
            project.write("cache/s.json", "{}").findings(),
            ["task_changed cache/s.json"]
        );
        assert_eq!(
            project.after("echo >> handoff.yaml").findings(),
            ["task_changed handoff.yaml"]
        );
    }
    // A task of version 1 does not get around it.
    let project = Project::delivery();
    project.set_criteria(json!([{ "id": "f", "type": "file", "path": "absent" }]));
    assert_eq!(
        project
            .after("handoff start; cp task.json handoff.yaml")
            .findings(),
        ["task_changed handoff.yaml"]
    );
    assert_eq!(project.after("handoff start --force").findings(), [""; 0]);
}

#[test]
fn a_kill_leaves_a_whole_record_or_none() {
    let project = project();
    project.after("cd work; touch f{1..300}");
    for (arguments, record) in [
        (&["start", "--force"][..], START),
        (&["run", "--", "true"], RECEIPT),
    ] {
        let record = format!("work/{record}");
        // Later and later, until one gets through.
        for round in 0.. {
            let mut command = Command::new(BINARY);
            let mut child = command
                .args(arguments)
                .current_dir(project.root.join("work"))
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            std::thread::sleep(Duration::from_micros(round * round * 100));
            child.kill().unwrap();
            let has_finished = child.wait().unwrap().success();
            if has_finished || project.has(&record) {
                assert_eq!(
                    project.json(&record)["entries"].as_array().unwrap().len(),
                    304
                );
            }
            assert!(round < 150, "no run ever finished");
            if has_finished {
                break;
            }
        }
    }
}

#[test]
fn a_full_disk_keeps_the_old_start() {
    let project = project();
    let before = project
        .after("cd work; handoff start; touch f{1..100}")
        .read(&format!("work/{START}"));
    project
        .sh("cd work; ulimit -f 2; handoff start --force")
        .refuses("cannot be written");
    assert_eq!(project.read(&format!("work/{START}")), before);
    assert_eq!(
        project.sh("ls -A work/.handoff").out,
        ".gitignore\nstart.json\n"
    );
}

#[test]
fn start_keeps_the_task_and_warns_of_a_schema_that_could_never_be_used() {
    let assertions = json!([{ "schemaFile": "absent.json" }, { "schemaFile": "bad.json" }, { "schemaFile": "good.json" }]);
    let project = Project::with_criteria(
        json!([{ "id": "d", "type": "data", "path": "m", "assertions": assertions }]),
    );
    let ran = project
        .write("bad.json", "{\"type\": 1}")
        .write("good.json", "{}")
        .sh("handoff start")
        .exits(0);
    ran.says("absent.json: warning: is missing")
        .says("bad.json:1:10: warning: /type")
        .never_says("good.json");
    project
        .sh("mkdir w; handoff start --root w --task handoff.yaml --start handoff.yaml --force")
        .refuses("is the task itself");
}
