//! A run for each `make test` that does something other than the runs that there are.

use super::plan::Plan;
use super::site::Site;
use crate::os::fs::tree_path;
use crate::testing::runners::make;

pub fn plan(site: &Site<'_>, plan: &mut Plan) {
    for directory in site.directories_with(make::NAMES) {
        let has_target = |name: &&str| {
            site.keys(directory, name, make::read)
                .0
                .contains_key("test")
        };
        // A project around it is likely to call it, or to have no use for it.
        let is_in_project = plan.runs.iter().any(|run| {
            run.directory != directory && tree_path::below(directory, &run.directory).is_some()
        });
        if !make::NAMES.iter().any(has_target) || is_in_project || site.is_set_aside(directory) {
            continue;
        }
        let mut run = plan.proposal("make", directory);
        run.push(["make", "test"]);
        let is_under =
            |path: &str| path == directory || tree_path::below(path, directory).is_some();
        let repeats_others = plan.runs.iter().any(|other| is_under(&other.directory))
            && !site.layout_of(directory, &run.command).reaches().is_empty();
        if !repeats_others {
            let covered =
                Vec::from_iter(plan.uncovered.iter().filter(|path| is_under(path)).cloned());
            plan.add(run, covered.iter().map(String::as_str));
        }
    }
}
