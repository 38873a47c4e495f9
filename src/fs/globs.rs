//! Patterns for paths, in the manner of `.gitignore`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::normalise;

/// A pattern without a slash matches a name at any depth, and one that matches a directory matches
/// all that is in it. A leading slash means the base of relative paths, or the file system's root.
#[derive(Clone, Debug, Default)]
pub struct Globs(Option<Sets>);

#[derive(Clone, Debug)]
struct Sets {
    relative: GlobSet,
    absolute: GlobSet,
}

impl Globs {
    /// Refuses a pattern that would silently match nothing, or everything.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        if patterns.is_empty() {
            return Ok(Self(None));
        } else if patterns.iter().any(|pattern| pattern.is_empty() || pattern.starts_with('!')) {
            return Err("takes no empty pattern, and no negation with `!`".into());
        }
        let relative = patterns.iter().map(|pattern| {
            let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**" };
            let pattern = Path::new(anywhere).join(normalise(pattern.trim_start_matches('/').as_ref()));
            if pattern == Path::new("") { "**".into() } else { pattern }
        });
        let absolute =
            patterns.iter().map(|pattern| normalise(pattern.as_ref())).filter(|own| own.is_absolute());
        Ok(Self(Some(Sets { relative: set(relative)?, absolute: set(absolute)? })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// A relative path is one from the base. An absolute one is matched only by absolute patterns.
    pub fn matches(&self, path: &Path) -> bool {
        self.0.as_ref().is_some_and(|sets| {
            let set = if path.is_absolute() { &sets.absolute } else { &sets.relative };
            normalise(path).ancestors().any(|path| path.file_name().is_some() && set.is_match(path))
        })
    }
}

fn set(patterns: impl Iterator<Item = PathBuf>) -> Result<GlobSet, String> {
    let globs =
        patterns.map(|pattern| GlobBuilder::new(&pattern.to_string_lossy()).literal_separator(true).build());
    globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new).map_err(|error| error.to_string())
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
            ("/vendor", "a/vendor/x.json", false),
            ("/vendor", "vendor/x.json", true),
            ("/home/*/vendor", "/home/me/vendor/x.json", true),
            ("home", "/home/me/x.json", false),
            ("**/vendor/**", "vendor/x.json", true),
            ("docs//*.md", "docs/a.md", true),
            ("docs/*.md", "docs/old/a.md", false),
            ("docs/*.md", "src/../docs/a.md", true),
            ("./", "docs/a.md", true),
            (".*", "../a.md", false),
        ] {
            let globs = Globs::new(&[pattern.into()]).unwrap();
            assert_eq!(globs.matches(Path::new(path)), matches, "{pattern} on {path}");
        }
        assert!(["", "!a", "["].iter().all(|pattern| Globs::new(&[pattern.to_string()]).is_err()));
    }
}
