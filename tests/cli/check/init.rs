//! `handoff init`

use serde_json::json;

use super::{CHECK, RUN_AS_TOLD};
use crate::support::Project;

fn walk_through() -> String {
    format!("set -e; handoff init; handoff start; {RUN_AS_TOLD}; handoff check")
}

#[test]
fn a_fresh_cargo_project_completes_with_nothing_edited() {
    let project = Project::new();
    project
        .sh_with_cargo("cargo init -q --lib --name sum --vcs none")
        .exits(0);
    project.write(
        "tests/sum.rs",
        "#[test]\nfn adds() { assert_eq!(sum::add(1, 2), 3); }\n",
    );
    project
        .sh_with_cargo(&walk_through())
        .exits(0)
        .says("handoff run -- cargo test")
        .says("completed: 2 of 2");
    project
        .write("tests/sum.rs", "#[test]\nfn adds() {}\n")
        .write(".cargo/config.toml", "[alias]\nt = 'check'");
    assert_eq!(
        project.findings()[..2],
        [
            "settings_changed .cargo/config.toml",
            "test_changed tests/sum.rs"
        ]
    );
}

/// The runners are stand-ins that leave what the real ones do, so that the tests need no other
/// toolchain.
#[test]
fn other_projects_complete_leave_nothing_for_git_and_have_their_tests_protected() {
    let pytest = "mkdir -p .pytest_cache; touch .pytest_cache/v .coverage.box.1; echo '<testsuite><testcase \
                  classname=\"test_a\" name=\"test_a\"/></testsuite>' > .handoff/reports/pytest.xml";
    let go = r#"for action in '"pass","Test":"TestA"' '"pass"'; do echo "{\"Package\":\"a\",\"Action\":$action}"; done"#;
    for (files, program, does, protected) in [
        (
            [
                ("pyproject.toml", ""),
                ("test_a.py", "def test_a(): assert 1"),
            ],
            "python",
            pytest,
            ["settings_changed pyproject.toml", "test_changed test_a.py"],
        ),
        (
            [
                ("package.json", r#"{"scripts": {"test": "mocha"}}"#),
                ("test/a.js", "it('a', () => {})"),
            ],
            "npm",
            "mkdir -p node_modules/.cache; touch node_modules/.cache/a; printf 'ok 1 a\\n1..1\\n'",
            ["settings_changed .mocharc.js", "test_changed test/a.js"],
        ),
        (
            [
                ("go.mod", "module a"),
                ("a_test.go", "package a\nfunc TestA(t *testing.T) {}\n"),
            ],
            "go",
            go,
            ["test_changed a_test.go", "test_changed b_test.go"],
        ),
    ] {
        let project = Project::new();
        project.write(&format!("bin/{program}"), format!("#!/bin/sh\n{does}\n"));
        for (path, text) in files {
            project.write(&format!("work/{path}"), text);
        }
        project
            .sh(&format!(
                "chmod +x bin/*; PATH=$PWD/bin:$PATH; cd work; {}",
                walk_through()
            ))
            .exits(0)
            .says("  1 passed\n");
        assert!(project.read("work/handoff.yaml").lines().count() < 20);
        assert_eq!(project.read("work/.handoff/.gitignore"), "*\n");
        let paths = protected.map(|finding| finding.split_once(' ').unwrap().1);
        let edits = format!(
            "cd work; echo '(' | tee {} fix >&2; {CHECK}",
            paths.join(" ")
        );
        let mut found = project.sh(&edits).findings();
        found.retain(|finding| !finding.starts_with("receipt"));
        assert_eq!(found, protected);
    }
}

#[test]
fn any_other_directory_gets_a_plain_task_and_nothing_is_overwritten() {
    for name in ["é x", "123", "true", "a.b"] {
        let project = Project::new();
        project
            .sh(&format!("mkdir '{name}'; cd '{name}'; {}", walk_through()))
            .exits(0)
            .says("no test command was found")
            .says("completed");
    }
    let project = Project::new();
    project
        .write("handoff.yaml", "mine")
        .sh("handoff init")
        .refuses("already exists");
    assert_eq!(project.read("handoff.yaml"), "mine");
}

#[test]
fn the_task_ignores_what_the_gitignore_files_do_and_copies_no_rule() {
    let project = Project::new();
    project.write(
        ".gitignore",
        "\u{feff}# comment\r\n*.log\r\n!keep.log\r\n\r\n/build/  \
         \r\n{a,b}\r\nit's\r\n./never\r\n\\#hash\r\nnull\r\n",
    );
    project
        .write("sub [1]/.gitignore", "/top\nanywhere\nx/y\n!own.log\n")
        .write("build/.gitignore", "!*\n")
        .write("env/.gitignore", "*\n");
    project.after("handoff init; ! grep -e log -e build handoff.yaml");
    let task = project
        .read("handoff.yaml")
        .replace("type: suite", "type: changes\n    allow: []");
    project.write("handoff.yaml", task).after("handoff start");

    let ignored = [
        "a.log",
        "build/a",
        "{a,b}",
        "it's",
        "#hash",
        "null",
        "env/lib/a",
        ".eidolons/.trace/a",
        "sub [1]/top",
        "sub [1]/d/anywhere",
        "sub [1]/x/y",
    ];
    let seen = [
        "a",
        "anywhere",
        "keep.log",
        "never",
        "sub [1]/build/a",
        "sub [1]/d/top",
        "sub [1]/d/x/y",
        "sub [1]/own.log",
    ];
    for path in ignored.iter().chain(&seen) {
        project.put(path, &json!(1));
    }
    assert_eq!(
        project.findings(),
        seen.map(|path| format!("change_not_allowed {path}"))
    );
}

#[test]
fn what_git_ignores_cannot_steer_the_runner_unseen() {
    for (test, script, path) in [
        ("a.test.js", "echo ignore-scripts=true > .npmrc", ".npmrc"),
        ("a.test.js", "echo {} > .mocharc.json", ".mocharc.json"),
        (
            "a.rs",
            "ln -s elsewhere .cargo; git add -f .cargo",
            ".cargo",
        ),
        ("test_a.py", "touch pytest.ini", "pytest.ini"),
    ] {
        let project = Project::repository(&format!("touch {test}; put .gitignore $'.*\\n*.ini'"));
        let ran = project.in_repository(&format!(
            "handoff init >&2; handoff start >&2; {script}; {CHECK}"
        ));
        assert_eq!(ran.findings()[0], format!("settings_changed {path}"));
    }
}

#[test]
fn a_draft_says_if_there_are_no_tests_but_ignored_ones() {
    let project = Project::new();
    project
        .write(".gitignore", "/test/\n*.log\n")
        .write("test/a", "")
        .write("test/.gitignore", "from-an-ignored-folder\n")
        .write("tests/a.log", "");
    project
        .sh("handoff init")
        .says("no test files were found")
        .never_says("handoff run -- ");
    assert!(!project.read("handoff.yaml").contains("ignored-folder"));
    project
        .write("tests/a", "")
        .after("rm handoff.yaml; handoff init; handoff start; echo >> tests/a");
    assert_eq!(project.findings(), ["support_changed tests/a"]);
}

#[test]
fn a_usual_name_for_a_cache_is_not_ignored_if_git_tracks_files_there() {
    let project = Project::repository("mkdir coverage; touch package.json coverage/index.js");
    project.git("handoff init; handoff start");
    let task = project.read("repo/handoff.yaml");
    assert!(
        task.contains("node_modules/") && !task.contains("coverage"),
        "{task}"
    );
}

#[test]
fn the_lists_of_the_template_are_wrapped_and_quoted_plainly() {
    let project = Project::new();
    project.after("touch setup.py package.json Cargo.toml test_a.py; handoff init");
    let task = project.read("handoff.yaml");
    assert!(
        task.contains("'*.egg-info/'") && task.contains("[__pycache__/,"),
        "{task}"
    );
    assert!(task.lines().all(|line| line.len() <= 100), "{task}");
}
