//! `handoff task` and `handoff receipt`

use fastrand::Rng;
use serde_json::json;

use crate::support::{Project, column};

const TASK: &str = "handoff task --artifact-root out --task-id t";
const RECEIPT: &str = "handoff receipt --task-id t --tool tally --tool-version 1.0";
const VERIFY: &str = "handoff verify --artifact-root \"$PWD/out\" --input-json task.json";

/// Files under out/, whose names and contents often repeat.
fn tree(project: &Project, random: &mut Rng) -> Vec<String> {
    let long = "n".repeat(90);
    let folders = ["", "", "a/", "a/b/", "a b/", "a-b/", &format!("{long}/")];
    let files = [
        "x.txt",
        "x txt",
        "x-txt",
        "9",
        "data.json",
        &format!("{long}.1"),
        &format!("{long}.2"),
    ];
    let name = |_| {
        format!(
            "out/{}{}",
            folders[random.usize(..folders.len())],
            files[random.usize(..files.len())]
        )
    };
    let mut names: Vec<_> = (0..8)
        .map(name)
        .chain(["out/first".into(), "out/second".into()])
        .collect();
    names.sort();
    names.dedup();
    random.shuffle(&mut names);
    for name in &names {
        project.write(
            name,
            Vec::from_iter((0..random.usize(..3)).map(|_| random.u8(..2))),
        );
    }
    names
}

fn completes_until_any_file_changes(project: &Project, names: &[String], random: &mut Rng) {
    project.sh(VERIFY).exits(0);
    for name in names {
        let before = project.read(name);
        project.corrupt(name, random);
        assert_ne!(project.sh(VERIFY).json()["status"], "completed", "{name}");
        project.write(name, before);
    }
}

#[test]
fn any_tree_that_task_accepts_verifies_until_a_byte_changes() {
    for seed in 0..12 {
        let project = Project::new();
        let mut random = Rng::with_seed(seed);
        let names = tree(&project, &mut random);
        project
            .sh(&format!("{TASK} > task.json"))
            .exits(0)
            .is_silent();
        completes_until_any_file_changes(&project, &names, &mut random);
    }
}

#[test]
fn any_receipt_verifies_with_its_task_until_a_byte_changes() {
    for seed in 100..112 {
        let project = Project::new();
        let mut random = Rng::with_seed(seed);
        let mut names = tree(&project, &mut random);
        let results = [
            json!({ "rows": 3 }),
            json!({ "a/b~": null, "": [1.5] }),
            json!({ "big": { "text": "x".repeat(2000), "n": 1 } }),
        ];
        project.put("result.json", &results[random.usize(..3)]);
        let outputs = names[1..random.usize(2..=names.len())].join("' '");
        let receipt = format!(
            "{RECEIPT} --input '{}' --output '{outputs}' --result result.json > out/r.json",
            names[0]
        );
        project
            .sh(&format!(
                "{receipt} && {TASK} --receipt out/r.json > task.json"
            ))
            .exits(0);
        assert_eq!(
            column(&project.json("task.json")["criteria"], "type").last(),
            Some(&"tool_receipt")
        );
        names.push("out/r.json".into());
        completes_until_any_file_changes(&project, &names, &mut random);
    }
}

#[test]
fn paths_are_taken_as_people_type_them_and_give_the_same_task() {
    let project = Project::new();
    project
        .write("out/b.txt", "b")
        .write("out/sub/a.txt", "a")
        .write("out/sub/b.txt", "");
    let expected = project.sh(TASK).exits(0).out;
    assert_eq!(
        column(
            &expected.parse::<serde_json::Value>().unwrap()["artifacts"],
            "id"
        ),
        ["b.txt", "a.txt", "sub-b.txt"]
    );
    for script in [
        "handoff task --task-id t --artifact-root ./out/ sub/ b.txt",
        "handoff task --task-id t --artifact-root \"$PWD/out\" ./out/sub out/b.txt out/sub/a.txt",
        "cd out/sub; handoff task --task-id t --artifact-root .. ..",
    ] {
        assert_eq!(project.sh(script).exits(0).out, expected, "{script}");
    }
    project
        .sh(&format!("{TASK} > out/task.json"))
        .exits(0)
        .says("left out out/task.json");
    assert_eq!(project.read("out/task.json"), expected);
}

#[test]
fn every_file_that_cannot_be_carried_is_named_and_none_is_left_out_silently() {
    let project = Project::new();
    project
        .write("out/ok", "")
        .write("out/pkg/__init__.py", "")
        .write("out/.env", "")
        .write("out/big", vec![0; (8 << 20) + 1]);
    let ran = project
        .sh(&format!("ln -s ok out/link; mkfifo out/pipe; {TASK}"))
        .refuses("out/pkg/__init__.py: is not a portable");
    ran.says("out/.env")
        .says("out/big: is larger")
        .says("out/link: is a symlink")
        .says("out/pipe: is not a regular");
    let ran = project
        .sh(&format!(
            "{TASK} --exclude '.*' --exclude pkg/ --exclude '{{big,link,pipe}}'"
        ))
        .exits(0);
    assert_eq!(ran.err.matches("left out").count(), 5, "{}", ran.err);
    project
        .sh(&format!(
            "rm -r out; mkdir out; touch out/{{101..166}}; {TASK}"
        ))
        .refuses("out/165")
        .says("out/166");
}

#[test]
fn the_other_criteria_have_flags() {
    let project = Project::new();
    project.write("out/a.json", "{\"n\": -3, \"s\": \"ok\"}");
    project
        .sh(&format!(
            "{TASK} --equals a.json /n -3 --equals out/a.json /s '\"ok\"' > task.json && {VERIFY}"
        ))
        .exits(0);
    project
        .sh(&format!(
            "{TASK} --equals a.json /n 4 > task.json && {VERIFY}"
        ))
        .exits(1)
        .says("this task fails now");
    project
        .sh(&format!("{TASK} --review browser > task.json && {VERIFY}"))
        .exits(1)
        .says("missing_capability");
}

#[test]
fn refresh_changes_only_sizes_and_digests_and_says_which() {
    let project = Project::delivery();
    let before = project.read("task.json");
    let refresh = "handoff task --artifact-root . --refresh task.json";
    project.sh(refresh).exits(0).says("nothing changed");
    let ran = project
        .write("out/report.md", "new")
        .sh(refresh)
        .exits(0)
        .says("out/report.md changed: 137 -> 3 bytes");
    let after = project.read("task.json");
    assert_eq!(ran.says("`tally-ran` fails now").out, after);
    assert_eq!(
        before
            .lines()
            .zip(after.lines())
            .filter(|(old, new)| old != new)
            .count(),
        2
    );
    project
        .sh(&format!("rm orders.csv; {refresh}"))
        .refuses("orders.csv: is missing");
    assert_eq!(project.read("task.json"), after);
}

#[test]
fn an_output_may_be_given_its_id() {
    let project = Project::new();
    project
        .write("out/in", "i")
        .write("out/a=b", "o")
        .write("out/c", "c")
        .write("result", "{\"n\": 1}");
    project
        .sh(&format!(
            "{RECEIPT} --input out/in --output main=out/c --result - < result > out/r.json"
        ))
        .exits(0);
    project
        .sh(&format!(
            "{TASK} --exclude '*=*' --receipt r.json > task.json && {VERIFY}"
        ))
        .exits(0);
    assert_eq!(
        column(&project.json("task.json")["artifacts"], "id"),
        ["main", "in", "r.json"]
    );
    project
        .sh(&format!(
            "{RECEIPT} --input out/in --output out/a=b --result result"
        ))
        .exits(0)
        .says("\"a-b\"");
}

#[test]
fn an_error_names_the_flag_or_the_file() {
    let project = Project::new();
    project
        .write("out/in", "i")
        .write("out/a.json", "{\"n\": 1}")
        .write("outside", "[]");
    let receipt = format!("{RECEIPT} --input out/in --output out/a.json");
    for (script, reason) in [
        (
            "handoff task --artifact-root out --task-id 'a b'".into(),
            "--task-id: must be ASCII",
        ),
        (
            "handoff task --artifact-root absent --task-id t".into(),
            "absent: cannot be read",
        ),
        (format!("{TASK} outside"), "outside: lies outside"),
        (format!("{TASK} --exclude '*'"), "no file to deliver"),
        (format!("{TASK} --equals a.json n 1"), "--equals POINTER"),
        (format!("{TASK} --equals a.json /n ok"), "--equals JSON"),
        (format!("{TASK} --equals in /n 1"), "out/in:1:1"),
        (
            format!("{TASK} --receipt a.json"),
            "out/a.json:1:1: /taskId: is missing",
        ),
        (
            format!("{receipt} --result outside"),
            "outside:1:1: must be a JSON object",
        ),
        (
            format!("{receipt} absent --result out/a.json"),
            "absent: is missing",
        ),
        (
            format!("{receipt} out/in --result out/a.json"),
            "named twice",
        ),
        (
            format!("{receipt} --result out/a.json --invocation-id ''"),
            "--invocation-id",
        ),
        (
            format!(
                "{receipt} --result out/a.json > out/r.json; echo >> out/in; {TASK} --receipt \
                 r.json"
            ),
            "/inputSha256",
        ),
    ] {
        project.sh(&script).refuses(reason);
    }
}

#[test]
fn an_old_copy_does_not_stand_in_for_a_changed_output() {
    let project = Project::new();
    project
        .write("out/in", "i")
        .write("out/report.md", "good")
        .write("out/backup.md", "good")
        .write("result", "{\"n\": 1}");
    let receipt = format!("{RECEIPT} --input out/in --result result --output out/r* > out/r.json");
    project.sh(&receipt).exits(0);
    project
        .write("out/report.md", "evil")
        .sh(&format!("{TASK} --receipt r.json"))
        .refuses("(found report.md)");
    project
        .sh(&receipt)
        .refuses("out/r.json: is the file that the receipt is being written to");
}

#[test]
fn notes_say_what_became_of_each_path_and_pattern() {
    let project = Project::new();
    project
        .write("out/a.json", "1")
        .write("out/b.log", "")
        .write("a.json", "2");
    project
        .sh(&format!("{TASK} ./a.json"))
        .exits(0)
        .says("took ./a.json from the artifact root, as out/a.json");
    project
        .sh(&format!(
            "{TASK} --exclude '*.json' --equals out/a.json '' 1"
        ))
        .exits(0)
        .says("the exclude patterns matched nothing");
    for pattern in ["/b.log", "$PWD/out/b.log", "out/*.log"] {
        project
            .sh(&format!("{TASK} --exclude \"{pattern}\""))
            .exits(0)
            .says("left out out/b.log");
    }
    project
        .sh(&format!("{TASK} x y"))
        .refuses("x: is not found")
        .says("y: is not found");
    project
        .sh("handoff task --artifact-root out --refresh t.json > t.json")
        .refuses("is also stdout");
}

#[test]
fn a_file_that_is_bound_by_its_digest_alone_is_named() {
    let project = Project::new();
    project
        .write("out/in.csv", "1")
        .write("out/a-copy.csv", "1")
        .write("out/o.txt", "2")
        .write("result", "{\"n\": 1}");
    project
        .sh(&format!(
            "{RECEIPT} --input out/in.csv --output out/o.txt --result result > out/r.json"
        ))
        .exits(0);
    let notes = || {
        project
            .sh(&format!("{TASK} --receipt out/r.json"))
            .exits(0)
            .err
    };
    assert_eq!(
        notes(),
        "note: took a-copy.csv as the input of out/r.json, by its digest; the same bytes are in \
         in.csv\n"
    );
    project
        .write("out/in.csv", "changed")
        .sh("mv out/o.txt out/renamed.txt")
        .exits(0);
    assert_eq!(
        notes(),
        "note: took a-copy.csv as the input of out/r.json, by its digest\nnote: took renamed.txt \
         as the output `o.txt` of out/r.json, by its digest\n"
    );
}

#[test]
fn no_task_is_drafted_from_a_receipt_that_lists_an_output_twice() {
    let project = Project::delivery();
    let receipt = project.json("receipt.json");
    let id = receipt["taskId"].as_str().unwrap();
    project
        .edit(
            "receipt.json",
            &json!({ "/outputArtifacts/-": receipt["outputArtifacts"][0] }),
        )
        .sh(&format!(
            "handoff task --artifact-root . --task-id {id} --receipt receipt.json"
        ))
        .refuses("repeats that of output 0");
}
