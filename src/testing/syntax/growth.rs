//! Decides whether new code demands all that old code did.
//!
//! It does if it is the old code with more assertions, more rows in its tables, or more statements
//! at its end. Nothing is graded: any other difference is a change.

use foldhash::{HashMap, HashSet};

use super::idioms;
use super::language::Language;
use super::names::{self, Names};
use super::node::{Form, Node};
use super::tables::{self, Tables};
use crate::testing::limits::Budget;

/// What a block may gain. Each allows what the ones before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Room {
    None,
    Assertions,
    /// Only further turns of a loop follow it.
    EndOfTurn,
    /// Nothing follows it.
    End,
}

pub struct Growth<'a> {
    pub language: &'a Language,
    pub budget: &'a Budget,
    /// Those of the old code, and of its file.
    pub tables: [&'a Tables; 2],
    pub old_names: Names<'a>,
    /// The names that the old code gives to iterators.
    pub iterators: Vec<&'a str>,
    /// The helpers that may skip a test, or change what it sees.
    pub disturbing: &'a HashSet<String>,
}

impl Growth<'_> {
    pub fn allows(&self, old: &Node, new: &Node, room: Room) -> bool {
        old == new
            || self.allows_parts(old, new, room)
            || room > Room::None && self.allows_longer_chain(old, new, room)
    }

    fn allows_longer_chain(&self, old: &Node, new: &Node, room: Room) -> bool {
        let chain = idioms::before_chained_assertion(new).filter(|_| new.height() > old.height());
        chain.is_some_and(|chain| self.allows(old, chain, room))
            && new
                .child("arguments")
                .is_some_and(|added| self.is_harmless(added))
    }

    fn allows_parts(&self, old: &Node, new: &Node, room: Room) -> bool {
        let is_alike = old.kind == new.kind && old.text() == new.text();
        if !is_alike
            || !self
                .budget
                .spend(1 + old.children().len() + new.children().len())
        {
            return false;
        } else if self.tables.iter().any(|tables| tables.has(old)) {
            return has_every_row(old, new, |row| !self.language.calls.disturbs_at_once(row));
        } else if old.form == Form::Block {
            return self.allows_block(old.children(), new.children(), room);
        }
        let room = room.min(room_within(old));
        let (old_parts, new_parts) = (parts(old, new), parts(new, old));
        let allows_part = |(before, after): (&&Node, &&Node)| {
            before.field == after.field && self.allows(before, after, room)
        };
        old_parts.len() == new_parts.len()
            && old_parts.iter().zip(&new_parts).all(allows_part)
            && !touches_rows(old, new)
    }

    fn allows_block(&self, old: &[Node], new: &[Node], room: Room) -> bool {
        let (old, new, is_closed) = match (old, new) {
            ([old @ .., last], [new @ .., same]) if last == same && idioms::is_closing(last) => {
                (old, new, true)
            }
            _ => (old, new, false),
        };
        let mut rest = new;
        for (index, statement) in old.iter().enumerate() {
            let is_last = index + 1 == old.len();
            let inner_room = if is_last {
                room
            } else {
                room.min(Room::Assertions)
            };
            match self.after(statement, rest, inner_room) {
                Some(after) => rest = after,
                None if room > Room::None && self.language.calls.only_skips(statement) => {}
                None => return false,
            }
        }
        let may_jump = room == Room::End && !is_closed;
        rest.iter().enumerate().all(|(index, gained)| match room {
            Room::None => false,
            Room::Assertions => self.may_come_between(gained, &rest[index + 1..]),
            Room::EndOfTurn | Room::End => {
                self.may_come_last(gained) && (may_jump || !idioms::jumps(gained))
            }
        })
    }

    /// Finds an old statement among the new ones, and returns those that follow it.
    fn after<'n>(&self, statement: &Node, new: &'n [Node], room: Room) -> Option<&'n [Node]> {
        for (index, candidate) in new.iter().enumerate() {
            if self.allows(statement, candidate, room) {
                return new.get(index + 1..);
            } else if room == Room::None || !self.may_come_between(candidate, &new[index + 1..]) {
                break;
            }
        }
        None
    }

    /// Besides an assertion, it takes a new name for a value that a later statement uses. That does
    /// no more than the same value would do inside an assertion.
    fn may_come_between(&self, gained: &Node, later: &[Node]) -> bool {
        let is_new_and_used = |name: &&str| {
            let mut words = later
                .iter()
                .flat_map(Node::walk)
                .take_while(|_| self.budget.spend(1));
            !self.old_names.has(name) && words.any(|word| word.text() == *name)
        };
        let names_a_value = || {
            let mut declared = names::declared_by(gained);
            declared.retain(|name| *name != "_");
            !declared.is_empty() && declared.iter().all(is_new_and_used)
        };
        let is_of_a_kind = match gained.form {
            _ if gained.kind == "type_alias_declaration" => true,
            Form::Binding => names_a_value(),
            _ => self.language.calls.is_assertion(gained),
        };
        is_of_a_kind && self.is_harmless(gained)
    }

    /// Whether code that runs before old statements leaves them as they were, as far as it shows.
    fn is_harmless(&self, gained: &Node) -> bool {
        if !self
            .budget
            .spend(gained.walk().count() + self.iterators.len())
        {
            return false;
        }
        let names = Names::of([gained]);
        let rebinds = !self.language.has_block_scope
            && names.bound.iter().any(|name| self.old_names.has(name));
        !rebinds
            && !self.iterators.iter().any(|name| names.has(name))
            && !idioms::jumps(gained)
            && !self.language.calls.disturbs(gained)
            && !self.reports_the_end(gained)
            && !names.used().any(|name| self.disturbing.contains(&name))
    }

    /// Even the last statement acts on earlier ones if it is hoisted, or if they are still running.
    fn may_come_last(&self, gained: &Node) -> bool {
        let mut declared = names::declared_by(gained).into_iter();
        self.budget.spend(gained.walk().count())
            && !declared.any(|name| self.old_names.is_free(name))
            && gained.form != Form::Import
            // A `yield` anywhere makes a generator of the test, which is then never run.
            && !idioms::run_at_once(gained).iter().any(|node| node.kind == "yield")
            && !self.language.calls.skips(gained)
            && !self.reports_the_end(gained)
    }

    fn reports_the_end(&self, gained: &Node) -> bool {
        self.old_names.has("done") && Names::of([gained]).is_free("done")
    }
}

/// The most that the blocks under a node may gain.
fn room_within(node: &Node) -> Room {
    let is_declaration = node.form == Form::Function && node.child("name").is_some();
    match node.form {
        _ if idioms::expects_failure(node) => Room::None,
        // Where a function that has a name is called is not known.
        _ if is_declaration => Room::None,
        Form::Binding | Form::Assignment => Room::None,
        Form::Loop => Room::EndOfTurn,
        Form::Call if node.dotted().ends_with("forEach") => Room::EndOfTurn,
        Form::Call if !idioms::is_subtest(node) => Room::Assertions,
        _ => Room::End,
    }
}

/// The children of a node, without an annotation that its counterpart lacks.
fn parts<'a>(node: &'a Node, counterpart: &Node) -> Vec<&'a Node> {
    let is_annotation = |child: &Node| child.form == Form::Annotation;
    let are_both_annotated = counterpart.children().iter().any(is_annotation);
    let children = node.children().iter();
    children
        .filter(|child| are_both_annotated || !is_annotation(child))
        .collect()
}

/// Whether a loop's body has come to use the collection that the loop goes through.
fn touches_rows(old: &Node, new: &Node) -> bool {
    let Some(rows) = tables::iterated_by(old).filter(|_| old.form == Form::Loop) else {
        return false;
    };
    let (before, after) = (Names::of(old.child("body")), Names::of(new.child("body")));
    let mut names = rows.walk().filter(|node| node.form == Form::Name);
    names.any(|name| after.has(name.text()) && !before.has(name.text()))
}

/// A new row may not take the key of an old one, nor spread others that might.
fn has_every_row(old: &Node, new: &Node, is_harmless: impl Fn(&Node) -> bool) -> bool {
    let mut missing = HashMap::<u64, usize>::default();
    for row in old.children() {
        *missing.entry(row.digest()).or_default() += 1;
    }
    let key_of = |row: &Node| row.child("key").map(Node::digest);
    let keys = HashSet::<u64>::from_iter(old.children().iter().filter_map(key_of));
    for row in new.children() {
        match missing.get_mut(&row.digest()) {
            Some(count @ 1..) => *count -= 1,
            _ if !is_harmless(row) => return false,
            _ if keys.is_empty() || key_of(row).is_some_and(|key| !keys.contains(&key)) => {}
            _ => return false,
        }
    }
    missing.values().all(|count| *count == 0)
}
