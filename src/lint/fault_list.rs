//! The one bound on how many faults a document is given, and on the room that they take.

use std::collections::HashSet;

use crate::json::{Fault, text};

/// After this many faults, or bytes of them, only the first fault of each kind is listed, up to twice as
/// many. So a flood of one kind hides no other, which `Parts` and the audit's gates rely on.
const MOST_FAULTS: usize = 1000;
const MOST_BYTES: usize = 4 << 20;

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
        let is_within = |times| self.listed.len() < times * MOST_FAULTS && self.bytes < times * MOST_BYTES;
        let (has_room, has_room_for_new_kind) = (is_within(1), is_within(2));
        let is_new_kind = has_room_for_new_kind && self.kinds.insert(kind_of(&fault));
        if (has_room || is_new_kind) && fault.unlisted.is_none() {
            self.bytes += size_of(&fault);
            self.listed.push(fault);
        } else {
            self.unlisted += fault.count();
            self.first_unlisted.get_or_insert(fault);
        }
    }

    /// Listed or not.
    pub fn count(&self) -> usize {
        self.listed.len() + self.unlisted
    }

    /// If any faults are left out, or may be, a last one says so.
    pub fn finish(self, was_searched_whole: bool) -> Vec<Fault> {
        let Self { mut listed, unlisted, first_unlisted, .. } = self;
        let more = text::count(unlisted, "more fault");
        let message = match (unlisted, was_searched_whole) {
            (0, true) => return listed,
            (0, false) => "may have more faults, but is too large to search to the end".into(),
            (_, true) => format!("has {more}, not listed here"),
            (_, false) => format!("has at least {more}, not listed here"),
        };
        let Fault { code, rule, .. } = first_unlisted.unwrap_or_default();
        let closing = Fault::new("", message).hint("fix the faults that are listed, then check again");
        listed.push(Fault { code, rule, unlisted: Some(unlisted), ..closing });
        listed
    }
}

impl FromIterator<Fault> for FaultList {
    fn from_iter<I: IntoIterator<Item = Fault>>(faults: I) -> Self {
        let mut list = Self::default();
        faults.into_iter().for_each(|fault| list.add(fault));
        list
    }
}

/// The rule and the place, whichever items of lists that is in.
fn kind_of(fault: &Fault) -> String {
    let mut kind = fault.rule.as_ref().map(|rule| rule.pointer()).unwrap_or_default();
    for step in fault.pointer.split('/').filter(|step| step.parse::<usize>().is_err()) {
        kind.extend([" ", step]);
    }
    kind
}

fn size_of(fault: &Fault) -> usize {
    let rule = fault.rule.as_ref().map_or(0, |rule| rule.holder.len());
    let optional = [&fault.stray, &fault.found, &fault.hint].into_iter().flatten();
    fault.pointer.len() + fault.message.len() + rule + optional.map(String::len).sum::<usize>()
}
