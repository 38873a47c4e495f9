//! The `tests` criterion.

use serde_json::{Value, json};

use super::CHECK;
use crate::support::{Project, edited};

fn testing(fields: &Value) -> Project {
    Project::with_criteria(json!([edited(
        json!({ "id": "t", "type": "tests", "path": "j.xml" }),
        fields
    )]))
}

#[test]
fn cases_are_counted_and_totals_are_not() {
    for (inside, summary, failures) in [
        (
            "<testsuite tests='900'><testsuite><testcase/></testsuite></testsuite>",
            "2 passed",
            0,
        ),
        (
            "<testcase><flakyFailure/><rerunFailure/></testcase>",
            "2 passed",
            0,
        ),
        (
            "<testcase><system-out><![CDATA[<failure/>]]>&lt;error/>&#27;<failure/></system-out></\
             testcase>",
            "2 passed",
            0,
        ),
        (
            "<!-- <testcase/> --><testcase status='run' name='&#0;'/>",
            "2 passed",
            0,
        ),
        (
            "<testcase><skipped/></testcase><testcase status='notrun'/><testcase \
             status='disabled'/>",
            "1 passed, 3 skipped",
            0,
        ),
        (
            "<testcase status='pending'/><testcase status='run' result='suppressed'/><testcase status='run' result='completed'/>",
            "2 passed, 2 skipped",
            0,
        ),
        (
            "<testsuite failures='1'><testcase><skipped type='todo'/><failure/></testcase></testsuite>",
            "1 passed, 1 skipped",
            0,
        ),
        (
            "<testsuite failures='1'><testcase><flakyFailure/></testcase></testsuite>",
            "2 passed",
            0,
        ),
        (
            "<testsuite failures='2'><testcase><flakyFailure/></testcase></testsuite>",
            "2 passed",
            1,
        ),
        (
            "<testsuite tests='1' failures='1'><testcase name='a'><failure/></testcase><testcase name='a'/></testsuite>",
            "2 passed",
            0,
        ),
        (
            "<testsuite tests='2'><testcase name='a'><failure/></testcase><testcase name='a'/></testsuite>",
            "2 passed, 1 failed",
            1,
        ),
        (
            "<testcase><failure/><skipped/></testcase><testcase><error/><error/></testcase>",
            "1 passed, 2 failed",
            2,
        ),
        (
            "<testcase status='FAILED'/><testcase status='errored'><skipped/></testcase>",
            "1 passed, 2 failed",
            2,
        ),
        (
            "<j:testcase xmlns:j='j'><j:failure/></j:testcase>",
            "1 passed, 1 failed",
            1,
        ),
        (
            "<testsuite errors='1'><testcase/></testsuite>",
            "2 passed",
            1,
        ),
        (
            "<testsuite failures='1'><testcase><failure/></testcase></testsuite><testsuite \
             failures='2'/>",
            "1 passed, 1 failed",
            2,
        ),
        (
            "<testsuite failures='0' errors=''><error message='no import'/></testsuite>",
            "1 passed",
            1,
        ),
    ] {
        let project = testing(&json!({}));
        project.write(
            "j.xml",
            format!(
                "\u{feff}<?xml version='1.0'?>\r\n<!DOCTYPE \
                 a>\r\n<testsuites><testcase/>{inside}</testsuites>\r\n"
            ),
        );
        assert_eq!(
            project.sh(CHECK).json()["criteria"][0]["summary"],
            summary,
            "{inside}"
        );
        assert_eq!(
            project.findings(),
            vec!["tests_failed j.xml"; failures],
            "{inside}"
        );
    }
}

#[test]
fn a_failed_test_is_named_with_the_first_line_of_its_message() {
    let project = testing(&json!({}));
    project.write(
        "j.xml",
        "<testsuite>\n<testcase classname='m.C' name='a &amp; b'><failure \
         message='first&#10;second'>text</failure></testcase>\n<testcase name='c'><error>\n  1 \
         &lt; 2\nthird</error></testcase></testsuite>",
    );
    let ran = project
        .sh("handoff check")
        .exits(1)
        .says("j.xml:2: the test `m.C.a & b` failed: first [");
    ran.says("j.xml:3: the test `c` failed: 1 < 2 [")
        .says("0 tests passed, and the task requires at least 1");
}

#[test]
fn counts_and_names_are_demanded() {
    let report = "<testsuite><testcase classname='m.C' name='test_retry'/><testcase \
                  name='other'/><testcase name='twice'/><testcase \
                  name='twice'><skipped/></testcase></testsuite>";
    for (fields, reason) in [
        (
            json!({ "/minPassed": 3, "/maxSkipped": 1, "/mustPass": ["test_retry", "m.C.test_retry"] }),
            "completed",
        ),
        (
            json!({ "/minPassed": 4 }),
            "3 tests passed, and the task requires at least 4 [too_few_tests]",
        ),
        (
            json!({ "/maxSkipped": 0 }),
            "1 test skipped, and the task allows at most 0 [too_many_skipped]",
        ),
        (
            json!({ "/mustPass": ["twice"] }),
            "`twice` must pass, and was skipped [test_missing]",
        ),
        (
            json!({ "/mustPass": ["test_retyr"] }),
            "the nearest names are `test_retry`",
        ),
        (
            json!({ "/mustPass": ["m.C::test_retry"] }),
            "the nearest names are `m.C.test_retry`",
        ),
    ] {
        testing(&fields)
            .write("j.xml", report)
            .sh("handoff check")
            .exits(i32::from(reason != "completed"))
            .says(reason);
    }
}

#[test]
fn a_report_that_does_not_parse_is_never_a_pass() {
    let passing = "<testsuite><testcase/></testsuite>";
    for (report, cause) in [
        (String::new(), "contains no element"),
        (
            "<testsuite>\n<testcase/>".into(),
            "j.xml:2:12: is not well-formed XML: it ends before",
        ),
        ("<testsuite><testcase/></testcase>".into(), "`</testsuite>`"),
        (passing.repeat(2), "second root"),
        (format!("npm test\n{passing}"), "text outside"),
        (
            "<coverage><testcase/></coverage>".into(),
            "its root element is `coverage`",
        ),
        (
            "<testsuite><testcase status='failed' status='run'/></testsuite>".into(),
            "duplicate",
        ),
        (
            "<!DOCTYPE a [<!ENTITY e \
             '<failure/>'>]><testsuite><testcase>&e;</testcase></testsuite>"
                .into(),
            "no DTD entity",
        ),
        (
            "<!DOCTYPE a [<!ENTITY e 'failed'>]><testsuite><testcase status='&e;'/></testsuite>"
                .into(),
            "entity",
        ),
        (
            format!("<testsuite><testcase/>{}", "<a>".repeat(20_000)),
            "nests deeper",
        ),
        (
            passing
                .chars()
                .flat_map(|character| [character, '\0'])
                .collect(),
            "UTF-16",
        ),
    ] {
        testing(&json!({}))
            .write("j.xml", report)
            .sh("handoff check")
            .exits(1)
            .says("evidence_invalid")
            .says(cause);
    }
}

#[test]
fn a_directory_stands_for_its_reports() {
    let passing = "echo '<testsuite><testcase/></testsuite>'";
    let others =
        "mkdir -p r/deep; printf '<coverage>caf\\351' > r/coverage.xml; echo '<' > r/a.txt";
    for (script, expected) in [
        (
            format!("{others}; {passing} | tee r/a.xml > r/deep/b.XML"),
            &[][..],
        ),
        (
            format!("{others}; {passing} | tee r/a.xml > r.xml"),
            &["too_few_tests"],
        ),
        (others.into(), &["too_few_tests r"]),
        ("mkdir -p r/empty".into(), &["evidence_missing r"]),
        (
            format!("{others}; {passing} > r/a.xml; ln -s a.xml r/b.xml"),
            &["evidence_invalid r/b.xml"],
        ),
        (
            format!("{others}; {passing} | tee r/a.xml > r/b.xml; echo '<testsuite>' > r/c.xml"),
            &["evidence_invalid r/c.xml"],
        ),
    ] {
        // With `changes`, the directory is taken from the tree that was hashed.
        for more in [
            json!({}),
            json!({ "/criteria/-": { "id": "c", "type": "changes", "deny": ["x"] } }),
        ] {
            let project = testing(&json!({ "/path": "r", "/minPassed": 2 }));
            assert_eq!(
                project
                    .edit("handoff.yaml", &more)
                    .after("handoff start")
                    .after(&script)
                    .findings(),
                expected,
                "{script}"
            );
        }
    }
}
