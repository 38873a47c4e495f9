//! Vitest.

use super::npm;
use super::project::{Project, Search};
use super::runner::Runner;
use super::watch::SettingsFile;
use crate::testing::{globs, settings, syntax};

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
