//! Compares the files of the tests that are not read as code: data, snapshots, and tests in other
//! languages.

use foldhash::{HashMap, HashSet};

use super::change::{Change, ChangeKind, Renamed, Subject};
use super::excerpt::Excerpts;
use super::files::{Side, Versions};
use super::layout::{Layout, Part};
use super::{snapshots, syntax};
use crate::os::fs::tree_path;

pub fn compare(versions: &Versions<'_>, layout: &Layout<'_>, renamed: &[Renamed]) -> Vec<Change> {
    let moves = Moves::new(versions, layout);
    let excerpts = Excerpts::new();
    let mut changes = Vec::new();
    for path in versions.changed.iter().copied() {
        let subject = match layout.part(path) {
            Part::Data => Subject::Support,
            Part::TestInOtherLanguage => Subject::Test,
            Part::Code { .. } | Part::Nothing => continue,
        };
        if versions.is_added(path) {
            let acts = is_mock(path) && layout.had_tests();
            changes.extend(acts.then(|| Change::new(subject, ChangeKind::Added, path)));
        } else if !versions.is_removed(path) {
            changes.extend(edits(versions, subject, path, renamed, &excerpts));
        } else if !moves.has_moved(path, subject) {
            changes.push(Change::new(subject, ChangeKind::Removed, path));
        }
    }
    changes
}

/// Tells whether a file that was removed has only moved.
struct Moves<'a> {
    versions: &'a Versions<'a>,
    /// The added files of the tests, by [`lasting_name`].
    added: HashMap<&'a str, Vec<&'a str>>,
    /// The directories that have lost a file of code, and those that have gained one.
    left: HashSet<&'a str>,
    reached: HashSet<&'a str>,
}

impl<'a> Moves<'a> {
    fn new(versions: &'a Versions<'a>, layout: &Layout<'_>) -> Self {
        let mut moves = Self {
            versions,
            added: HashMap::default(),
            left: HashSet::default(),
            reached: HashSet::default(),
        };
        for path in versions.changed.iter().copied() {
            match (layout.part(path), versions.is_added(path)) {
                (Part::Code { .. }, true) => moves.reached.extend([tree_path::parent(path)]),
                (Part::Code { .. }, false) if versions.is_removed(path) => {
                    moves.left.extend([tree_path::parent(path)])
                }
                (Part::Data | Part::TestInOtherLanguage, true) => moves
                    .added
                    .entry(lasting_name(path))
                    .or_default()
                    .push(path),
                _ => {}
            }
        }
        moves
    }

    /// Data must keep its place beside tests that moved, since one may read all that a directory has.
    fn has_moved(&self, path: &str, subject: Subject) -> bool {
        let has_moved_to = |new: &str| {
            let mut directories = (tree_path::parent(path), tree_path::parent(new));
            while !(self.left.contains(directories.0) && self.reached.contains(directories.1)) {
                let (from, to) = directories;
                if from.is_empty() || tree_path::name(from) != tree_path::name(to) {
                    return subject == Subject::Test && from != tree_path::parent(path);
                }
                directories = (tree_path::parent(from), tree_path::parent(to));
            }
            true
        };
        let mut candidates = self.added.get(lasting_name(path)).into_iter().flatten();
        candidates.any(|new| self.versions.files.is_copy(path, new) && has_moved_to(new))
    }
}

/// A file of snapshots is named after its tests, and follows them.
fn lasting_name(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((_, extension @ ("snap" | "ambr"))) => extension,
        _ => tree_path::name(path),
    }
}

fn edits(
    versions: &Versions<'_>,
    subject: Subject,
    path: &str,
    renamed: &[Renamed],
    excerpts: &Excerpts,
) -> Vec<Change> {
    let edited = Change::new(subject, ChangeKind::Edited, path);
    let (Some(old), Some(new)) = (
        versions.readable_text(Side::Old, path),
        versions.readable_text(Side::New, path),
    ) else {
        return vec![edited];
    };
    if is_mock(path) && syntax::is_same_code(path, &old, &new) {
        return Vec::new();
    }
    snapshots::compare(path, &old, &new, renamed)
        .unwrap_or_else(|| vec![edited.showing(excerpts.of(&old, &new))])
}

/// The runner takes such a file in place of the module of its name.
fn is_mock(path: &str) -> bool {
    tree_path::directories_above(path).any(|above| tree_path::name(above) == "__mocks__")
}
