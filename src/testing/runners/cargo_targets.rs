//! The targets of a Cargo package whose tests `cargo test` runs.

use std::collections::BTreeMap;

use crate::os::fs::tree_path;
use crate::testing::files::{Side, Versions};
use crate::testing::settings::{self, Keys};

pub struct Target {
    /// The root of its crate, from the root of the tree.
    pub path: String,
    /// As the results name it.
    pub suite: String,
    pub needs_features: bool,
}

/// A manifest that cannot be read has none.
pub fn of(versions: &Versions<'_>, side: Side, manifest: &str) -> Vec<Target> {
    let text = versions.readable_text(side, manifest).unwrap_or_default();
    let keys = settings::toml(manifest, &text).unwrap_or_default();
    let directory = tree_path::parent(manifest);
    let under = versions.under(side, directory).iter();
    let files = Vec::from_iter(under.filter_map(|path| tree_path::below(path, directory)));
    let Some(package) = keys.strings("package.name").pop() else {
        return Vec::new();
    };
    let is_off = |key: String| keys.0.get(&key).is_some_and(|value| *value == false);
    let mut targets = Vec::new();
    let mut add = |table: String, name: &str, usual: &str| {
        let path = keys
            .strings(&format!("{table}.path"))
            .pop()
            .unwrap_or(usual);
        let path = path.trim_start_matches("./");
        if is_off(format!("{table}.test")) || is_off(format!("{table}.harness")) {
            return;
        }
        targets.push(Target {
            path: tree_path::join(directory, path),
            suite: match table.starts_with("test.") {
                true => path.into(),
                false => format!("{path} ({})", name.replace('-', "_")),
            },
            needs_features: keys.0.contains_key(&format!("{table}.required-features")),
        });
    };
    add(
        "lib".into(),
        keys.strings("lib.name").pop().unwrap_or(package),
        "src/lib.rs",
    );
    for (kind, place) in [("bin", "src/bin"), ("test", "tests")] {
        let mut usual = BTreeMap::from_iter(
            files
                .iter()
                .filter_map(|file| Some((name_in(place, file)?, *file))),
        );
        if kind == "bin" {
            usual.insert(package, "src/main.rs");
        }
        let named = named(&keys, kind);
        let paths_of_named = Vec::from_iter(
            named
                .iter()
                .flat_map(|name| keys.strings(&format!("{kind}.{name}.path"))),
        );
        for name in &named {
            add(
                format!("{kind}.{name}"),
                name,
                usual.remove(name).unwrap_or_default(),
            );
        }
        if !is_off(format!("package.auto{kind}s")) {
            for (name, path) in usual
                .into_iter()
                .filter(|(_, path)| !paths_of_named.contains(path))
            {
                add(format!("{kind}.{name}"), name, path);
            }
        }
    }
    targets
}

/// Returns the name of the target that Cargo makes of a file in this place, if it makes one.
fn name_in<'a>(place: &str, file: &'a str) -> Option<&'a str> {
    let below = tree_path::below(file, place)?;
    let name = below
        .strip_suffix("/main.rs")
        .or(below.strip_suffix(".rs"))?;
    (!name.contains('/')).then_some(name)
}

/// The names of the `[[bin]]` or `[[test]]` tables.
fn named<'a>(keys: &'a Keys, kind: &str) -> Vec<&'a str> {
    let is_name = |key: &&String| key.split('.').next() == Some(kind) && key.ends_with(".name");
    keys.0
        .keys()
        .filter(is_name)
        .flat_map(|key| keys.strings(key))
        .collect()
}
