//! What the readers and writers of keys and signatures share.

/// Keeps a signature that was made for another purpose, such as a git commit, from counting here.
pub const NAMESPACE: &str = "handoff";

/// Returns a key or a signature without the indents, trailing spaces and blank lines that pasting
/// adds.
pub fn without_padding(text: &str) -> String {
    Vec::from_iter(text.trim().lines().map(str::trim)).join("\n")
}
