//! Compares the files that hold many snapshots: those of jest, vitest and syrupy.

use std::collections::BTreeMap;

use super::change::{Change, ChangeKind, Renamed, Subject};
use super::excerpt;
use super::files::{Side, Versions};
use super::layout::{Layout, Part};
use super::limits::Budget;
use super::syntax::{self, Export};
use super::words::contains_whole;

/// A file may gain entries, and an entry may get the new name of its test. Returns None for a file
/// that does not have such entries.
pub fn compare(path: &str, old: &str, new: &str, renamed: &[Renamed]) -> Option<Vec<Change>> {
    let (old, new) = (entries(path, old)?, entries(path, new)?);
    let added = Vec::from_iter(new.iter().filter(|(name, _)| !old.contains_key(*name)));
    let budget = Budget::new();
    // Another test may have the same snapshot by chance, so the names must fit too. A snapshot's
    // name has the title of its test, between those of the groups and a number or a hint.
    let is_renamed = |name: &str, before: &Export| {
        let mut renames = renamed
            .iter()
            .filter_map(|test| test.own_names.as_ref())
            .filter(|[from, _]| contains_whole(name, from));
        budget.spend(10 * renamed.len())
            && renames.any(|[_, to]| {
                let is_same = |(other, after): &(&String, &Export)| {
                    after.text == before.text && contains_whole(other, to)
                };
                budget.spend(added.len()) && added.iter().any(is_same)
            })
    };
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
        None if is_renamed(name, before) => None,
        None => Some(change(ChangeKind::Removed).named(name, Some(before.line))),
    });
    Some(changes.collect())
}

/// Whether any snapshot is no longer under its old name, as when it followed a test.
pub fn have_moved(versions: &Versions<'_>, layout: &Layout<'_>) -> bool {
    let is_of_snapshots = |path: &&&str| {
        (path.ends_with(".snap") || path.contains("snapshots")) && layout.part(path) == Part::Data
    };
    versions.changed.iter().filter(is_of_snapshots).any(|path| {
        let [old, new] =
            [Side::Old, Side::New].map(|side| entries(path, &versions.readable_text(side, path)?));
        versions.is_removed(path)
            || old
                .zip(new)
                .is_some_and(|(old, new)| old.keys().any(|name| !new.contains_key(name)))
    })
}

fn entries(path: &str, text: &str) -> Option<BTreeMap<String, Export>> {
    let entries = match path.rsplit('.').next()? {
        "snap" => syntax::exports(text)?,
        "ambr" => amber_entries(text),
        _ => return None,
    };
    (!entries.is_empty()).then_some(entries)
}

/// Each entry reaches from its `# name:` line to the next.
fn amber_entries(text: &str) -> BTreeMap<String, Export> {
    let mut entries = BTreeMap::new();
    let mut line = 1;
    for (index, entry) in text.split("# name: ").enumerate() {
        if let Some((name, rest)) = entry.split_once('\n').filter(|_| index > 0) {
            let export = entries.entry(name.to_owned()).or_insert(Export {
                line,
                text: String::new(),
            });
            export.text += rest;
        }
        line += entry.matches('\n').count();
    }
    entries
}
