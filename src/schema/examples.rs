//! Runs the examples beside a directory's schemas: `examples/NAME/valid/*` and `examples/NAME/invalid/*`.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::explain::{Checker, RunTotal};
use crate::json::{Fault, Limits, Problem, Source, text};
use crate::lint::{SchemaFolder, schema_files};

/// A document that must be refused, and where.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invalid {
    fails_at: String,
    code: Option<String>,
    document: Value,
}

/// How many examples ran, and what is wrong with them.
pub fn run(path: &Path, folder: &SchemaFolder) -> (usize, Vec<Problem>) {
    let (mut count, mut problems, mut total) = (0, Vec::new(), RunTotal::default());
    let list = |folder: &Path, problems: &mut Vec<Problem>| {
        let listed = folder.is_dir().then(|| Source::list(folder, |_| true));
        listed.and_then(|listed| listed.map_err(|problem| problems.push(problem)).ok()).unwrap_or_default()
    };
    let names: Vec<_> = schema_files(path).unwrap_or_default().into_iter().map(|(name, _)| name).collect();
    for examples in list(&path.join("examples"), &mut problems).iter().filter(|path| path.is_dir()) {
        let name = examples.file_name().unwrap_or_default().to_string_lossy();
        let Some((_, _, checker)) = folder.schemas.iter().find(|(own, ..)| *own == name) else {
            // A schema that was refused has its own problems.
            if names.iter().all(|own| *own != name) {
                let hint = text::suggest(&name, names.iter().map(String::as_str));
                problems.push(Problem::new(
                    examples,
                    Fault { hint, ..Fault::new("", "is named after no schema") },
                ));
            }
            continue;
        };
        for group in list(examples, &mut problems) {
            let check = match group.file_name().and_then(|name| name.to_str()).filter(|_| group.is_dir()) {
                Some("valid") => valid,
                Some("invalid") => invalid,
                _ => {
                    problems.push(
                        Problem::with(group, "would never run").hint("move it into valid/ or invalid/"),
                    );
                    continue;
                }
            };
            for file in list(&group, &mut problems) {
                count += 1;
                let source = Source::read(&file, Limits::SCHEMA.bytes);
                match source.and_then(|source| Ok((source.parse(Limits::SCHEMA)?, source))) {
                    Ok((example, source)) => {
                        problems.extend(total.admit(source.problems(check(checker, example))))
                    }
                    Err(problem) => problems.push(problem),
                }
            }
        }
    }
    (count, problems)
}

fn valid(checker: &Checker, example: Value) -> Vec<Fault> {
    let refused =
        |fault: Fault| Fault { message: format!("{}, in an example that must pass", fault.message), ..fault };
    match checker.faults_within_budget(&example) {
        Some(faults) => faults.into_iter().map(refused).collect(),
        None => vec![Checker::too_slow()],
    }
}

fn invalid(checker: &Checker, example: Value) -> Vec<Fault> {
    let Invalid { fails_at, code, document } = match Invalid::deserialize(example) {
        Ok(example) => example,
        Err(error) => {
            let hint =
                "write {\"fails_at\": POINTER, \"code\": CODE, \"document\": ...}; the code is optional";
            return vec![
                Fault::new("", "is not in the form of an invalid example")
                    .found(text::brief(&error.to_string()))
                    .hint(hint),
            ];
        }
    };
    let Some(faults) = checker.faults_within_budget(&document) else { return vec![Checker::too_slow()] };
    let there: Vec<_> = faults.iter().filter(|fault| fault.full_pointer() == fails_at).collect();
    let fault = if faults.is_empty() {
        Fault::new("/document", "passes, in an example that must fail")
    } else if there.is_empty() {
        let places = text::brief(&text::list(faults.iter().map(Fault::full_pointer)));
        Fault::new("/fails_at", format!("is not where the document fails, which is {places}"))
    } else if code.is_some() && there.iter().all(|fault| fault.code.name() != code) {
        let codes = there.iter().map(|fault| fault.code.name().unwrap_or_else(|| "none".into()));
        Fault::new("/code", format!("is not the fault's code, which is {}", text::brief(&text::list(codes))))
    } else {
        return Vec::new();
    };
    vec![fault.hint("correct the schema, or the example if the change is meant")]
}
