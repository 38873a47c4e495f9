//! The tree, and the `changes` criterion.

use serde_json::{Value, json};

use super::CHECK;
use crate::faults::unprivileged;
use crate::support::{BINARY, Project, edited};

const TREE: &str = "mkdir -p src tests docs; echo 1 | tee src/a.py src/__init__.py \
                    tests/test_a.py docs/guide.md .env > run.sh; ln -s a.py src/link";

fn started(fields: &Value) -> Project {
    let criterion = edited(json!({ "id": "c", "type": "changes" }), fields);
    let project = Project::with_criteria(json!([criterion]));
    project.after(TREE).after("handoff start");
    project
}

#[test]
fn an_entry_is_known_by_its_content_its_kind_and_its_execute_bit() {
    for (script, change) in [
        ("echo 2 > .env", ".env: was modified"),
        (
            "cp -p .env was; echo 2 > .env; touch -r was .env; rm was",
            ".env: was modified",
        ),
        ("touch 'docs/報告 é.md'", "docs/報告 é.md: was added"),
        ("rm src/__init__.py", "src/__init__.py: was removed"),
        ("chmod u+x run.sh", "run.sh: was made executable"),
        (
            "ln -sfn __init__.py src/link",
            "src/link: was pointed somewhere else",
        ),
        (
            "rm src/link; printf a.py > src/link",
            "src/link: was replaced by a regular file",
        ),
        ("ln -sf run.sh .env", ".env: was replaced by a symlink"),
        ("rm .env; mkfifo .env", ".env: was replaced by a FIFO"),
        ("ln -s loop loop", "loop: was added"),
        (
            "mkdir src/.handoff; touch src/.handoff/x",
            "src/.handoff/x: was added",
        ),
        ("touch src/cache", "src/cache: was added"),
    ] {
        let project = started(&json!({ "/allow": [] }));
        project
            .after(script)
            .sh("handoff check")
            .exits(1)
            .says(change)
            .says("1 file changed, 1 not allowed");
    }
    for script in [
        "touch -t 200101010000 .env; chmod go= .env; chmod g+x run.sh",
        "mkdir -p empty/deeper",
        "mkdir .git src/cache; touch .git/HEAD docs/.git src/cache/x .handoff/other",
        "ln -f run.sh .env",
    ] {
        assert_eq!(
            started(&json!({ "/allow": [] })).after(script).findings(),
            [""; 0],
            "{script}"
        );
    }
}

#[test]
fn each_list_demands_what_it_says() {
    let edit_all = "echo 2 | tee src/a.py tests/test_a.py tests/test_new.py > docs/guide.md";
    for (fields, script, expected) in [
        (
            json!({ "/allow": ["/src/", "/tests/"] }),
            edit_all,
            &["change_not_allowed docs/guide.md"][..],
        ),
        (json!({ "/allow": ["*.{py,md}"] }), edit_all, &[]),
        (
            json!({ "/allow": ["/src/"] }),
            "mkdir docs/src; touch docs/src/x",
            &["change_not_allowed docs/src/x"],
        ),
        (
            json!({ "/allow": ["*/"] }),
            "touch x docs/x",
            &["change_not_allowed x"],
        ),
        (
            json!({ "/keep": ["/tests/"] }),
            edit_all,
            &["change_not_allowed tests/test_a.py"],
        ),
        (
            json!({ "/keep": ["/tests/"] }),
            "mv tests other",
            &["change_not_allowed tests/test_a.py"],
        ),
        (
            json!({ "/allow": ["/src/"], "/deny": ["conftest.py"] }),
            "mkdir src/x; echo '*' > src/x/.gitignore; touch src/x/conftest.py",
            &["change_not_allowed src/x/conftest.py"],
        ),
        (
            json!({ "/deny": ["*.py"] }),
            "touch $'new\\nline.py'",
            &["change_not_allowed new\nline.py"],
        ),
        (json!({ "/require": ["/docs/", "a.py"] }), edit_all, &[]),
        (
            json!({ "/require": ["/docs/", "/src/"] }),
            "echo 2 > src/a.py; rm docs/guide.md",
            &["change_missing"],
        ),
        (
            json!({ "/require": ["/src/"] }),
            "chmod +x src/a.py; ln -s a.py src/other",
            &["change_missing"],
        ),
    ] {
        assert_eq!(
            started(&fields).after(script).findings(),
            expected,
            "{fields}: {script}"
        );
    }
}

#[test]
fn only_the_task_decides_what_is_ignored_and_what_it_names_is_never() {
    let project = Project::with_criteria(json!([
        { "id": "c", "type": "changes", "allow": [] },
        { "id": "f", "type": "file", "path": "cache/deep/named.log" },
    ]));
    project.edit(
        "handoff.yaml",
        &json!({ "/ignore": ["cache/", "*.log", "!keep.log"] }),
    );
    project.after(
        "mkdir -p cache/deep; echo 1 > cache/deep/named.log; echo hidden > .gitignore; handoff \
         start",
    );
    project.after(
        "echo 2 | tee cache/deep/{named.log,keep.log,other} cache/other a.log keep.log hidden",
    );
    let changed = ["cache/deep/named.log", "hidden", "keep.log"]
        .map(|path| format!("change_not_allowed {path}"));
    assert_eq!(project.findings(), changed);
}

#[test]
fn outputs_are_allowed_unless_they_are_denied() {
    let project = Project::with_criteria(json!([
        { "id": "c", "type": "changes", "allow": [], "deny": ["*.py"] },
        { "id": "r", "type": "run", "command": ["sh", "-c", "mkdir out; touch out/a out/b.py"], "outputs": ["out"] },
    ]));
    project.after("handoff start; handoff run -- sh -c 'mkdir out; touch out/a out/b.py'");
    assert_eq!(project.findings(), ["change_not_allowed out/b.py"]);
}

#[test]
fn findings_past_fifty_are_counted_but_no_code_is_lost() {
    let project = started(&json!({ "/allow": [], "/require": ["/src/"] }));
    let report = project
        .after("touch docs/{1..120}")
        .sh(CHECK)
        .exits(1)
        .json();
    let row = &report["criteria"][0];
    assert_eq!(
        (row["findings"].as_array().unwrap().len(), &row["omitted"]),
        (50, &json!(71))
    );
    assert_eq!(row["findings"][49]["code"], "change_missing");
    project
        .sh("handoff check")
        .says("and 71 more")
        .says("120 files changed, 120 not allowed, 1 required change missing");
}

#[test]
fn what_cannot_be_read_blocks_the_check_unless_it_is_not_needed() {
    let project = started(&json!({ "/allow": ["/bin/"] }));
    project.after(&format!(
        "mkdir bin cache; cp '{BINARY}' bin; chmod -R a+rX .; chmod 0 cache"
    ));
    unprivileged(&project, "handoff check").exits(0);
    for path in ["docs", ".env"] {
        project.after(&format!("chmod 0 {path}"));
        unprivileged(&project, "handoff check")
            .exits(2)
            .says(&format!(
                "{path}: cannot be opened: permission denied [tree_unreadable]"
            ));
        project.after(&format!("chmod u+rwX,a+rX {path}"));
    }
    let run =
        json!({ "id": "r", "type": "run", "command": ["true"], "except": ["/docs/", ".env"] });
    project
        .set_criteria(json!([run, { "id": "c", "type": "changes", "deny": ["/src/"] }]))
        .after("rm -r .handoff; chmod 0 docs .env; chmod a+w .");
    unprivileged(
        &project,
        "handoff start && handoff run -- true && handoff check",
    )
    .exits(0);
    project.after("chmod a+r .env");
    // A task that only names paths does not walk the tree.
    project
        .set_criteria(json!([{ "id": "f", "type": "file", "path": ".env" }]))
        .after("rm -r .handoff; chmod 0 docs");
    unprivileged(&project, "handoff check").exits(0);
    project.after("chmod 700 docs cache");
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_may_have_any_bytes_and_is_told_from_every_other() {
    let project = Project::with_criteria(json!([
        { "id": "c", "type": "changes", "allow": ["*.log"] },
        { "id": "r", "type": "run", "command": ["true"], "inputs": ["d?/caf?"] },
    ]));
    project.after(
        r"mkdir $'d\xff'; touch $'d\xff'/{$'caf\xe9',$'caf\xe8','caf\xe9'}; ln -s $'\xe9' $'\xea'
          handoff start; handoff run -- true; touch $'\xe9.log'; handoff validate .handoff/start.json",
    );
    assert_eq!(project.findings(), [""; 0]);
    assert_eq!(
        project.after(r"echo 1 > $'d\xff/caf\xe8'").findings(),
        [
            r"change_not_allowed d\xff/caf\xe8",
            r"receipt_stale d\xff/caf\xe8"
        ]
    );
}

#[test]
fn each_choice_means_what_it_would_on_a_line_of_its_own() {
    for (pattern, denied) in [
        ("{x,docs/y}", &["docs/x", "docs/y", "x"][..]),
        ("{/x,y/}", &["x"]),
        ("/x{,.{a,b}}", &["x", "x.a"]),
        ("{!z,#z}", &["!z"]),
        ("[{]x\\}", &["{x}"]),
    ] {
        let project = started(&json!({ "/deny": [pattern] }));
        let expected = Vec::from_iter(
            denied
                .iter()
                .map(|path| format!("change_not_allowed {path}")),
        );
        assert_eq!(
            project
                .after("touch x x.a y docs/x docs/y '!z' '{x}'")
                .findings(),
            expected,
            "{pattern}"
        );
    }
}

#[test]
fn a_tree_that_is_denied_to_this_user_gets_the_two_ways_out() {
    let project = started(&json!({ "/allow": ["/bin/"] }));
    project.after(&format!(
        "mkdir bin; cp '{BINARY}' bin; chmod -R a+rX .; chmod 0 .env"
    ));
    unprivileged(&project, "handoff check").says("let this user read it, or add it");
}

#[test]
fn an_output_meets_a_requirement_only_if_that_names_it() {
    for (required, found) in [("/src/", &["change_missing"][..]), ("/src/made", &[])] {
        let project = Project::with_criteria(json!([
            { "id": "c", "type": "changes", "require": [required] },
            { "id": "r", "type": "run", "command": ["touch", "src/made"], "outputs": ["src/made"] },
        ]));
        project.after("mkdir src; handoff start; handoff run -- touch src/made");
        assert_eq!(project.findings(), found);
    }
}
