//! Small helpers for reading a value whose shape is not known.

use serde_json::Value;

/// Roughly how much memory one value takes, not counting its text.
pub const VALUE_BYTES: u64 = 200;

/// Returns the members of an object, or nothing for any other value.
pub fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Returns the items of an array, or nothing for any other value.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Returns the strings of an array. A single string counts as an array of one, as it does in
/// `type`.
pub fn strings(value: &Value) -> impl Iterator<Item = &str> {
    let listed = items(value).iter().filter_map(Value::as_str);
    listed.chain(value.as_str())
}

/// Estimates the memory that a copy of the value takes.
pub fn copied_bytes(value: &Value) -> u64 {
    let in_items: u64 = items(value).iter().map(copied_bytes).sum();
    let in_members: u64 = members(value)
        .map(|(key, member)| key.len() as u64 + copied_bytes(member))
        .sum();
    VALUE_BYTES + value.as_str().map_or(0, str::len) as u64 + in_items + in_members
}
