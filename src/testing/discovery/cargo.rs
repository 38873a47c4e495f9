//! A run for each Cargo workspace, and for each package outside one.

use super::plan::Plan;
use super::site::{Site, owner};
use crate::os::fs::tree_path::{self, upwards};
use crate::testing::globs::{self, Globs};
use crate::testing::runners::CARGO;
use crate::testing::settings;
use crate::testing::syntax;
use crate::wire::task_2::ResultsFormat;

const MANIFEST: &str = "Cargo.toml";

pub fn plan(site: &Site<'_>, plan: &mut Plan) {
    let packages = site.directories_with(&[MANIFEST]);
    let tests = site.files_with_tests(&syntax::RUST);
    let tests = Vec::from_iter(
        tests
            .into_iter()
            .filter(|path| site.layout.is_collected(path)),
    );
    plan.uncovered
        .extend(tests.iter().map(|path| path.to_string()));
    let tops = Vec::from_iter(
        packages
            .iter()
            .map(|package| (*package, top_of(site, package))),
    );
    for (top, _) in tops
        .iter()
        .filter(|(package, top)| package == top && !site.is_set_aside(top))
    {
        let is_member = |package| tops.contains(&(package, top));
        let own = Vec::from_iter(
            tests
                .iter()
                .copied()
                .filter(|path| owner(path, &packages).is_some_and(is_member)),
        );
        plan.add_caches(top, CARGO.caches);
        if own.is_empty() && !top.is_empty() {
            continue;
        }
        let mut run = plan.proposal("cargo", top);
        run.push(["cargo", "test", "--workspace", "--no-fail-fast"]);
        run.format = (!own.is_empty()).then_some(ResultsFormat::Libtest);
        if !site.has(top, "Cargo.lock") {
            plan.created.push(tree_path::join(top, "Cargo.lock"));
        }
        plan.add(run, own);
    }
}

/// Returns the root of a package's workspace, or else the package itself. As in Cargo, that is the
/// nearest one above that does not exclude it.
fn top_of<'a>(site: &Site<'_>, package: &'a str) -> &'a str {
    let takes_it = |directory: &&str| {
        let keys = site.keys(directory, MANIFEST, settings::toml);
        let below = tree_path::below(package, directory).unwrap_or_default();
        let excluded = Globs::new(
            keys.strings("workspace.exclude")
                .into_iter()
                .map(globs::anchored),
        );
        keys.has_table("workspace")
            && (*directory == package || !excluded.covers(&tree_path::join(below, MANIFEST)))
    };
    upwards(package).find(takes_it).unwrap_or(package)
}
