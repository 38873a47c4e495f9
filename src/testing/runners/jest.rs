//! Jest.

use regex::Regex;

use super::npm;
use super::project::{Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::Runner;
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::{globs, settings, syntax};
use crate::wire::task_2::ResultsFormat::{Jest, Junit, Tap};

pub static JEST: Runner = Runner {
    places: &["__{tests,mocks,snapshots,fixtures}__/"],
    // The runner takes all that a mock exports, so none of it is unused.
    data_places: &["__mocks__/"],
    code_places: &["jest.setup.*", "setupTests.*"],
    settings: &[
        SettingsFile {
            format: Some(settings::script),
            ..SettingsFile::whole(&["jest.config.{,c,m}{js,ts}"])
        },
        SettingsFile {
            counts_by_being_there: true,
            ..SettingsFile::by_key(&["jest.config.json"], settings::json, &["*"])
        },
    ],
    search,
    reach,
    formats: &[Jest, Junit, Tap],
    ..Runner::of("jest", &syntax::JAVASCRIPT)
};

const LOADING_KEYS: &[&str] = &[
    "setupFiles",
    "setupFilesAfterEnv",
    "globalSetup",
    "globalTeardown",
    "testEnvironment",
    "testRunner",
    "runner",
    "testSequencer",
    "testResultsProcessor",
];

fn search(project: &Project) -> Option<Search> {
    if !npm::uses(project, "jest") && !project.has_file("jest.config") {
        return None;
    }
    let from_root = |path: &str| globs::anchored(path.trim_start_matches("<rootDir>"));
    let expressions = project.strings("testRegex").into_iter();
    let expressions = Vec::from_iter(
        expressions.filter_map(|source| Regex::new(&source.replace("\\\\", "\\")).ok()),
    );
    let search = match project.strings("testMatch") {
        _ if !expressions.is_empty() => project.search(["*"]).matching(expressions),
        given if given.is_empty() => {
            project.search(["__tests__/", "{,*.}{test,spec}.*{js,ts}{,x}"])
        }
        given => project.search(given.into_iter().map(from_root)),
    };
    let roots = Vec::from_iter(project.strings("roots").into_iter().map(from_root));
    // These are regular expressions, and as a rule the plain names of directories.
    let ignored = project.strings("testPathIgnorePatterns").into_iter();
    let ignored = ignored.map(|path| format!("**{}", from_root(&path.replace('\\', ""))));
    let loaded = LOADING_KEYS.iter().flat_map(|key| project.strings(key));
    Some(
        search
            .within(&Vec::from_iter(roots.iter().map(String::as_str)))
            .within(&project.paths_given_to("jest"))
            .excluding(ignored)
            .loading(loaded.map(npm::as_import)),
    )
}

/// Its settings can choose files in many ways. It reports every test of a file that it loads.
fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let arguments = project.all_arguments("jest")?;
    let choosing = [
        "--config",
        "--shard",
        "--selectProjects",
        "--testPathPattern",
        "--testPathPatterns",
        "--onlyChanged",
    ];
    let is_clear = !project.has_file("jest.config")
        && !project.has_keys_under("jest")
        && !has_flag(&arguments, &choosing)
        && project.are_clear("jest", &arguments, &[]);
    let search = search(project).filter(|_| is_clear);
    Some(Reach::of(
        project,
        &arguments,
        &["-t", "--testNamePattern"],
        search,
    ))
}
