//! The edges of patterns, scopes and records, which are slow or hard to see through a command.

use std::io::{Seek, SeekFrom};
use std::time::SystemTime;

use serde_json::{Value, json};

use super::CheckCode;
use super::record::{self, Purpose, RecordDraft};
use super::report::{Finding, shell};
use super::task::Task;
use super::task::patterns::Patterns;
use super::tree::{Coverage, Extent, Inputs, Links, Listing, Root, Scope};
use crate::check::limits::MAX_FINDINGS;
use crate::check::report::Findings;
use crate::document::Source;
use crate::glob::choices;
use crate::os::fs::{Progress, Sha256, tree_path};
use crate::wire::Valid;
use crate::wire::record::MAX_RECORD_BYTES;
use crate::wire::task_2::Task2;

#[test]
fn choices_nest_and_are_plain_in_a_class() {
    for (line, expanded) in [
        ("{a,{b,c}d}e", &["ae", "bde", "cde"][..]),
        ("[a{,]{b,c}", &["[a{,]b", "[a{,]c"]),
        ("[ab{]", &["[ab{]"]),
        ("a,b}{c,d}", &["a,b}c", "a,b}d"]),
    ] {
        assert_eq!(choices::expand(line).unwrap(), expanded);
    }
    let with = |count| choices::expand(&format!("{{{}}}", vec!["a"; count].join(",")));
    assert_eq!(with(256).unwrap().len(), 256);
    assert!(with(257).is_err() && with(300).is_err());
}

#[test]
fn paths_are_taken_apart_at_slashes() {
    assert!(tree_path::is_within("a/b", "a") && !tree_path::is_within("ab", "a"));
    assert_eq!(
        [tree_path::parent("a/b/c"), tree_path::parent("a")],
        ["a/b", ""]
    );
}

#[test]
fn patterns_may_cover_only_what_is_under_their_literal_prefix() {
    let may_cover = |line, directory| {
        let patterns = Patterns::new([line]).ok().unwrap();
        patterns.may_cover_under(directory)
    };
    assert!(may_cover("/src/a/*.rs", "src") && may_cover("/src/a/", "src/a/b"));
    assert!(may_cover("conftest.py", "docs"));
    assert!(!may_cover("/src/a/*.rs", "docs") && !may_cover("src/a", "src/b"));
}

fn task(criterion: Value) -> Valid<Task2> {
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": [criterion], "ignore": ["/build/"] });
    Valid::new(&task).ok().unwrap()
}

#[test]
fn a_scope_enters_an_ignored_directory_only_for_what_is_named() {
    let task = task(json!({ "id": "f", "type": "file", "path": "build/deep/named" }));
    let scope = Scope::of(Some(&task)).ok().unwrap();
    assert!(scope.takes_tracked("build/") && scope.takes_tracked("build/deep/named"));
    assert!(!scope.takes_tracked("build/other/") && !scope.takes_tracked("build/deep/other"));
}

/// It does not matter then whether the directory can be listed.
#[test]
fn inputs_need_no_directory_that_has_none_of_them() {
    let task = task(json!({
        "id": "r", "type": "run", "command": ["true"],
        "inputs": ["/src/"], "except": ["/src/cache/", "*.log"], "outputs": ["src/out"],
    }));
    let run = task.runs().next().unwrap();
    let inputs = Inputs::of_run(&task, run, &Links::default()).ok().unwrap();
    assert!(inputs.may_cover_under("src") && inputs.covers("src/a"));
    assert!(!inputs.covers("src/a.log") && !inputs.covers("sr"));
    for directory in ["docs", "src/cache", "src/out"] {
        assert!(!inputs.may_cover_under(directory), "{directory}");
    }
}

#[test]
fn the_progress_of_one_file_includes_its_last_step() {
    let directory = tempfile::tempdir().unwrap();
    std::fs::write(directory.path().join("file"), "abc").unwrap();
    let steps = std::sync::Mutex::new(Vec::new());
    let watcher = |progress: Progress| {
        let step = (progress.entries_done, progress.bytes_done);
        steps.lock().unwrap().push(step);
    };
    let root = Root::open(directory.path()).unwrap();
    let everything = Coverage::of_no_criteria(Extent::Whole);
    Listing::of_paths(["file"])
        .hash(&root.dir, &everything, None, Some(&watcher))
        .unwrap();
    assert_eq!(steps.into_inner().unwrap(), [(0, 3), (1, 3)]);
}

#[test]
fn the_only_finding_of_a_code_never_makes_room_for_another() {
    let mut findings = Findings::default();
    let mut codes = vec![CheckCode::TestsFailed; MAX_FINDINGS];
    codes.extend([CheckCode::TooFewTests, CheckCode::TestMissing]);
    for code in codes {
        findings.add(Finding::new(code, "m", "h"));
    }
    let last = Vec::from_iter(findings.listed.iter().rev().take(2).map(Finding::code));
    assert_eq!(
        last,
        [CheckCode::TestMissing.into(), CheckCode::TooFewTests.into()]
    );
}

#[test]
fn a_shell_line_spells_out_a_line_end() {
    assert_eq!(shell::line(["echo", "a\nb"]), r"echo $'a\nb'");
}

fn start_record(entries: &str) -> String {
    let digest = Sha256::of(b"");
    format!(
        r#"{{"recordVersion": 1, "kind": "start", "taskId": "t", "taskSha256": "{digest}",
             "time": "2026-01-01T00:00:00Z", "entries": [{entries}]}}"#
    )
}

#[test]
fn a_record_is_for_one_task_id_and_one_digest() {
    let record = record::read(&mut start_record("").as_bytes()).ok().unwrap();
    assert!(record.is_for_task("t", Sha256::of(b"")));
    assert!(!record.is_for_task("u", Sha256::of(b"")));
    assert!(!record.is_for_task("t", Sha256::of(b" ")));
}

#[test]
fn a_record_is_read_no_further_than_its_fiftieth_fault() {
    let unsorted = |count| vec![r#"{"path": "a", "type": "special"}"#; count].join(",");
    for (entries, faults) in [(2, 1), (60, 50)] {
        let read = record::read(&mut start_record(&unsorted(entries)).as_bytes());
        assert_eq!(read.err().unwrap().len(), faults);
    }
}

#[test]
fn no_record_is_written_that_would_be_too_large_to_read() {
    let task = r#"{"schemaVersion": 2, "taskId": "t", "criteria": [{"id": "f", "type": "file", "path": "a"}]}"#;
    let draft = RecordDraft {
        task: &Task::read(&Source::json("task", task)).unwrap(),
        time: SystemTime::UNIX_EPOCH,
        purpose: Purpose::Start {
            rules: &[],
            baselines: Vec::new(),
        },
        entries: &[],
    };
    let mut file = tempfile::tempfile().unwrap();
    draft.write(&mut file).unwrap();
    let size = file.stream_position().unwrap();
    // A hole stands for the entries.
    for (excess, fits) in [(0, true), (1, false), (2, false)] {
        file.seek(SeekFrom::Start(MAX_RECORD_BYTES - size + excess))
            .unwrap();
        assert_eq!(draft.write(&mut file).is_ok(), fits, "{excess}");
    }
}
