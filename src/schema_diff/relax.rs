//! Loosens a schema just enough to accept a witness, so that the next witness shows a different
//! break.

use serde_json::{Map, Value, json};

use super::cause::{BreakCause, Detail, Reversal};
use super::logic::Compiled;
use super::values::{self, MAX_SINGLE_VALUES};
use crate::diagnostic::pointer;
use crate::document::{members, strings};

/// Removes or widens the rule that the cause is about. Returns the pointers of the subschemas that
/// it edited.
pub fn lift(schema: &mut Compiled, other: &Compiled, cause: &BreakCause) -> Vec<String> {
    let (holder, keyword) = match &cause.reversal {
        Some(Reversal { holder, keyword }) => (holder, *keyword),
        None => (&cause.holder, cause.keyword.as_str()),
    };
    // Whatever is wrong with a `oneOf`, the branches that are added or widened here may overlap.
    if keyword == "oneOf" && schema.overlapping.insert(holder.clone()) {
        return vec![holder.clone()];
    }
    let whole = match &cause.detail {
        _ if cause.reversal.is_some() => None,
        Detail::Declared(name) => Some(pointer::child(&format!("{holder}/properties"), name)),
        Detail::Subschema(at) => Some(at.clone()),
        _ if keyword.is_empty() => Some(holder.clone()),
        // Only the members that are not declared go unchecked, and they still count as evaluated.
        Detail::Keyword if matches!(keyword, "additionalProperties" | "items") => {
            Some(format!("{holder}/{keyword}"))
        }
        _ => None,
    };
    if let Some(at) = whole {
        let Some(subschema) = schema
            .schema_mut()
            .pointer_mut(&at)
            .filter(|subschema| **subschema != true)
        else {
            return Vec::new();
        };
        *subschema = true.into();
        return vec![at];
    }
    let Some(Value::Object(node)) = schema.schema_mut().pointer_mut(holder) else {
        return Vec::new();
    };
    if cause.reversal.is_some() || !widen(node, other, cause) {
        node.shift_remove(keyword);
    }
    vec![holder.clone()]
}

/// Makes the keyword accept the value. Returns false if the whole keyword must be removed instead,
/// because the other version allows endless names or values that it does not list.
fn widen(node: &mut Map<String, Value>, other: &Compiled, cause: &BreakCause) -> bool {
    let (
        BreakCause {
            keyword,
            detail,
            others,
            ..
        },
        value,
    ) = (cause, &*cause.value);
    let listed = values::listed(others.iter().map(|at| other.node(at)));
    match (keyword.as_str(), detail, node.get_mut(keyword)) {
        (_, Detail::Missing(name), Some(Value::Array(names))) => {
            names.retain(|required| required != name)
        }
        (_, Detail::Missing(name), Some(Value::Object(lists))) => {
            for names in lists.values_mut().filter_map(Value::as_array_mut) {
                names.retain(|required| required != name);
            }
        }
        (_, Detail::Undeclared(name), _) => {
            node.entry("properties").or_insert(json!({}))[name] = true.into()
        }
        (_, Detail::Unmatched { pattern, .. }, _) => {
            node.entry("patternProperties").or_insert(json!({}))[pattern] = true.into()
        }
        ("type", _, Some(types)) => {
            *types = strings(types)
                .chain([jsonschema::JsonType::from(value).as_str()])
                .collect()
        }
        ("enum", _, Some(Value::Array(allowed))) if !listed.is_empty() => {
            let missing = values::missing_from(listed, allowed);
            allowed.extend(if missing.len() > MAX_SINGLE_VALUES {
                missing
            } else {
                vec![value.clone()]
            });
        }
        ("anyOf" | "oneOf", Detail::Variant(tag), Some(Value::Array(branches))) => {
            let fixes_tag =
                |at: &String| !values::listed([&other.node(at)["properties"][tag]]).is_empty();
            if !others.iter().any(fixes_tag) {
                return false;
            }
            branches.push(json!({ "type": "object", "required": [tag], "properties": { tag: { "const": value[tag] } } }));
        }
        ("anyOf" | "oneOf", Detail::Branch(_), Some(Value::Array(branches))) => {
            let names = Vec::from_iter(members(value).map(|(name, _)| name));
            let like_value =
                json!({ "type": jsonschema::JsonType::from(value).as_str(), "required": names });
            branches.push(if listed.is_empty() {
                like_value
            } else {
                json!({ "enum": listed })
            });
        }
        _ => return false,
    }
    true
}
