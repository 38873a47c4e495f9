//! Mocha.

use super::npm;
use super::project::{self, Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::Runner;
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::{globs, settings, syntax};
use crate::wire::task_2::ResultsFormat::{Junit, Tap};

pub static MOCHA: Runner = Runner {
    settings: &[
        SettingsFile {
            counts_by_being_there: true,
            ..SettingsFile::by_key(&[".mocharc.{yaml,yml}"], settings::yaml, &["*"])
        },
        // Either kind of file may have comments.
        SettingsFile {
            counts_by_being_there: true,
            ..SettingsFile::by_key(
                &[".mocharc.json{,c}"],
                |path, text| settings::script(path, &format!("({text}\n)")),
                &["*"],
            )
        },
        SettingsFile {
            format: Some(settings::script),
            ..SettingsFile::whole(&[".mocharc.{,c,m}js"])
        },
    ],
    search,
    shares_process: true,
    reach,
    formats: &[Tap, Junit],
    ..Runner::of("mocha", &syntax::JAVASCRIPT)
};

const LOADING_FLAGS: &[&str] = &["--require", "-r", "--file"];
const EXCLUDING_FLAGS: &[&str] = &["--ignore", "--exclude"];
const OTHER_FLAGS_WITH_VALUE: &[&str] = &[
    "--reporter",
    "-R",
    "--timeout",
    "-t",
    "--ui",
    "-u",
    "--grep",
    "-g",
    "--config",
    "--extension",
    "--slow",
];

fn search(project: &Project) -> Option<Search> {
    if !npm::uses(project, "mocha") && !project.has_file(".mocharc") {
        return None;
    }
    let arguments = project.arguments("mocha").unwrap_or_default();
    let given = |flags: &[&str], keys: &[&str]| {
        let of_keys = keys.iter().flat_map(|key| project.strings(key));
        Vec::from_iter(
            project::flag_values(&arguments, flags)
                .into_iter()
                .chain(of_keys),
        )
    };
    let mut specs = project::operands(
        &arguments,
        &[LOADING_FLAGS, EXCLUDING_FLAGS, OTHER_FLAGS_WITH_VALUE].concat(),
    );
    specs.extend(project.strings("spec"));
    if specs.is_empty() {
        specs.push("test");
    }
    let is_recursive = arguments.contains(&"--recursive") || project.has_key("recursive");
    let patterns = specs.into_iter().map(|spec| {
        let is_directory = !spec.contains('*') && syntax::language_of(spec).is_none();
        match globs::anchored(spec) {
            line if is_directory && !is_recursive => format!("{}/*.*", line.trim_end_matches('/')),
            line => line,
        }
    });
    let excluded = given(EXCLUDING_FLAGS, &["ignore", "exclude"])
        .into_iter()
        .map(globs::anchored);
    let loaded = given(LOADING_FLAGS, &["require", "file"])
        .into_iter()
        .map(npm::as_import);
    Some(project.search(patterns).excluding(excluded).loading(loaded))
}

fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let arguments = project.all_arguments("mocha")?;
    let is_clear =
        !has_flag(&arguments, &["--config", "--extension"]) && !project.has_key("extension");
    let search = search(project).filter(|_| is_clear);
    let search = search.map(|search| search.within(&[npm::PLAIN_JAVASCRIPT]));
    Some(Reach::of(
        project,
        &arguments,
        &["-g", "--grep", "-f", "--fgrep"],
        search,
    ))
}
