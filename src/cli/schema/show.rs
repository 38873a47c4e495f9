//! `handoff schema show`

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::cli::{CommandResult, streams};
use crate::diagnostic::{Fault, Problem, text};
use crate::wire::validators;
use crate::{check, delivery, ecl, host, schema, validate};

#[derive(clap::Args)]
#[command(after_help = "\
The schema is self-contained, so any draft 2020-12 validator or editor can use it.

Example:
  handoff schema show task > task.schema.json

Exit codes:
  0  printed
  2  no such schema, or wrong arguments")]
pub struct Args {
    /// The schema to print [default: list them]
    name: Option<String>,
}

struct Listed {
    name: &'static str,
    /// `input` or `output`.
    role: &'static str,
    schema: Value,
}

pub fn run(args: &Args) -> CommandResult {
    let mut all = Vec::new();
    for input in validators::ALL {
        all.push(Listed {
            name: input.name,
            role: "input",
            schema: serde_json::from_str(input.source).unwrap_or_default(),
        });
    }
    for (name, schema) in outputs() {
        all.push(Listed {
            name,
            role: "output",
            schema,
        });
    }
    let output = match &args.name {
        None => all.iter().map(row).collect(),
        Some(wanted) => text::document(&find(wanted, &all)?.schema),
    };
    streams::print(&output).map(|()| 0)
}

fn row(Listed { name, role, schema }: &Listed) -> String {
    let description = schema["description"].as_str().unwrap_or_default();
    let first_sentence = description
        .split(". ")
        .next()
        .unwrap_or_default()
        .trim_end_matches('.');
    format!(
        "{name:<12} {role:<7} {}\n",
        text::one_line(first_sentence, 200)
    )
}

fn find<'a>(wanted: &str, all: &'a [Listed]) -> Result<&'a Listed, Problem> {
    if let Some(listed) = all.iter().find(|listed| listed.name == wanted) {
        return Ok(listed);
    }
    let names = || all.iter().map(|listed| listed.name);
    let fault = Fault::new(
        "",
        format!("is none of the schemas, which are {}", text::list(names())),
    );
    Err(Problem::new(
        wanted,
        fault.suggest(text::suggest(wanted, names())),
    ))
}

fn outputs() -> impl Iterator<Item = (&'static str, Value)> {
    [
        ("report", derived::<delivery::Report>()),
        ("check-report", derived::<check::Report>()),
        ("incoming", derived::<ecl::Verdict>()),
        ("hook", derived::<host::ReadAnswer>()),
        ("gate", derived::<host::GateAnswer>()),
        ("trace-event", derived::<ecl::Event>()),
        ("audit", derived::<ecl::audit::AuditReport>()),
        ("validate", derived::<validate::Validation>()),
        (
            "check",
            derived::<validate::schema_directory::SchemaCheck>(),
        ),
        ("diff", derived::<schema::DiffReport>()),
    ]
    .into_iter()
}

fn derived<T: JsonSchema>() -> Value {
    // Formats such as `uint64` are schemars' own, and strict validators refuse them.
    let standard = RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
    });
    let settings = SchemaSettings::draft2020_12()
        .for_serialize()
        .with_transform(standard);
    settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
}
