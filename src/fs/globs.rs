//! Patterns for paths, in the manner of `.gitignore`.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::normalise;

/// A pattern without a slash matches a name at any depth, and one that matches a directory matches
/// all that is in it. A leading slash means the root, or else that of the file system.
#[derive(Clone, Debug, Default)]
pub struct Globs(Option<Sets>);

#[derive(Clone, Debug)]
struct Sets {
    loose: GlobSet,
    /// The patterns with a leading slash, without it and with it.
    rooted: GlobSet,
    absolute: GlobSet,
}

impl Globs {
    /// Refuses the forms that would not mean what they seem to.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let misleads = |pattern: &String| {
            let in_braces = pattern
                .split('{')
                .skip(1)
                .any(|rest| rest.split('}').next().is_some_and(|own| own.contains('/')));
            pattern.is_empty()
                || pattern.starts_with('!')
                || in_braces
                || normalise(pattern.as_ref()).starts_with("..")
        };
        if patterns.is_empty() {
            return Ok(Self(None));
        } else if patterns.iter().any(misleads) {
            return Err(
                "takes no empty pattern, negation with `!`, leading `..` or slash inside braces".into()
            );
        }
        let relative = |pattern: &String| {
            let anywhere = if pattern.trim_end_matches('/').contains('/') { "" } else { "**" };
            let pattern = Path::new(anywhere).join(normalise(pattern.trim_start_matches('/').as_ref()));
            if pattern == Path::new("") { "**".into() } else { pattern }
        };
        let with_slash = |wanted| patterns.iter().filter(move |pattern| pattern.starts_with('/') == wanted);
        Ok(Self(Some(Sets {
            loose: set(with_slash(false).map(relative))?,
            rooted: set(with_slash(true).map(relative))?,
            absolute: set(with_slash(true).map(|pattern| normalise(pattern.as_ref())))?,
        })))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// Whether an absolute path matches, as it is or by its part below `root`.
    pub fn matches(&self, path: &Path, root: &Path) -> bool {
        self.0.as_ref().is_some_and(|sets| {
            let below = |below| covers(&sets.loose, below) || covers(&sets.rooted, below);
            covers(&sets.absolute, path) || path.strip_prefix(root).is_ok_and(below)
        })
    }

    /// Whether a relative path that starts somewhere else matches a pattern without a leading slash.
    pub fn matches_loosely(&self, path: &Path) -> bool {
        path.is_relative() && self.0.as_ref().is_some_and(|sets| covers(&sets.loose, path))
    }
}

fn covers(set: &GlobSet, path: &Path) -> bool {
    normalise(path).ancestors().any(|path| path.file_name().is_some() && set.is_match(path))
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
            assert_eq!(
                globs.matches(&Path::new("/root").join(path), Path::new("/root")),
                matches,
                "{pattern} on {path}"
            );
        }
        assert!(
            ["", "!a", "[", "../a", "{a,b/c}"]
                .iter()
                .all(|pattern| Globs::new(&[pattern.to_string()]).is_err())
        );
    }
}
