//! The copies that a start keeps for `suite`.

use serde_json::json;

use super::CHECK;
use super::suite::{TEST, WEAKEN, project, started};
use crate::support::sha256;

const COPIES: &str = ".handoff/start.json.copies";

#[test]
fn a_start_keeps_each_test_once_and_nothing_else() {
    let project = project(json!({}));
    let digest = sha256(project.read(TEST));
    project.after(&format!("echo 1 > shop.py; echo 2 > tests/old; handoff start; rm tests/old; cp {TEST} tests/test_same.py; handoff start --force"));
    assert_eq!(
        project.sh(&format!("ls {COPIES}")).out,
        format!("{digest}\n")
    );
}

#[test]
fn a_copy_is_as_private_as_its_file() {
    let project = project(json!({}));
    project.after("echo token > .npmrc; chmod 600 .npmrc; handoff start");
    let listed = project.sh(&format!("ls -l {COPIES}/{}", sha256("token\n")));
    assert!(listed.out.starts_with("-rw-------"), "{}", listed.out);
}

#[test]
fn a_missing_or_altered_copy_blocks_the_check_until_it_is_made_again() {
    let damages = [
        ("rm -r $copies", "is missing"),
        ("rm $copies/*", "is missing"),
        ("cp $test $copies/*", "was altered"),
        (
            "name=$(echo $copies/*); mv $name kept; ln -s $PWD/kept $name",
            "symlink",
        ),
        ("mv $copies kept; ln -s $PWD/kept $copies", "symlink"),
    ];
    for (damage, why) in damages {
        let project = started();
        project.after(&format!(
            "cp {TEST} before; {WEAKEN}; copies={COPIES} test={TEST}; {damage}"
        ));
        assert_eq!(
            project.findings(),
            [format!("start_invalid {TEST}")],
            "{damage}"
        );
        project.sh("handoff check").says(why);

        project.after(&format!(
            "[ -L {COPIES} ] && rm {COPIES}; cp before {TEST}; handoff start --force; {WEAKEN}"
        ));
        assert_eq!(
            project.findings(),
            [format!("test_changed {TEST}")],
            "{damage}"
        );
    }
}

#[test]
fn a_copy_that_claims_not_to_be_kept_is_never_a_pass() {
    let project = started();
    project.after(WEAKEN).after(&format!(
        "for copy in {COPIES}/*; do mv $copy $copy.not-kept; done"
    ));
    assert_eq!(project.findings(), [format!("test_changed {TEST}")]);
}

#[test]
fn the_copies_lie_beside_a_record_that_is_kept_elsewhere() {
    let project = project(json!({}));
    project.after("mkdir work safe; mv tests handoff.yaml work; cd work; handoff start --start ../safe/record");
    let ran = project.sh(&format!(
        "cd work; {WEAKEN}; {CHECK} --start ../safe/record"
    ));
    assert_eq!(ran.findings(), [format!("test_changed {TEST}")]);
    assert!(project.has("safe/record.copies") && !project.has("work/.handoff"));
}
