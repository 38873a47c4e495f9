//! The harness reports a test by its path from the root of its crate, which the `mod` items give.

use std::collections::BTreeMap;
use std::path::Path;

use foldhash::HashSet;

use super::key::{ANY_GROUP, ANY_SUITE, Files, Home, Key, Naming, Run, scope_of};
use crate::os::fs::{self, tree_path};
use crate::testing::files::Side;
use crate::testing::results::TestResult;
use crate::testing::runners::cargo_targets;
use crate::testing::syntax::{self, DeclaredModule, DeclaredTest, Leeway};

pub static NAMING: Naming = Naming {
    language: &syntax::RUST,
    homes,
    keys_of_test,
    keys_of_result,
};

/// A file that several crates have belongs to the first.
fn homes<'a>(run: &Run<'_>, side: Side, files: &Files<'a>) -> Vec<(&'a str, Home)> {
    let directories = HashSet::from_iter(
        files
            .keys()
            .flat_map(|path| tree_path::directories_above(path)),
    );
    let manifests = run.versions.paths(side).iter().filter(|path| {
        let directory = tree_path::parent(path);
        tree_path::name(path) == "Cargo.toml"
            && (directory.is_empty() || directories.contains(directory))
    });
    let mut homes = BTreeMap::<&str, Home>::new();
    for manifest in manifests {
        for target in cargo_targets::of(run.versions, side, manifest) {
            let home = Home {
                leeway: if target.needs_features {
                    Leeway::AbsenceOfItsFile
                } else {
                    Leeway::None
                },
                ..Home::new(manifest, target.suite)
            };
            // Each has the directory in which its modules lie.
            let mut pending = vec![(
                tree_path::parent(&target.path).to_owned(),
                target.path,
                home,
            )];
            while let Some((directory, path, home)) = pending.pop() {
                let Some((path, file)) = files
                    .get_key_value(path.as_str())
                    .filter(|(path, _)| !homes.contains_key(*path))
                else {
                    continue;
                };
                for module in &file.modules {
                    let inner = Home {
                        modules: [home.modules.as_slice(), &module.names].concat(),
                        leeway: if module.has_condition {
                            Leeway::AbsenceOfItsFile
                        } else {
                            home.leeway
                        },
                        ..home.clone()
                    };
                    let places = places_of(module, path, &directory).into_iter();
                    pending
                        .extend(places.map(|(directory, path)| (directory, path, inner.clone())));
                }
                homes.insert(path, home);
            }
        }
    }
    let unbuilt = |path: &str| Home {
        is_built: false,
        ..Home::new(path, String::new())
    };
    files
        .keys()
        .map(|path| (*path, homes.remove(path).unwrap_or_else(|| unbuilt(path))))
        .collect()
}

/// Returns the files that a `mod` item may stand for, each after the directory of its own modules.
fn places_of(module: &DeclaredModule, declaring: &str, directory: &str) -> Vec<(String, String)> {
    if let Some(named) = &module.path {
        let path = fs::normalise(&Path::new(tree_path::parent(declaring)).join(named));
        let path = path.to_string_lossy().into_owned();
        return vec![(tree_path::parent(&path).into(), path)];
    }
    let stem = tree_path::join(directory, &module.names.join("/").replace("r#", ""));
    [".rs", "/mod.rs"]
        .map(|ending| (stem.clone(), format!("{stem}{ending}")))
        .into()
}

fn keys_of_test(_: &Run<'_>, home: &Home, test: &DeclaredTest) -> Vec<Key> {
    let path = [home.modules.as_slice(), &test.running.titles]
        .concat()
        .join("::")
        .replace("r#", "");
    match test.running.titles.last() {
        Some(name) if !home.is_built => vec![Key::new(ANY_GROUP, name)],
        _ => vec![Key::new(&home.suite, &path), Key::new(ANY_SUITE, path)],
    }
}

fn keys_of_result(result: &TestResult, scopes: &HashSet<&str>) -> Vec<Key> {
    let (scope, name) = (
        scope_of(&result.suite, scopes),
        result.name.replace("r#", ""),
    );
    // The cases of a test with parameters are in a module of its name.
    let ends = [name.len()]
        .into_iter()
        .chain(name.rmatch_indices("::").map(|(end, _)| end));
    let mut keys = Vec::from_iter(ends.map(|end| Key::new(scope, &name[..end])));
    // The name of a doc test has a space.
    keys.extend(
        name.rsplit("::")
            .next()
            .filter(|_| !name.contains(' '))
            .map(|own| Key::new(ANY_GROUP, own)),
    );
    keys
}
