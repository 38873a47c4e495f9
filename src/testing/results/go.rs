//! Reads the events of `go test -json`, and shows the text that is in them.
//!
//! `go test` marks its own lines before it turns them into events, so what a test prints is never
//! one. A cached package repeats its events.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::model::{Collector, Flaw, Outcome, ResultsFault};
use super::output::{LineReader, Output, Shown, Stream};

/// `go test` prints the lines that start so only if it is told to be verbose.
const CHATTER: &[&str] = &[
    "=== RUN ",
    "=== PAUSE ",
    "=== CONT ",
    "=== NAME ",
    "--- PASS: ",
    "PASS\n",
];

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Event {
    action: String,
    package: Option<String>,
    test: Option<String>,
    output: Option<String>,
}

#[derive(Default)]
struct Package {
    /// The tests that have begun and not ended.
    running: BTreeMap<Box<str>, Subtests>,
    has_failure: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Subtests {
    #[default]
    None,
    Some,
    OneFailed,
}

struct Reader<'a> {
    results: &'a mut Collector,
    /// Those that have begun and not ended.
    packages: BTreeMap<Arc<str>, Package>,
}

pub fn read(output: &mut Output<'_>, results: &mut Collector) -> Result<(), Flaw> {
    let mut reader = Reader {
        results,
        packages: BTreeMap::new(),
    };
    output.read_lines(&mut reader)?;
    match reader.packages.is_empty() {
        true => Ok(()),
        false => Err(ResultsFault::CutShort.into()),
    }
}

impl LineReader for Reader<'_> {
    fn line(&mut self, line: &str) -> Result<Shown, Flaw> {
        let Ok(event) = serde_json::from_str::<Event>(line) else {
            return Ok(Shown::On(Stream::Out));
        };
        if let Some(package) = event.package.filter(|_| event.output.is_none()) {
            let suite = self.results.suite(&package)?;
            self.event(&suite, &event.action, event.test.as_deref())?;
        }
        let is_chatter = |text: &String| {
            CHATTER
                .iter()
                .any(|start| text.trim_start().starts_with(start))
        };
        let text = event.output.filter(|text| !is_chatter(text));
        Ok(Shown::Instead(text.unwrap_or_default()))
    }

    fn may_rewrite(beginning: &[u8]) -> bool {
        beginning.starts_with(b"{")
    }
}

impl Reader<'_> {
    fn event(&mut self, suite: &Arc<str>, action: &str, test: Option<&str>) -> Result<(), Flaw> {
        let package = self.packages.entry(suite.clone()).or_default();
        let outcome = match (action, test) {
            // A benchmark has no event for its end.
            ("run", Some(test)) if !test.starts_with("Benchmark") => {
                let name = self.results.name(test)?;
                package.running.insert(name, Subtests::None);
                return Ok(());
            }
            ("pass", _) => Outcome::Passed,
            ("skip", _) => Outcome::Skipped,
            ("fail", _) => Outcome::Failed,
            _ => return Ok(()),
        };
        if let Some(test) = test {
            return package.end_test(suite, test, outcome, self.results);
        }
        // A test that has not ended by now crashed, timed out or left the process.
        while let Some(test) = package.running.keys().next_back().cloned() {
            package.end_test(suite, &test, Outcome::Failed, self.results)?;
        }
        if outcome == Outcome::Failed && !package.has_failure {
            self.results.add_broken(suite)?;
        }
        self.packages.remove(suite);
        Ok(())
    }
}

impl Package {
    /// A test with subtests counts only for what those do not show.
    fn end_test(
        &mut self,
        suite: &Arc<str>,
        test: &str,
        outcome: Outcome,
        results: &mut Collector,
    ) -> Result<(), Flaw> {
        let (name, subtests) = match self.running.remove_entry(test) {
            Some(running) => running,
            None => {
                let name = results.name(test)?;
                let subtests = self.running.remove(&name).unwrap_or_default();
                (name, subtests)
            }
        };
        let for_parents = match outcome {
            Outcome::Failed => Subtests::OneFailed,
            Outcome::Passed | Outcome::Skipped => Subtests::Some,
        };
        for (end, _) in name.match_indices('/') {
            if let Some(of_parent) = self.running.get_mut(&name[..end]) {
                *of_parent = for_parents.max(*of_parent);
            }
        }
        self.has_failure |= outcome == Outcome::Failed;
        match (outcome, subtests) {
            (Outcome::Passed, Subtests::Some) | (_, Subtests::OneFailed) => Ok(()),
            _ => results.add(suite, name, outcome),
        }
    }
}
