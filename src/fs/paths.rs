//! Paths and patterns as people type them.

use std::path::{Component, Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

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

/// Patterns in the manner of `.gitignore`: one without a slash matches a name at any depth, and
/// one that matches a directory matches all that is in it.
#[derive(Clone, Debug, Default)]
pub struct Globs(Option<GlobSet>);

impl Globs {
    pub fn new(patterns: &[String]) -> Result<Self, globset::Error> {
        if patterns.is_empty() {
            return Ok(Self(None));
        }
        let globs = patterns.iter().map(|pattern| {
            let pattern = pattern.trim_end_matches('/');
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            let pattern = format!("{anywhere}{}", pattern.trim_start_matches("./"));
            GlobBuilder::new(&pattern).literal_separator(true).build()
        });
        GlobSet::new(globs.collect::<Result<Vec<_>, _>>()?).map(|set| Self(Some(set)))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether a pattern matches the path itself, and not just a directory above it.
    pub fn matches_whole(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|set| set.is_match(path))
    }

    pub fn matches(&self, path: &Path) -> bool {
        let named = |path: &&Path| path.file_name().is_some();
        self.0
            .as_ref()
            .is_some_and(|set| normalise(path).ancestors().filter(named).any(|path| set.is_match(path)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn globs_match_as_in_gitignore() {
        for (pattern, path, matches) in [
            ("*.md", "a/b/c.md", true),
            ("vendor", "./a/vendor/x.json", true),
            ("vendor/", "vendor/x.json", true),
            ("./vendor", "a/vendor/x.json", false),
            ("./vendor", "vendor/x.json", true),
            ("**/vendor/**", "vendor/x.json", true),
            ("docs/*.md", "docs/a.md", true),
            ("docs/*.md", "docs/old/a.md", false),
            ("docs/*.md", "src/../docs/a.md", true),
            (".*", "../a.md", false),
        ] {
            let globs = Globs::new(&[pattern.into()]).unwrap();
            assert_eq!(globs.matches(Path::new(path)), matches, "{pattern} on {path}");
        }
    }
}
