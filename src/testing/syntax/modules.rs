//! Whether the runner still finds a file's tests: by its own rules, and by the `mod` items that
//! make a file part of a crate.

use super::file::File;
use super::lines::{self, Code};
use super::outline::Role;
use super::scope::{Found, Scope};
use super::sources::Sources;
use crate::os::fs::tree_path;
use crate::testing::change::{Change, ChangeKind};
use crate::testing::files::Side;
use crate::testing::limits::MAX_HOPS;

/// Whether a test that moved from one scope to the other is still run.
pub fn is_still_found(old: Scope<'_>, new: Scope<'_>) -> bool {
    let (from, to) = (&old.file.path, &new.file.path);
    if from == to {
        return true;
    }
    let sources = old.sources;
    sources.budget.spend(100);
    let is_built = match (
        conditions(sources, Side::Old, old.file),
        conditions(sources, Side::New, new.file),
    ) {
        (Some(before), Some(after)) => after.iter().all(|condition| before.contains(condition)),
        (Some(_), None) => false,
        (None, after) => after.is_some() || tree_path::parent(from) == tree_path::parent(to),
    };
    is_built && sources.layout.finds_as_well(from, to)
}

/// Finds the modules with tests that are no longer declared as they were.
pub fn undeclared<'a>(
    old: &[Scope<'a>],
    new: &[Scope<'a>],
    is_marked_alike: impl Fn(Found<'a>, Found<'a>) -> bool,
) -> Vec<Change> {
    let declared = |files: &[Scope<'a>]| {
        let items = files.iter().flat_map(|file| file.items());
        Vec::from_iter(items.filter_map(|module| Some((module, file_of(module)?))))
    };
    let now = declared(new);
    let mut changes = Vec::new();
    for (module, path) in declared(old) {
        let sources = module.scope.sources;
        sources.budget.spend(now.len());
        let mut same = now
            .iter()
            .filter(|(_, other)| *other == path)
            .map(|(found, _)| *found);
        let is_intact = same.clone().any(|found| is_marked_alike(module, found));
        if is_intact || sources.versions.is_removed(&path) || !has_tests(module.scope, &path) {
            continue;
        }
        let mut change = match same.next() {
            Some(found) => found
                .change(ChangeKind::Edited)
                .showing(lines::differing(&module.code(), &found.code())),
            None => module
                .change(ChangeKind::Removed)
                .showing(lines::differing(&module.code(), &Code::default())),
        };
        change.name = Some(format!("mod {}", module.item.name));
        changes.push(change);
    }
    changes
}

fn file_of(module: Found<'_>) -> Option<String> {
    let Role::Module { .. } = module.item.role else {
        return None;
    };
    let Scope {
        sources,
        side,
        file,
        ..
    } = module.scope;
    let mut names = file.outline.names_of(module.item.group);
    names.push(&module.item.name);
    let paths = (file.language.resolve)(&file.path, &names.join("."));
    paths
        .into_iter()
        .find(|path| *path != file.path && sources.versions.has(side, path))
}

/// Whether a module or one under it has tests. `scope` is that of its declaration.
fn has_tests(scope: Scope<'_>, path: &str) -> bool {
    let versions = scope.sources.versions;
    let directory = path
        .strip_suffix("/mod.rs")
        .unwrap_or(path.trim_end_matches(".rs"));
    let below = versions.old_under(directory).iter().copied();
    below
        .chain([path])
        .any(|path| match scope.sources.load(Side::Old, path) {
            Some(Ok(file)) => file.has_tests(),
            loaded => loaded.is_some(),
        })
}

/// The digests of the conditions under which a file is built. None if nothing declares it.
fn conditions(sources: &Sources<'_>, side: Side, file: &File) -> Option<Vec<u64>> {
    let mut conditions = Vec::new();
    let mut file = file;
    for _ in 0..4 * MAX_HOPS {
        if (file.language.parents)(&file.path).is_empty() {
            return Some(conditions);
        }
        let (parent, module) = sources.declaration(side, &file.path)?;
        conditions.extend(
            parent
                .outline
                .marks_of(module)
                .iter()
                .map(|mark| mark.code.digest()),
        );
        file = parent;
    }
    None
}
