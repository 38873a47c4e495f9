//! `handoff init`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;

use super::{CommandResult, flags, streams};
use crate::check::init::{self, DraftedTask, HostFiles};
use crate::check::{TASK_FILE, task_in};
use crate::diagnostic::{Error, Problem, text};
use crate::host::{self, HOSTS, Host, Installed, Layers, Removed};
use crate::os;
use crate::os::fs::Staged;

#[derive(clap::Args)]
#[command(after_help = "\
It finds the Python, JavaScript, Cargo, Go and make projects here and below, and writes a run for each.
The task lets the tests grow, shows any other change to them or to their runner's settings, and
ignores what git does. Nothing is overwritten.

With --host, an existing task is kept, and so is all that is in the host's settings. If they cannot
be changed safely, it leaves them alone and prints what to add. It warns if the hooks would not run.

Examples, in the project's root:
  handoff init
  handoff init --host claude
  handoff init --host claude --remove

Exit codes:
  0  written, or removed
  2  handoff.yaml exists (without --host), or a file was left alone or cannot be written")]
pub struct Args {
    /// Also make this host send its agent back to work until the task checks out (repeatable)
    #[arg(long, value_parser = PossibleValuesParser::new(HOSTS.iter().map(|host| host.id)))]
    host: Vec<String>,
    /// Take the gate out of the host's settings again, and keep all else, the task too
    #[arg(long, requires = "host")]
    remove: bool,
}

pub fn run(args: &Args) -> CommandResult {
    let hosts = Vec::from_iter(
        HOSTS
            .iter()
            .filter(|host| args.host.iter().any(|id| id == host.id)),
    );
    if hosts.is_empty() {
        task_only()
    } else if args.remove {
        remove_gate(&hosts)
    } else {
        task_and_gate(&hosts)
    }
}

fn task_only() -> CommandResult {
    if task_in(Path::new(".")).is_some() {
        let hint = "edit it, or remove it to get a new one";
        return Err(Problem::with(TASK_FILE, "already exists").hint(hint).into());
    }
    let drafted = write_task(&HostFiles::default())?;
    let mut steps = vec![
        edit_step(),
        "Record the tree before the work begins: handoff start".into(),
    ];
    if !drafted.run_lines.is_empty() {
        let advice = "Run the tests as above. That shows what fails or is skipped already.";
        steps.insert(1, advice.into());
        steps.push("After the last edit, run the tests again.".into());
    }
    steps.push("Get the verdict: handoff check".into());
    streams::print(&next_steps(steps)).map(|()| 0)
}

fn task_and_gate(hosts: &[&Host]) -> CommandResult {
    let mut steps = Vec::new();
    if task_in(Path::new(".")).is_some() {
        streams::print(&format!("kept {TASK_FILE}\n"))?;
        steps.extend(steps_for_kept_task(hosts));
    } else {
        write_task(&files_of(hosts))?;
        steps.push(edit_step());
    }

    let mut exit_code = 0;
    let mut obstacles = Vec::new();
    for host in hosts {
        if !add_gate(host)? {
            exit_code = 2;
            steps.push(format!("Add the hooks above to {}.", host.settings));
        }
        steps.push(host.last_step.into());
        obstacles.extend(obstacles_for(host));
    }
    let mut seen = BTreeSet::new();
    obstacles.retain(|obstacle| seen.insert(obstacle.to_string()));
    streams::warn(obstacles);
    steps.push(format!(
        "Commit {TASK_FILE} and the settings, so that clones and worktrees have the gate too."
    ));
    streams::print(&next_steps(steps)).map(|()| exit_code)
}

fn steps_for_kept_task(hosts: &[&Host]) -> Vec<String> {
    let missing = match init::missing_from_task(Path::new(TASK_FILE), files_of(hosts)) {
        Ok(missing) => missing,
        Err(error) => {
            streams::warn(error.problems);
            return vec![format!(
                "Correct {TASK_FILE}. Until then the gate checks nothing."
            )];
        }
    };
    let mut steps = Vec::new();
    if !missing.settings.is_empty() {
        let patterns = text::list(missing.settings);
        steps.push(format!(
            "In {TASK_FILE}, have a `changes` criterion `deny` the gate's settings: {patterns}"
        ));
    }
    if !missing.written_by_host.is_empty() {
        let patterns = text::list(missing.written_by_host);
        steps.push(format!(
            "In {TASK_FILE}, `ignore` what the host writes: {patterns}"
        ));
    }
    steps
}

/// False if the settings were left alone.
fn add_gate(host: &Host) -> Result<bool, Error> {
    let Host { name, settings, .. } = host;
    match host::install(host) {
        Ok(Installed {
            already_in,
            had_byte_order_mark,
        }) => {
            if had_byte_order_mark {
                streams::note(&[format!(
                    "removed the byte order mark from {settings}: most hosts skip a file with one"
                )]);
            }
            let outcome = match already_in {
                Some(file) => format!("the gate is already in {}", text::path(file)),
                None => format!("added the gate to {settings}"),
            };
            streams::print(&format!("{outcome}, for {name}\n")).map(|()| true)
        }
        Err(problem) => {
            streams::print_error(problem);
            let snippet = host::snippet(host);
            streams::print(&format!(
                "left {settings} alone. {name} needs these hooks there:\n{snippet}"
            ))
            .map(|()| false)
        }
    }
}

fn obstacles_for(host: &Host) -> Vec<Problem> {
    let is_installed = |program: &str| match program.contains('/') {
        true => os::may_execute(Path::new(program)),
        false => (search_path().iter()).any(|directory| os::may_execute(&directory.join(program))),
    };
    let home = flags::path_variable("HOME");
    Layers::read(host, &[Path::new("")], home.as_deref()).obstacles(is_installed)
}

fn remove_gate(hosts: &[&Host]) -> CommandResult {
    let mut exit_code = 0;
    for host in hosts {
        let Removed { from, problems } = host::uninstall(host);
        if from.is_empty() && problems.is_empty() {
            streams::print(&format!(
                "the gate is not in this project's settings for {}\n",
                host.name
            ))?;
        }
        for file in from {
            streams::print(&format!("removed the gate from {}\n", text::path(file)))?;
        }
        if !problems.is_empty() {
            streams::print_error(problems);
            exit_code = 2;
        }
    }
    Ok(exit_code)
}

fn files_of(hosts: &[&Host]) -> HostFiles {
    let mut files = HostFiles::default();
    for host in hosts {
        files.settings.insert(format!("/{}", host.settings));
        files.written_by_host.extend(
            host.written_by_host
                .iter()
                .map(|pattern| pattern.to_string()),
        );
    }
    files
}

fn write_task(host_files: &HostFiles) -> Result<DraftedTask, Error> {
    let path = Path::new(TASK_FILE);
    let drafted = init::draft(Path::new("."), &search_path(), host_files)?;
    Staged::new(path, drafted.text.as_bytes())
        .and_then(Staged::create)
        .map_err(|error| Problem::unwritable(path, &error))?;
    let runs = text::indent("  ", &text::lines(&drafted.run_lines));
    streams::print(&match drafted.run_lines.len() {
        0 => format!("wrote {TASK_FILE}\n"),
        count => format!(
            "wrote {TASK_FILE}, with {}:\n{runs}",
            text::count(count, "run")
        ),
    })?;
    streams::note(&drafted.notes);
    Ok(drafted)
}

fn search_path() -> Vec<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect()
}

fn edit_step() -> String {
    format!("Read {TASK_FILE}, and add whatever else counts as done.")
}

fn next_steps(steps: Vec<String>) -> String {
    let numbered = (1..)
        .zip(steps)
        .map(|(number, step)| format!("  {number}. {step}"));
    format!("Next:\n{}\n", text::lines(numbered))
}
