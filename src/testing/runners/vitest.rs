//! Vitest.

use super::npm;
use super::project::{Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::Runner;
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::{globs, settings, syntax};
use crate::wire::task_2::ResultsFormat::{Jest, Junit, Tap};

pub static VITEST: Runner = Runner {
    code_places: &["vitest.setup.*"],
    settings: &[
        SettingsFile {
            format: Some(settings::script),
            ..SettingsFile::whole(&["vitest.{config,workspace,projects}.*"])
        },
        SettingsFile {
            only_with: Some("vitest"),
            except: &["test.coverage.*"],
            ..SettingsFile::by_key(
                &["vite.config.{,c,m}{js,ts}"],
                settings::script,
                &["test", "test.*", "resolve.alias*", "root"],
            )
        },
    ],
    search,
    reach,
    formats: &[Jest, Junit, Tap],
    ..Runner::of("vitest", &syntax::JAVASCRIPT)
};

fn search(project: &Project) -> Option<Search> {
    if !npm::uses(project, "vitest") && !project.has_file("vitest.") {
        return None;
    }
    let patterns = |key| Vec::from_iter(project.strings(key).into_iter().map(globs::anchored));
    let search = match patterns("test.include") {
        given if given.is_empty() => project.search(["*.{test,spec}.*{js,ts}{,x}"]),
        given => project.search(given),
    };
    let loaded = ["setupFiles", "globalSetup"]
        .into_iter()
        .flat_map(|key| project.strings(key));
    Some(
        search
            .within(&project.paths_given_to("vitest"))
            .excluding(patterns("test.exclude"))
            .loading(loaded.map(npm::as_import)),
    )
}

/// Its settings can choose files in many ways. It reports every test of a file that it loads.
fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let arguments = project.all_arguments("vitest")?;
    let choosing = [
        "--config",
        "--shard",
        "--project",
        "--dir",
        "--root",
        "--exclude",
        "--changed",
    ];
    let is_clear = !project.has_file("vite")
        && !has_flag(&arguments, &choosing)
        && project.are_clear(
            "vitest",
            arguments.strip_prefix(&["run"]).unwrap_or(&arguments),
            &[],
        );
    let search = search(project).filter(|_| is_clear);
    Some(Reach::of(
        project,
        &arguments,
        &["-t", "--testNamePattern"],
        search,
    ))
}
