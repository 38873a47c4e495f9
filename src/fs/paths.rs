//! Paths as people type them.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The empty path, which `Path::parent` gives for a bare name, as one that the system takes.
pub fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

pub fn folder_of(file: &Path) -> &Path {
    or_here(file.parent().unwrap_or(file))
}

/// The path without `.`, and without the names that a `..` takes back. Symlinks are not consulted.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

/// The real path of a file whose own name is not resolved, since it may be a symlink that matters.
pub fn in_real_folder(path: &Path) -> io::Result<PathBuf> {
    match path.file_name() {
        Some(name) => Ok(folder_of(path).canonicalize()?.join(name)),
        None => path.canonicalize(),
    }
}

/// The way from `base` to `path`. Symlinks are consulted only to find `base` in it.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let whole = |path| normalise(&std::path::absolute(or_here(path)).unwrap_or_else(|_| path.into()));
    let (path, base) = (whole(path), whole(base));
    let identity = |path: &Path| path.canonicalize().ok();
    let same = path
        .ancestors()
        .find(|above| *above == base || identity(above).is_some_and(|own| Some(own) == identity(&base)));
    let base = same.unwrap_or(&base);
    let shared = path.components().zip(base.components()).take_while(|(one, other)| one == other).count();
    let up = base.components().skip(shared).map(|_| Component::ParentDir);
    or_here(&PathBuf::from_iter(up.chain(path.components().skip(shared)))).into()
}
