//! Reads what `cargo test` prints: Cargo's line for each binary, and what the test harness of that
//! binary prints between "running 3 tests" and "test result:".
//!
//! What a test prints may land anywhere in that. So the lines of the tests give their names, and the
//! binary's last list of failures and last summary decide.

use std::sync::Arc;

use foldhash::HashMap;

use super::model::{Collector, Flaw, Outcome, ResultsFault};
use super::output::{LineReader, Output, Shown, Stream};

/// The harness adds these to the name of a doc test on its line, and not in the list of failures.
const COMPILE_ONLY: &[&str] = &[" - compile fail", " - compile"];

struct Reader<'a> {
    results: &'a mut Collector,
    suite: Arc<str>,
    binary: Option<Binary>,
    /// Cargo said that the suite failed. Of a target without the harness, it says nothing else.
    is_said_to_fail: bool,
    has_failure: bool,
}

#[derive(Default)]
struct Binary {
    announced: usize,
    tests: HashMap<Box<str>, Outcome>,
    /// The doc tests that are only compiled, each with how the harness says so.
    modes: HashMap<Box<str>, &'static str>,
    /// How many lines said that a test was ignored.
    skipped: usize,
    /// Every test has ended, and what they printed is being repeated.
    is_repeating: bool,
    is_repeating_failures: bool,
    failures: Vec<Box<str>>,
    is_listing_failures: bool,
    summary: Option<Summary>,
}

#[derive(Clone, Copy)]
struct Summary {
    total: usize,
    failed: usize,
    ignored: usize,
    filtered_out: usize,
}

pub fn read(output: &mut Output<'_>, results: &mut Collector) -> Result<(), Flaw> {
    let mut reader = Reader {
        suite: results.suite("")?,
        results,
        binary: None,
        is_said_to_fail: false,
        has_failure: false,
    };
    output.read_lines(&mut reader)?;
    if reader
        .binary
        .as_ref()
        .is_some_and(|last| last.summary.is_none())
    {
        reader.results.note(ResultsFault::CutShort);
    }
    reader.end_suite()
}

impl LineReader for Reader<'_> {
    fn line(&mut self, line: &str) -> Result<Shown, Flaw> {
        let (was_over, is_repeating) = match &self.binary {
            Some(binary) => (binary.adds_up(), binary.is_repeating),
            None => (true, false),
        };
        if let Some(suite) = suite_in(line).filter(|_| was_over || !is_repeating) {
            self.end_suite()?;
            self.suite = self.results.suite(&suite)?;
            return Ok(Shown::On(Stream::Err));
        }
        if let Some(announced) = announced_in(line).filter(|_| was_over) {
            self.end_binary()?;
            self.binary = Some(Binary {
                announced,
                ..Binary::default()
            });
            return Ok(Shown::On(Stream::Out));
        }
        self.is_said_to_fail |= was_over && line.starts_with("error: test failed, to rerun pass ");
        if let Some(binary) = &mut self.binary {
            binary.line(line, self.results)?;
        }
        // Both streams came through one pipe, and what is outside a binary's part is Cargo's.
        Ok(Shown::On(match was_over && !line.is_empty() {
            true => Stream::Err,
            false => Stream::Out,
        }))
    }
}

impl Reader<'_> {
    fn end_suite(&mut self) -> Result<(), Flaw> {
        self.end_binary()?;
        let has_failure = std::mem::take(&mut self.has_failure);
        if std::mem::take(&mut self.is_said_to_fail) && !has_failure {
            self.results.add_doubtful(&self.suite, Box::default())?;
        }
        Ok(())
    }

    fn end_binary(&mut self) -> Result<(), Flaw> {
        let Some(mut binary) = self.binary.take() else {
            return Ok(());
        };
        let adds_up = binary.adds_up();
        match binary.summary {
            None => self.results.add_broken(&self.suite)?,
            Some(_) if !adds_up => self.results.note(ResultsFault::Miscounted),
            Some(_) => {}
        }
        let count = |outcome| binary.tests.values().filter(|of| **of == outcome).count();
        let are_failures_surplus = adds_up
            && binary.summary.is_some_and(|summary| summary.failed == 0)
            && binary.tests.len() - count(Outcome::Failed) >= binary.announced;
        if binary.summary.is_none_or(|summary| summary.failed > 0) {
            self.has_failure = true;
            let failures = binary.failures.into_iter();
            binary
                .tests
                .extend(failures.map(|name| (name, Outcome::Failed)));
        }
        for (name, outcome) in binary.tests {
            // An example that is no longer run is another test.
            let mode = binary.modes.get(&name).copied().unwrap_or_default();
            let name = [without_line_number(&name), mode].concat().into();
            match outcome {
                Outcome::Failed if are_failures_surplus => {
                    self.results.add_doubtful(&self.suite, name)
                }
                // Without the summary, a line of a test says only that it began.
                Outcome::Passed if !adds_up => Ok(()),
                _ => self.results.add(&self.suite, name, outcome),
            }?;
        }
        Ok(())
    }
}

impl Binary {
    fn line(&mut self, line: &str, results: &mut Collector) -> Result<(), Flaw> {
        let listed = line
            .strip_prefix("    ")
            .filter(|_| self.is_listing_failures);
        self.is_listing_failures = listed.is_some() || line == "failures:";
        if let Some(name) = listed {
            self.failures.push(results.name(name)?);
        } else if matches!(line, "failures:" | "successes:") {
            self.is_repeating |= self.tests.len() >= self.announced;
            self.is_repeating_failures |= self.is_repeating && self.is_listing_failures;
            self.failures.clear();
        } else if let Some(summary) = Summary::of(line) {
            self.summary = Some(summary);
        } else if !self.is_repeating {
            for (name, outcome) in tests_in(line) {
                let mode = COMPILE_ONLY.iter().find(|mode| name.ends_with(*mode));
                let name = results.name(
                    name.trim_end_matches(mode.unwrap_or(&" - should panic"))
                        .trim(),
                )?;
                self.modes.extend(mode.map(|mode| (name.clone(), *mode)));
                self.skipped += usize::from(outcome == Outcome::Skipped);
                let worst = self.tests.entry(name).or_insert(outcome);
                *worst = outcome.max(*worst);
            }
        }
        Ok(())
    }

    /// Whether the last summary agrees with the lines before it. Further names are harmless, unless
    /// a filter left out tests that they could stand in for.
    fn adds_up(&self) -> bool {
        self.summary.is_some_and(|summary| {
            let has_names = match summary.filtered_out {
                0 => self.tests.len() >= self.announced,
                _ => self.tests.len() == self.announced,
            };
            let has_failures = match summary.failed {
                0 => !self.is_repeating_failures,
                failed => failed == self.failures.len(),
            };
            summary.total == self.announced
                && has_names
                && has_failures
                && summary.ignored <= self.skipped
        })
    }
}

impl Summary {
    /// Reads a line such as "test result: ok. 3 passed; 0 failed; 1 ignored; 0 measured; 0 filtered
    /// out".
    fn of(line: &str) -> Option<Self> {
        let (_, counts) = line.strip_prefix("test result: ")?.split_once(". ")?;
        let count = |noun: &str| {
            let mut parts = counts.split("; ");
            parts.find_map(|part| part.strip_suffix(noun)?.trim().parse::<u32>().ok())
        };
        let [passed, failed, ignored, measured, filtered_out] =
            ["passed", "failed", "ignored", "measured", "filtered out"]
                .map(|noun| count(noun).map(|count| count as usize));
        Some(Self {
            total: passed? + failed? + ignored? + measured.unwrap_or(0),
            failed: failed?,
            ignored: ignored?,
            filtered_out: filtered_out.unwrap_or(0),
        })
    }
}

/// Reads Cargo's line for a binary as "tests/sum.rs", "src/lib.rs (shop)" or "doc tests (shop)".
fn suite_in(line: &str) -> Option<String> {
    if let Some(name) = line.strip_prefix("   Doc-tests ") {
        return Some(format!("doc tests ({name})"));
    }
    let running = line.strip_prefix("     Running ")?;
    // A verbose Cargo prints commands, those of the compiler too.
    if running.starts_with('`') {
        return Some(String::new());
    }
    let (source, binary) = running.strip_suffix(')')?.rsplit_once(" (")?;
    Some(match source.strip_prefix("unittests ") {
        Some(source) => {
            let (name, _hash) = binary.rsplit('/').next()?.rsplit_once('-')?;
            format!("{source} ({name})")
        }
        None => source.into(),
    })
}

fn announced_in(line: &str) -> Option<usize> {
    match line.strip_prefix("running ")?.split_once(' ')? {
        (count, "test" | "tests") => count.parse().ok(),
        _ => None,
    }
}

/// Finds each "test NAME ... " in a line. Other text may come before it, and before its outcome.
fn tests_in(line: &str) -> Vec<(&str, Outcome)> {
    let pieces = Vec::from_iter(line.split(" ..."));
    let tests = pieces.windows(2).filter_map(|pair| {
        let name = pair[0].strip_prefix("test ");
        let name = name.or_else(|| Some(pair[0].rsplit_once("test ")?.1))?;
        let outcome = match pair[1].trim_start() {
            after if after.starts_with("FAILED") => Outcome::Failed,
            after if after.starts_with("ignored") => Outcome::Skipped,
            _ => Outcome::Passed,
        };
        Some((name, outcome))
    });
    tests.collect()
}

/// The name of a doc test ends in its line, which any edit above it changes.
fn without_line_number(name: &str) -> &str {
    match name.rsplit_once("(line ").filter(|_| name.ends_with(')')) {
        Some((item, _)) => item.trim_end_matches([' ', '-']),
        None => name,
    }
}
