//! RFC 6901 pointers.

/// Looks a pointer up as `Value::pointer` does, without allocating for each step.
pub use referencing::pointer as get;

use super::text;

/// The pointer one step below `parent`.
pub fn child(parent: &str, step: impl ToString) -> String {
    let step = step.to_string();
    let mut child = String::with_capacity(parent.len() + 1 + step.len());
    child.extend([parent, "/"]);
    referencing::write_escaped_str(&mut child, &step);
    child
}

/// The unescaped steps of a pointer.
pub fn steps(pointer: &str) -> impl Iterator<Item = String> {
    let steps = pointer.split('/').skip(1);
    steps.map(|step| step.replace("~1", "/").replace("~0", "~"))
}

/// Empty for the root.
pub fn last_step(pointer: &str) -> String {
    steps(pointer).last().unwrap_or_default()
}

/// What is left of `pointer` below `ancestor`, if it is there or beneath it.
pub fn below<'a>(pointer: &'a str, ancestor: &str) -> Option<&'a str> {
    let rest = pointer.strip_prefix(ancestor)?;
    (rest.is_empty() || rest.starts_with('/')).then_some(rest)
}

/// The pointer itself, then each one above it, down to the empty one.
pub fn ancestors(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |pointer| Some(pointer.rsplit_once('/')?.0))
}

/// The pointer with each key [shortened](text::shortened).
pub fn shortened(pointer: &str) -> String {
    steps(pointer).map(|step| child("", text::shortened(&step))).collect()
}
