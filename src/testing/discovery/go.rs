//! A run for each Go module.

use super::plan::Plan;
use super::site::{Site, owner};
use crate::testing::syntax;
use crate::wire::task_2::ResultsFormat;

pub fn plan(site: &Site<'_>, plan: &mut Plan) {
    let modules = site.directories_with(&["go.mod"]);
    let tests = site.files_with_tests(&syntax::GO);
    plan.uncovered
        .extend(tests.iter().map(|path| path.to_string()));
    for module in modules.iter().filter(|module| !site.is_set_aside(module)) {
        let own = tests
            .iter()
            .copied()
            .filter(|path| owner(path, &modules) == Some(module));
        let own = Vec::from_iter(own.filter(|path| site.layout.is_collected(path)));
        let has_code = || {
            site.versions
                .new
                .iter()
                .any(|path| path.ends_with(".go") && owner(path, &modules) == Some(module))
        };
        let mut run = plan.proposal("go", module);
        if !own.is_empty() {
            // Go's cache does not see what a test's subprocess reads.
            run.push(["go", "test", "-json", "-count=1", "./..."]);
            run.format = Some(ResultsFormat::Go);
        } else if module.is_empty() && has_code() {
            run.push(["go", "test", "./..."]);
        } else {
            continue;
        }
        plan.add(run, own);
    }
}
