//! The two syntaxes that a document can have.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// Returns YAML for a `.yaml` or `.yml` file, and JSON for any other.
    pub fn of(path: &Path) -> Self {
        match path
            .extension()
            .unwrap_or_default()
            .to_ascii_lowercase()
            .to_str()
        {
            Some("yaml" | "yml") => Self::Yaml,
            _ => Self::Json,
        }
    }

    /// Whether the file's extension says that it is JSON or YAML.
    pub fn is_named_by(path: &Path) -> bool {
        let extension = path.extension().unwrap_or_default();
        Self::of(path) == Self::Yaml || extension.eq_ignore_ascii_case("json")
    }
}
