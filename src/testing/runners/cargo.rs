//! `cargo test`. Which files it builds is for their `mod` items to say.

use super::runner::{Cache, Runner};
use super::watch::SettingsFile;
use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::settings::{self, Keys};
use crate::testing::syntax;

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
    markers: &["Cargo.toml"],
    caches: &[Cache::UnlessTracked("/target/")],
    code_places: &["tests.rs"],
    settings: &[
        SettingsFile {
            growing: &["workspace.members", "features.default"],
            is_for_new_tests: is_for_new_target,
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
    search: |project| project.is_root().then(|| project.search(["*.rs"])),
    shares_process: true,
    ..Runner::of("cargo test", &syntax::RUST)
};

/// Whether a key is in the table of a target that had no file at the start.
fn is_for_new_target(versions: &Versions<'_>, manifest: &str, key: &str, keys: &Keys) -> bool {
    let (directory, name) = match Vec::from_iter(key.split('.')).as_slice() {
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
