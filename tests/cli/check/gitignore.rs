//! `gitignore: true`, and what no ignore rule can hide.

use super::{CHECK, not_allowed};
use crate::support::Project;

const ALLOW_NOTHING: &str = "task 'gitignore: true, criteria: [{id: c, type: changes, allow: []}]'";
const RUN: &str = "task 'gitignore: true, criteria: [{id: r, type: run, command: [\"true\"]}]'";

/// Starts in a new repository, does the work, and returns the paths that are not allowed to change.
#[track_caller]
fn refused(before: &str, work: &str) -> Vec<String> {
    let script = format!("git init -q\n{before}\nhandoff start > /dev/null\n{work}\n{CHECK}");
    not_allowed(&Project::new().in_repository(&script).findings())
}

#[test]
fn every_source_of_git_counts_and_a_tracked_file_is_always_seen() {
    for rule in [
        "put .gitignore '*.log'",
        "put .git/info/exclude '*.log'",
        "put ~/.config/git/ignore '*.log'",
        "put ~/mine '*.log'; git config --global core.excludesFile '~/mine'",
        "export XDG_CONFIG_HOME=~/other; put ~/other/git/ignore '*.log'",
        "put .gitignore '*.LOG'; git config core.ignoreCase true",
        r"printf '\xef\xbb\xbf*.log\r\n# caf\xe9\r\n' > .gitignore",
        "rm -r .git; git init -q --object-format=sha256; put .gitignore '*.log'",
    ] {
        let before = format!("{rule}; {ALLOW_NOTHING}; put a.log; put b.log; git add -f b.log");
        assert_eq!(
            refused(&before, "put a.log; put b.log; put d/c.log"),
            ["b.log"],
            "{rule}"
        );
    }
}

#[test]
fn outside_a_repository_only_the_gitignore_files_count() {
    let before = format!(
        "rm -r .git; put ~/.config/git/ignore a; put .gitignore b; put d/.gitignore c; {ALLOW_NOTHING}"
    );
    assert_eq!(refused(&before, "touch a b c d/c"), ["a", "c"]);
}

#[test]
fn the_rules_above_the_root_count_unless_they_ignore_all_of_it() {
    for (rules, seen) in [
        (r"/d/api/a\nb", &["c"][..]),
        ("*", &["a", "b", "c"]),
        (r"/d/\nb", &["a", "b", "c"]),
        ("/d/api/*", &["a", "b", "c"]),
    ] {
        let before =
            format!("printf '{rules}' > .gitignore; mkdir -p d/api; cd d/api; {ALLOW_NOTHING}");
        assert_eq!(refused(&before, "touch a b c"), seen, "{rules}");
    }
}

#[test]
fn an_inner_repository_a_submodule_and_a_worktree_each_have_their_own_rules_and_index() {
    let library = "put .gitignore '*.o'; put kept.o; git add -f kept.o; commit";
    for place in [
        format!("git init -q lib; (cd lib; {library}); put .gitignore build/"),
        format!(
            "git init -q ../library; (cd ../library; {library}); printf 'build/\\nlib' > .gitignore
             git -c protocol.file.allow=always submodule -q add -f ../library lib"
        ),
        format!(
            "{library}; put .git/info/exclude /other; git worktree add -q lib; put .gitignore build/"
        ),
    ] {
        let work = "put lib/build/a; put lib/kept.o; put lib/new.o; put build/a";
        let found = refused(&format!("{place}; {ALLOW_NOTHING}"), work);
        assert_eq!(found, ["lib/build/a", "lib/kept.o"], "{place}");
    }
    let linked = format!(
        "commit; put .git/info/exclude a; git worktree add -q ../linked; cd ../linked; {ALLOW_NOTHING}"
    );
    assert_eq!(refused(&linked, "touch a b"), ["b"]);
}

#[test]
fn no_rule_that_came_after_the_start_hides_a_change() {
    let before = "printf '*.py\\n!*.py\\n' > .gitignore; put d/old.py; git add .
        task 'gitignore: true, criteria: [{id: c, type: changes, allow: [.gitignore]}]'";
    for hiding in [
        "echo d >> .gitignore",
        "put .gitignore '*.py'",
        "printf '!*.py\\n*.py\\n' > .gitignore",
        "put d/.gitignore '*'",
        "put .git/info/exclude d",
        "put ~/.config/git/ignore d/",
        "git init -q d; put d/.git/info/exclude '*'",
        "git rm -qr --cached d; put .git/info/exclude d",
    ] {
        assert_eq!(refused(before, hiding), [""; 0], "{hiding}");
        let work = format!("{hiding}; put d/old.py; put d/new.py");
        assert_eq!(refused(before, &work), ["d/new.py", "d/old.py"], "{hiding}");
    }
}

#[test]
fn a_run_goes_by_todays_rules_and_by_whatever_its_receipt_lists() {
    let project = Project::repository(
        "task 'gitignore: true, criteria: [{id: c, type: changes, deny: [x]}, {id: r, type: run, command: [\"true\"]}]'",
    );
    project.git("handoff start; put .gitignore dist; put dist/a; put b.log; handoff run -- true");
    project.git("put dist/a; put dist/b; put ~/.config/git/ignore '*.log'; handoff check");
    let stale = project
        .in_repository(&format!("put b.log; {CHECK}"))
        .findings();
    assert_eq!(stale, ["receipt_stale b.log"]);
}

#[test]
fn what_deny_or_keep_names_is_seen_though_it_is_ignored() {
    // Each row has a rule, a pattern, a file that is seen and a file that is not.
    for (rule, pattern, seen, unseen) in [
        (".env*", ".env", "d/.env", ".env.local"),
        (
            "{dist/,*.json}",
            "package.json",
            "package.json",
            "dist/package.json",
        ),
        (
            "{dist/*,*.json}",
            "**/package.json",
            "package.json",
            "dist/package.json",
        ),
        ("dist/", "/dist/**/*.js", "dist/a/b.js", "dist/a/b.map"),
        (
            "{secrets/,cache/}",
            "/secrets/",
            "secrets/d/key",
            "secrets/cache/a",
        ),
        (
            "{secrets/**,cache/}",
            "/secrets/**",
            "secrets/d/key",
            "cache/a",
        ),
        (
            "__pycache__/",
            "/tests/**",
            "tests/a.py",
            "tests/__pycache__/a.pyc",
        ),
        (".*", ".cargo/config", ".cargo/config", ".cargo/registry"),
    ] {
        let lines = rule.trim_matches(['{', '}']).replace(',', "\\n");
        for (file, setting) in [
            (lines.as_str(), "gitignore: true".into()),
            ("", format!("ignore: [\"{rule}\"]")),
        ] {
            for list in ["deny", "keep"] {
                let files = format!("put {seen}; put {unseen}");
                let before = format!(
                    "printf '{file}' > .gitignore; {files}
                     task '{setting}, criteria: [{{id: c, type: changes, {list}: [\"{pattern}\"]}}]'"
                );
                assert_eq!(refused(&before, &files), [seen], "{before}");
            }
        }
    }
}

#[test]
fn a_denied_directory_has_the_files_that_only_git_ignores() {
    let before = "printf '*.key\\n*.log\\ncache/' > .gitignore; put config/a.key; put tests/a.key; put tests/a
        task 'gitignore: true, ignore: [\"*.log\"], criteria: [{id: c, type: changes, deny: [/config/], keep: [/tests/]}]'";
    let work = "put config/a.key; put config/a.log; put config/cache/a; put tests/a.key";
    assert_eq!(refused(before, work), ["config/a.key"]);
}

#[test]
fn a_file_of_rules_is_never_followed_or_waited_for() {
    let before = format!(
        "put ../rules a; ln -s ../rules .gitignore; mkdir d; rm .git/info/exclude; mkfifo d/.gitignore .git/info/exclude; {ALLOW_NOTHING}"
    );
    assert_eq!(refused(&before, "touch a"), ["a"]);
}

#[test]
fn a_damaged_repository_blocks_the_check_with_its_cause() {
    for (damage, cause) in [
        ("echo x >> .git/index", "has an index that is damaged"),
        (": > .git/index", "has an index that is damaged"),
        (
            "rm .git/index; mkfifo .git/index",
            "has an index that is damaged",
        ),
        (
            "rm .git/config; mkfifo .git/config",
            "has a file of settings that is damaged",
        ),
        (
            "echo '[secret'  >> .git/config",
            "has a file of settings that is damaged",
        ),
        (
            "git init -q d; echo x > d/.git/index",
            "d: is a git repository that has an index",
        ),
        (
            "yes a | head -c 9000000 > .gitignore",
            ".gitignore: takes git's rules past",
        ),
    ] {
        let project = Project::repository(RUN);
        let ran = project.in_repository(&format!("handoff run -- true; {damage}; handoff check"));
        ran.exits(2).says(cause).never_says("secret");
    }
}

#[test]
fn rules_and_patterns_cost_no_more_than_their_size() {
    let project = Project::repository(
        r#"for n in $(seq 20000); do echo "file-$n.*"; done > .gitignore
           printf '**/a/%.0s' $(seq 60) >> .gitignore; echo b >> .gitignore
           task "gitignore: true, criteria: [{id: c, type: changes, keep: [$(seq -s, -f 'kept-%g' 2000)]}]""#,
    );
    project.git(r#"touch kept-{1..2000} file-{1..2000}.o; put "$(printf 'a/%.0s' $(seq 59))c""#);
    // Trying each rule on each path, or each `**` in each way, would take minutes or years.
    let ran = project.in_repository("ulimit -t 20; handoff start");
    ran.exits(0).says("recorded 2003 files");
}

#[test]
fn the_files_of_a_user_in_the_state_directory_are_not_made_disposable() {
    let project = Project::repository(RUN);
    project.git("put .handoff/NOTES.md; handoff start; handoff run -- true; git clean -fdXq");
    assert!(project.has("repo/.handoff/NOTES.md") && !project.has("repo/.handoff/start.json"));
}
