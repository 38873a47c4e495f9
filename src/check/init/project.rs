//! Recognises a project by its files, and knows how its tests are run and configured.

use std::path::{Path, PathBuf};

use crate::os::fs::tree_path;

/// What tools write beside the work, in any kind of project.
pub const COMMON_CACHES: &[&str] = &[".eidolons/.trace/", ".DS_Store"];

const PYTHON_CACHES: &[&str] = &[
    "__pycache__/",
    ".pytest_cache/",
    ".mypy_cache/",
    ".ruff_cache/",
    ".hypothesis/",
    ".tox/",
    ".venv/",
    "/venv/",
    "*.egg-info/",
    ".coverage",
];
const NODE_CACHES: &[&str] = &["node_modules/", ".nyc_output/", "/coverage/"];
const CARGO_CACHES: &[&str] = &["/target/"];

/// A project may keep its own files under these names. They are no caches if git tracks one there.
pub const ALSO_NAMES_FOR_SOURCES: &[&str] = &["/venv/", "node_modules/", "/coverage/", "/target/"];

const PYTHON_MARKERS: &[&str] = &[
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "tox.ini",
    "conftest.py",
    "requirements.txt",
];

const JUNIT_REPORT: &str = "reports/junit.xml";

#[derive(Default)]
pub struct Project {
    pub kind: &'static str,
    /// It is empty if it is not known.
    pub command: Vec<String>,
    /// The JUnit report that the command writes.
    pub report: Option<&'static str>,
    /// Patterns for where its tests may be.
    pub tests: &'static [&'static str],
    /// Patterns for the files that steer the test runner.
    pub configuration: &'static [&'static str],
    /// Files that the first run creates, and that therefore cannot be its inputs.
    pub except: &'static [&'static str],
}

/// The caches of every kind of project whose files are in `root`. One project may be of several
/// kinds.
pub fn caches(root: &Path) -> Vec<&'static str> {
    let mut caches = Vec::new();
    let has = |name: &str| root.join(name).exists();
    if PYTHON_MARKERS.iter().any(|name| has(name))
        || !["package.json", "Cargo.toml", "go.mod"]
            .iter()
            .any(|name| has(name))
    {
        caches.extend(PYTHON_CACHES);
    }
    if has("package.json") {
        caches.extend(NODE_CACHES);
    }
    if has("Cargo.toml") {
        caches.extend(CARGO_CACHES);
    }
    caches.extend(COMMON_CACHES);
    caches
}

impl Project {
    /// `files` are those that are not ignored.
    pub fn recognise(root: &Path, files: &[&str], search_path: &[PathBuf]) -> Self {
        let has = |name: &str| root.join(name).is_file();
        let is_python_test = |name: &str| {
            name.ends_with("_test.py") || name.starts_with("test_") && name.ends_with(".py")
        };
        let has_python_tests = files
            .iter()
            .any(|path| is_python_test(tree_path::name(path)));
        let is_python = PYTHON_MARKERS.iter().any(|name| has(name));
        if is_python && has_python_tests {
            Self::pytest(root, search_path)
        } else if has("Cargo.toml") {
            Self::cargo(has("Cargo.lock"))
        } else if has("go.mod") {
            Self::go()
        } else if has("package.json") {
            Self::npm()
        } else if is_python || has_python_tests {
            Self::pytest(root, search_path)
        } else {
            Self {
                kind: "plain",
                tests: &["tests/", "test/"],
                ..Self::default()
            }
        }
    }

    fn pytest(root: &Path, search_path: &[PathBuf]) -> Self {
        let python = match [".venv/bin/python", "venv/bin/python"]
            .into_iter()
            .find(|path| root.join(path).is_file())
        {
            Some(in_project) => in_project,
            None if search_path
                .iter()
                .any(|directory| directory.join("python").is_file()) =>
            {
                "python"
            }
            None => "python3",
        };
        Self {
            kind: "pytest",
            command: words(&format!("{python} -m pytest --junitxml={JUNIT_REPORT}")),
            report: Some(JUNIT_REPORT),
            tests: &["tests/", "test/", "test_*.py", "*_test.py"],
            // `python -m` would take a `pytest` in the root for the real one.
            configuration: &[
                "conftest.py",
                "pyproject.toml",
                "setup.cfg",
                "tox.ini",
                "{pytest,.pytest}.{ini,toml}",
                "sitecustomize.py",
                "/{pytest,_pytest,pluggy}",
                "/{pytest,_pytest,pluggy}.py",
            ],
            except: &[],
        }
    }

    fn npm() -> Self {
        Self {
            kind: "npm",
            command: words("npm test"),
            tests: &[
                "test/",
                "tests/",
                "__tests__/",
                "spec/",
                "*.test.*",
                "*.spec.*",
                "*{-,_}test.*js",
                "test-*.*js",
                "test.*js",
                "*.snap",
            ],
            configuration: &[
                "package.json",
                ".npmrc",
                "{jest,vitest,vite,ava}.{config,setup,workspace}.*",
                ".mocharc*",
            ],
            ..Self::default()
        }
    }

    fn cargo(has_lock_file: bool) -> Self {
        Self {
            kind: "Cargo",
            command: words("cargo test"),
            tests: &["tests/", "tests.rs"],
            configuration: &["Cargo.toml", ".cargo", "build.rs", "rust-toolchain*"],
            except: if has_lock_file { &[] } else { &["/Cargo.lock"] },
            ..Self::default()
        }
    }

    fn go() -> Self {
        Self {
            kind: "Go",
            command: words("go test ./..."),
            tests: &["*_test.go", "testdata/"],
            configuration: &["go.mod", "go.work"],
            ..Self::default()
        }
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}
