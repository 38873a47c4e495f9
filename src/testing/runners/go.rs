//! `go test`.

use super::project::{self, Project, Search};
use super::reach::{Reach, has_flag};
use super::runner::Runner;
use super::watch::SettingsFile;
use crate::os::fs::tree_path;
use crate::testing::change::Unreadable;
use crate::testing::files::Side;
use crate::testing::files::Versions;
use crate::testing::globs;
use crate::testing::settings::Keys;
use crate::testing::syntax;
use crate::wire::task_2::ResultsFormat::{Go, Junit};

pub static GO: Runner = Runner {
    code_places: &["*_test.go"],
    data_places: &["testdata/"],
    loads: &["*_test.go"],
    settings: &[
        // A new module takes its directory out of `./...`.
        SettingsFile {
            counts_by_being_there: true,
            ..SettingsFile::by_key(&["go.mod"], directives, &["ignore", "godebug"])
        },
        SettingsFile {
            growing: &["use"],
            ..SettingsFile::by_key(&["go.work"], directives, &["godebug"])
        },
    ],
    search: |project| {
        let search = project.search(["*_test.go"]).excluding(NOT_ENTERED);
        (project.is_root() || project.has_file("go.mod")).then_some(search)
    },
    reach,
    formats: &[Go, Junit],
    ..Runner::of("go test", &syntax::GO)
};

/// Reads a `go.mod` or a `go.work`. Each directive is a key, with a list of its entries.
fn directives(_: &str, text: &str) -> Result<Keys, Unreadable> {
    let mut keys = Keys::default();
    let mut block = None;
    for line in text.lines() {
        let line = line
            .split("//")
            .next()
            .unwrap_or_default()
            .replace('(', " ( ");
        let words = Vec::from_iter(line.split_whitespace());
        match (&block, words.as_slice()) {
            (_, []) => {}
            (Some(_), [")"]) => block = None,
            (None, [directive, "("]) => block = Some(directive.to_string()),
            (Some(directive), entry) => keys.append(directive.clone(), entry.join(" ").into()),
            (None, [directive, entry @ ..]) => {
                keys.append(directive.to_string(), entry.join(" ").into())
            }
        }
    }
    Ok(keys)
}

const NOT_ENTERED: [&str; 3] = ["[._]*", "testdata/", "vendor/"];

const FLAGS_WITH_VALUE: &[&str] = &[
    "-count",
    "-tags",
    "-timeout",
    "-p",
    "-parallel",
    "-coverprofile",
    "-covermode",
    "-coverpkg",
];

fn reach(project: &Project, versions: &Versions<'_>) -> Option<Reach> {
    let of_go = project
        .arguments("go")
        .filter(|words| words.contains(&"test"));
    let arguments = of_go.or_else(|| project.arguments("gotestsum"))?;
    let search = packages(project, &arguments, versions);
    let search = search.filter(|_| !has_flag(&arguments, &["-C"]));
    Some(Reach::of(
        project,
        &arguments,
        &["-run", "-skip", "-list"],
        search,
    ))
}

/// Returns None unless each package is named by its path. `./...` stops at another module.
fn packages(project: &Project, arguments: &[&str], versions: &Versions<'_>) -> Option<Search> {
    let named = project::operands(arguments, FLAGS_WITH_VALUE).into_iter();
    let mut named = Vec::from_iter(named.filter(|word| *word != "test"));
    if named.is_empty() {
        named.push(".");
    }
    let as_pattern = |package: &str| {
        let pattern = match package.strip_suffix("...") {
            Some(top) => format!("{}/**/*_test.go", top.trim_end_matches('/')),
            None => format!("{}/*_test.go", package.trim_end_matches('/')),
        };
        pattern.starts_with("./").then(|| globs::anchored(&pattern))
    };
    let patterns = named
        .into_iter()
        .map(as_pattern)
        .collect::<Option<Vec<_>>>()?;
    let under = versions.old_under(project.directory()).iter();
    let below = under.filter_map(|path| tree_path::below(path, project.directory()));
    let modules = below.filter_map(|path| Some(format!("/{}/", path.strip_suffix("/go.mod")?)));
    Some(
        project
            .search(patterns)
            .excluding(NOT_ENTERED.map(String::from).into_iter().chain(modules)),
    )
}

/// Returns the path by which the module in a directory is imported.
pub fn module_of(versions: &Versions<'_>, side: Side, directory: &str) -> Option<String> {
    let text = versions.readable_text(side, &tree_path::join(directory, "go.mod"))?;
    let keys = directives("", &text).ok()?;
    Some(keys.strings("module").first()?.trim_matches('"').into())
}
