//! Shows two unequal values so that the reader can see where they differ.

use serde_json::Value;

use super::pointer;
use super::text::{self, BRIEF_CHARACTERS};

/// The two values at one place. None stands for a value that is absent there.
type Pair<'a> = [Option<&'a Value>; 2];

/// Returns a short text for each value, at the first place where they differ. Nothing else of what
/// was found is shown, since it may be a secret.
pub fn contrast(found: &Value, expected: &Value) -> [String; 2] {
    let mut pair = [Some(found), Some(expected)];
    let mut at = String::new();
    while let Some((step, inner)) = first_difference(pair) {
        pair = inner;
        at = pointer::child(&at, step);
    }
    let whole = |side: Option<&Value>| side.map_or_else(|| "nothing".into(), Value::to_string);
    let left = match pair[0] {
        Some(found @ (Value::Object(_) | Value::Array(_))) => text::found(found),
        found => whole(found),
    };
    let right = whole(pair[1]);

    // Two long strings may share a start that would fill the whole message.
    let shared = left
        .chars()
        .zip(right.chars())
        .take_while(|(left, right)| left == right)
        .count();
    let skipped = if shared < BRIEF_CHARACTERS {
        0
    } else {
        shared - BRIEF_CHARACTERS / 2
    };
    let ellipsis = if skipped == 0 { "" } else { "…" };
    let place = if at.is_empty() {
        at
    } else {
        format!(" at {}", text::brief(&at))
    };
    [left, right].map(|json| {
        let rest: String = json.chars().skip(skipped).collect();
        format!("{ellipsis}{}{place}", text::brief(&rest))
    })
}

/// Finds the first key or index at which two objects or two arrays differ.
fn first_difference(pair: Pair<'_>) -> Option<(String, Pair<'_>)> {
    match pair {
        [Some(Value::Object(left)), Some(Value::Object(right))] => {
            let key = left
                .keys()
                .chain(right.keys())
                .find(|key| left.get(*key) != right.get(*key))?;
            Some((key.clone(), [left.get(key), right.get(key)]))
        }
        [Some(Value::Array(left)), Some(Value::Array(right))] => {
            let length = left.len().max(right.len());
            let index = (0..length).find(|&index| left.get(index) != right.get(index))?;
            Some((index.to_string(), [left.get(index), right.get(index)]))
        }
        _ => None,
    }
}
