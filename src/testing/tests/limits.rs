//! Input that is too deep or too much work is a change as a whole. These run on a test's own thread,
//! whose stack is 2 MiB.

use crate::testing::Unreadable;
use crate::testing::in_memory::Trees;
use crate::testing::limits::MAX_DEPTH;

/// Each has a path, and a test with `@` for an expression.
const TESTS: [(&str, &str); 4] = [
    ("test_a.py", "def test_a():\n    assert @\n"),
    ("a.test.js", "it('a', () => { expect(@) })\n"),
    (
        "a_test.go",
        "package a\nfunc TestA(t *testing.T) { assert.True(t, @) }\n",
    ),
    ("tests/a.rs", "#[test]\nfn a() { assert!(@); }\n"),
];

fn causes(path: &str, old: String, new: String) -> Vec<Option<Unreadable>> {
    let mut trees = Trees::default();
    trees.old.insert(path.into(), old);
    trees.new.insert(path.into(), new);
    trees
        .compare()
        .listed
        .iter()
        .map(|change| change.cause)
        .collect()
}

#[test]
fn deep_code_is_compared_up_to_the_limit_and_as_a_whole_beyond_it() {
    let nested = |depth, core: &str| format!("{}{core}{}", "f(".repeat(depth), ")".repeat(depth));
    let chained = |depth, core: &str| format!("f({core}){}", ".g()".repeat(depth));
    for (path, test) in TESTS {
        for shape in [nested as fn(usize, &str) -> String, chained] {
            let edit = |depth| {
                causes(
                    path,
                    test.replace('@', &shape(depth, "1")),
                    test.replace('@', &shape(depth, "2")),
                )
            };
            assert_eq!(edit(MAX_DEPTH / 2 - 10), [None], "{path}");
            assert_eq!(edit(20_000), [Some(Unreadable::TooDeep)], "{path}");
        }
    }
}

#[test]
fn text_that_compilers_read_in_another_way_is_not_parsed() {
    let test = "def test_a():\n    assert a\n";
    let hidden = test.replace("    assert", "    # remark\r    return\n    assert");
    assert_eq!(
        causes("test_a.py", test.into(), hidden),
        [Some(Unreadable::LoneCarriageReturn)]
    );
    let encoded = format!("# coding: utf-7\n{test}");
    assert_eq!(
        causes("test_a.py", test.into(), encoded),
        [Some(Unreadable::NotUtf8)]
    );
    assert_eq!(
        causes(
            "test_a.py",
            test.into(),
            format!("\u{feff}# -*- coding: UTF-8 -*-\n{test}")
        ),
        []
    );
}

#[test]
fn a_makefile_that_comes_to_too_much_is_compared_as_a_whole() {
    let targets = String::from_iter((0..1000).map(|number| format!(" t{number}")));
    let makefile = |step: &str| format!("test{targets}:\n{}", format!("\t{step}\n").repeat(1000));
    assert_eq!(
        causes("Makefile", makefile("check"), makefile("true")),
        [None]
    );
}
