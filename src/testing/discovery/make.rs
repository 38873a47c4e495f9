//! A run for each `make test` that does something other than the runs that there are.

use super::plan::Plan;
use super::site::Site;
use crate::os::fs::tree_path;
use crate::testing::files::Side;
use crate::testing::runners::make;

pub fn plan(site: &Site<'_>, plan: &mut Plan) {
    for directory in site.directories_with(make::NAMES) {
        let has_target = |name: &&str| {
            site.keys(directory, name, make::read)
                .0
                .contains_key("test")
        };
        let Some(name) = make::NAMES.iter().copied().find(has_target) else {
            continue;
        };
        let mut run = plan.proposal("make", directory);
        run.push(["make", "test"]);
        let is_under =
            |path: &str| path == directory || tree_path::below(path, directory).is_some();
        let around = Vec::from_iter(plan.runs.iter().filter(|run| {
            run.directory != directory && tree_path::below(directory, &run.directory).is_some()
        }));
        let has_others =
            !around.is_empty() || plan.runs.iter().any(|other| is_under(&other.directory));
        if site.is_set_aside(directory)
            || around.iter().any(|run| run.kind == "make")
            || has_others && only_calls_runners(site, directory, &run.command)
        {
            continue;
        }
        if around.is_empty() {
            let covered =
                Vec::from_iter(plan.uncovered.iter().filter(|path| is_under(path)).cloned());
            plan.add(run, covered.iter().map(String::as_str));
        } else {
            // The project around it may call it, or have no use for it. Only its owners know.
            plan.uncovered.insert(tree_path::join(directory, name));
        }
    }
}

/// Whether a command calls a known runner, and no script of the tree that does something else.
fn only_calls_runners(site: &Site<'_>, directory: &str, command: &[String]) -> bool {
    let layout = site.layout_of(directory, command);
    let is_script = |word: &String| {
        let path = tree_path::join(directory, word.trim_start_matches("./"));
        site.versions.has(Side::New, &path) && layout.is_run_as_script(&path)
    };
    let is_other_script = |words: &Vec<String>| {
        words.iter().any(is_script) && site.layout_of(directory, words).reaches().is_empty()
    };
    !layout.reaches().is_empty() && !layout.simple_commands().any(is_other_script)
}
