//! Finds the unchanged files whose tests a change elsewhere can reach.
//!
//! Such a file is parsed only if its text has a name that came or went.

use foldhash::HashSet;

use super::languages::language_of;
use super::outline::ROOT;
use super::scope::Scope;
use super::sources::{self, Sources};
use super::support::{Scopes, Support};
use crate::testing::files::Side;

pub fn add_to<'a>(support: &mut Support<'a>, sources: &'a Sources<'a>) {
    let modules = HashSet::<&str>::from_iter(
        sources
            .changed()
            .filter(|path| is_module_that_came_or_went(sources, path))
            .map(sources::module_name),
    );
    let mut shared = Vec::from_iter(sources.changed().filter_map(|path| {
        let language = language_of(path)?;
        (language.is_seen_by)(path, path)
            .then(|| (path, names_that_came_or_went(sources, path), false))
    }));
    if modules.is_empty() && shared.is_empty() {
        return;
    }
    for viewer in sources.unchanged() {
        let Some(language) = language_of(viewer).filter(|_| sources.budget.spend(shared.len()))
        else {
            continue;
        };
        let mut words = HashSet::from_iter(
            modules
                .iter()
                .copied()
                .filter(|_| !language.marks_test_code),
        );
        let mut is_first = false;
        for (path, names, has_viewer) in &mut shared {
            if language_of(path).is_some_and(|other| std::ptr::eq(other, language))
                && (language.is_seen_by)(path, viewer)
            {
                words.extend(names.iter().copied());
                if !*has_viewer
                    && sources.layout.is_collected(viewer)
                    && sources
                        .file(Side::Old, viewer)
                        .is_none_or(|file| file.has_tests())
                {
                    (*has_viewer, is_first) = (true, true);
                }
            }
        }
        if is_first || !words.is_empty() && mentions_any(sources, viewer, &words) {
            add_viewer(support, sources, viewer, &words);
        }
    }
}

fn add_viewer<'a>(
    support: &mut Support<'a>,
    sources: &'a Sources<'a>,
    path: &str,
    words: &HashSet<&str>,
) {
    let root = |side| Scope::root(sources, side, path);
    let (Some(old), Some(new)) = (root(Side::Old), root(Side::New)) else {
        // What its tests use is not known, so it is every word that its text has.
        let Some(file) = sources.blank(path) else {
            return;
        };
        let [old, new] = [Side::Old, Side::New].map(|side| Scope {
            sources,
            side,
            file,
            group: ROOT,
        });
        support.add_effects(Scopes { old, new });
        for word in words
            .iter()
            .filter(|word| mentions_any(sources, path, &HashSet::from_iter([**word])))
        {
            support.add_name(Scopes { old, new }, word);
        }
        return;
    };
    support.add_file(Scopes { old, new });
    for (before, after) in old
        .items()
        .zip(new.items())
        .filter(|(found, _)| found.item.is_test())
    {
        support.add_test(before, after);
    }
}

/// A file of tests is not imported by others, as a rule.
fn is_module_that_came_or_went(sources: &Sources<'_>, path: &str) -> bool {
    let side = match (
        sources.versions.is_added(path),
        sources.versions.is_removed(path),
    ) {
        (true, _) => Side::New,
        (_, true) => Side::Old,
        _ => return false,
    };
    sources.is_test_code(side, path)
        && sources
            .file(side, path)
            .is_none_or(|file| !file.has_tests())
}

fn names_that_came_or_went<'a>(sources: &'a Sources<'a>, path: &str) -> Vec<&'a str> {
    let names = |side| {
        let file = sources.file(side, path).into_iter();
        let shared = file.flat_map(|file| {
            file.outline
                .items
                .iter()
                .filter(|item| item.group == ROOT && (file.language.is_shared)(item))
        });
        HashSet::<&str>::from_iter(
            shared
                .flat_map(|item| &item.defines)
                .map(|name| name.trim_start_matches('.')),
        )
    };
    names(Side::Old)
        .symmetric_difference(&names(Side::New))
        .copied()
        .collect()
}

fn mentions_any(sources: &Sources<'_>, path: &str, words: &HashSet<&str>) -> bool {
    let Some(Ok(text)) = sources.versions.text(Side::Old, path) else {
        return true;
    };
    let is_boundary = |character: char| !character.is_alphanumeric() && character != '_';
    let has_boundary = |word: &&&str| word.contains(is_boundary);
    text.split(is_boundary).any(|word| words.contains(word))
        || words
            .iter()
            .filter(has_boundary)
            .any(|word| text.contains(word))
}
