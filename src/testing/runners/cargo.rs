//! `cargo test`. Which files it builds is for their `mod` items to say.

use std::collections::BTreeSet;

use super::project::{self, Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::{Cache, Runner};
use super::watch::{EditedKey, SettingsFile};
use crate::os::fs::tree_path;
use crate::testing::files::Side;
use crate::testing::files::Versions;
use crate::testing::settings::{self, Keys};
use crate::testing::{globs, syntax};
use crate::wire::task_2::ResultsFormat::{Junit, Libtest};

const MANIFEST_KEYS: &[&str] = &[
    "lib.test",
    "lib.doctest",
    "lib.harness",
    "lib.path",
    "bin.*.test",
    "bin.*.harness",
    "bin.*.required-features",
    "test.*.test",
    "test.*.harness",
    "test.*.path",
    "test.*.required-features",
    "package.autotests",
    "package.autolib",
    "package.autobins",
    "workspace.default-members",
    "workspace.exclude",
    "profile.test.debug-assertions",
    "profile.dev.debug-assertions",
    "profile.test.overflow-checks",
    "profile.dev.overflow-checks",
];

const CONFIGURATION_KEYS: &[&str] = &[
    "*.runner",
    "*.rustflags",
    "*.rustdocflags",
    "build.rustc*",
    "build.target",
    "alias.t*",
    "env.*",
    "include",
    "profile.*",
];

pub static CARGO: Runner = Runner {
    caches: &[Cache::UnlessTracked("/target/")],
    code_places: &["{,*_}tests.rs", "*_test.rs"],
    settings: &[
        SettingsFile {
            growing: &["workspace.members", "features.*"],
            is_harmless: |edit| is_for_new_target(edit) || keeps_default_features(edit),
            ..SettingsFile::by_key(&["Cargo.toml"], settings::toml, MANIFEST_KEYS)
        },
        SettingsFile {
            directory: Some(".cargo"),
            ..SettingsFile::by_key(
                &["**/.cargo/config{,.toml}"],
                settings::toml,
                CONFIGURATION_KEYS,
            )
        },
        SettingsFile::by_key(
            &["rust-toolchain.toml"],
            settings::toml,
            &["toolchain.path"],
        ),
        SettingsFile {
            directory: Some(".config"),
            ..SettingsFile::by_key(&["**/.config/nextest.toml"], settings::toml, &["*"])
        },
    ],
    search,
    shares_process: true,
    reach,
    formats: &[Libtest, Junit],
    ..Runner::of("cargo test", &syntax::RUST)
};

/// It does not test examples and benchmarks.
fn search(project: &Project) -> Option<Search> {
    let mut places = vec!["src/".to_owned(), "/tests/".into()];
    let named = project
        .strings("path")
        .into_iter()
        .filter(|path| path.ends_with(".rs"));
    places.extend(named.map(|path| globs::anchored(tree_path::parent(path))));
    let search = project.search(places).excluding(["/{examples,benches}/"]);
    (project.is_root() || project.has_file("Cargo.toml")).then_some(search)
}

/// Only the features that are on by default decide which tests are built.
fn keeps_default_features(edit: &EditedKey<'_>) -> bool {
    fn enabled(keys: &Keys) -> BTreeSet<&str> {
        let mut enabled = BTreeSet::new();
        let mut pending = vec!["default"];
        while let Some(feature) = pending.pop() {
            if enabled.insert(feature) {
                pending.extend(keys.strings(&format!("features.{feature}")));
            }
        }
        enabled
    }
    let Some(feature) = edit.key.strip_prefix("features.") else {
        return false;
    };
    let (before, after) = (enabled(edit.old), enabled(edit.new));
    let is_of_a_dependency = |entry: &str| entry.contains([':', '/']);
    let entries = edit.old.strings(edit.key);
    !before.contains(feature)
        || entries
            .iter()
            .all(|entry| after.contains(entry) || is_of_a_dependency(entry))
}

/// Whether a key is new in the table of a target that had no file at the start.
fn is_for_new_target(edit: &EditedKey<'_>) -> bool {
    let EditedKey {
        versions,
        path: manifest,
        key,
        old,
        new: keys,
    } = *edit;
    let (directory, name) = match Vec::from_iter(key.split('.')).as_slice() {
        _ if old.0.contains_key(key) => return false,
        ["test", name, _] => ("tests", *name),
        ["bin", name, _] if keys.strings("package.name") != [*name] => ("src/bin", *name),
        _ => return false,
    };
    let table = key.rsplit_once('.').map_or(key, |(table, _)| table);
    let usual = [
        format!("{directory}/{name}.rs"),
        format!("{directory}/{name}/main.rs"),
    ];
    let mut paths = keys
        .strings(&format!("{table}.path"))
        .into_iter()
        .map(String::from)
        .chain(usual);
    !paths.any(|path| {
        versions.has(
            Side::Old,
            &tree_path::join(tree_path::parent(manifest), path.trim_start_matches("./")),
        )
    })
}

/// These choose packages or targets.
const CHOOSING_FLAGS: &[&str] = &[
    "-p",
    "--package",
    "--exclude",
    "--manifest-path",
    "--lib",
    "--bin",
    "--bins",
    "--test",
    "--doc",
    "--example",
    "--examples",
    "--bench",
    "--benches",
];

/// The values of these are no filters.
const FLAGS_WITH_VALUE: &[&str] = &[
    "-p",
    "--package",
    "--exclude",
    "--manifest-path",
    "--bin",
    "--test",
    "--example",
    "--bench",
    "-F",
    "--features",
    "-j",
    "--jobs",
    "--target",
    "--profile",
    "--color",
    "--test-threads",
];

/// It finds the manifests of the packages that are tested, and not their files.
fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let arguments = project.arguments("cargo")?;
    let start = arguments
        .iter()
        .position(|word| matches!(*word, "test" | "t" | "nextest"))?;
    let arguments = &arguments[start + 1..];
    let is_for_all = has_flag(arguments, &["--workspace", "--all"]);
    let packages = match project.strings("workspace.default-members") {
        chosen if !chosen.is_empty() && !is_for_all => chosen,
        _ if project.has_keys_under("package") && !is_for_all => vec!["."],
        _ => [vec!["."], project.strings("workspace.members")].concat(),
    };
    let manifests = packages
        .into_iter()
        .map(|package| globs::anchored(&format!("{}/Cargo.toml", package.trim_end_matches('/'))));
    let excluded = project
        .strings("workspace.exclude")
        .into_iter()
        .map(globs::anchored);
    let search = Some(project.search(manifests).excluding(excluded));
    let search = search.filter(|_| !has_flag(arguments, CHOOSING_FLAGS));
    let mut reach = Reach::of(
        project,
        arguments,
        &["--skip", "--ignored", "-E", "--partition"],
        search,
    );
    reach.is_filtered |= project::operands(arguments, FLAGS_WITH_VALUE)
        .iter()
        .any(|word| *word != "run");
    Some(reach)
}
