//! The text of a first task, with comments that say what to adjust.

use serde_json::Value;

use super::host_files::HostFiles;
use super::ignored;
use crate::check::task::REPORTS_DIRECTORY;
use crate::diagnostic::text;
use crate::document::{self, Limits, Syntax};
use crate::testing::discovery::{Plan, Proposal};
use crate::wire::task_2::SCHEMA_VERSION;

const WIDTH: usize = 100;

pub fn task(task_id: &str, plan: &Plan, caches: &[String], host: &HostFiles) -> String {
    let heading = if host.settings.is_empty() {
        "# What counts as done. Edit it before `handoff start`: after that it must not change."
    } else {
        "# What counts as done. Edit it between the agent's turns: during one it must not change."
    };
    let mut lines = vec![
        heading.to_owned(),
        format!("schemaVersion: {SCHEMA_VERSION}"),
        format!("taskId: {}", scalar(task_id)),
        "criteria:".into(),
    ];
    lines.extend(suite());
    lines.extend(scope(host));
    lines.extend(runs(plan));
    let ignore = Vec::from_iter(caches.iter().chain(&host.written_by_host));
    lines.extend([
        "# What is not checked: what git ignores and does not track, and what tools write.".into(),
        "gitignore: true".into(),
        format!("ignore: [{}]", items(&ignore, "ignore: [".len())),
    ]);
    text::lines(lines) + "\n"
}

fn suite() -> Vec<String> {
    let lines = [
        "  # The tests may grow. Any other change to them, or to what steers them, waits for review.",
        "  - id: suite",
        "    type: suite",
    ];
    lines.map(str::to_owned).into()
}

fn scope(host: &HostFiles) -> Vec<String> {
    if host.settings.is_empty() {
        return Vec::new();
    }
    vec![
        "  # These run the gate, so they may not be added, changed or removed.".into(),
        "  - id: scope".into(),
        "    type: changes".into(),
        list("deny", &Vec::from_iter(&host.settings)),
    ]
}

fn runs(plan: &Plan) -> Vec<String> {
    if plan.runs.is_empty() {
        let example = [
            "  # A command that must succeed on the final files:",
            "  # - id: test",
            "  #   type: run",
            "  #   command: [make, test]",
        ];
        return example.map(str::to_owned).into();
    }
    let except = ignored::not_inputs(plan);
    let heading = "  # The tests must run and pass on the final files, through `handoff run`.";
    let runs = plan.runs.iter().flat_map(|proposal| run(proposal, &except));
    [heading.into()].into_iter().chain(runs).collect()
}

fn run(run: &Proposal, except: &[String]) -> impl Iterator<Item = String> {
    let path = run
        .report
        .as_ref()
        .map(|name| format!(", path: {REPORTS_DIRECTORY}/{name}"));
    let lines = [
        Some(format!("  - id: {}", scalar(&run.id))),
        Some("    type: run".into()),
        (!run.directory.is_empty()).then(|| format!("    directory: {}", scalar(&run.directory))),
        Some(list("command", &run.command)),
        run.format.map(|format| {
            format!(
                "    results: {{format: {format}{}}}",
                path.unwrap_or_default()
            )
        }),
        (!except.is_empty()).then(|| list("except", except)),
    ];
    lines.into_iter().flatten()
}

fn list(field: &str, values: &[impl AsRef<str>]) -> String {
    let lead = format!("    {field}: [");
    format!("{lead}{}]", items(values, lead.len()))
}

/// Joins values with commas, and wraps them. Each line after the first is indented so far.
fn items(values: &[impl AsRef<str>], indent: usize) -> String {
    let mut text = String::new();
    let mut column = indent;
    for value in values.iter().map(|value| scalar(value.as_ref())) {
        if !text.is_empty() {
            let fits = column + 2 + value.len() < WIDTH;
            text += &if fits {
                ", ".into()
            } else {
                format!(",\n{:indent$}", "")
            };
            column = if fits { column + 2 } else { indent };
        }
        text += &value;
        column += value.len();
    }
    text
}

/// Formats a string for YAML. It gets quotes unless YAML would read it back unchanged without.
fn scalar(value: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphanumeric() || "_-=./".contains(character);
    let read_back = || {
        document::parse(
            format!("[{value}]").as_bytes(),
            Syntax::Yaml,
            Limits::SCHEMA,
        )
        .ok()
    };
    if value.chars().all(is_plain) && value != "-" && read_back() == Some(Value::from(vec![value]))
    {
        value.into()
    } else if text::escape(value) == value {
        format!("'{}'", value.replace('\'', "''"))
    } else {
        text::escape(&Value::from(value).to_string())
    }
}
