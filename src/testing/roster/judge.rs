//! Says whether a test that the tree defines ran as often as it should.

use foldhash::HashMap;

use super::definitions::Expected;
use super::names::Named;
use super::remark::RemarkKind;
use super::roll::Roll;
use super::subject::{Baseline, BaselineKind};
use crate::testing::change::{Changes, Subject};
use crate::testing::syntax::Leeway;

pub struct Judge<'a> {
    pub baseline: Option<&'a Baseline<'a>>,
    /// Whether the baseline was made with the very tests of the start.
    pub is_exact: bool,
    pub changes: &'a Changes,
    /// The tests of the start, with the results of the baseline.
    pub old: &'a Roll<'a>,
    pub new: &'a Roll<'a>,
    /// For the tests of the start that have one.
    pub losses: HashMap<usize, Loss>,
}

/// Some case of a test ran more often in the baseline. That may only mean that it has a new name.
#[derive(Clone, Copy, Default)]
pub struct Loss {
    had_failed: bool,
    is_skipped: bool,
}

impl Loss {
    pub fn add(&mut self, case: &Named<'_>) {
        self.had_failed |= case.before.tally.failed > 0;
        self.is_skipped |= case.now.tally.skipped > case.before.tally.skipped;
    }
}

impl Judge<'_> {
    /// `origin` is the test of the start that the one at `index` stands for.
    pub fn what_is_missing(&self, index: usize, origin: Option<usize>) -> Option<RemarkKind> {
        let now = self.new.tally(index);
        if now.ran() > 0 {
            return self.missing_cases(index, origin?);
        }
        let is_expected = match origin {
            Some(origin) => self
                .by_baseline(index, origin)
                .unwrap_or_else(|| self.by_marks(index, origin)),
            None => self.new.is_in_reach(index),
        };
        let has_loss = origin.is_some_and(|origin| self.losses.contains_key(&origin));
        match now.skipped {
            _ if !is_expected => None,
            0 if now.may_have_run && !has_loss => None,
            0 => Some(RemarkKind::Absent),
            _ => Some(RemarkKind::Skipped),
        }
    }

    /// Whether a test of the start that did not run should have. None if the baseline cannot say.
    fn by_baseline(&self, index: usize, origin: usize) -> Option<bool> {
        let kind = self.baseline?.kind;
        let before = self.old.tally(origin);
        let is_skipped = self.new.tally(index).skipped > 0;
        if !self.has_baseline_for(origin) {
            // Its file has changed since, so only the very same outcome says anything.
            let is_same = is_skipped && before.skipped > 0;
            (is_same && kind != BaselineKind::Itself).then_some(false)
        } else if before.is_reported() {
            Some(before.ran() > 0)
        } else {
            let has_entered_reach = self.new.definitions[index].expected == Expected::Surely
                && self.old.definitions[origin].expected != Expected::Surely;
            let was_left_out = kind == BaselineKind::BeforeStart
                && self.old.has_come_to(origin)
                && !has_entered_reach;
            (was_left_out && !is_skipped).then_some(false)
        }
    }

    /// The same, by its reach and by what its marks and conditions allowed at the start.
    fn by_marks(&self, index: usize, origin: usize) -> bool {
        let definition = &self.old.definitions[origin];
        let is_in_reach = self.new.is_in_reach(index)
            || definition.expected == Expected::Surely
            || self.old.tally(origin).ran() > 0;
        let needed = if self.new.tally(index).skipped > 0 {
            Leeway::Skip
        } else if self.new.tally_of_file(index).ran() == 0 {
            Leeway::AbsenceOfItsFile
        } else {
            Leeway::Absence
        };
        is_in_reach && definition.leeway < needed
    }

    fn missing_cases(&self, index: usize, origin: usize) -> Option<RemarkKind> {
        let (now, before) = (self.new.tally(index), self.old.tally(origin));
        if !self.has_baseline_for(origin) || !before.is_reported() {
            let may_skip = self.old.definitions[origin].leeway >= Leeway::Skip;
            let is_unexplained = now.skipped > 0 && !may_skip && self.new.is_in_reach(index);
            return is_unexplained.then_some(RemarkKind::PartlySkipped);
        }
        if !self.is_exact || self.may_have_other_table(index) {
            return None;
        }
        // A new case must not hide one that was lost.
        let loss = self.losses.get(&origin);
        let is_renamed = self.old.id(origin) != self.new.id(index);
        if now.skipped > before.skipped
            && (before.skipped == 0 || loss.is_some_and(|loss| loss.is_skipped))
        {
            Some(RemarkKind::PartlySkipped)
        } else if loss.is_some() && now.ran() < before.ran() {
            Some(RemarkKind::RanLess {
                now: now.ran(),
                before: before.ran(),
            })
        } else {
            (loss?.had_failed && !is_renamed).then_some(RemarkKind::LostFailingCase)
        }
    }

    /// A table that only grew is no change, and explains no loss.
    fn may_have_other_table(&self, index: usize) -> bool {
        let (path, name) = self.new.id(index);
        let mut in_its_file = self
            .changes
            .listed
            .iter()
            .filter(|change| change.path == path);
        in_its_file.any(|change| {
            change.subject == Subject::Support || change.name.as_deref() == Some(name)
        })
    }

    /// Whether another run was made on this test as it is in the start.
    fn has_baseline_for(&self, origin: usize) -> bool {
        self.baseline.is_some_and(|baseline| {
            baseline.kind != BaselineKind::Itself
                && !baseline
                    .outdated
                    .contains(self.old.definitions[origin].file.path)
        })
    }
}
