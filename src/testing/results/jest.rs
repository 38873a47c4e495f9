//! Reads the JSON report of jest, which vitest writes too. A test that was tried again has only its
//! last outcome there.

use std::fmt;
use std::io::{BufRead, BufReader};

use serde::Deserialize;
use serde::de::{Deserializer, Visitor};

use super::model::{Collector, Flaw, GROUP_SEPARATOR, Outcome, ResultsFault};
use super::output::Output;
use crate::diagnostic::text;
use crate::document::without_bom;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    test_results: Vec<File>,
    success: Option<bool>,
    #[serde(default)]
    was_interrupted: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    #[serde(default)]
    name: Text,
    #[serde(default)]
    status: Text,
    assertion_results: Vec<Test>,
}

/// It is small, since all are held until the report ends.
#[derive(Deserialize)]
#[serde(from = "ReportedTest")]
struct Test {
    name: Box<str>,
    outcome: Outcome,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ReportedTest {
    #[serde(default)]
    ancestor_titles: Vec<Text>,
    title: Text,
    status: Text,
    /// It is expected to fail. Only jest says so.
    failing: Option<bool>,
}

impl From<ReportedTest> for Test {
    fn from(test: ReportedTest) -> Self {
        let titles = test.ancestor_titles.iter().chain([&test.title]);
        let titles = titles.map(|Text(title)| title.as_str());
        let name = Vec::from_iter(titles.filter(|title| !title.is_empty())).join(GROUP_SEPARATOR);
        Self {
            name: text::shortened(&name).into(),
            outcome: match test.status.0.as_str() {
                "failed" => Outcome::Failed,
                "passed" if test.failing != Some(true) => Outcome::Passed,
                _ => Outcome::Skipped,
            },
        }
    }
}

pub fn read(output: &mut Output<'_>, results: &mut Collector) -> Result<(), Flaw> {
    let is_stream = output.is_stream();
    let mut input = BufReader::new(output);
    let start = input.fill_buf()?;
    let bom_length = start.len() - without_bom(start).len();
    input.consume(bom_length);
    if !is_stream {
        return add(serde_json::from_reader(input).map_err(flaw_of)?, results);
    }
    // The report is the last thing in a stream, so an error before one is about other text.
    let mut read = Ok(());
    while let Some(first) = input.fill_buf()?.first() {
        if *first == b'{' {
            match Report::deserialize(&mut serde_json::Deserializer::from_reader(&mut input)) {
                Ok(report) => read = Ok(add(report, results)?),
                Err(error) if error.is_eof() => read = Err(flaw_of(error)),
                Err(_) => {}
            }
        } else {
            input.skip_until(b'\n')?;
        }
    }
    read
}

fn add(report: Report, results: &mut Collector) -> Result<(), Flaw> {
    let is_empty = report.test_results.is_empty();
    let mut is_explained = false;
    for file in report.test_results {
        let suite = results.suite(&file.name.0)?;
        let mut has_failure = false;
        for Test { name, outcome } in file.assertion_results {
            has_failure |= outcome == Outcome::Failed;
            let name = results.name(&name)?;
            results.add(&suite, name, outcome)?;
        }
        // The file did not load, or a hook in it failed.
        if file.status.0 == "failed" && !has_failure {
            results.add_broken(&suite)?;
        }
        is_explained |= has_failure || file.status.0 == "failed";
    }
    if report.success == Some(false) && !is_explained && !is_empty {
        let whole_run = results.suite("")?;
        results.add_broken(&whole_run)?;
    }
    match report.was_interrupted {
        true => Err(ResultsFault::CutShort.into()),
        false => Ok(()),
    }
}

fn flaw_of(error: serde_json::Error) -> Flaw {
    match error.is_eof() {
        true => ResultsFault::CutShort.into(),
        false => Flaw::new(ResultsFault::Malformed, error),
    }
}

/// A string of JavaScript, which may hold half of a surrogate pair.
#[derive(Default)]
struct Text(String);

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(parser: D) -> Result<Self, D::Error> {
        parser.deserialize_bytes(Self::default())
    }
}

impl Visitor<'_> for Text {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into()))
    }
}
