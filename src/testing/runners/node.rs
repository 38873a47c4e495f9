//! `node --test`, and the conventions that all runners of JavaScript share.

use super::npm;
use super::project::{self, Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::{Cache, Runner};
use super::watch::SettingsFile;
use crate::testing::files::Versions;
use crate::testing::{globs, settings, syntax};
use crate::wire::task_2::ResultsFormat::{Junit, Tap};

pub static NODE: Runner = Runner {
    caches: &[
        Cache::UnlessTracked("node_modules/"),
        Cache::Always(".nyc_output/"),
        Cache::UnlessTracked("/coverage/"),
    ],
    code_places: &[
        "*{.,-,_}test.*{js,ts}{,x}",
        "*{.,_}spec.*{js,ts}{,x}",
        "*.test-d.ts",
        "test{,-*}.*{js,ts}{,x}",
        "/spec/**/*.{js,ts}",
    ],
    settings: &[
        npm::MANIFEST,
        // The file may hold a token, which is never shown.
        SettingsFile::by_key(
            &[".npmrc"],
            settings::ini,
            &[
                "node?options",
                "script?shell",
                "ignore?scripts",
                "if?present",
                "workspace*",
            ],
        ),
        SettingsFile {
            growing: &["packages"],
            ..SettingsFile::by_key(
                &["pnpm-workspace.yaml"],
                settings::yaml,
                &["nodeOptions", "scriptShell"],
            )
        },
        SettingsFile::whole(&["node.config.json", "ava.config.*"]),
    ],
    search,
    reach,
    formats: &[Tap, Junit],
    ..Runner::of("node --test", &syntax::JAVASCRIPT)
};

const FLAGS_WITH_VALUE: &[&str] = &[
    "--import",
    "--require",
    "-r",
    "--loader",
    "--test-reporter",
    "--test-reporter-destination",
    "--test-concurrency",
    "--test-timeout",
    "--test-name-pattern",
];

fn search(project: &Project) -> Option<Search> {
    let arguments = project
        .arguments("node")
        .or_else(|| project.arguments("tsx"));
    let Some(arguments) = arguments.filter(|arguments| arguments.contains(&"--test")) else {
        // Where the runner is none that is known, the names that all of them find must do.
        let is_unknown =
            project.is_root() && !npm::RUNNERS.iter().any(|name| npm::uses(project, name));
        return is_unknown
            .then(|| project.search(["*.{test,spec}.*", "**/test/*.*", "__tests__/"]));
    };
    Some(match project::operands(&arguments, FLAGS_WITH_VALUE) {
        named if named.is_empty() => project.search([
            "**/test/**/*.{,c,m}{js,ts}",
            "*{.,-,_}test.{,c,m}{js,ts}",
            "test{,-*}.{,c,m}{js,ts}",
        ]),
        named => project.search(named.into_iter().map(globs::anchored)),
    })
}

fn reach(project: &Project, _: &Versions<'_>) -> Option<Reach> {
    let arguments = project
        .all_arguments("node")
        .into_iter()
        .chain(project.all_arguments("tsx"));
    let arguments = Vec::from_iter(arguments.flatten());
    let search = search(project).filter(|_| !has_flag(&arguments, &["--test-shard"]));
    let search = search.map(|search| search.within(&[npm::PLAIN_JAVASCRIPT]));
    let filters = ["--test-name-pattern", "--test-skip-pattern", "--test-only"];
    has_flag(&arguments, &["--test"]).then(|| Reach::of(project, &arguments, &filters, search))
}
