//! The runners that are known.

use super::runner::{Cache, Runner};
use super::{cargo, go, jest, mocha, node, pytest, vitest};

pub static RUNNERS: &[&Runner] = &[
    &pytest::PYTEST,
    &node::NODE,
    &jest::JEST,
    &vitest::VITEST,
    &mocha::MOCHA,
    &cargo::CARGO,
    &go::GO,
];

pub fn settings_patterns() -> impl Iterator<Item = &'static str> {
    let files = RUNNERS.iter().flat_map(|runner| runner.settings);
    files.flat_map(|file| file.names).copied()
}

/// Patterns for every file that a runner reads by itself.
pub fn steering_patterns() -> impl Iterator<Item = &'static str> {
    settings_patterns().chain(RUNNERS.iter().flat_map(|runner| runner.loads).copied())
}

/// Patterns for what has other people's tests, or a tool's files.
pub fn foreign_directories() -> impl Iterator<Item = &'static str> {
    let caches = RUNNERS.iter().flat_map(|runner| runner.caches);
    let caches = caches.filter_map(|cache| match cache {
        Cache::Always(pattern) => Some(*pattern),
        Cache::UnlessTracked(_) => None,
    });
    caches.chain(["node_modules/", "site-packages/"])
}
