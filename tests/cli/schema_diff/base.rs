//! `--base`

use handoff_verify::schema::{Compatibility, Diff};
use serde_json::json;

use crate::support::Project;

const COMMIT: &str = "git add -A; git -c user.name=t -c user.email=t@example.org commit -qm work";

/// `s/a.json` refers to one file by its path, outside `s`, and to another by its `$id`.
fn repository() -> Project {
    let project = Project::new();
    project
        .put("s/a.json", &json!({ "properties": { "id": { "$ref": "../link/id.json" }, "tag": { "$ref": "urn:tag" } } }))
        .put("shared/id.json", &json!({ "maxLength": 9 }))
        .put("s/parts/tag.json", &json!({ "$id": "urn:tag", "maxLength": 9 }))
        .after(&format!("ln -s shared link; git init -q -b main; {COMMIT}"));
    project
}

#[test]
fn the_old_side_has_all_that_it_referred_to() {
    for name in ["shared/id.json", "s/parts/tag.json"] {
        let project = repository();
        let scripts = [
            "handoff schema diff --base main s/a.json",
            "handoff schema diff --base main s",
            "handoff schema diff --base HEAD \"$PWD/s/\"",
            "handoff schema diff --base main 's/a.json#/properties'/$PART",
            "cd s; handoff schema diff --base main a.json",
            "cd s; handoff schema diff --base main .",
        ];
        let part = if name.contains("tag") { "tag" } else { "id" };
        for script in scripts {
            project
                .sh(&format!("PART={part}; {script}"))
                .exits(0)
                .never_says("note");
        }
        project.edit(name, &json!({ "/maxLength": 5 }));
        for script in scripts {
            project
                .sh(&format!("PART={part}; {script}"))
                .exits(1)
                .says("1 breaking change")
                .says("from 9 to 5");
        }
        let report = Diff::new()
            .compare_with_base("main", &project.root.join("s"))
            .unwrap();
        assert_eq!(report.backward().verdict(), Compatibility::Breaking);
    }
}

#[test]
fn what_the_revision_gained_since_is_no_break() {
    let project = repository();
    project
        .after("git branch work")
        .put("s/b.json", &json!({ "type": "null" }));
    project
        .after(&format!("{COMMIT}; git switch -q work"))
        .sh("handoff schema diff --base main s")
        .exits(0)
        .says("which has moved on");
    project
        .sh("rm s/a.json; handoff schema diff --base main s")
        .exits(1)
        .says("main:./s/a.json: this schema was removed");
}

#[test]
fn what_git_does_not_have_is_an_error() {
    let project = repository();
    project.write("new/a.json", "{}").write("s/c.json", "{}");
    for (arguments, cause) in [
        ("mian s", "has no commit"),
        ("main s/c.json", "main:./s/c.json: is not in that revision"),
        ("main new", "main:./new: is not in that revision"),
        ("main absent.json", "absent.json: cannot be read"),
        ("main s new", "cannot be used with"),
    ] {
        project
            .sh(&format!("handoff schema diff --base {arguments}"))
            .refuses(cause);
    }
    project
        .sh("rm -rf .git/objects/??; handoff schema diff --base main s")
        .refuses("lacks the object");
    Project::new()
        .write("a.json", "{}")
        .sh("handoff schema diff --base main a.json")
        .refuses("is not in a git repository");
}
