//! Decides whether an import still gives the tests what it did.
//!
//! The code under test may move, so its imports may change freely. They may not turn to test code,
//! to another name, or to a new copy of something that is still there.

use super::outline::{Import, Taken};
use super::scope::{Found, Scope};
use crate::testing::files::Side;

pub fn is_same(old: Found<'_>, new: Found<'_>) -> bool {
    let (Some(before), Some(after)) = (old.item.as_import(), new.item.as_import()) else {
        return false;
    };
    if before.taken != after.taken || before.package != after.package {
        return false;
    }
    let sources = old.scope.sources;
    let (from, to) = (path_of(old.scope, before), path_of(new.scope, after));
    let is_test_code = |side, path: &Option<String>| {
        path.as_ref()
            .is_some_and(|path| sources.is_test_code(side, path))
    };
    if from == to {
        return true;
    } else if is_test_code(Side::Old, &from) || is_test_code(Side::New, &to) {
        let root = |side, path: Option<String>| Some(&sources.file(side, &path?)?.root);
        return root(Side::Old, from).is_some_and(|before| Some(before) == root(Side::New, to));
    }
    let has_moved = match from {
        Some(from) => sources.versions.changed.contains(from.as_str()),
        // The tests were written before the code.
        None => before.source == after.source,
    };
    has_moved || !to.is_some_and(|to| sources.versions.is_added(&to))
}

/// Whether a new import can only spell out what its name meant in the `old` scope, where nothing
/// defined it.
pub fn is_spelt_out(old: Scope<'_>, new: Found<'_>) -> bool {
    let Some(import) = new.item.as_import() else {
        return false;
    };
    let is_renamed = matches!(&import.taken, Taken::Member(member) if *member != new.item.name);
    !is_renamed
        && path_of(new.scope, import).is_none_or(|path| {
            !old.sources.is_test_code(Side::New, &path) && has_unknown_names(old)
        })
}

/// Whether a name that an import gave may now mean something else, such as a built-in function.
pub fn is_missed(old: Found<'_>, new: Scope<'_>) -> bool {
    let import = old.item.as_import();
    import.is_some_and(|import| path_of(old.scope, import).is_some()) && !has_unknown_names(new)
}

fn path_of(scope: Scope<'_>, import: &Import) -> Option<String> {
    scope.target(import).map(|target| target.path)
}

/// Whether a scope sees names of the code under test that are in no outline.
fn has_unknown_names(scope: Scope<'_>) -> bool {
    let mut imports = scope.around().flat_map(Scope::imports);
    !scope.file.is_test_code || imports.any(|(_, import)| import.taken == Taken::Everything)
}
