//! RFC 6901 pointers.

/// Looks a pointer up as `Value::pointer` does, without allocating for each step.
pub use referencing::pointer as get;

use super::text;

/// Appends one step to a pointer, and escapes it.
pub fn child(parent: &str, step: impl ToString) -> String {
    let step = step.to_string();
    let mut child = String::with_capacity(parent.len() + 1 + step.len());
    child.extend([parent, "/"]);
    referencing::write_escaped_str(&mut child, &step);
    child
}

/// Returns the pointer to a field of the item at `index` in a list.
pub fn item_field(list: &str, index: usize, field: &str) -> String {
    child(&child(list, index), field)
}

/// Splits a pointer into its unescaped steps.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    pointer
        .split('/')
        .skip(1)
        .map(|step| referencing::unescape_segment(step).into_owned())
}

/// Returns the last step, which is empty for the root.
pub fn last_step(pointer: &str) -> String {
    steps(pointer).last().unwrap_or_default()
}

/// Returns the rest of `pointer` after `ancestor`, or None if it does not start with `ancestor`.
pub fn below<'a>(pointer: &'a str, ancestor: &str) -> Option<&'a str> {
    let rest = pointer.strip_prefix(ancestor)?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// Returns the pointer itself and then each one above it, ending with the root.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// [Shortens](text::shortened) each very long key of a pointer.
pub fn shortened(pointer: &str) -> String {
    steps(pointer)
        .map(|step| child("", text::shortened(&step)))
        .collect()
}
