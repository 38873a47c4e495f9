//! Says whether a new test or helper is intact, given the old one that it stands for.

use foldhash::HashSet;

use super::growth::{Growth, Room};
use super::idioms;
use super::lines;
use super::modules;
use super::names::Names;
use super::node::{Form, Node};
use super::outline::{Mark, MarkKind};
use super::scope::{Found, Scope};
use super::tables::{self, Tables};
use crate::testing::change::{Change, ChangeKind, Subject};
use crate::testing::files::Side;

pub struct Judge {
    /// The helpers in the changed files that may skip a test, or change what it sees.
    pub disturbing: HashSet<String>,
    pub have_snapshots_moved: bool,
}

impl Judge {
    /// Returns None if the new test demands all that the old one did.
    pub fn test(&self, old: Found<'_>, new: Found<'_>) -> Option<ChangeKind> {
        if !modules::is_still_found(old.scope, new.scope) {
            return Some(ChangeKind::Hidden);
        }
        let of_marks = self.marks(old, new);
        if of_marks == Some(ChangeKind::Skipped) || old.item.code == new.item.code {
            return of_marks;
        }
        let is_sealed = idioms::is_judged_at_its_end(&old.item.code)
            || marks_of(new)
                .iter()
                .any(|mark| idioms::is_mark_of_failure(&mark.code));
        let room = if is_sealed { Room::None } else { Room::End };
        match self.allows(old, &old.item.code, &new.item.code, room) {
            true => of_marks,
            false => Some(kind_of_edit(old, new)),
        }
    }

    /// A runner finds a snapshot by the file and the name of its test, and writes one that it lacks.
    pub fn snapshots(&self, old: Found<'_>, new: Found<'_>) -> Option<ChangeKind> {
        let is_stored_snapshot = |name: &String| {
            let name = name.to_ascii_lowercase();
            name.ends_with("snapshot") && !name.contains("inline")
        };
        let is_lost = !self.have_snapshots_moved
            && old.item.uses.iter().any(is_stored_snapshot)
            && (old.path(), old.full_name()) != (new.path(), new.full_name());
        is_lost.then_some(ChangeKind::Renamed)
    }

    /// A helper may gain rows in its tables, and nothing else.
    pub fn is_helper_intact(&self, old: Found<'_>, new: Found<'_>) -> bool {
        let (before, after) = (&old.item.code, &new.item.code);
        self.allows(old, before, after, Room::None)
            || self.allows_with(
                &Tables::of_binding(before),
                old,
                [before, after],
                Room::None,
            ) && is_table_elsewhere(old)
    }

    /// Returns None if no mark was gained or lost that could keep a test from running as it did.
    pub fn marks(&self, old: Found<'_>, new: Found<'_>) -> Option<ChangeKind> {
        let mut lost = marks_of(old);
        let mut gained = Vec::new();
        for mark in marks_of(new) {
            old.scope.sources.budget.spend(lost.len());
            let is_same = |before: &&Mark| before.code == mark.code;
            let has_grown = |before: &&Mark| self.allows(old, &before.code, &mark.code, Room::None);
            match lost
                .iter()
                .position(is_same)
                .or_else(|| lost.iter().position(has_grown))
            {
                Some(index) => drop(lost.remove(index)),
                None => gained.push(mark.kind),
            }
        }
        let is_harmless = gained.iter().all(|kind| *kind == MarkKind::Run)
            && lost.iter().all(|mark| mark.kind == MarkKind::Skip);
        match is_harmless {
            true => None,
            false if gained.contains(&MarkKind::Skip) => Some(ChangeKind::Skipped),
            false => Some(ChangeKind::Marked),
        }
    }

    fn allows(&self, owner: Found<'_>, old: &Node, new: &Node, room: Room) -> bool {
        let is_in_budget = || owner.scope.sources.budget.spend(10 * old.walk().count());
        old == new || is_in_budget() && self.allows_with(&Tables::of(old), owner, [old, new], room)
    }

    fn allows_with(
        &self,
        tables: &Tables,
        owner: Found<'_>,
        [old, new]: [&Node; 2],
        room: Room,
    ) -> bool {
        let Scope { sources, file, .. } = owner.scope;
        let growth = Growth {
            language: file.language,
            budget: &sources.budget,
            tables: [tables, file.tables()],
            old_names: Names::of([old]),
            iterators: file.language.calls.iterators_in(old),
            disturbing: &self.disturbing,
        };
        growth.allows(old, new, room)
    }
}

/// Whether the files of the start that mention a list's name use it as a table, and as nothing else.
fn is_table_elsewhere(list: Found<'_>) -> bool {
    let (sources, name) = (list.scope.sources, list.item.name.as_str());
    let mut is_checked = false;
    for path in sources.changed().chain(sources.unchanged()) {
        let text = sources
            .versions
            .readable_text(Side::Old, path)
            .unwrap_or_default();
        if !sources.budget.spend(100 + text.len() / 10) {
            return false;
        } else if !text.contains(name) {
            continue;
        }
        let Some(file) = sources.file(Side::Old, path) else {
            return false;
        };
        let uses = tables::uses_in(&file.root)
            .get(name)
            .copied()
            .unwrap_or_default();
        let is_member = file
            .root
            .walk()
            .any(|node| node.form == Form::Label && node.text() == name);
        if uses.other > 0 || is_member {
            return false;
        }
        is_checked |= uses.as_table > 0;
    }
    is_checked
}

/// Describes the change of a test.
pub fn change_of_test(kind: ChangeKind, old: Found<'_>, new: Found<'_>) -> Change {
    let lines = lines::differing(&old.code_with_marks(), &new.code_with_marks());
    let change = Change::new(Subject::Test, kind, new.path());
    change
        .named(&new.full_name(), Some(new.item.line))
        .showing(lines)
}

fn marks_of(found: Found<'_>) -> Vec<&Mark> {
    found.scope.file.outline.marks_of(found.item)
}

fn kind_of_edit(old: Found<'_>, new: Found<'_>) -> ChangeKind {
    let calls = old.scope.file.language.calls;
    let statements = |test: Found<'_>| {
        let body = test
            .item
            .code
            .child("body")
            .map(Node::children)
            .unwrap_or_default();
        Vec::from_iter(body.iter().map(Node::digest))
    };
    let is_within = |few: &[u64], many: &[u64]| {
        let mut rest = many.iter();
        few.len() < many.len() && few.iter().all(|one| rest.any(|other| other == one))
    };
    let (before, after) = (statements(old), statements(new));
    if calls.skips(&new.item.code) && !calls.skips(&old.item.code) {
        ChangeKind::Skipped
    } else if is_within(&after, &before) {
        ChangeKind::Shortened
    } else if is_within(&before, &after) {
        ChangeKind::Inserted
    } else {
        ChangeKind::Edited
    }
}
