//! Helpers for paths that users type.

use std::io;
use std::path::{Component, Path, PathBuf};

/// Returns `.` for the empty path, which `Path::parent` gives for a bare name and the system does
/// not accept.
pub fn or_here(path: &Path) -> &Path {
    if path.as_os_str().is_empty() {
        Path::new(".")
    } else {
        path
    }
}

pub fn directory_of(file: &Path) -> &Path {
    or_here(file.parent().unwrap_or(file))
}

/// Removes `.` and `name/..` from a path, without looking at the file system.
pub fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

/// Resolves the symlinks in a file's directory, but not in the file's own name.
pub fn in_real_directory(path: &Path) -> io::Result<PathBuf> {
    match path.file_name() {
        Some(name) => Ok(directory_of(path).canonicalize()?.join(name)),
        None => path.canonicalize(),
    }
}

/// Returns `path` relative to `base`. Symlinks are resolved only to recognise `base` under another
/// name.
pub fn relative(path: &Path, base: &Path) -> PathBuf {
    let absolute =
        |path| normalise(&std::path::absolute(or_here(path)).unwrap_or_else(|_| path.into()));
    let path = absolute(path);
    let base = absolute(base);
    let real_base = base.canonicalize().ok();
    let is_base = |above: &&Path| {
        *above == base || real_base.is_some() && above.canonicalize().ok() == real_base
    };
    let base = path.ancestors().find(is_base).unwrap_or(&base);

    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(left, right)| left == right)
        .count();
    let mut relative = PathBuf::new();
    for _ in base.components().skip(shared) {
        relative.push("..");
    }
    relative.extend(path.components().skip(shared));
    or_here(&relative).into()
}
