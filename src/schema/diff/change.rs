//! Says what changed, given the rule that refused a witness.

use serde_json::Value;

use super::{Versions, counterpart};
use crate::json::{Fault, Rule, pointer, text};
use crate::lint::Bundle;
use crate::lint::keywords::items;
use crate::schema::logic::Side;

/// Two values longer than this together are not quoted.
const LONGEST: usize = 160;

/// The change and the schema to point into: the new one, wherever it still has the place.
pub fn describe(
    bundles: Versions<&Bundle>,
    refuser: Side,
    refusal: &Fault,
    document: &Value,
) -> (Side, Fault) {
    let whole = Rule::default();
    let rule = refusal.rule.as_ref().unwrap_or(&whole);
    let (keyword, full_pointer) = (rule.keyword.as_str(), refusal.full_pointer());
    let (parent, field) = (
        full_pointer.rsplit_once('/').unwrap_or_default().0,
        pointer::steps(&full_pointer).last().unwrap_or_default(),
    );
    let about_parent =
        refusal.is_tag || refusal.stray.is_some() || ["required", "dependentRequired"].contains(&keyword);
    let others = counterpart::applying(
        &bundles.of(!refuser).schema,
        document,
        if about_parent { parent } else { &full_pointer },
    );
    let best = |has: &dyn Fn(&Value) -> bool| {
        others.iter().filter(|(_, node)| has(node)).min_by_key(|(at, _)| *at != rule.holder)
    };
    let other = best(&|node| node.get(keyword).is_some());
    let declaring =
        best(&|node| node["properties"].get(&field).is_some()).filter(|_| refusal.stray.is_some());

    let own = bundles.of(refuser).schema.pointer(&rule.pointer()).unwrap_or(&Value::Null);
    let (name, value) = (text::brief(&field), document.pointer(&refusal.pointer).unwrap_or(&Value::Null));
    let either = |tightened, widened| if refuser == Side::New { tightened } else { widened };
    let lists = |value: &Value| {
        others
            .iter()
            .any(|(_, node)| node.get("const") == Some(value) || items(&node["enum"]).contains(value))
    };
    let subject = if refusal.pointer.is_empty() {
        "the document".into()
    } else {
        format!("`{}`", text::brief(&refusal.pointer))
    };
    let message = match (keyword, other.map(|(_, node)| &node[keyword])) {
        ("required", _) => format!("`{name}` {}", either("became required", "is no longer required")),
        ("dependentRequired", _) => {
            format!("`{name}` {} by another field", either("became required", "is no longer required"))
        }
        _ if declaring.is_some() => {
            format!("the field `{name}` {} a closed object", either("was removed from", "was added to"))
        }
        ("enum" | "oneOf" | "anyOf", _) if !refusal.is_tag && lists(value) => {
            format!("the value {} was {}", text::value(value), either("removed", "added"))
        }
        _ if refusal.is_tag && !value.is_null() => {
            format!("the variant {} was {}", text::value(value), either("removed", "added"))
        }
        ("", _) => format!("{subject} is {} allowed", either("no longer", "now")),
        (_, Some(other)) if other != own => {
            let [old, new] = if refuser == Side::New { [other, own] } else { [own, other] };
            match old.to_string().len() + new.to_string().len() > LONGEST {
                true => format!("`{keyword}` changed"),
                false => format!("`{keyword}` changed from {} to {}", text::value(old), text::value(new)),
            }
        }
        (_, Some(_)) if refusal.stray.is_some() => {
            format!("a field named `{name}` is {} allowed", either("no longer", "now"))
        }
        (_, Some(_)) => {
            format!("`{keyword}` is the same, but {} {subject}", either("now refuses", "no longer refuses"))
        }
        (_, None) => format!(
            "`{keyword}: {}` {} to {subject}",
            text::value(own),
            either("now applies", "no longer applies")
        ),
    };
    let (side, at) = match (refuser, declaring, other.or(best(&|_| true))) {
        (Side::Old, Some((at, _)), _) => (Side::New, pointer::child(&format!("{at}/properties"), &field)),
        (Side::Old, _, Some((at, _))) if other.is_some() => (Side::New, pointer::child(at, keyword)),
        (Side::Old, _, Some((at, _))) => (Side::New, at.clone()),
        _ => (refuser, rule.pointer()),
    };
    (side, Fault::new(at, message))
}
