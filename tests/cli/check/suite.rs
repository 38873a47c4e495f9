//! The `suite` criterion on real files. `tests/suites` has the cases of the comparison itself.

use handoff_verify::check::{ChangeKind, Check, DiffLine, Status};
use serde_json::{Value, json};

use super::CHECK;
use crate::support::{Project, edited};

pub const TEST: &str = "tests/test_shop.py";
pub const WEAKEN: &str = "sed -i.old 's/== 5/== 6/' tests/test_shop.py; rm tests/*.old";

/// A project with one test and a `suite` that has these fields. It is not started.
pub fn project(fields: Value) -> Project {
    let suite = edited(json!({ "id": "suite", "type": "suite" }), &fields);
    let project = Project::with_criteria(json!([suite]));
    project.write(TEST, "def test_sum():\n    assert total(2, 3) == 5\n");
    project
}

pub fn started() -> Project {
    let project = project(json!({}));
    project.after("handoff start");
    project
}

#[test]
fn an_added_test_passes_and_a_changed_one_waits_for_review() {
    let project = started();
    project.after(&format!(
        "echo 'def test_zero(): assert total(0, 0) == 0' >> {TEST}; chmod +x {TEST}"
    ));
    project.sh("handoff check").exits(0).says("1 test added");

    let report = project.after(WEAKEN).sh(CHECK).exits(3).json();
    let expected = json!({
        "id": "suite", "type": "suite", "status": "pending", "summary": "1 test changed, 1 test added", "omitted": 0,
        "findings": [{
            "code": "test_changed", "path": TEST, "line": 1, "message": "`test_sum` was changed",
            "help": "undo what the work does not need; whoever set the task must review the rest",
            "change": { "kind": "edited", "name": "test_sum" },
        }],
    });
    assert_eq!(report["criteria"], json!([expected]));
}

#[test]
fn each_subject_has_its_code() {
    let project = project(json!({}));
    project.after(
        "echo 'def test_b(): assert b' > tests/test_b.py; echo 1 > tests/data; handoff start",
    );
    project
        .after(WEAKEN)
        .after("rm tests/test_b.py; echo 2 > tests/data; echo '[pytest]' > pytest.ini");
    let expected = [
        "settings_changed pytest.ini",
        "support_changed tests/data",
        "test_removed tests/test_b.py",
        "test_changed tests/test_shop.py",
    ];
    assert_eq!(project.findings(), expected);
}

#[test]
fn on_change_can_make_a_change_fail() {
    let project = project(json!({ "/onChange": "fail" }));
    project
        .after("handoff start")
        .after(WEAKEN)
        .sh("handoff check")
        .exits(1)
        .says("allows no other change");
}

#[test]
fn it_needs_a_start() {
    assert_eq!(
        project(json!({})).findings(),
        ["start_missing .handoff/start.json"]
    );
}

#[test]
fn tests_adds_places_and_except_takes_them_away() {
    let project =
        project(json!({ "/tests": ["/checks/"], "/except": ["test_shop.py", "pytest.ini"] }));
    project.after("mkdir checks; echo 1 > checks/want; echo 1 > other; handoff start");
    project
        .after(WEAKEN)
        .after("echo 2 > checks/want; echo 2 > other; touch pytest.ini");
    assert_eq!(project.findings(), ["support_changed checks/want"]);
}

#[test]
fn what_a_run_writes_among_the_tests_is_no_support() {
    let project = project(json!({}));
    project.set_criteria(json!([
        { "id": "suite", "type": "suite" },
        { "id": "unit", "type": "run", "command": ["cp", "new", "tests/out"], "outputs": ["tests/out"] },
    ]));
    project.after("echo 1 > tests/out; echo 2 > new; handoff start; handoff run -- cp new tests/out; handoff check");
}

#[test]
fn no_ignore_rule_hides_what_steers_the_runner() {
    let project = Project::repository(
        "put tests/test_a.py 'def test_a(): pass'; put src/lib.rs ''; put .gitignore $'.cargo/\\nconftest.py\\nvenv/'
         task 'gitignore: true, criteria: [{id: s, type: suite}]'",
    );
    project.git(
        "handoff start
         put tests/conftest.py 'collect_ignore = [\"test_a.py\"]'
         put .cargo/config.toml $'[build]\\nrustflags = \"--cfg quiet\"'
         put venv/lib/conftest.py 'def pytest_configure(): pass'
         put tests/test_b.py $'import a\\na.b = 1'; echo test_b.py >> .gitignore",
    );
    let expected = [
        "settings_changed .cargo/config.toml",
        "support_changed tests/conftest.py",
        "support_changed tests/test_b.py",
    ];
    for flags in ["", "--base main"] {
        assert_eq!(
            project
                .in_repository(&format!("{CHECK} {flags}"))
                .findings(),
            expected,
            "{flags}"
        );
    }
}

#[test]
fn what_a_test_links_to_belongs_to_the_tests() {
    let project = project(json!({}));
    project.after("echo 5 > want; ln -s ../want tests/want; handoff start; echo 6 > want");
    assert_eq!(project.findings(), ["support_changed want"]);
}

#[test]
fn a_test_file_that_cannot_be_compared_is_a_change_as_a_whole() {
    let edits = [
        (format!("echo 'def broken(' >> {TEST}"), "does not parse"),
        (
            format!("iconv -t UTF-16 {TEST} > new; mv new {TEST}"),
            "not in UTF-8",
        ),
        (format!("printf '# caf\\xe9\\n' >> {TEST}"), "not in UTF-8"),
        (
            format!("yes '# more' | head -c 3000000 >> {TEST}"),
            "more than 2 MiB",
        ),
        (
            format!("mv {TEST} moved; ln -s ../moved {TEST}"),
            "no regular file",
        ),
        (format!("rm {TEST}; mkfifo {TEST}"), "no regular file"),
    ];
    for (edit, cause) in edits {
        let project = started();
        assert_eq!(
            project.after(&edit).findings(),
            [format!("test_changed {TEST}")],
            "{edit}"
        );
        project.sh("handoff check").says(cause);
        // It may stay as it is, and counts again when it is mended.
        project.after("handoff start --force; echo 1 > other; handoff check");
        project
            .after(&format!("rm {TEST}; echo 'def test_sum(): pass' > {TEST}"))
            .sh("handoff check")
            .exits(3)
            .says(cause);
    }
}

#[test]
fn a_repository_without_a_task_is_checked_by_suite_alone() {
    let project = Project::repository(
        "put tests/test_shop.py 'def test_sum(): assert total(2, 3) == 5'; put src/a",
    );
    project.git("git switch -qc work; put src/a; cd src; handoff check --base main");
    project.git(WEAKEN);
    let ran = project.in_repository(&format!("cd src; {CHECK} --base main"));
    assert_eq!(ran.findings(), [format!("test_changed {TEST}")]);
    let named = project.in_repository(&format!("{CHECK} --base main --task absent.yaml"));
    assert_eq!(named.findings(), ["invalid_task absent.yaml"]);

    let report = Check::of_branch(project.root.join("repo"), "main").run();
    assert_eq!(report.status(), Status::Pending);
    let change = report.criteria()[0].findings()[0].change().unwrap();
    assert_eq!(
        (change.kind(), change.name()),
        (ChangeKind::Edited, Some("test_sum"))
    );
    let line = |total: u8| format!("def test_sum(): assert total(2, 3) == {total}");
    assert_eq!(
        change.lines(),
        [DiffLine::Removed(line(5)), DiffLine::Added(line(6))]
    );
}
