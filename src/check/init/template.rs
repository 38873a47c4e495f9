//! The text of a first task, with comments that say what to adjust.

use serde_json::Value;

use super::HostFiles;

use super::project::Project;
use crate::diagnostic::text;
use crate::document::{self, Limits, Syntax};
use crate::wire::task_2::SCHEMA_VERSION;

const WIDTH: usize = 100;

pub fn task(task_id: &str, project: &Project, caches: &[&str], host: &HostFiles) -> String {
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
    lines.extend(run(project));
    lines.extend([
        "# What is not checked: what git ignores and does not track, and these.".into(),
        "gitignore: true".into(),
        "ignore: [".into(),
        "  # Caches".into(),
        format!("  {},", items(caches, "  ")),
    ]);
    if !host.written_by_host.is_empty() {
        lines.push("  # What the agent's host writes".into());
        lines.push(format!(
            "  {},",
            items(&Vec::from_iter(&host.written_by_host), "  ")
        ));
    }
    lines.push("]".into());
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

fn run(project: &Project) -> Vec<String> {
    if project.command.is_empty() {
        let example = [
            "  # A command that must succeed on the final files:",
            "  # - id: test",
            "  #   type: run",
            "  #   command: [make, test]",
        ];
        return example.map(str::to_owned).into();
    }
    let mut lines = vec![
        "  # It must succeed on the final files, through `handoff run`.".to_owned(),
        format!("  - id: {}", project.kind.to_lowercase()),
        "    type: run".into(),
        list("command", &project.command),
    ];
    if !project.except.is_empty() {
        lines.push("    # The first run makes this.".into());
        lines.push(list("except", project.except));
    }
    if let Some(report) = project.report {
        lines.extend([
            list("outputs", &[report]),
            "  - id: tests".into(),
            "    type: tests".into(),
            format!("    path: {report}"),
            "    minPassed: 1  # raise it to the number that must pass, so that none can be \
             switched off"
                .into(),
        ]);
    }
    lines
}

fn list(field: &str, values: &[impl AsRef<str>]) -> String {
    let lead = format!("    {field}: [");
    format!("{lead}{}]", items(values, &" ".repeat(lead.len())))
}

/// Joins values with commas, and wraps them. Each line after the first starts with `indent`.
fn items(values: &[impl AsRef<str>], indent: &str) -> String {
    let mut text = String::new();
    let mut column = indent.len();
    for value in values.iter().map(|value| scalar(value.as_ref())) {
        if !text.is_empty() {
            let fits = column + 2 + value.len() < WIDTH;
            text += &if fits {
                ", ".into()
            } else {
                format!(",\n{indent}")
            };
            column = if fits { column + 2 } else { indent.len() };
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
