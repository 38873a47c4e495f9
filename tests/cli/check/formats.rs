//! The four formats, and the worker's text in each.

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::CHECK;
use crate::support::{Project, sha256};

fn failing() -> Project {
    let project = Project::with_criteria(json!([
        { "id": "scope", "type": "changes", "allow": ["/j.xml"], "description": "Only the\nreport" },
        { "id": "unit_tests", "type": "tests", "path": "j.xml" },
    ]));
    project
        .after("handoff start")
        .write("j.xml", "<testsuite>\n<testcase/></testsuite>")
        .write("a", "")
        .write("b", "");
    project
}

#[test]
fn each_format_gives_the_rows_the_findings_and_the_verdict() {
    let project = failing();
    let message = "was added, and is outside what the task allows";
    let help = "undo this change; if the work needs it, ask whoever set the task";
    let human = [
        "FAILED scope       3 files changed, 2 not allowed (Only the report)".into(),
        format!("         a: {message} [change_not_allowed]"),
        format!("         b: {message} [change_not_allowed]"),
        format!("           help: {help}"),
        "ok     unit_tests  1 passed".into(),
        "failed: 1 of 2 criteria not met\n".into(),
    ];
    assert_eq!(project.sh("handoff check").exits(1).out, human.join("\n"));

    let finding = |path| json!({ "code": "change_not_allowed", "path": path, "message": message, "help": help });
    let report = json!({
        "schemaVersion": 2, "taskId": "t", "taskSha256": sha256(project.read("handoff.yaml")), "status": "failed", "errors": [],
        "criteria": [
            { "id": "scope", "type": "changes", "status": "failed", "summary": "3 files changed, 2 not allowed", "findings": [finding("a"), finding("b")], "omitted": 0 },
            { "id": "unit_tests", "type": "tests", "status": "passed", "summary": "1 passed", "findings": [], "omitted": 0 },
        ],
    });
    assert_eq!(project.sh(CHECK).exits(1).json(), report);

    let markdown = project
        .sh("handoff check --format markdown")
        .exits(1)
        .says("## failed: 1 of 2 criteria not met\n");
    markdown
        .says("| ok | unit\\_tests | 1 passed |\n")
        .says(&format!("### scope\n\n<pre>\na: {message}"));

    project.write(
        "j.xml",
        "<testsuite>\n<testcase name='t'><failure/></testcase><testcase/></testsuite>",
    );
    let ran = project
        .sh("root=$PWD; mkdir sub; cd sub; GITHUB_WORKSPACE=$root handoff check --format github")
        .exits(1);
    let places = Vec::from_iter(
        ran.out
            .lines()
            .filter_map(|line| line.strip_prefix("::error ")?.split(',').next()),
    );
    assert_eq!(places, ["file=a", "file=j.xml", "file=b"]);
    ran.says("file=j.xml,line=2,title=tests_failed::unit_tests: ../j.xml: the test `t` failed")
        .says("\nfailed: 2 of 2");
}

#[test]
fn names_cannot_drive_a_terminal_a_workflow_or_markdown() {
    let project = failing();
    let names = [
        "\u{1b}[2J\u{9b}\u{202e}",
        "x\n::error::forged",
        "::error::forged",
        " \u{a0}::error::forged",
        "##[error]forged",
        "<img src=x>",
        "[a](b) `c` |d| www.e.f",
        "<",
        "pre>",
    ];
    let mut cases = String::new();
    for name in names {
        project.write(name, "");
        let escaped = String::from_iter(
            name.chars()
                .map(|character| format!("&#{};", u32::from(character))),
        );
        cases += &format!(
            "<testcase name='{escaped}'><failure message='{escaped}&lt;/pre>{}'/></testcase>",
            "x".repeat(9000)
        );
    }
    project.write("j.xml", format!("<testsuite>{cases}</testsuite>"));
    for format in ["human", "json", "github", "markdown"] {
        let ran = project
            .sh(&format!("handoff check --format {format}"))
            .exits(1)
            .says("forged");
        let ran = ran
            .never_says("\u{1b}")
            .never_says("\u{9b}")
            .never_says("\u{202e}")
            .never_says("##[")
            .never_says(&"x".repeat(300));
        for line in ran
            .out
            .lines()
            .filter(|line| line.trim_start().starts_with("::"))
        {
            assert!(
                format == "github"
                    && line.starts_with("::error ")
                    && line.matches("title=").count() == 1,
                "{line}"
            );
        }
        if format == "markdown" {
            assert_eq!(
                ran.out.matches('<').count(),
                4,
                "only two <pre> blocks: {}",
                ran.out
            );
            let is_markup = |event| {
                matches!(
                    event,
                    Event::Code(_) | Event::Start(Tag::Link { .. } | Tag::Emphasis)
                )
            };
            assert!(!Parser::new_ext(&ran.out, Options::all()).any(is_markup));
        }
    }
    let paths = super::findings(&project.sh(CHECK).json());
    assert!(
        names
            .iter()
            .all(|name| paths.contains(&format!("change_not_allowed {name}"))),
        "{paths:?}"
    );
}

#[test]
fn a_name_is_no_command_in_the_messages_of_run_and_start() {
    let project =
        Project::with_criteria(json!([{ "id": "r", "type": "run", "command": ["sh", "job"] }]));
    project.write(
        "job",
        "touch ::error::a '##[error]b' \"$(printf '\\033')c\"",
    );
    let ran = project
        .sh("handoff run -- sh job; handoff start --start '.handoff/##[d'")
        .exits(0)
        .says("\\u001bc");
    ran.says("./::error::a: warning")
        .never_says("##[")
        .never_says("\u{1b}");
}

#[test]
fn a_job_summary_fits_in_the_mebibyte_that_github_takes() {
    let criterion = |number| json!({ "id": format!("c{number}"), "type": "changes", "allow": [] });
    let project = Project::with_criteria((0..200).map(criterion).collect());
    project.after(&format!(
        "handoff start; touch {}{{1..50}}",
        "n".repeat(100)
    ));
    let page = project.sh("handoff check --format markdown").exits(1).out;
    assert!(page.len() < 1 << 20 && page.contains("| c199 |"));
    assert!(page.ends_with("</pre>\n\nThe rest does not fit in a job summary.\n"));
}
