//! The one matcher behind a task's patterns and the patterns that a caller excludes or selects
//! files with.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::PatternError;

/// The compiled lines of a `.gitignore` file.
#[derive(Clone, Debug)]
pub struct Matcher(Gitignore);

impl Matcher {
    pub fn new(lines: &[String]) -> Result<Self, PatternError> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for line in lines {
            builder.add_line(None, line).map_err(PatternError::Glob)?;
        }
        builder.build().map(Self).map_err(PatternError::Glob)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a relative path matches. The directories above it are not considered.
    pub fn matches(&self, path: &Path, is_directory: bool) -> bool {
        self.0.matched(path, is_directory).is_ignore()
    }
}
