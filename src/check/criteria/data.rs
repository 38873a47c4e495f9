//! The `data` criterion: a JSON, JSON Lines or YAML file contains certain values.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use serde_json::{Number, Value};

use super::judgement::{Findings, Judgement};
use crate::check::report::{Blocked, Finding};
use crate::check::task::schemas::{self, AssertionSchema};
use crate::check::tree::{Evidence, Unusable};
use crate::diagnostic::{self, Fault, pointer, sentence, text};
use crate::document::{self, Limits, Outline, Selection, Source, Syntax, accents, numbers};
use crate::wire::common::CheckCode;
use crate::wire::task_2::{Assertion, Data, DataFormat, MAX_ASSERTED_VALUES, MAX_EVIDENCE_BYTES};

const LIMITS: Limits = Limits {
    bytes: MAX_EVIDENCE_BYTES,
    values: usize::MAX,
    kept_values: MAX_ASSERTED_VALUES as usize,
    ..Limits::SCHEMA
};

/// Finding a value's line takes a hundred times the file's size in memory.
const MAX_OUTLINED_BYTES: usize = 1 << 20;

/// How much of a value is searched for the cause of a failure.
const MAX_SEARCHED_CHARACTERS: usize = 10_000;

const HELP: &str = "correct the work, then have this file written again";

pub fn judge(criterion: &Data, evidence: &Evidence<'_>) -> Result<Judgement, Unusable> {
    let Data {
        id: _,
        type_: _,
        description: _,
        path,
        format,
        assertions,
    } = criterion;
    let path = path.normal();
    let file = evidence.open(path)?;
    let bytes = file.read()?.bytes;
    let format = format.unwrap_or_else(|| format_of(path));
    let mut pointers = Vec::new();
    for assertion in assertions {
        let at = assertion.pointer.as_deref().unwrap_or_default();
        pointers.push(at.to_owned());
        // These are kept only to explain why a value is missing.
        pointers.extend(accents::other_forms(at));
    }
    let selection = Selection::of(pointers.iter().map(String::as_str));
    let parsed = match format {
        DataFormat::Json => document::parse_selected(&bytes, Syntax::Json, LIMITS, &selection),
        DataFormat::Yaml => document::parse_selected(&bytes, Syntax::Yaml, LIMITS, &selection),
        DataFormat::Jsonl => document::parse_lines(&bytes, LIMITS, &selection),
    };
    let value = parsed.map_err(|fault| file.invalid(&fault))?;
    // YAML would take a file that was never filled for null.
    if format == DataFormat::Yaml && value.is_null() && is_blank_yaml(&bytes) {
        return Err(file.invalid(&Fault::new("", "is empty")).into());
    }
    let document = DataFile {
        path,
        bytes: &bytes,
        format,
        value,
        outline: OnceCell::new(),
    };

    let mut findings = Findings::default();
    let mut met = 0;
    let mut caveats = BTreeSet::new();
    for assertion in assertions {
        let before = findings.count();
        caveats.extend(document.assert(assertion, evidence, &mut findings)?);
        met += usize::from(findings.count() == before);
    }
    let mut summary = format!(
        "{met} of {} met",
        text::count(assertions.len(), "assertion")
    );
    for caveat in caveats {
        summary += &format!("; {caveat}");
    }
    Ok(Judgement::on(&file, summary, findings))
}

fn is_blank_yaml(bytes: &[u8]) -> bool {
    let mut lines = document::without_bom(bytes)
        .split(|byte| *byte == b'\n')
        .map(<[u8]>::trim_ascii);
    lines.all(|line| matches!(line, [] | [b'#', ..] | b"---" | b"..."))
}

fn format_of(path: &str) -> DataFormat {
    match path.to_ascii_lowercase().rsplit_once('.') {
        Some((_, "jsonl" | "ndjson")) => DataFormat::Jsonl,
        Some((_, "yaml" | "yml")) => DataFormat::Yaml,
        _ => DataFormat::Json,
    }
}

struct DataFile<'a> {
    path: &'a str,
    bytes: &'a [u8],
    format: DataFormat,
    /// Only the parts that assertions point at.
    value: Value,
    outline: OnceCell<Option<Outline>>,
}

impl DataFile<'_> {
    /// Adds a finding for each part of the assertion that fails. Returns a note if part of it went
    /// unchecked.
    fn assert(
        &self,
        assertion: &Assertion,
        evidence: &Evidence<'_>,
        findings: &mut Findings,
    ) -> Result<Option<String>, Blocked> {
        let Assertion {
            pointer,
            equals,
            at_least,
            at_most,
            schema,
            schema_file,
        } = assertion;
        let at = pointer.as_deref().unwrap_or_default();
        let mut compiled = Vec::new();
        if let Some(schema) = schema {
            let unusable = |_| {
                Finding::new(
                    CheckCode::InvalidTask,
                    "an inline schema cannot be compiled",
                    "correct the task",
                )
            };
            compiled.push(schemas::inline(schema).map_err(unusable)?);
        }
        match schema_file
            .as_ref()
            .map(|path| load_schema(path.normal(), evidence))
        {
            Some(Ok(schema)) => compiled.push(schema),
            Some(Err(Unusable::Fails(finding))) => findings.add(finding),
            Some(Err(Unusable::Blocks(blocked))) => return Err(blocked),
            None => {}
        }

        let Some(value) = self.value.pointer(at) else {
            fail(findings, at, "is missing", || {
                let has_value = |form: &String| self.value.pointer(form).is_some();
                let is_respelled = accents::other_forms(at).iter().any(has_value);
                self.finding(at, "is missing".into(), help(is_respelled))
            });
            return Ok(None);
        };
        if let Some(expected) = equals.as_ref().filter(|expected| *expected != value) {
            let finding = || {
                let help = help_for_difference(value, expected);
                let [found, expected] = diagnostic::contrast(value, expected);
                self.finding(at, format!("must equal {expected} (found {found})"), help)
            };
            fail(
                findings,
                at,
                &format!("must equal {}", text::value(expected)),
                finding,
            );
        }
        for (bound, forbidden, words) in [
            (at_least, Ordering::Less, "at least"),
            (at_most, Ordering::Greater, "at most"),
        ] {
            if let Some(bound) = bound
                .as_ref()
                .filter(|bound| !meets_bound(value, bound, forbidden))
            {
                let kind = if value.is_number() {
                    ""
                } else {
                    "a number, and "
                };
                let requirement = format!("must be {kind}{words} {bound}");
                let finding = || {
                    let message = format!("{requirement} (found {})", text::value(value));
                    self.finding(at, message, HELP)
                };
                fail(findings, at, &requirement, finding);
            }
        }
        for AssertionSchema { checker, .. } in &compiled {
            let Some(faults) = checker.faults_within_budget(value) else {
                let message = "would take too long to validate under this schema";
                findings.add(
                    Finding::new(
                        CheckCode::EvidenceInvalid,
                        message,
                        "assert smaller parts, or simplify the schema",
                    )
                    .about(self.path),
                );
                continue;
            };
            for fault in faults {
                match fault.unlisted {
                    Some(unlisted) => findings.omitted += unlisted,
                    None => {
                        let finding = || {
                            let inner = value.pointer(&fault.pointer).unwrap_or(value);
                            let help = help_for_difference(inner, checker.schema());
                            let at = format!("{at}{}", fault.full_pointer());
                            self.finding(&at, fault.reason(), help)
                        };
                        fail(
                            findings,
                            at,
                            "must be valid under the task's schema",
                            finding,
                        );
                    }
                }
            }
        }
        Ok(compiled
            .into_iter()
            .find_map(|schema| schema.unchecked_formats))
    }

    fn finding(&self, at: &str, message: String, help: &str) -> Finding {
        Finding::of_fault(CheckCode::AssertionFailed, &Fault::new(at, message), help)
            .about(self.path)
            .on_line(self.line_of(at))
    }

    fn line_of(&self, at: &str) -> Option<usize> {
        let syntax = match self.format {
            DataFormat::Json => Syntax::Json,
            DataFormat::Yaml => Syntax::Yaml,
            DataFormat::Jsonl => {
                let index = pointer::steps(at).next()?.parse().ok()?;
                return Some(
                    document::non_blank_lines(document::plain_text(self.bytes).ok()?)
                        .nth(index)?
                        .0,
                );
            }
        };
        if self.bytes.len() > MAX_OUTLINED_BYTES {
            return None;
        }
        Some(
            self.outline
                .get_or_init(|| Outline::new(self.bytes, syntax))
                .as_ref()?
                .position(at)
                .line,
        )
    }
}

fn help(is_respelled: bool) -> &'static str {
    if is_respelled { accents::HELP } else { HELP }
}

/// Returns the hint for a value that does not fit `wanted`, which is another value or a schema.
fn help_for_difference(value: &Value, wanted: &Value) -> &'static str {
    let found = text::start_of(value, MAX_SEARCHED_CHARACTERS);
    help(accents::has_other_form(&found, &wanted.to_string()))
}

/// Adds a finding for a failed assertion. `at` and `requirement` come from the task, so a model may
/// be shown them.
fn fail(findings: &mut Findings, at: &str, requirement: &str, finding: impl FnOnce() -> Finding) {
    findings.add_with(CheckCode::AssertionFailed, || {
        finding().with_safe_message(sentence::full(&Fault::new(at, requirement)))
    });
}

/// Whether the value is a number that is not on the `forbidden` side of the bound.
fn meets_bound(value: &Value, bound: &Number, forbidden: Ordering) -> bool {
    value
        .as_number()
        .and_then(|number| numbers::compare(number, bound))
        .is_some_and(|order| order != forbidden)
}

pub fn load_schema(path: &str, evidence: &Evidence<'_>) -> Result<AssertionSchema, Unusable> {
    let file = evidence.open(path)?;
    let source = Source {
        name: path.into(),
        bytes: file.read()?.bytes,
        syntax: Syntax::of(path.as_ref()),
    };
    schemas::in_file(source).map_err(|problems| {
        let first = problems.into_iter().next().map(|problem| problem.fault);
        let fault = first.unwrap_or_else(|| Fault::new("", "is not a usable schema").into());
        Finding::of_fault(CheckCode::EvidenceInvalid, &fault, "correct the schema")
            .about(path)
            .into()
    })
}
