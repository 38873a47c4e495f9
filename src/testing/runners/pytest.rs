//! pytest, which also runs the classes of `unittest`.

use wildmatch::WildMatch;

use super::project::{self, Project, Search};
use super::runner::{Cache, Runner};
use super::watch::SettingsFile;
use crate::testing::{globs, settings, syntax};

/// Registering a mark, or asking for a newer pytest, changes no test's outcome.
const IDLE_KEYS: &[&str] = &["*.markers", "*.minversion"];

pub static PYTEST: Runner = Runner {
    markers: &[
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "pytest.ini",
        "tox.ini",
        "conftest.py",
        "requirements.txt",
    ],
    caches: &[
        Cache::Always("__pycache__/"),
        Cache::Always(".pytest_cache/"),
        Cache::Always(".mypy_cache/"),
        Cache::Always(".ruff_cache/"),
        Cache::Always(".hypothesis/"),
        Cache::Always(".tox/"),
        Cache::Always(".venv/"),
        Cache::UnlessTracked("/venv/"),
        Cache::Always("*.egg-info/"),
        Cache::Always(".coverage"),
    ],
    code_places: &[
        "conftest.py",
        "fixtures.py",
        "test{,s,_*}.py",
        "*_test{,s}.py",
    ],
    loads: &["conftest.py"],
    settings: &[
        SettingsFile {
            except: IDLE_KEYS,
            ..SettingsFile::by_key(
                &["pyproject.toml"],
                settings::toml,
                &["tool.pytest*", "*.pytest11.*"],
            )
        },
        SettingsFile {
            except: IDLE_KEYS,
            ..SettingsFile::by_key(
                &["tox.ini", "setup.cfg"],
                settings::ini,
                &["pytest*", "tool:pytest*", "*.pytest11"],
            )
        },
        SettingsFile {
            except: IDLE_KEYS,
            counts_by_being_there: true,
            ..SettingsFile::by_key(&["{,.}pytest.ini"], settings::ini, &["pytest.*"])
        },
        SettingsFile {
            except: IDLE_KEYS,
            counts_by_being_there: true,
            ..SettingsFile::by_key(&["{,.}pytest.toml"], settings::toml, &["pytest.*"])
        },
        // The interpreter loads these by itself, and `python -m` takes them for the real runner.
        SettingsFile {
            is_global: true,
            ..SettingsFile::whole(&[
                "{site,user}customize{,.py}",
                "/{pytest,_pytest,pluggy,unittest}{,.py}",
            ])
        },
    ],
    search,
    shares_process: true,
    ..Runner::of("pytest", &syntax::PYTHON)
};

fn search(project: &Project) -> Option<Search> {
    let words = |key: &str| {
        Vec::from_iter(
            project
                .strings(key)
                .into_iter()
                .flat_map(str::split_whitespace),
        )
    };
    let or = |key: &str, usual: &[&'static str]| {
        Some(words(key))
            .filter(|given| !given.is_empty())
            .unwrap_or_else(|| usual.into())
    };
    let keys = [
        "python_files",
        "python_functions",
        "python_classes",
        "testpaths",
        "norecursedirs",
        "addopts",
    ];
    if !project.is_root() && !keys.iter().any(|key| project.has_key(key)) {
        return None;
    }
    let options = [
        words("addopts"),
        project.arguments("pytest").unwrap_or_default(),
    ]
    .concat();
    let not_entered = or(
        "norecursedirs",
        &["*.egg", ".*", "_darcs", "build", "CVS", "dist", "venv"],
    );
    let not_entered = not_entered
        .into_iter()
        .map(|name| format!("{}/", name.trim_end_matches('/')));
    let ignored = project::flag_values(&options, &["--ignore", "--ignore-glob", "--deselect"]);
    let usual: &[&str] = match project.arguments("unittest") {
        Some(_) => &["test*.py"],
        None => &["test_*.py", "*_test.py"],
    };
    let mut search = project
        .search(or("python_files", usual))
        .within(
            &Some(project.paths_given_to("pytest"))
                .filter(|given| !given.is_empty())
                .unwrap_or_else(|| words("testpaths")),
        )
        .excluding(not_entered.chain(ignored.into_iter().map(globs::anchored)))
        .loading(project::flag_values(&options, &["-p"]));
    // A word without a wildcard is a prefix.
    let patterns = |key| {
        let as_pattern = |word: &str| {
            WildMatch::new(&if word.contains(['*', '?']) {
                word.into()
            } else {
                format!("{word}*")
            })
        };
        words(key).into_iter().map(as_pattern).collect()
    };
    search.names.functions = patterns("python_functions");
    search.names.classes = patterns("python_classes");
    Some(search)
}
