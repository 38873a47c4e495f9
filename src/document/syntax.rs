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
        match lowercase_extension(path).as_str() {
            "yaml" | "yml" => Self::Yaml,
            _ => Self::Json,
        }
    }

    /// Whether the file's extension says that it is JSON or YAML.
    pub fn is_named_by(path: &Path) -> bool {
        Self::of(path) == Self::Yaml || lowercase_extension(path) == "json"
    }
}

/// It is empty if the file has none.
pub fn lowercase_extension(path: &Path) -> String {
    let extension = path.extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}
