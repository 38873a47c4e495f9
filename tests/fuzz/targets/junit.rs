//! Any bytes as a JUnit report. Another XML parser must see no failure in one that passes.
#![no_main]

use handoff_fuzz::{check, root, write};
use handoff_verify::check::Status;
use roxmltree::{Document, Node};

const TASK: &[u8] =
    b"{schemaVersion: 2, taskId: t, criteria: [{id: t, type: tests, path: junit.xml}]}";

fn is_named(node: Node<'_, '_>, names: &[&str]) -> bool {
    node.is_element() && names.contains(&node.tag_name().name())
}

libfuzzer_sys::fuzz_target!(|report: &[u8]| {
    handoff_verify::fuzzing::results("junit", report);
    // The example's start record is for another task.
    let _ = std::fs::remove_file(root().join(".handoff/start.json"));
    write("junit.xml", report);
    if check(TASK).status() != Status::Completed {
        return;
    }
    // We also take the control characters that test runners write, which XML forbids.
    let Ok(document) = Document::parse(str::from_utf8(report).unwrap()) else {
        return;
    };
    let mut cases = 0;
    for node in document.descendants() {
        cases += usize::from(is_named(node, &["testcase"]));
        if is_named(node, &["testcase", "testsuite", "testsuites"]) {
            let is_failure = |child| is_named(child, &["failure", "error"]);
            let is_todo = |child: Node<'_, '_>| child.attribute("type") == Some("todo");
            let may_be_retried = node
                .parent()
                .is_some_and(|suite| suite.has_attribute("tests"));
            assert!(
                !node.children().any(is_failure) || node.children().any(is_todo) || may_be_retried
            );
        }
    }
    assert!(cases > 0);
});
