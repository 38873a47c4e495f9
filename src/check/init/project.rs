//! Recognises a project by its files, and knows how its tests are run.

use std::path::{Path, PathBuf};

use crate::testing::runners::{CARGO, Cache, GO, NODE, PYTEST, RUNNERS, Runner};

/// What tools write beside the work, in any kind of project.
const COMMON_CACHES: &[Cache] = &[
    Cache::Always(".eidolons/.trace/"),
    Cache::Always(".DS_Store"),
];

const JUNIT_REPORT: &str = "reports/junit.xml";

#[derive(Default)]
pub struct Project {
    pub kind: &'static str,
    /// It is empty if it is not known.
    pub command: Vec<String>,
    /// The JUnit report that the command writes.
    pub report: Option<&'static str>,
    /// Files that the first run creates, and that therefore cannot be its inputs.
    pub except: &'static [&'static str],
}

/// The caches of every language whose files are in `root`. One project may have several.
pub fn caches(root: &Path) -> Vec<Cache> {
    let mut present = Vec::from_iter(
        RUNNERS
            .iter()
            .filter(|runner| is_marked(root, runner))
            .copied(),
    );
    // Python needs no manifest.
    if present.is_empty() {
        present.push(&PYTEST);
    }
    let caches = present.into_iter().flat_map(|runner| runner.caches);
    caches.chain(COMMON_CACHES).copied().collect()
}

fn is_marked(root: &Path, runner: &Runner) -> bool {
    runner.markers.iter().any(|name| root.join(name).is_file())
}

impl Project {
    /// `files` are those that are not ignored.
    pub fn recognise(root: &Path, files: &[&str], search_path: &[PathBuf]) -> Self {
        let has_python_tests = PYTEST.finds_any(files);
        let is_python = is_marked(root, &PYTEST);
        if is_python && has_python_tests {
            Self::pytest(root, search_path)
        } else if is_marked(root, &CARGO) {
            Self::cargo(root.join("Cargo.lock").is_file())
        } else if is_marked(root, &GO) {
            Self::go()
        } else if is_marked(root, &NODE) {
            Self::npm()
        } else if is_python || has_python_tests {
            Self::pytest(root, search_path)
        } else {
            Self {
                kind: "plain",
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
            except: &[],
        }
    }

    fn npm() -> Self {
        Self {
            kind: "npm",
            command: words("npm test"),
            ..Self::default()
        }
    }

    fn cargo(has_lock_file: bool) -> Self {
        Self {
            kind: "Cargo",
            command: words("cargo test"),
            except: if has_lock_file { &[] } else { &["/Cargo.lock"] },
            ..Self::default()
        }
    }

    fn go() -> Self {
        Self {
            kind: "Go",
            command: words("go test ./..."),
            ..Self::default()
        }
    }
}

fn words(line: &str) -> Vec<String> {
    line.split(' ').map(str::to_owned).collect()
}
