//! Helpers for paths that are relative to the root, as those of the tree's entries are.

/// Linux follows no more symlinks than this for one path.
pub const MAX_LINKS: usize = 40;

/// Whether `path` is `top`, or lies under it.
pub fn is_within(path: &str, top: &str) -> bool {
    path.strip_prefix(top)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The directories above `path`, from the top down, without the root.
pub fn directories_above(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end])
}

/// A directory and those above it, from the nearest up to the root.
pub fn upwards(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |inner| {
        (!inner.is_empty()).then(|| parent(inner))
    })
}

/// It is empty for a name in the root.
pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

pub fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

pub fn join(directory: &str, name: &str) -> String {
    if directory.is_empty() {
        name.into()
    } else {
        [directory, "/", name].concat()
    }
}

/// With a slash at its end, a directory is covered by the patterns that cover all that is in it.
pub fn as_directory(path: &str) -> String {
    format!("{path}/")
}

/// Returns the path from `directory`, or None if it does not lie under that.
pub fn below<'a>(path: &'a str, directory: &str) -> Option<&'a str> {
    match directory {
        "" => Some(path),
        _ => path.strip_prefix(directory)?.strip_prefix('/'),
    }
}
