//! These runners report a test by its title after those of its groups. Only some name its file.

use foldhash::HashSet;

use super::key::{ANY_GROUP, ANY_SUITE, Home, Key, Naming, Run, scope_of};
use crate::os::fs::tree_path;
use crate::testing::results::{GROUP_SEPARATOR, TestResult};
use crate::testing::syntax::{self, DeclaredTest, WILDCARD};
use crate::wire::task_2::ResultsFormat;

/// A receipt has only the start of a long name.
const MAX_COMPARED_BYTES: usize = 300;

pub static NAMING: Naming = Naming {
    language: &syntax::JAVASCRIPT,
    homes: |_, _, files| {
        files
            .keys()
            .map(|path| (*path, Home::new(path, path.to_string())))
            .collect()
    },
    keys_of_test,
    keys_of_result,
};

fn keys_of_test(run: &Run<'_>, home: &Home, test: &DeclaredTest) -> Vec<Key> {
    let mut name = folded(&test.running.titles.concat());
    if name.len() > MAX_COMPARED_BYTES {
        name.truncate(name.floor_char_boundary(MAX_COMPARED_BYTES));
        name.push(WILDCARD);
    }
    let from_directory =
        tree_path::below(&home.suite, run.directory).filter(|_| !run.directory.is_empty());
    let scopes = [Some(home.suite.as_str()), from_directory, Some(ANY_SUITE)];
    let mut keys = Vec::from_iter(
        scopes
            .into_iter()
            .flatten()
            .map(|scope| Key::new(scope, &name)),
    );
    // In JUnit XML, `node --test` gives a test no more than its own title.
    if run.format == ResultsFormat::Junit {
        keys.extend(
            test.running
                .titles
                .last()
                .map(|own| Key::new(ANY_GROUP, folded(own))),
        );
    }
    keys
}

fn keys_of_result(result: &TestResult, scopes: &HashSet<&str>) -> Vec<Key> {
    // `node --test` reports a file in which no test ran as one that passed.
    if scopes.contains(&*result.name) {
        return Vec::new();
    }
    let scope = scope_of(&result.suite, scopes);
    // A subtest belongs to the test that runs it.
    let ends = result
        .name
        .rmatch_indices(GROUP_SEPARATOR)
        .map(|(end, _)| end);
    let names = [result.name.len()]
        .into_iter()
        .chain(ends)
        .map(|end| folded(&result.name[..end]));
    let mut keys = Vec::from_iter(names.map(|name| Key::new(scope, name)));
    // mocha's JUnit XML has the groups as the suite.
    if scope == ANY_SUITE && !result.suite.is_empty() {
        keys.insert(
            0,
            Key::new(scope, folded(&[&*result.suite, &result.name].concat())),
        );
        keys.push(Key::new(ANY_GROUP, folded(&result.name)));
    }
    keys
}

/// Leaves out what runners put between titles, escape or drop.
fn folded(title: &str) -> String {
    title.replace(
        |character: char| character.is_whitespace() || "#>\\".contains(character),
        "",
    )
}
