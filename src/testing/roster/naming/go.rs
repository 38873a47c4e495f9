//! `go test` reports a test as the import path of its package and `TestTotal/some_subtest`.

use foldhash::HashMap;

use super::key::{ANY_SUITE, Files, Home, Key, Naming, Run, scope_of};
use crate::os::fs::tree_path;
use crate::testing::files::Side;
use crate::testing::{runners, syntax};

pub static NAMING: Naming = Naming {
    language: &syntax::GO,
    homes,
    keys_of_test: |_, home, test| match home.suite.as_str() {
        "" => vec![Key::new(ANY_SUITE, &test.name)],
        suite => vec![Key::new(suite, &test.name)],
    },
    keys_of_result: |result, scopes| {
        let name = result.name.split('/').next().unwrap_or_default();
        vec![Key::new(scope_of(&result.suite, scopes), name)]
    },
};

/// The suite is empty for a file whose `go.mod` is not in the tree.
fn homes<'a>(run: &Run<'_>, side: Side, files: &Files<'a>) -> Vec<(&'a str, Home)> {
    let mut modules = HashMap::<&str, Option<String>>::default();
    let mut home = |path: &'a str| {
        let package = tree_path::upwards(tree_path::parent(path)).find_map(|directory| {
            let module = modules
                .entry(directory)
                .or_insert_with(|| runners::module_of(run.versions, side, directory));
            let below = tree_path::below(path, directory)?;
            Some(tree_path::parent(&tree_path::join(module.as_ref()?, below)).to_owned())
        });
        (path, Home::new(path, package.unwrap_or_default()))
    };
    let tests = files
        .keys()
        .copied()
        .filter(|path| path.ends_with("_test.go"));
    tests.map(&mut home).collect()
}
