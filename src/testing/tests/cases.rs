//! Replays the cases in `tests/suites`.
//!
//! `== title` starts a case, and each `= subject kind name` is a change that it must give. A whole
//! file is named by its path. The rest is a pair of [`Trees`].

use crate::testing::in_memory::Trees;

fn replay(cases: &str) {
    let mut wrong = Vec::new();
    for case in cases.split("\n== ").skip(1) {
        let (title, text) = case.split_once('\n').unwrap();
        let expected = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("= ")));
        let trees = Trees::parse(text);
        assert_ne!(trees.old, trees.new, "{title}");
        let found = Vec::from_iter(trees.compare().listed.into_iter().map(|change| {
            let name = change.name.unwrap_or(change.path);
            format!("{:?} {:?} {name}", change.subject, change.kind)
        }));
        if found != expected {
            wrong.push(format!(
                "{title}\n  expected {expected:?}\n  found    {found:?}"
            ));
        }
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn python() {
    replay(include_str!("../../../tests/suites/python.txt"));
}

#[test]
fn javascript() {
    replay(include_str!("../../../tests/suites/javascript.txt"));
}

#[test]
fn go() {
    replay(include_str!("../../../tests/suites/go.txt"));
}

#[test]
fn rust() {
    replay(include_str!("../../../tests/suites/rust.txt"));
}

#[test]
fn settings_and_data() {
    replay(include_str!("../../../tests/suites/settings-and-data.txt"));
}
