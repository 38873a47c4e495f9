//! Runs the examples beside a directory's schemas: `examples/NAME/valid/*` and
//! `examples/NAME/invalid/*`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::{Fault, Problem, text};
use crate::document::{Limits, Source};
use crate::json_schema::lint::{SchemaDirectory, schema_files};
use crate::json_schema::validate::{Checker, RunTotal};

/// A document that must be refused, and where.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InvalidExample {
    fails_at: String,
    code: Option<String>,
    document: Value,
}

/// Runs every example. Returns how many there are, and the problems of those that failed.
pub fn run(path: &Path, directory: &SchemaDirectory) -> (usize, Vec<Problem>) {
    let mut run = ExampleRun::default();
    let names: Vec<_> = schema_files(path)
        .unwrap_or_default()
        .into_iter()
        .map(|(name, _)| name)
        .collect();
    for examples in run
        .list(&path.join("examples"))
        .iter()
        .filter(|path| path.is_dir())
    {
        let name = examples.file_name().unwrap_or_default().to_string_lossy();
        match directory.schema_named(&name) {
            Some(schema) => run.check_all(examples, &schema.checker),
            // A schema that was refused has its own problems.
            None if names.iter().any(|known| *known == name) => {}
            None => {
                let hint = text::suggest(&name, names.iter().map(String::as_str));
                let fault = Fault::new("", "is named after no schema").suggest(hint);
                run.problems.push(Problem::new(examples, fault));
            }
        }
    }
    (run.count, run.problems)
}

#[derive(Default)]
struct ExampleRun {
    count: usize,
    problems: Vec<Problem>,
    total: RunTotal,
}

impl ExampleRun {
    /// Runs the examples of one schema.
    fn check_all(&mut self, examples: &Path, checker: &Checker) {
        for group in self.list(examples) {
            let check = if group.is_dir() && group.ends_with("valid") {
                check_valid
            } else if group.is_dir() && group.ends_with("invalid") {
                check_invalid
            } else {
                self.problems.push(
                    Problem::with(group, "would never run").hint("move it into valid/ or invalid/"),
                );
                continue;
            };
            for file in self.list(&group) {
                self.count += 1;
                match Source::read_and_parse(&file, Limits::SCHEMA) {
                    Ok((source, example)) => {
                        let problems = source.problems(check(checker, example));
                        self.problems.extend(self.total.admit(problems));
                    }
                    Err(problem) => self.problems.push(problem),
                }
            }
        }
    }

    /// Lists a directory, if there is one.
    fn list(&mut self, directory: &Path) -> Vec<PathBuf> {
        if !directory.is_dir() {
            return Vec::new();
        }
        Source::list(directory, |_| true).unwrap_or_else(|problem| {
            self.problems.push(problem);
            Vec::new()
        })
    }
}

fn check_valid(checker: &Checker, example: Value) -> Vec<Fault> {
    let refused = |fault: Fault| Fault {
        message: format!("{}, in an example that must pass", fault.message),
        ..fault
    };
    match checker.faults_within_budget(&example) {
        Some(faults) => faults.into_iter().map(refused).collect(),
        None => vec![Checker::too_slow()],
    }
}

fn check_invalid(checker: &Checker, example: Value) -> Vec<Fault> {
    let InvalidExample {
        fails_at,
        code,
        document,
    } = match InvalidExample::deserialize(example) {
        Ok(example) => example,
        Err(error) => {
            let hint = "write {\"fails_at\": POINTER, \"code\": CODE, \"document\": ...}; the \
                        code is optional";
            return vec![
                Fault::new("", "is not in the form of an invalid example")
                    .found(text::brief(&error.to_string()))
                    .hint(hint),
            ];
        }
    };
    let Some(faults) = checker.faults_within_budget(&document) else {
        return vec![Checker::too_slow()];
    };
    let there: Vec<_> = faults
        .iter()
        .filter(|fault| fault.full_pointer() == fails_at)
        .collect();
    let fault = if faults.is_empty() {
        Fault::new("/document", "passes, in an example that must fail")
    } else if there.is_empty() {
        let places = text::brief(&text::list(faults.iter().map(Fault::full_pointer)));
        Fault::new(
            "/fails_at",
            format!("is not where the document fails, which is {places}"),
        )
    } else if code.is_some() && there.iter().all(|fault| fault.code.name() != code) {
        let codes = there
            .iter()
            .map(|fault| fault.code.name().unwrap_or_else(|| "none".into()));
        Fault::new(
            "/code",
            format!(
                "is not the fault's code, which is {}",
                text::brief(&text::list(codes))
            ),
        )
    } else {
        return Vec::new();
    };
    vec![fault.hint("correct the schema, or the example if the change is meant")]
}
