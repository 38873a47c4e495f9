//! pytest, which also runs the classes of `unittest`.

use wildmatch::WildMatch;

use super::project::{self, Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::{Cache, Runner};
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::{globs, settings, syntax};
use crate::wire::task_2::ResultsFormat::Junit;

/// Registering a mark, or asking for a newer pytest, changes no test's outcome.
const IDLE_KEYS: &[&str] = &["*.markers", "*.minversion"];

pub static PYTEST: Runner = Runner {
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
        Cache::UnlessTracked(".coverage.*"),
        Cache::UnlessTracked("/coverage.xml"),
        Cache::UnlessTracked("/htmlcov/"),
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
    reach,
    formats: &[Junit],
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
    let is_called = project.arguments("pytest").is_some();
    if !project.is_root() && !is_called && !keys.iter().any(|key| project.has_key(key)) {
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
    let ignored = ignored
        .into_iter()
        .filter_map(|path| path.split("::").next());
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
        .excluding(not_entered.chain(ignored.map(globs::anchored)))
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

const FILTERS: &[&str] = &[
    "-k",
    "--lf",
    "--last-failed",
    "--sw",
    "--stepwise",
    "--splits",
    "--testmon",
];

/// The values of these choose no files.
const HARMLESS_FLAGS: &[&str] = &[
    "-m",
    "-n",
    "-o",
    "-p",
    "-W",
    "--cov",
    "--cov-report",
    "--junitxml",
    "--tb",
];

fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let given = project.arguments("pytest")?;
    let added = match project.strings("addopts").as_slice() {
        [line] => shlex::split(line).unwrap_or_default(),
        words => words.iter().map(|word| word.to_string()).collect(),
    };
    let options = Vec::from_iter(added.iter().map(String::as_str).chain(given));
    let is_clear = project.are_clear("pytest", &options, HARMLESS_FLAGS)
        && !has_flag(&options, &["--pyargs", "--config-file"]);
    let mut reach = Reach::of(
        project,
        &options,
        FILTERS,
        search(project).filter(|_| is_clear),
    );
    reach.is_filtered |= options
        .iter()
        .any(|word| word.contains("::") && !word.starts_with('-'));
    // Only the last `-m` counts, and only one of the form `not slow and not gpu` is understood.
    if let Some(expression) = project::flag_values(&options, &["-m"]).pop() {
        for term in expression.split(" and ") {
            match Vec::from_iter(term.split_whitespace()).as_slice() {
                ["not", label] => reach.unwanted_labels.push(label.to_string()),
                _ => reach.is_filtered = true,
            }
        }
    }
    Some(reach)
}
