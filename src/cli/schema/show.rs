//! `handoff schema show`

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use super::{check, diff};
use crate::cli::{CommandResult, audit, streams, validate};
use crate::json::{Fault, Problem, text};
use crate::wire::validators;
use crate::{delivery, ecl, host};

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

pub fn run(args: &Args) -> CommandResult {
    let inputs = validators::ALL
        .iter()
        .map(|own| (own.name, "input", serde_json::from_str(own.source).unwrap_or_default()));
    let all: Vec<(_, _, Value)> =
        inputs.chain(outputs().map(|(name, schema)| (name, "output", schema))).collect();
    let Some(wanted) = &args.name else {
        let rows = all.iter().map(|(name, role, schema)| {
            let about =
                schema["description"].as_str().unwrap_or_default().split(". ").next().unwrap_or_default();
            format!("{name:<12} {role:<7} {}\n", about.trim_end_matches('.'))
        });
        return streams::print(&rows.collect::<String>()).map(|()| 0);
    };
    let names = || all.iter().map(|(name, ..)| *name);
    let (.., schema) = all.iter().find(|(name, ..)| name == wanted).ok_or_else(|| {
        let fault = Fault::new("", format!("is none of the schemas, which are {}", text::list(names())));
        Problem::new(wanted, Fault { hint: text::suggest(wanted, names()), ..fault })
    })?;
    streams::print(&text::document(schema)).map(|()| 0)
}

fn outputs() -> impl Iterator<Item = (&'static str, Value)> {
    [
        ("report", derived::<delivery::Report>()),
        ("check-report", derived::<crate::check::Report>()),
        ("incoming", derived::<ecl::Verdict>()),
        ("hook", derived::<host::ReadAnswer>()),
        ("gate", derived::<host::GateAnswer>()),
        ("trace-event", derived::<ecl::Event>()),
        ("audit", derived::<audit::Results>()),
        ("validate", derived::<validate::Validation>()),
        ("check", derived::<check::Checked>()),
        ("diff", derived::<diff::Diff>()),
    ]
    .into_iter()
}

fn derived<T: JsonSchema>() -> Value {
    // Formats such as `uint64` are schemars' own, and strict validators refuse them.
    let standard = RecursiveTransform(|schema: &mut Schema| _ = schema.remove("format"));
    let settings = SchemaSettings::draft2020_12().for_serialize().with_transform(standard);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}
