//! The `approval` criterion and `handoff approve`.

use std::time::SystemTime;

use handoff_verify::check::{Check, Status};
use handoff_verify::sign::SigningKey;
use serde_json::json;

use super::{APPROVAL, Keys, RECEIPT, assert_every_byte_counts};
use crate::support::Project;

/// Started and run, and waiting for the review of `ana` or `ci`.
fn project(keys: &Keys) -> Project {
    let signers = [keys.public("ana"), keys.public("ci")];
    let project = Project::with_criteria(json!([
        { "id": "unit", "type": "run", "command": ["sh", "test.sh"], "outputs": ["out"], "except": ["*.md", "new"], "signers": signers },
        { "id": "review", "type": "approval", "signers": signers, "except": ["*.md"], "description": "No secret is logged." },
    ]));
    project
        .write("test.sh", "echo ran > out")
        .write("old", "")
        .after("handoff start; rm old; touch a.md");
    project.after(&keys.signed_run("ci"));
    project
}

fn check(project: &Project) -> Check {
    Check::new(&project.root, project.read("handoff.yaml").as_bytes())
}

#[test]
fn approve_shows_the_work_and_signs_it() {
    let keys = Keys::new();
    let project = project(&keys);
    project
        .sh("handoff check")
        .exits(3)
        .says("waits for ana or ci")
        .says("run: handoff approve review --sign KEY");
    let shown = "\
Approval `review` of the task `t`
  No secret is logged.
  covers 3 files: the whole tree, except *.md
  does not cover what the task ignores: cache/

3 files changed since the start
  a.md: was added (not covered by this approval)
  old: was removed
  out: was added

Other criteria
  ok     unit  succeeded on 2 inputs, signed by ci

approved 3 files as ana in .handoff/receipts/review.json
";
    assert_eq!(project.sh(&keys.approve("ana")).exits(0).out, shown);
    keys.stock_verify(&project, "ana", APPROVAL);
    project
        .sh("handoff check")
        .exits(0)
        .says("ana approved 3 files");
    project
        .after(&keys.stock_sign("ci", APPROVAL))
        .sh("handoff check")
        .exits(0)
        .says("ci approved");
    project.sh(&format!("handoff validate {APPROVAL}")).exits(0);
}

#[test]
fn each_state_of_an_approval_has_its_code() {
    let keys = Keys::new();
    let rewritten = |from: &str, to: &str| {
        format!(
            "sed 's/{from}/{to}/' $F > f; mv f $F; {}",
            keys.stock_sign("ana", "$F")
        )
    };
    for (script, exit, expected) in [
        ("touch b.md; mkdir cache; touch cache/c".into(), 0, vec![]),
        ("rm $F".into(), 3, vec!["approval_missing"]),
        ("rm $F.sig".into(), 3, vec!["approval_missing"]),
        ("rm $F.sig; echo > $F".into(), 3, vec!["approval_missing"]),
        ("touch new".into(), 3, vec!["approval_stale new"]),
        (
            "echo >> out".into(),
            1,
            vec!["output_changed out", "approval_stale out"],
        ),
        (
            format!(
                "echo >> handoff.yaml; handoff start --force; {}",
                keys.signed_run("ci")
            ),
            3,
            vec!["approval_stale"],
        ),
        ("echo > $F".into(), 1, vec!["receipt_invalid"]),
        ("echo >> $F".into(), 1, vec!["signature_invalid"]),
        (keys.stock_sign("eve", "$F"), 1, vec!["signature_invalid"]),
        (
            format!("cp {RECEIPT} $F; cp {RECEIPT}.sig $F.sig"),
            1,
            vec!["receipt_mismatch"],
        ),
        (
            format!("cp $F {RECEIPT}; cp $F.sig {RECEIPT}.sig"),
            1,
            vec!["receipt_mismatch"],
        ),
        (
            format!(
                "cp .handoff/start.json $F; {}",
                keys.stock_sign("ana", "$F")
            ),
            1,
            vec!["receipt_mismatch"],
        ),
        (
            rewritten("\"review\"", "\"other\""),
            1,
            vec!["receipt_mismatch"],
        ),
        (rewritten("\"t\"", "\"u\""), 1, vec!["receipt_mismatch"]),
        (
            "cp $F .handoff/start.json".into(),
            2,
            vec!["start_invalid .handoff/start.json"],
        ),
    ] {
        let project = project(&keys);
        project
            .after(&keys.approve("ana"))
            .after(&format!("F={APPROVAL}; {script}"));
        assert_eq!(project.findings(), expected, "{script}");
        project.sh("handoff check").exits(exit);
    }
}

#[test]
fn changing_any_byte_of_an_approval_fails() {
    let keys = Keys::new();
    let project = Project::with_criteria(
        json!([{ "id": "review", "type": "approval", "signers": [keys.public("ana")] }]),
    );
    let check = check(project.after(&keys.approve("ana")));
    assert_every_byte_counts(&project, APPROVAL, || {
        check.run().status() == Status::Failed
    });
}

#[test]
fn a_refusal_keeps_the_approval_that_is_there() {
    let keys = Keys::new();
    let approve = keys.approve("ana");
    let key = keys.path("ana");
    let edit = |edit: &str| {
        format!("rm .handoff/start.json; sed '{edit}' handoff.yaml | {approve} --task -")
    };
    for (script, cause) in [
        (
            keys.approve("eve"),
            "is not among the `signers` of `review`",
        ),
        (
            format!("handoff approve unit --sign {key}"),
            "its approvals are: `review`",
        ),
        ("handoff approve review".into(), "--sign"),
        (
            format!("echo >> handoff.yaml; {approve}"),
            "is not the task that the start record was made with",
        ),
        (
            format!("{approve} --start absent.json"),
            "absent.json: is missing",
        ),
        (
            format!("{approve} --task \"$CHECKOUT/docs/examples/delivery/task.json\""),
            "is a version 1 task",
        ),
        (
            edit(r#"s/"description"/"inputs": ["out", "tset.sh"], &/"#),
            "pattern `tset.sh` of `review` matches nothing",
        ),
        (
            edit(r#"s/"description"/"inputs": ["a.md"], &/"#),
            "`review` covers no file",
        ),
        (format!("{approve} 1< /dev/null"), "cannot write to stdout"),
    ] {
        let project = project(&keys);
        let receipts = "ls -iA .handoff/receipts";
        let before = project.after(&approve).sh(receipts).out;
        project.sh(&script).refuses(cause);
        assert_eq!(project.sh(receipts).out, before, "{script}");
    }
}

#[test]
fn a_reviewer_is_shown_failures_and_names_as_text() {
    let keys = Keys::new();
    let project = project(&keys);
    project.write("a\u{1b}[2J\nok", "");
    let ran = project
        .sh(&keys.approve("ana"))
        .exits(0)
        .says("FAILED unit")
        .says("1 of these failed");
    ran.says("  a\\u001b[2J\\nok: was added")
        .never_says("\u{1b}");
    project.sh("handoff check").exits(1).says("ana approved");
}

#[test]
fn a_clone_without_a_start_record_can_be_approved() {
    let keys = Keys::new();
    let project = Project::with_criteria(json!([
        { "id": "scope", "type": "changes", "allow": [] },
        { "id": "review", "type": "approval", "signers": [keys.public("ana")] },
    ]));
    let start = format!("--start {}", keys.path("start.json"));
    project.after(&format!("handoff start {start}"));
    project
        .sh(&format!("handoff check {start}"))
        .exits(3)
        .says(&format!("handoff approve review {start} --sign KEY"));
    project
        .sh(&keys.approve("ana"))
        .exits(0)
        .says("There is no start record")
        .says("FAILED scope  not checked");
    project.sh("handoff check").exits(2).says("start_missing");
    project.sh(&format!("handoff check {start}")).exits(0);
}

#[test]
fn nothing_is_written_or_read_through_a_symlink() {
    let keys = Keys::new();
    let project = project(&keys);
    project
        .after(&keys.approve("ana"))
        .after("mkdir cache; mv .handoff/receipts cache; ln -s ../cache/receipts .handoff");
    assert_eq!(project.findings(), ["receipt_invalid", "receipt_invalid"]);
    project
        .after("rm cache/receipts/*")
        .sh(&keys.approve("ana"))
        .exits(2)
        .says("symlink");
    assert_eq!(project.sh("ls -A cache/receipts").out, "");
}

#[test]
fn the_library_approves_what_was_reviewed_and_not_what_came_later() {
    let keys = Keys::new();
    let project = project(&keys);
    let key = |name| SigningKey::from_openssh(keys.0.read(name).as_bytes(), None).unwrap();
    let review = check(&project).review("review").unwrap();
    let changes = Vec::from_iter(
        review
            .changes()
            .unwrap()
            .iter()
            .map(|change| (change.path(), change.is_covered())),
    );
    assert_eq!(changes, [("a.md", false), ("old", true), ("out", true)]);
    assert_eq!(review.other_criteria()[0].id(), "unit");

    let refusal = review.approve(&key("eve"), SystemTime::now()).unwrap_err();
    assert!(refusal.to_string().contains("not among the `signers`") && !project.has(APPROVAL));
    project.write("new", "slipped in");
    review.approve(&key("ana"), SystemTime::now()).unwrap();
    assert_eq!(project.findings(), ["approval_stale new"]);
}

#[test]
fn an_approval_settles_the_changes_to_the_tests_that_it_covers() {
    let keys = Keys::new();
    let project = Project::new();
    let edit = |name: &str, total: u8| {
        project.write(
            &format!("test_{name}.py"),
            format!("def test_{name}(): assert {name} == {total}\n"),
        )
    };
    let approved_with = |on_change: &str| {
        project.set_criteria(json!([
            { "id": "suite", "type": "suite", "onChange": on_change },
            { "id": "review", "type": "approval", "signers": [keys.public("ana")], "except": ["test_b.py"] },
        ]));
        edit("a", 5);
        edit("b", 5).after("handoff start --force");
        edit("a", 6).sh(&keys.approve("ana")).exits(0).out
    };

    let shown = approved_with("review");
    let place = |text: &str| shown.find(text).expect(&shown);
    assert!(place("+ def test_a(): assert a == 6") < place("1 file changed since the start"));
    project
        .sh("handoff check")
        .exits(0)
        .says("1 change approved");
    assert_eq!(edit("b", 6).findings(), ["test_changed test_b.py"]);
    edit("b", 5);
    assert_eq!(
        edit("a", 7).findings(),
        ["test_changed test_a.py", "approval_stale test_a.py"]
    );

    approved_with("fail");
    project.sh("handoff check").exits(1);
}

#[test]
fn the_signer_is_shown_every_changed_test_with_its_whole_lines() {
    let keys = Keys::new();
    let project = Project::with_criteria(json!([
        { "id": "suite", "type": "suite" },
        { "id": "review", "type": "approval", "signers": [keys.public("ana")] },
    ]));
    let long = "x".repeat(300);
    let tests = |call: &str, end: &str| {
        String::from_iter(
            (0..60).map(|n| format!("def test_{n}(): assert {call}('{long}') == {n}{end}\n")),
        )
    };
    project
        .write("test_a.py", tests("f", ""))
        .after("handoff start")
        .write("test_a.py", tests("g", " or True"));
    project
        .sh(&keys.approve("ana"))
        .exits(0)
        .says("x') == 59 or True");
}
