//! Says what changed, given the rule that refused a witness.

use serde_json::Value;

use super::Versions;
use crate::json::{Fault, Rule, pointer, text};
use crate::lint::Bundle;
use crate::lint::keywords::{self, items};
use crate::schema::logic::Side;

/// The change and the schema to point into: the new one, wherever it still has the place.
pub fn describe(
    bundles: Versions<&Bundle>,
    refuser: Side,
    refusal: &Fault,
    document: &Value,
) -> (Side, Fault) {
    let whole = Rule { holder: String::new(), keyword: String::new() };
    let rule = refusal.rule.as_ref().unwrap_or(&whole);
    let beside = |side, keyword: &str| {
        let root = &bundles.of(side).schema;
        keywords::with_referents(root, root.pointer(&rule.holder)?).find_map(|node| node.get(keyword))
    };
    let (keyword, other) = (rule.keyword.as_str(), beside(!refuser, &rule.keyword));
    let field = pointer::steps(&refusal.full_pointer()).last().unwrap_or_default();
    let (name, value) = (text::brief(&field), document.pointer(&refusal.pointer).unwrap_or(&Value::Null));
    let either = |tightened, widened| if refuser == Side::New { tightened } else { widened };
    let gone = either("was removed", "was added");
    let lists = |value: &Value| other.is_some_and(|list| items(list).contains(value));
    let has_place = bundles.of(!refuser).schema.pointer(&rule.holder).is_some();

    let branches = ["allOf", "anyOf", "oneOf"]
        .iter()
        .any(|own| beside(!refuser, own).is_some() && beside(refuser, own).is_none());
    let unexplained =
        either("now refuses a document that was valid", "refused a document that is now valid").into();

    let mut at = rule.pointer();
    let message = match (keyword, beside(Side::Old, keyword), beside(Side::New, keyword)) {
        ("required", ..) if has_place && !lists(&field.as_str().into()) => {
            format!("`{name}` {}", either("became required", "is no longer required"))
        }
        _ if refusal.stray.is_some()
            && beside(!refuser, "properties").is_some_and(|own| own.get(&field).is_some()) =>
        {
            at = pointer::child(&format!("{}/properties", rule.holder), &field);
            format!("the field `{name}` {} a closed object", either("was removed from", "was added to"))
        }
        ("enum", ..) if lists(value) => format!("the value {} {gone}", text::value(value)),
        _ if refusal.is_tag && !value.is_null() => format!("the variant {} {gone}", text::value(value)),
        (_, Some(old), Some(new)) if old != new && old.to_string().len() + new.to_string().len() > 160 => {
            format!("`{keyword}` changed")
        }
        (_, Some(old), Some(new)) if old != new => {
            format!("`{keyword}` changed from {} to {}", text::value(old), text::value(new))
        }
        // The rule may only have moved into a branch.
        (_, None, _) | (_, _, None) if branches => unexplained,
        (_, None, Some(new)) => format!("`{keyword}` was added, as {}", text::value(new)),
        (_, Some(old), None) if has_place => format!("`{keyword}` was removed, and was {}", text::value(old)),
        (_, Some(old), None) => format!("`{keyword}` is gone from this place, and was {}", text::value(old)),
        _ if refusal.stray.is_some() => {
            format!("a field named `{name}` is {} allowed", either("no longer", "now"))
        }
        _ => unexplained,
    };
    (if has_place { Side::New } else { refuser }, Fault::new(at, message))
}
