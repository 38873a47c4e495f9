//! Compares the files of the tests that are not read as code: data, snapshots, and tests in other
//! languages.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind, Subject};
use super::excerpt::{self, Excerpts};
use super::files::{Side, Versions};
use super::layout::{Layout, Part};
use super::syntax;
use crate::os::fs::tree_path;

pub fn compare(versions: &Versions<'_>, layout: &Layout<'_>) -> Vec<Change> {
    let added = versions
        .changed
        .iter()
        .filter(|path| versions.is_added(path));
    let mut added_by_place = HashMap::<_, Vec<&str>>::default();
    for path in added {
        added_by_place.entry(place(path)).or_default().push(path);
    }
    let excerpts = Excerpts::new();
    let mut changes = Vec::new();
    for path in versions.changed.iter().copied() {
        let part = layout.part(path);
        if versions.is_added(path) {
            // The runner takes such a file in place of the module of its name.
            let is_mock = part != Part::Nothing
                && tree_path::directories_above(path)
                    .any(|above| tree_path::name(above) == "__mocks__");
            changes.extend(
                (is_mock && layout.had_tests())
                    .then(|| Change::new(Subject::Support, ChangeKind::Added, path)),
            );
            continue;
        }
        let subject = match part {
            Part::Data => Subject::Support,
            Part::TestInOtherLanguage => Subject::Test,
            Part::Code { .. } | Part::Nothing => continue,
        };
        if !versions.is_removed(path) {
            changes.extend(edits(versions, subject, path, &excerpts));
            continue;
        }
        let mut candidates = added_by_place.get(&place(path)).into_iter().flatten();
        if !candidates.any(|new| versions.files.is_copy(path, new) && layout.part(new) == part) {
            changes.push(Change::new(subject, ChangeKind::Removed, path));
        }
    }
    changes
}

/// Whether any snapshot is no longer under its old name, as when it followed a test.
pub fn have_snapshots_moved(versions: &Versions<'_>, layout: &Layout<'_>) -> bool {
    let mut files = versions.changed.iter().filter(|path| {
        (path.ends_with(".snap") || path.contains("snapshots")) && layout.part(path) == Part::Data
    });
    files.any(|path| {
        let exports = |side| syntax::exports(&versions.text(side, path)?.ok()?);
        let has_lost_one = || {
            exports(Side::Old)
                .zip(exports(Side::New))
                .is_some_and(|(old, new)| old.keys().any(|name| !new.contains_key(name)))
        };
        versions.is_removed(path) || path.ends_with(".snap") && has_lost_one()
    })
}

/// A file counts as moved only with its directory, since a test may read all that one has. A file
/// of snapshots is named after its tests, and follows them.
fn place(path: &str) -> (&str, &str) {
    let name = if path.ends_with(".snap") {
        ""
    } else {
        tree_path::name(path)
    };
    (tree_path::name(tree_path::parent(path)), name)
}

fn edits(
    versions: &Versions<'_>,
    subject: Subject,
    path: &str,
    excerpts: &Excerpts,
) -> Vec<Change> {
    let edited = Change::new(subject, ChangeKind::Edited, path);
    let (Some(Ok(old)), Some(Ok(new))) = (
        versions.text(Side::Old, path),
        versions.text(Side::New, path),
    ) else {
        return vec![edited];
    };
    let is_snapshots = path.ends_with(".snap");
    let of_snapshots = is_snapshots.then(|| snapshots(path, &old, &new)).flatten();
    of_snapshots.unwrap_or_else(|| vec![edited.showing(excerpts.of(&old, &new))])
}

/// A file of snapshots may gain entries, and an entry may get the new name of its test.
fn snapshots(path: &str, old: &str, new: &str) -> Option<Vec<Change>> {
    let (old, new) = (
        syntax::exports(old).filter(|old| !old.is_empty())?,
        syntax::exports(new)?,
    );
    let added = new.iter().filter(|(name, _)| !old.contains_key(*name));
    let added = HashSet::<&str>::from_iter(added.map(|(_, export)| export.text.as_str()));
    let change = |kind| Change::new(Subject::Support, kind, path);
    let changes = old.iter().filter_map(|(name, before)| match new.get(name) {
        Some(after) if after.text == before.text => None,
        Some(after) => {
            let lines = excerpt::of_texts(&before.text, &after.text);
            Some(
                change(ChangeKind::Edited)
                    .named(name, Some(after.line))
                    .showing(lines),
            )
        }
        None if added.contains(before.text.as_str()) => None,
        None => Some(change(ChangeKind::Removed).named(name, Some(before.line))),
    });
    Some(changes.collect())
}
