//! A run for each package of JavaScript that has a `test` script, or tests.

use std::collections::BTreeSet;

use super::plan::{Plan, Proposal};
use super::script::{self, Call, Runner, Script};
use super::site::{Site, owner};
use crate::os::fs::tree_path::{self, upwards};
use crate::testing::files::Side;
use crate::testing::layout::Part;
use crate::testing::runners::{NODE, npm};
use crate::testing::settings::{self, Keys};
use crate::testing::syntax;
use crate::wire::task_2::ResultsFormat;

/// More files than this are not named one by one in a command.
const MAX_NAMED_FILES: usize = 20;

struct Package<'a> {
    directory: &'a str,
    manifest: Keys,
    /// Those under it that no package with a `test` script is nearer to.
    tests: Vec<&'a str>,
}

pub fn plan(site: &Site<'_>, plan: &mut Plan) {
    let tests = site.files_with_tests(&syntax::JAVASCRIPT);
    plan.uncovered
        .extend(tests.iter().map(|path| path.to_string()));
    let manifest_in = |directory: &str| site.keys(directory, npm::MANIFEST_NAME, settings::json);
    let mut directories = site.directories_with(&[npm::MANIFEST_NAME]);
    if !directories.is_empty() {
        plan.add_caches("", NODE.caches);
    }
    directories.insert("");
    let has_script = |directory: &&str| script::test_script(&manifest_in(directory)).is_some();
    let with_script = BTreeSet::from_iter(directories.iter().copied().filter(has_script));
    for directory in directories
        .iter()
        .copied()
        .filter(|directory| !site.is_set_aside(directory))
    {
        let owners = if with_script.contains(directory) {
            &with_script
        } else {
            &directories
        };
        let own = tests
            .iter()
            .copied()
            .filter(|path| owner(path, owners) == Some(directory));
        let package = Package {
            directory,
            manifest: manifest_in(directory),
            tests: own.filter(|path| plan.uncovered.contains(*path)).collect(),
        };
        let under = Vec::from_iter(
            tests
                .iter()
                .copied()
                .filter(|path| tree_path::below(path, directory).is_some()),
        );
        let is_covered_from_above =
            !under.is_empty() && under.iter().all(|path| !plan.uncovered.contains(*path));
        let run = match script::test_script(&package.manifest) {
            _ if is_covered_from_above => None,
            Some(text) => with_own_script(site, plan, &package, text, !under.is_empty()),
            None => without_script(site, plan, &package),
        };
        let Some(mut run) = run else { continue };
        let candidates = if has_projects(site, &package) {
            &under
        } else {
            &package.tests
        };
        let mut covered = candidates.clone();
        if run.format.is_some() {
            let layout = site.layout_of(directory, &run.command);
            covered.retain(|path| layout.is_collected(path));
        } else {
            // Nothing shows that its script enters the packages under it.
            covered.retain(|path| owner(path, &directories) == Some(directory));
        }
        let takes_files = matches!(run.kind, "node" | "mocha")
            && run.command[0] != "env"
            && run.command.get(1).is_none_or(|word| word != "exec");
        if covered.is_empty() && takes_files && (1..=MAX_NAMED_FILES).contains(&package.tests.len())
        {
            plan.notes.push(format!("the runner of `{}` finds none of its tests by itself, so the command names their files", run.id));
            run.push(
                package
                    .tests
                    .iter()
                    .filter_map(|path| tree_path::below(path, directory)),
            );
            covered = package.tests;
        }
        plan.add_caches(directory, NODE.caches);
        plan.add(run, covered);
    }
}

fn with_own_script(
    site: &Site<'_>,
    plan: &Plan,
    package: &Package<'_>,
    text: &str,
    has_tests: bool,
) -> Option<Proposal> {
    let script = Script::read(&package.manifest, text);
    let manager = manager(site, package.directory);
    let has_test_files = site
        .versions
        .under(Side::New, package.directory)
        .iter()
        .any(|path| site.layout.part(path) != Part::Nothing);
    let plain = || {
        let mut run = plan.proposal(manager, package.directory);
        run.push([manager, "test"]);
        run
    };
    match script.calls.as_slice() {
        [] if script.delegates => None,
        [] => (package.directory.is_empty() || has_test_files).then(plain),
        // A runner fails if it finds no test.
        _ if !has_tests && !has_test_files => None,
        [call] if !script.is_involved => {
            Some(with_results(site, plan, package, text, call).unwrap_or_else(plain))
        }
        _ => Some(plain()),
    }
}

/// Returns None if no flag can reach the runner.
fn with_results(
    site: &Site<'_>,
    plan: &Plan,
    package: &Package<'_>,
    text: &str,
    call: &Call,
) -> Option<Proposal> {
    let manager = manager(site, package.directory);
    let mut run = plan.proposal(name_of(call.runner), package.directory);
    let flags = flags_for(site, &mut run, call.runner, &call.arguments);
    let dashes = |count: usize| std::iter::repeat_n("--".to_owned(), count);
    // Node.js takes what follows a file for another file.
    let is_too_late = call.runner == Runner::Node
        && call
            .arguments
            .iter()
            .any(|word| !word.starts_with('-') || word.starts_with("--test-reporter"));
    match call
        .dashes
        .filter(|_| call.is_last_in(text) && !is_too_late)
    {
        Some(count) => {
            match manager {
                // Before version 10, `pnpm test` takes flags for its own.
                "pnpm" => run.push(["pnpm", "run", "test"]),
                _ => run.push([manager, "test"]),
            }
            run.push(dashes(count + usize::from(manager == "npm")).chain(flags));
        }
        None if call.runner == Runner::Node => {
            run.push([
                "env",
                &format!("NODE_OPTIONS={}", flags.join(" ")),
                manager,
                "test",
            ]);
        }
        // With Plug'n'Play there is no `node_modules` for npm to look in.
        None if upwards(package.directory)
            .any(|directory| (site.machine.has_file)(&tree_path::join(directory, ".pnp.cjs"))) =>
        {
            return None;
        }
        None => {
            let inserted = Vec::from_iter(dashes(call.dashes?).chain(flags)).join(" ");
            let hook = |name: &str| {
                package
                    .manifest
                    .strings(&format!("scripts.{name}"))
                    .pop()
                    .map(|_| format!("{manager} run {name}"))
            };
            let line = format!("{} {inserted}{}", &text[..call.end], &text[call.end..]);
            let lines = [hook("pretest"), Some(line), hook("posttest")]
                .into_iter()
                .flatten();
            run.push(["npm", "exec", "-c", &Vec::from_iter(lines).join(" && ")]);
        }
    }
    Some(run)
}

/// The runner is one that the package depends on, or the one that its tests import.
fn without_script(site: &Site<'_>, plan: &Plan, package: &Package<'_>) -> Option<Proposal> {
    let is_dependency = |runner: &Runner| {
        package
            .manifest
            .0
            .contains_key(&format!("devDependencies.{}", name_of(*runner)))
    };
    let imports_node = package
        .tests
        .iter()
        .any(|path| site.text(path).contains("node:test"));
    let installed = [Runner::Vitest, Runner::Jest, Runner::Mocha]
        .into_iter()
        .find(is_dependency);
    let runner = imports_node
        .then_some(Runner::Node)
        .or(installed)
        .filter(|_| !package.tests.is_empty())?;
    let mut run = plan.proposal(name_of(runner), package.directory);
    match runner {
        Runner::Node => run.push(["node", "--test"]),
        _ => run.push(["npx", "--no", "--", name_of(runner)]),
    }
    let flags = flags_for(site, &mut run, runner, &[]);
    run.push(flags);
    Some(run)
}

/// Gives the run its results, and returns the flags that make the runner write them and then end.
fn flags_for(
    site: &Site<'_>,
    run: &mut Proposal,
    runner: Runner,
    arguments: &[String],
) -> Vec<String> {
    let has = |start: &str| arguments.iter().any(|word| word.starts_with(start));
    let mut report = |format, extension| run.report_in(site.machine.reports, format, extension);
    let flags = match runner {
        Runner::Jest => vec![
            (has("--watch") || arguments.first().is_some_and(|first| first == "test"))
                .then(|| "--watchAll=false".into()),
            has("--watch").then(|| "--watch=false".into()),
            Some("--json".into()),
            Some(format!(
                "--outputFile={}",
                report(ResultsFormat::Jest, "json")
            )),
        ],
        Runner::Vitest => vec![
            (!has("run") && !has("--run")).then(|| "--run".into()),
            (!has("--reporter")).then(|| "--reporter=default".into()),
            Some("--reporter=json".into()),
            Some(format!(
                "--outputFile.json={}",
                report(ResultsFormat::Jest, "json")
            )),
        ],
        // Reporters and destinations are paired in their order, and ours come first.
        Runner::Node => vec![
            Some("--test-reporter=tap".into()),
            Some(format!(
                "--test-reporter-destination={}",
                report(ResultsFormat::Tap, "tap")
            )),
            (!has("--test-reporter")).then(|| "--test-reporter=spec".into()),
            (!has("--test-reporter-destination"))
                .then(|| "--test-reporter-destination=stdout".into()),
        ],
        // With a reporter that writes a file, the worker would see nothing. A dry run, which the
        // environment can ask for, reports every test as passed.
        Runner::Mocha => {
            run.format = Some(ResultsFormat::Tap);
            vec![Some("--reporter=tap".into()), Some("--no-dry-run".into())]
        }
    };
    flags.into_iter().flatten().collect()
}

fn name_of(runner: Runner) -> &'static str {
    match runner {
        Runner::Node => "node",
        Runner::Jest => "jest",
        Runner::Vitest => "vitest",
        Runner::Mocha => "mocha",
    }
}

/// The lock file tells. npm runs the scripts of any package, so it stands in for one that is missing.
fn manager(site: &Site<'_>, directory: &str) -> &'static str {
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("package-lock.json", "npm"),
    ];
    let locked = upwards(directory)
        .find_map(|above| locks.into_iter().find(|(lock, _)| site.has(above, lock)));
    locked
        .map(|(_, manager)| manager)
        .filter(|manager| (site.machine.has_program)(manager))
        .unwrap_or("npm")
}

/// Whether the settings of jest or vitest take in the packages under this one.
fn has_projects(site: &Site<'_>, package: &Package<'_>) -> bool {
    let files = site.versions.under(Side::New, package.directory).iter();
    let mut names =
        files.filter_map(|path| Some((path, tree_path::below(path, package.directory)?)));
    package.manifest.0.contains_key("jest.projects")
        || names.any(|(path, name)| {
            let is_settings = ["jest.config.", "vitest.config.", "vite.config."]
                .iter()
                .any(|start| name.starts_with(start));
            name.starts_with("vitest.workspace.")
                || is_settings
                    && ["projects", "workspace:"]
                        .iter()
                        .any(|key| site.text(path).contains(key))
        })
}
