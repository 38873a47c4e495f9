//! Goes through the results of a run and of its baseline, name by name.

use std::ops::Range;

use super::index::Tally;
use crate::testing::results::{GROUP_SEPARATOR, TestResult};

/// All results that have one suite and one name.
pub struct Named<'a> {
    pub suite: &'a str,
    pub name: &'a str,
    pub before: Occurrences,
    pub now: Occurrences,
}

pub struct Occurrences {
    pub indexes: Range<usize>,
    pub tally: Tally,
}

impl Named<'_> {
    /// How many times less it ran.
    pub fn lost(&self) -> usize {
        self.before.tally.ran().saturating_sub(self.now.tally.ran())
    }

    /// Whether it is a case that its test no longer runs. A failure may have been reported twice, or
    /// under the name of a test whose subtests now stand for it.
    pub fn is_lost_case(&self, now: &[TestResult]) -> bool {
        match self.now.tally.ran() {
            0 => self.lost() > 0 && !self.has_subtests(now),
            ran => ran < self.before.tally.passed,
        }
    }

    pub fn has_subtests(&self, now: &[TestResult]) -> bool {
        ["/", GROUP_SEPARATOR].into_iter().any(|separator| {
            let start = [self.name, separator].concat();
            let next = now
                .partition_point(|result| (&*result.suite, &*result.name) < (self.suite, &start));
            now.get(next).is_some_and(|result| {
                *result.suite == *self.suite && result.name.starts_with(&start)
            })
        })
    }

    pub fn is_doc_test(&self) -> bool {
        self.suite.starts_with("doc tests")
    }

    /// How many times more it ran.
    pub fn gained(&self) -> usize {
        self.now.tally.ran().saturating_sub(self.before.tally.ran())
    }
}

/// Both lists are sorted.
pub fn side_by_side<'a>(
    before: &'a [TestResult],
    now: &'a [TestResult],
) -> impl Iterator<Item = Named<'a>> {
    let mut next = [0, 0];
    std::iter::from_fn(move || {
        let key_of = |result: &'a TestResult| (&*result.suite, &*result.name);
        let heads = [before.get(next[0]), now.get(next[1])];
        let (suite, name) = heads.into_iter().flatten().map(key_of).min()?;
        let take = |results: &'a [TestResult], next: &mut usize| {
            let (start, mut tally) = (*next, Tally::default());
            while let Some(result) = results
                .get(*next)
                .filter(|result| key_of(result) == (suite, name))
            {
                tally.add(result.outcome);
                *next += 1;
            }
            Occurrences {
                indexes: start..*next,
                tally,
            }
        };
        Some(Named {
            suite,
            name,
            before: take(before, &mut next[0]),
            now: take(now, &mut next[1]),
        })
    })
}
