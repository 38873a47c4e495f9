//! Compares what acts on tests without being asked to: hooks, statements, patches and `.only`.

use std::time::Instant;

use foldhash::HashMap;
use similar::{Algorithm, DiffTag};

use super::outline::Effect;
use super::reach;
use super::scope::{Found, Scope};
use crate::testing::change::{Change, ChangeKind};
use crate::testing::files::Side;
use crate::testing::limits::MAX_DIFF_TIME;

/// How the effects on the tests of one scope differ.
#[derive(Default)]
pub struct Effects<'a> {
    /// They are equal, or have the same name.
    pub pairs: Vec<(Found<'a>, Found<'a>)>,
    pub changes: Vec<Change>,
}

pub fn compare<'a>(old: Scope<'a>, new: Scope<'a>) -> Effects<'a> {
    let (before, after) = (old.effects(), new.effects());
    let digests = |effects: &[Found<'_>]| {
        Vec::from_iter(effects.iter().map(|found| found.item.code.digest()))
    };
    let deadline = Some(Instant::now() + MAX_DIFF_TIME);
    let hunks = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &digests(&before),
        &digests(&after),
        deadline,
    );
    let mut effects = Effects::default();
    let (mut lost, mut gained) = (Vec::<Found<'a>>::new(), Vec::<Found<'a>>::new());
    for (tag, from, to) in hunks.iter().map(|hunk| hunk.as_tag_tuple()) {
        if tag == DiffTag::Equal {
            effects
                .pairs
                .extend(before[from].iter().copied().zip(after[to].iter().copied()));
        } else {
            lost.extend(&before[from]);
            gained.extend(&after[to]);
        }
    }
    gained.retain(|found| !builds_new_object(*found, old));
    old.sources
        .budget
        .spend(lost.len() * gained.len() + 100 * (lost.len() + gained.len()));
    if old.sources.budget.is_spent() {
        return effects;
    }
    for found in lost {
        // One that is equal has only moved among the others, and must still be shown.
        let is_edit = |other: &Found<'_>| {
            other.item.name == found.item.name && other.item.code != found.item.code
        };
        match gained.iter().position(is_edit) {
            Some(index) => effects.pairs.push((found, gained.remove(index))),
            None if found.item.as_effect().is_some_and(Effect::may_be_lost) => {}
            None => effects.changes.push(lost_effect(found)),
        }
    }
    effects.changes.extend(
        gained
            .into_iter()
            .map(|found| found.one_sided_change(ChangeKind::Added)),
    );
    effects
}

/// Finds what is new in these files and acts on the tests of other files too.
pub fn across_files(old: &[Scope<'_>], new: &[Scope<'_>]) -> Vec<Change> {
    let mut known = HashMap::<u64, usize>::default();
    for found in old.iter().flat_map(|file| file.items()) {
        *known.entry(found.item.code.digest()).or_default() += 1;
    }
    let mut changes = Vec::new();
    for found in new.iter().flat_map(|file| file.items()) {
        let kind = match found.item.as_effect() {
            Some(Effect::Focus) => ChangeKind::Focused,
            Some(Effect::Patch | Effect::Leak)
                if found
                    .scope
                    .sources
                    .layout
                    .shares_process_with_tests(found.path()) =>
            {
                ChangeKind::Added
            }
            _ => continue,
        };
        match known.get_mut(&found.item.code.digest()) {
            Some(count @ 1..) => *count -= 1,
            _ => changes.push(found.one_sided_change(kind)),
        }
    }
    changes
}

fn lost_effect(found: Found<'_>) -> Change {
    let now = Scope::root(found.scope.sources, Side::New, found.path());
    let mut items = now.into_iter().flat_map(Scope::items);
    found
        .scope
        .sources
        .budget
        .spend(now.map_or(0, |now| now.file.outline.items.len()));
    match items.find(|other| other.item.as_effect().is_some() && other.item.code == found.item.code)
    {
        Some(still_there) => still_there.change(ChangeKind::Detached),
        None => found.one_sided_change(ChangeKind::Removed),
    }
}

/// Whether a statement only works on an object that is as new as itself.
fn builds_new_object(statement: Found<'_>, old: Scope<'_>) -> bool {
    let Some((object, _)) = statement.item.name.split_once('.') else {
        return false;
    };
    let definitions = statement.scope.look_up(object);
    statement.item.as_effect() == Some(Effect::Statement)
        && matches!(definitions.as_slice(), [only] if reach::is_constructed(only.item))
        && old.look_up(object).is_empty()
}
