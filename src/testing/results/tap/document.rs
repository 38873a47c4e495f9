//! Puts the lines of TAP together into tests, and holds them to their plan.

use std::sync::Arc;

use foldhash::HashSet;

use super::line::{Point, buried_verdict_in, plan_in, verdict_in};
use crate::testing::results::model::{Collector, Flaw, GROUP_SEPARATOR, Outcome, ResultsFault};
use crate::testing::results::output::{LineReader, Output, Shown, Stream};

const SUBTEST_INDENT: usize = 4;

/// A test that is nested deeper counts only through the one around it.
const MAX_LEVELS: usize = 64;

#[derive(Default)]
struct Level {
    points: Vec<Point>,
    buried: usize,
    plan: Option<usize>,
}

struct Reader<'a> {
    results: &'a mut Collector,
    suite: Arc<str>,
    /// The first is the document, and each further one the subtests of a point that is yet to come.
    levels: Vec<Level>,
    /// The level of the point that the line before was, or whose YAML block that was in.
    last_point: Option<usize>,
    is_in_yaml: bool,
    /// Whether the runner's last count says that nothing failed.
    claims_no_failure: bool,
}

pub fn read(output: &mut Output<'_>, results: &mut Collector) -> Result<(), Flaw> {
    let mut reader = Reader {
        suite: results.suite("")?,
        results,
        levels: Vec::new(),
        last_point: None,
        is_in_yaml: false,
        claims_no_failure: false,
    };
    output.read_lines(&mut reader)?;
    reader.end_document()
}

impl LineReader for Reader<'_> {
    fn line(&mut self, line: &str) -> Result<Shown, Flaw> {
        let text = line.trim_start_matches(' ');
        let indent = line.len() - text.len();
        let depth = indent / SUBTEST_INDENT;
        if self.takes_as_yaml(text, indent)
            || !indent.is_multiple_of(SUBTEST_INDENT)
            || depth >= MAX_LEVELS
        {
            return Ok(Shown::On(Stream::Out));
        }
        if let Some((is_ok, rest)) = verdict_in(text) {
            let point = Point::new(is_ok, rest, self.results)?;
            self.add(depth, point);
        } else if let Some(plan) = plan_in(text) {
            self.plan(depth, plan)?;
        } else if let Some(count) = line.strip_prefix("# fail ") {
            self.claims_no_failure = count.trim() == "0";
        } else if text.starts_with("Bail out!") {
            self.results.note(ResultsFault::CutShort);
        } else if let Some((is_ok, rest)) = buried_verdict_in(line) {
            let point = Point::new(is_ok, rest, self.results)?;
            self.add(
                0,
                Point {
                    is_buried: true,
                    ..point
                },
            );
        }
        Ok(Shown::On(Stream::Out))
    }
}

impl Reader<'_> {
    fn level(&mut self, depth: usize) -> &mut Level {
        if self.levels.len() <= depth {
            self.levels.resize_with(depth + 1, Level::default);
        }
        &mut self.levels[depth]
    }

    /// Whether the line belongs to the block of details under a point.
    fn takes_as_yaml(&mut self, text: &str, indent: usize) -> bool {
        let Some(depth) = self.last_point else {
            return false;
        };
        let margin = depth * SUBTEST_INDENT + 2;
        let is_at_margin = |expected: &str| indent == margin && text == expected;
        self.is_in_yaml = match self.is_in_yaml {
            true => (indent >= margin || text.is_empty()) && !is_at_margin("..."),
            false => is_at_margin("---"),
        };
        if !self.is_in_yaml {
            self.last_point = None;
        } else if is_at_margin("type: 'suite'")
            && let Some(point) = self.level(depth).points.last_mut()
        {
            point.is_group = true;
        }
        self.is_in_yaml
    }

    fn add(&mut self, depth: usize, mut point: Point) {
        self.level(depth);
        if !point.is_buried {
            // Without a plan, indented lines are only the text of some error.
            let below = self.levels.drain(depth + 1..).next();
            let below = below.filter(|below| below.plan.is_some());
            point.subtests = below.unwrap_or_default().points.into();
        }
        let level = self.level(depth);
        level.buried += usize::from(point.is_buried);
        level.points.push(point);
        self.last_point = Some(depth);
    }

    /// A plan stands before or after the points of its document, and another document may follow.
    fn plan(&mut self, depth: usize, plan: usize) -> Result<(), Flaw> {
        if depth == 0 && self.level(0).is_complete() {
            self.end_document()?;
        }
        self.level(depth).plan = Some(plan);
        if depth == 0 && self.level(0).is_complete() {
            self.end_document()?;
        }
        Ok(())
    }

    fn end_document(&mut self) -> Result<(), Flaw> {
        let document = self.levels.drain(..).next().unwrap_or_default();
        let is_real = document.real_points().unwrap_or_else(|fault| {
            self.results.note(fault);
            document
                .points
                .iter()
                .map(|point| !point.is_buried)
                .collect()
        });
        let real = document
            .points
            .iter()
            .zip(&is_real)
            .filter(|(_, is_real)| **is_real);
        let failed = document
            .points
            .iter()
            .filter(|point| point.outcome == Outcome::Failed);
        let failed = HashSet::from_iter(failed.map(|point| &point.name));
        let confirmed = real
            .map(|(point, _)| &point.name)
            .filter(|name| failed.contains(name));
        let confirmed = HashSet::from_iter(confirmed.cloned());
        for (point, is_real) in document.points.into_iter().zip(is_real) {
            match point.outcome {
                Outcome::Passed | Outcome::Skipped if !is_real => {}
                Outcome::Failed if !is_real && point.is_buried => {}
                Outcome::Failed
                    if !is_real && self.claims_no_failure && !confirmed.contains(&point.name) =>
                {
                    self.results.add_doubtful(&self.suite, point.name)?;
                }
                _ => {
                    self.record(point, "", false)?;
                }
            }
        }
        self.claims_no_failure = false;
        Ok(())
    }

    /// A point with subtests counts only for what those do not show. Returns whether it recorded a
    /// failure.
    fn record(&mut self, point: Point, around: &str, is_excused: bool) -> Result<bool, Flaw> {
        let name = match around {
            "" => point.name,
            _ => self
                .results
                .name(&[around, &point.name].join(GROUP_SEPARATOR))?,
        };
        let is_excused = is_excused || point.outcome == Outcome::Skipped;
        let is_leaf = point.subtests.is_empty();
        let mut has_failure = false;
        for subtest in point.subtests {
            has_failure |= self.record(subtest, &name, is_excused)?;
        }
        let outcome = match point.outcome {
            Outcome::Failed if !is_excused && !has_failure => Outcome::Failed,
            _ if !is_leaf || point.is_group => return Ok(has_failure),
            _ if is_excused => Outcome::Skipped,
            outcome => outcome,
        };
        // An empty name stands for a whole suite.
        let name = match point.number.filter(|_| name.is_empty()) {
            Some(number) => number.to_string().into(),
            None => name,
        };
        self.results.add(&self.suite, name, outcome)?;
        Ok(outcome == Outcome::Failed)
    }
}

impl Level {
    fn is_complete(&self) -> bool {
        self.plan == Some(self.points.len() - self.buried)
    }

    /// Says of each point whether the runner wrote it.
    fn real_points(&self) -> Result<Vec<bool>, ResultsFault> {
        let by_number = self
            .last_of_each_number()
            .filter(|_| self.buried > 0 || !self.is_complete());
        let is_empty = self.plan.is_none() && self.points.len() == self.buried;
        match (by_number, self.plan) {
            (Some(is_real), _) => Ok(is_real),
            _ if self.is_complete() || is_empty => {
                Ok(self.points.iter().map(|point| !point.is_buried).collect())
            }
            (None, Some(planned)) if planned <= self.points.len() => Err(ResultsFault::Miscounted),
            (None, _) => Err(ResultsFault::CutShort),
        }
    }

    /// A test prints before it is reported. Returns None if a planned number is missing.
    fn last_of_each_number(&self) -> Option<Vec<bool>> {
        let mut wanted = self.plan?;
        let mut is_last = vec![false; self.points.len()];
        for (point, is_last) in self.points.iter().zip(&mut is_last).rev() {
            *is_last = wanted > 0 && point.number.is_some_and(|number| number as usize == wanted);
            wanted -= usize::from(*is_last);
        }
        (wanted == 0).then_some(is_last)
    }
}
