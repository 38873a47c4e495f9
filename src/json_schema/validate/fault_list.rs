//! Limits how many faults are kept for a document, and how much memory they take.

use std::collections::HashSet;

use super::limits::{MAX_BYTES_OF_RUN, MAX_FAULT_BYTES, MAX_FAULTS, MAX_FAULTS_OF_RUN};
use crate::diagnostic::{Fault, Problem, text};

/// The first faults, and a count of the rest.
#[derive(Default)]
pub struct FaultList {
    listed: Vec<Fault>,
    bytes: usize,
    kinds: HashSet<String>,
    unlisted: usize,
    first_unlisted: Option<Fault>,
}

impl FaultList {
    pub fn add(&mut self, fault: Fault) {
        let is_within =
            |times| self.listed.len() < times * MAX_FAULTS && self.bytes < times * MAX_FAULT_BYTES;
        let has_room = is_within(1);
        let has_room_for_new_kind = is_within(2);
        let is_new_kind = has_room_for_new_kind && self.kinds.insert(kind_of(&fault));
        if (has_room || is_new_kind) && fault.unlisted.is_none() {
            self.bytes += text_bytes(&fault);
            self.listed.push(fault);
        } else {
            self.unlisted += fault.count();
            self.first_unlisted.get_or_insert(fault);
        }
    }

    /// Whether a further fault is listed only if it is of a new kind.
    pub fn is_full(&self) -> bool {
        self.listed.len() >= MAX_FAULTS || self.bytes >= MAX_FAULT_BYTES
    }

    /// Counts the faults, listed or not.
    pub fn count(&self) -> usize {
        self.listed.len() + self.unlisted
    }

    /// Returns the listed faults. If some were left out, or may have been, a last one says so.
    pub fn finish(self, was_searched_whole: bool) -> Vec<Fault> {
        let Self {
            mut listed,
            unlisted,
            first_unlisted,
            ..
        } = self;
        let more = text::count(unlisted, "more fault");
        let message = match (unlisted, was_searched_whole) {
            (0, true) => return listed,
            (0, false) => "may have more faults, but is too large to search to the end".into(),
            (_, true) => format!("has {more}, not listed here"),
            (_, false) => format!("has at least {more}, not listed here"),
        };
        let Fault { code, rule, .. } = first_unlisted.unwrap_or_default();
        let closing =
            Fault::new("", message).hint("fix the faults that are listed, then check again");
        listed.push(Fault {
            code,
            rule,
            unlisted: Some(unlisted),
            ..closing
        });
        listed
    }
}

/// How many faults the documents of a run have had listed so far.
#[derive(Default)]
pub struct RunTotal {
    faults: usize,
    bytes: usize,
}

impl RunTotal {
    /// Counts the problems of one more document, and cuts them short if the run has had too many.
    pub fn admit(&mut self, mut problems: Vec<Problem>) -> Vec<Problem> {
        if problems.len() > 1
            && (self.faults >= MAX_FAULTS_OF_RUN || self.bytes >= MAX_BYTES_OF_RUN)
        {
            let dropped = problems.split_off(1);
            let unlisted = dropped.iter().map(|problem| problem.fault.count()).sum();
            let more = text::count(unlisted, "more fault");
            let mut closing = problems[0].clone();
            *closing.fault = Fault::new("", format!("has at least {more}, not listed here"))
                .hint("check fewer files at a time");
            closing.fault.unlisted = Some(unlisted);
            problems.push(closing);
            problems.shrink_to_fit();
        }
        self.faults += problems.len();
        self.bytes += problems
            .iter()
            .map(|problem| text_bytes(&problem.fault))
            .sum::<usize>();
        problems
    }
}

impl FromIterator<Fault> for FaultList {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Self {
        let mut list = Self::default();
        for fault in faults {
            list.add(fault);
        }
        list
    }
}

/// Returns a key for the fault's rule and place that ignores the indices of lists.
fn kind_of(fault: &Fault) -> String {
    let mut kind = fault
        .rule
        .as_ref()
        .map(|rule| rule.pointer())
        .unwrap_or_default();
    for step in fault
        .pointer
        .split('/')
        .filter(|step| step.parse::<usize>().is_err())
    {
        kind.extend([" ", step]);
    }
    kind
}

fn text_bytes(fault: &Fault) -> usize {
    let rule = fault.rule.as_ref().map_or(0, |rule| rule.holder.len());
    let optional = [&fault.unexpected_key, &fault.found, &fault.hint]
        .into_iter()
        .flatten();
    fault.pointer.len() + fault.message.len() + rule + optional.map(String::len).sum::<usize>()
}
