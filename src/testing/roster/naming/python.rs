//! pytest reports a test as `tests.test_shop.TestCart` and `test_total[2-3]`. The first starts at its
//! `rootdir`, which may lie above or below the directory of the run.

use foldhash::HashSet;

use super::key::{ANY_GROUP, ANY_SUITE, Files, Home, Key, Naming, Run};
use crate::os::fs::tree_path;
use crate::testing::files::Side;
use crate::testing::results::TestResult;
use crate::testing::syntax::{self, DeclaredTest, Standing};

pub static NAMING: Naming = Naming {
    language: &syntax::PYTHON,
    homes,
    keys_of_test,
    keys_of_result,
};

fn homes<'a>(run: &Run<'_>, _: Side, files: &Files<'a>) -> Vec<(&'a str, Home)> {
    let home = |path: &'a str| {
        let below = tree_path::below(path, run.directory).unwrap_or(path);
        (
            path,
            Home::new(path, below.trim_end_matches(".py").replace('/', ".")),
        )
    };
    files.keys().copied().map(home).collect()
}

fn keys_of_test(_: &Run<'_>, home: &Home, test: &DeclaredTest) -> Vec<Key> {
    let Some((name, classes)) = test.running.titles.split_last() else {
        return Vec::new();
    };
    let with_classes = |module: &str| {
        classes
            .iter()
            .fold(module.to_owned(), |outer, class| format!("{outer}.{class}"))
    };
    let stem = tree_path::name(&home.searched_as).trim_end_matches(".py");
    let mut keys = vec![
        Key::new(&with_classes(&home.suite), name),
        Key::new(ANY_SUITE, format!("{}::{name}", with_classes(stem))),
    ];
    // Other classes may inherit it.
    if test.running.standing == Standing::WithItsGroup {
        keys.push(Key::new(ANY_GROUP, name));
    }
    keys
}

fn keys_of_result(result: &TestResult, _: &HashSet<&str>) -> Vec<Key> {
    // pytest-xdist adds `@` and a group.
    let name = result.name.split(['[', '@']).next().unwrap_or_default();
    let starts = result.suite.match_indices('.').map(|(dot, _)| dot + 1);
    let endings = [0]
        .into_iter()
        .chain(starts)
        .map(|start| &result.suite[start..]);
    let exact = endings.clone().map(|ending| Key::new(ending, name));
    let by_stem = endings.map(|ending| Key::new(ANY_SUITE, format!("{ending}::{name}")));
    exact
        .chain(by_stem)
        .chain([Key::new(ANY_GROUP, name)])
        .collect()
}
