//! `go test`.

use super::runner::Runner;
use super::watch::SettingsFile;
use crate::testing::change::Unreadable;
use crate::testing::settings::Keys;
use crate::testing::syntax;

pub static GO: Runner = Runner {
    markers: &["go.mod"],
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
        let search = project
            .search(["*_test.go"])
            .excluding(["[._]*", "testdata/", "vendor/"]);
        (project.is_root() || project.has_file("go.mod")).then_some(search)
    },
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
