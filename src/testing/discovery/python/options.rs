//! pytest's options: those that a project has, and the one that we add.

use super::launcher::Launcher;
use crate::os::fs::tree_path;
use crate::testing::discovery::site::Site;
use crate::testing::files::Side;
use crate::testing::runners::PYTEST;
use crate::testing::settings::{self, Keys};

/// These keys of `pyproject.toml` name the directory that a project's packages are in.
const SOURCE_KEYS: &[&str] = &[
    "tool.setuptools.packages.find.where",
    "tool.setuptools.package-dir.",
    "tool.maturin.python-source",
    "tool.pdm.build.package-dir",
];

/// Returns the option that makes pytest import this checkout, and not an installed copy. `inner` has
/// the projects under it whose tests it runs too.
pub fn import_path<'a>(
    site: &Site<'_>,
    project: &str,
    settings: &[Keys],
    launcher: &Launcher,
    inner: impl IntoIterator<Item = &'a str>,
) -> Vec<String> {
    let given = strings_under(settings, "pythonpath");
    let given = Vec::from_iter(
        given
            .iter()
            .flat_map(|paths| paths.split_whitespace())
            .map(String::from),
    );
    let mut wanted = Vec::new();
    for below in [""]
        .into_iter()
        .chain(inner.into_iter().filter(|below| !below.is_empty()))
    {
        let directory = tree_path::join(project, below)
            .trim_end_matches('/')
            .to_owned();
        let keys = site.keys(&directory, "pyproject.toml", settings::toml);
        let named = SOURCE_KEYS.iter().flat_map(|key| keys.strings(key));
        let source = named.chain(["src"]).find(|source| {
            let source = tree_path::join(&directory, source);
            !site.has(&source, "__init__.py")
                && site
                    .versions
                    .under(Side::New, &source)
                    .iter()
                    .any(|path| PYTEST.reads(path))
        });
        wanted.extend(match source {
            Some(source) => Some(tree_path::join(below, source)),
            None if !below.is_empty() => Some(below.into()),
            // `python -m` puts its own directory first by itself.
            None => matches!(launcher, Launcher::Manager(_)).then(|| ".".into()),
        });
    }
    wanted.retain(|path| !given.contains(path));
    match shlex::try_join(given.iter().chain(&wanted).map(String::as_str)) {
        Ok(paths) if !wanted.is_empty() => vec!["-o".into(), format!("pythonpath={paths}")],
        _ => Vec::new(),
    }
}

pub fn settings_of(site: &Site<'_>, project: &str) -> Vec<Keys> {
    let of_toml =
        ["pyproject.toml", "pytest.toml"].map(|name| site.keys(project, name, settings::toml));
    let of_ini =
        ["pytest.ini", "tox.ini", "setup.cfg"].map(|name| site.keys(project, name, settings::ini));
    of_toml.into_iter().chain(of_ini).collect()
}

/// The strings of one of pytest's options, in whichever file it is.
pub fn strings_under<'a>(settings: &'a [Keys], option: &str) -> Vec<&'a str> {
    let is_option =
        |key: &&String| key.contains("pytest") && key.rsplit('.').next() == Some(option);
    let of_file = |keys: &'a Keys| {
        keys.0
            .keys()
            .filter(is_option)
            .flat_map(|key| keys.strings(key))
    };
    settings.iter().flat_map(of_file).collect()
}
