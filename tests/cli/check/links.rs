//! A pattern that covers a symlink also covers its target within the tree.

use serde_json::{Value, json};

use crate::support::Project;

#[track_caller]
fn findings(mut lists: Value, links: &str, work: &str) -> Vec<String> {
    lists["id"] = "c".into();
    lists["type"] = "changes".into();
    let project = Project::with_criteria(json!([lists]));
    project.after(&format!(
        "mkdir tests lib other; touch tests/t lib/a lib/b other/a; {links}; handoff start"
    ));
    project.after(work).findings()
}

#[test]
fn a_kept_or_denied_file_cannot_be_changed_through_its_target() {
    let both = "echo 1 | tee lib/a lib/b";
    for (links, work, found) in [
        ("ln -s ../lib/a tests/a", both, &["lib/a"][..]),
        ("ln -s $PWD/lib/a tests/a", both, &["lib/a"]),
        ("ln -s ../../${PWD##*/}/./lib/a tests/a", both, &["lib/a"]),
        ("ln -s ../lib tests/all", both, &["lib/a", "lib/b"]),
        (
            "ln -s ../other tests/all; ln -s ../lib/b other/b",
            both,
            &["lib/b"],
        ),
        (
            "rm -r tests/t; ln -s lib via; ln -s ../via/a tests/a",
            both,
            &["lib/a"],
        ),
        (
            "ln -s lib via; ln -s ../via/a tests/a",
            "ln -sfn other via",
            &["via"],
        ),
        (
            "ln -s .. tests/project; ln -s loop tests/loop; ln -s / tests/out",
            both,
            &[],
        ),
    ] {
        let expected = Vec::from_iter(
            found
                .iter()
                .map(|path| format!("change_not_allowed {path}")),
        );
        for lists in [
            json!({ "keep": ["/tests/"] }),
            json!({ "deny": ["/tests/"] }),
        ] {
            assert_eq!(findings(lists, links, work), expected, "{links}");
        }
    }
    let found = findings(
        json!({ "deny": ["/config/"] }),
        "ln -s lib config",
        "touch config/c",
    );
    assert_eq!(found, ["change_not_allowed lib/c"]);
}

#[test]
fn only_a_symlink_of_the_start_widens_a_list() {
    let link = "ln -s ../lib/a tests/a";
    let edit = "echo 1 > lib/a";
    let link_and_edit = format!("{link}; {edit}");
    for (lists, with_new_link) in [
        (json!({ "allow": ["/tests/"] }), "change_not_allowed lib/a"),
        (json!({ "require": ["/tests/"] }), "change_missing"),
    ] {
        assert_eq!(findings(lists.clone(), link, edit), [""; 0]);
        assert_eq!(findings(lists, "true", &link_and_edit), [with_new_link]);
    }
    assert_eq!(
        findings(json!({ "keep": ["/tests/"] }), "true", &link_and_edit),
        [""; 0]
    );
}

#[test]
fn a_symlink_adds_to_the_inputs_of_a_run_and_never_takes_from_them() {
    for fields in [("inputs", "/src/"), ("except", "/src/a")] {
        let (field, pattern) = fields;
        let project = Project::with_criteria(
            json!([{ "id": "r", "type": "run", "command": ["true"], field: [pattern] }]),
        );
        project.after(
            "mkdir src; touch a; ln -s ../a src/a; handoff run -- true; handoff check; echo 1 > a",
        );
        assert_eq!(project.findings(), ["receipt_stale a"]);
    }
}
