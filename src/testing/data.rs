//! Compares the files of the tests that are not read as code: data, snapshots, and tests in other
//! languages.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind, Subject};
use super::excerpt::Excerpts;
use super::files::{Side, Versions};
use super::layout::{Layout, Part};
use super::{snapshots, syntax};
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
    let removed_code = versions.changed.iter().filter(|path| {
        versions.is_removed(path) && !matches!(layout.part(path), Part::Data | Part::Nothing)
    });
    let left = HashSet::<&str>::from_iter(removed_code.map(|path| tree_path::parent(path)));
    let is_moved_with_tests = |path: &str| {
        [""].into_iter()
            .chain(tree_path::directories_above(path))
            .any(|above| left.contains(above))
    };
    let excerpts = Excerpts::new();
    let mut changes = Vec::new();
    for path in versions.changed.iter().copied() {
        let part = layout.part(path);
        if versions.is_added(path) {
            changes.extend(
                (is_mock(path) && part != Part::Nothing && layout.had_tests())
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
        let is_copied =
            candidates.any(|new| versions.files.is_copy(path, new) && layout.part(new) == part);
        if !is_copied || subject == Subject::Support && !is_moved_with_tests(path) {
            changes.push(Change::new(subject, ChangeKind::Removed, path));
        }
    }
    changes
}

/// A file counts as moved only with its directory and the tests above that, since a test may read
/// all that one has. A file of snapshots is named after its tests, and follows them.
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
    if is_mock(path) && syntax::is_same_code(path, &old, &new) {
        return Vec::new();
    }
    snapshots::compare(path, &old, &new)
        .unwrap_or_else(|| vec![edited.showing(excerpts.of(&old, &new))])
}

/// The runner takes such a file in place of the module of its name.
fn is_mock(path: &str) -> bool {
    tree_path::directories_above(path).any(|above| tree_path::name(above) == "__mocks__")
}
