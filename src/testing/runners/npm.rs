//! The `package.json` that every runner of JavaScript shares, and the scripts in it.

use super::project::Project;
use super::watch::SettingsFile;
use crate::testing::settings;

pub const MANIFEST_NAME: &str = "package.json";

pub const MANIFEST: SettingsFile = SettingsFile {
    growing: &["workspaces", "workspaces.packages"],
    ..SettingsFile::by_key(
        &[MANIFEST_NAME],
        settings::json,
        &[
            "scripts.test",
            "scripts.pretest",
            "scripts.posttest",
            "jest",
            "jest.*",
            "mocha.*",
            "ava.*",
            "tap.*",
        ],
    )
};

/// With one of these, such a program runs the scripts of other packages of its workspace.
pub const FOR_MEMBERS: &[&str] = &[
    "--workspaces",
    "-ws",
    "--workspace",
    "-w",
    "workspaces",
    "workspace",
    "--recursive",
    "-r",
    "--filter",
    "-F",
];

/// Whether a runner loads any other file depends on its version and its loaders.
pub const PLAIN_JAVASCRIPT: &str = "**/*.{js,cjs,mjs}";

/// The packages that have a file of their own here.
pub const RUNNERS: &[&str] = &["jest", "vitest", "mocha"];

/// Whether a project runs its tests with this package. Without a command, a dependency tells.
pub fn uses(project: &Project, package: &str) -> bool {
    let is_named = |package: &&str| project.arguments(package).is_some();
    let has_known_command = RUNNERS.iter().any(is_named);
    is_named(&package)
        || !has_known_command
            && !project
                .strings(&format!("devDependencies.{package}"))
                .is_empty()
}

/// Turns a path in the settings into the source of an import.
pub fn as_import(path: &str) -> String {
    format!(
        "./{}",
        path.trim_start_matches("<rootDir>").trim_start_matches('/')
    )
}
