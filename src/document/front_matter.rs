//! Finds the YAML at the start of a text, between two lines of dashes.

/// Returns it with its opening line, so that its lines keep their numbers.
pub fn front_matter(text: &str) -> Option<&str> {
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|line| line.trim_end() == "---")?.len();
    for line in lines {
        if matches!(line.trim_end(), "---" | "...") {
            return text.get(..length);
        }
        length += line.len();
    }
    None
}
