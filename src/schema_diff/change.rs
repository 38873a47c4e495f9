//! Puts the cause of a break into words for the schema's author, and finds its place.

use serde_json::Value;

use super::Versions;
use super::cause::{BreakCause, Detail, Reversal};
use super::known_names::constrains_every_name;
use super::logic::Side;
use super::values::{self, MAX_SINGLE_VALUES};
use crate::diagnostic::{Fault, Problem, pointer, text};
use crate::document::{items, members, strings};
use crate::json_schema::keywords;
use crate::json_schema::load::Bundle;

/// Values longer than this together are not quoted.
const MAX_QUOTED_CHARACTERS: usize = 160;

/// Describes the change. It is placed in the new version if that still has the place, and otherwise
/// in the old.
pub fn describe(bundles: Versions<&Bundle>, cause: &BreakCause) -> Problem {
    let change = ChangeWording {
        refusing: bundles.of(cause.side),
        other: bundles.of(!cause.side),
        cause,
    };
    let mut message = change.message();
    match cause.reversal {
        Some(Reversal {
            keyword: "oneOf", ..
        }) => message += ", which changes where the branches of a `oneOf` overlap",
        Some(Reversal { keyword, .. }) => message += &format!(", under `{keyword}`"),
        None => {}
    }
    let (side, at) = change.place();
    bundles.of(side).problem(Fault::new(at, message))
}

/// Returns the name of the property, if the cause is that it came, went or became required.
pub fn property(cause: &BreakCause) -> Option<String> {
    match &cause.detail {
        Detail::Declared(name) | Detail::Undeclared(name) | Detail::Missing(name) => {
            Some(name.clone())
        }
        _ => None,
    }
}

/// Whether the cause is only that NEW declares an optional property where OLD took any value.
pub fn is_new_optional_property(bundles: Versions<&Bundle>, cause: &BreakCause) -> bool {
    let (Side::New, Detail::Declared(name), None) = (cause.side, &cause.detail, &cause.reversal)
    else {
        return false;
    };
    let requires = |node: &Value| strings(&node["required"]).any(|required| required == name);
    let mut old_nodes = cause.others.iter().map(|at| bundles.old.node(at));
    !requires(bundles.new.node(&cause.holder))
        && !old_nodes.any(|node| requires(node) || constrains_every_name(node))
}

/// `refusing` is the version that has the rule, and `other` the one that accepts the value.
struct ChangeWording<'a> {
    refusing: &'a Bundle,
    other: &'a Bundle,
    cause: &'a BreakCause,
}

impl ChangeWording<'_> {
    /// Returns the first words if NEW has the rule, and the second if OLD has it.
    fn either<'w>(&self, tightened: &'w str, loosened: &'w str) -> &'w str {
        if self.cause.side == Side::New {
            tightened
        } else {
            loosened
        }
    }

    fn holder(&self) -> &Value {
        self.refusing.node(&self.cause.holder)
    }

    /// Finds a subschema of the other version that passes the test. One with the same pointer as
    /// the rule's is preferred.
    fn counterpart(&self, test: impl Fn(&Value) -> bool) -> Option<&str> {
        let passing = self
            .cause
            .others
            .iter()
            .filter(|at| test(self.other.node(at)));
        passing
            .min_by_key(|at| **at != self.cause.holder)
            .map(String::as_str)
    }

    fn declaring(&self, name: &str) -> Option<&str> {
        self.counterpart(|node| node["properties"].get(name).is_some())
    }

    /// The property, if the cause is that only this version has it.
    fn property_only_here(&self) -> Option<&str> {
        match &self.cause.detail {
            Detail::Declared(name) => Some(name),
            Detail::Missing(name) if self.cause.keyword == "required" => {
                (self.holder()["properties"].get(name).is_some() && self.declaring(name).is_none())
                    .then_some(name)
            }
            _ => None,
        }
    }

    /// The property whose presence demands the missing one, under `dependentRequired`.
    fn required_with(&self, missing: &str) -> Option<&str> {
        let mut lists = members(&self.holder()[&self.cause.keyword]);
        let demands = |(name, list): &(&String, &Value)| {
            self.cause.value.get(name).is_some() && strings(list).any(|name| name == missing)
        };
        lists.find(demands).map(|(name, _)| name.as_str())
    }

    fn message(&self) -> String {
        let BreakCause {
            keyword,
            detail,
            value,
            ..
        } = self.cause;
        let gained = self.either("added", "removed");
        let lost = self.either("removed", "added");
        let property = |name: &str| format!("property `{}`", text::brief(name));
        if let Some(message) = self.by_draft() {
            return message;
        }
        if let Some(name) = self.property_only_here() {
            let is_required = strings(&self.holder()["required"]).any(|required| required == name);
            let required = if is_required {
                self.either(", and is required", ", and was required")
            } else {
                ""
            };
            return format!("{} was {gained}{required}", property(name));
        }
        match detail {
            Detail::Missing(name) => {
                let by = self
                    .required_with(name)
                    .map(|other| format!(" with `{}`", text::brief(other)))
                    .unwrap_or_default();
                format!(
                    "{} {}{by}",
                    property(name),
                    self.either("became required", "is no longer required")
                )
            }
            Detail::Undeclared(name) if self.holder()[keyword] == false => {
                format!(
                    "{} was {} a closed object",
                    property(name),
                    self.either("removed from", "added to")
                )
            }
            Detail::Undeclared(name) => format!("{} was {lost}", property(name)),
            Detail::Unmatched { pattern, .. } => {
                format!(
                    "the properties that match `{}` were {lost}",
                    text::brief(pattern)
                )
            }
            Detail::Subschema(at) if keyword == "patternProperties" => {
                format!(
                    "a rule for the properties that match `{}` was {gained}",
                    text::brief(&pointer::last_step(at))
                )
            }
            Detail::Subschema(at) => {
                format!("a rule for item {} was {gained}", pointer::last_step(at))
            }
            Detail::Variant(tag) => format!("the variant {} was {lost}", text::value(&value[tag])),
            Detail::Branch(at) => self
                .lost_values()
                .unwrap_or_else(|| format!("{} was {lost}", branch_name(self.other, at))),
            Detail::Overlap(at) => {
                let overlaps = self.either("overlaps", "overlapped");
                format!(
                    "{} was {gained}, and {overlaps} with another",
                    branch_name(self.refusing, at)
                )
            }
            Detail::Keyword | Detail::Declared(_) => self.by_keyword(),
        }
    }

    /// Describes a rule that is written in both versions, but that only one of their drafts obeys.
    fn by_draft(&self) -> Option<String> {
        let mut above = pointer::ancestors(&self.cause.holder).map(str::to_owned);
        let rule = pointer::child(&self.cause.holder, &self.cause.keyword);
        let at = if self.other.ignored.contains_key(&rule) {
            rule
        } else {
            above.find(|at| self.other.ignored.contains_key(at))?
        };
        let why = self.other.ignored.get(&at)?.clause()?;
        let applies = self.either("now applies", "no longer applies");
        Some(format!(
            "`{}` {applies}, since {why}",
            text::brief(&pointer::last_step(&at))
        ))
    }

    fn by_keyword(&self) -> String {
        let BreakCause {
            keyword,
            holder,
            value,
            path,
            ..
        } = self.cause;
        let allowed = self.either("no longer allowed", "now allowed");
        if keyword.is_empty() {
            return match pointer::steps(holder).collect::<Vec<_>>().as_slice() {
                [.., list, name] if list == "properties" => {
                    format!("property `{}` is {allowed}", text::brief(name))
                }
                _ if path.is_empty() => {
                    format!(
                        "every document is {}",
                        self.either("now refused", "no longer refused")
                    )
                }
                _ => format!("`{}` is {allowed}", text::brief(path)),
            };
        }
        if matches!(keyword.as_str(), "enum" | "const" | "anyOf" | "oneOf")
            && let Some(message) = self.lost_values()
        {
            return message;
        }
        let rule = &self.holder()[keyword];
        let counterpart = self.counterpart(|node| node.get(keyword).is_some());
        let name = self.written(keyword);
        let has_union = self
            .counterpart(|node| node.get("anyOf").or(node.get("oneOf")).is_some())
            .is_some();
        // One branch of a union does not say which types the whole allows.
        if keyword == "type" && has_union && counterpart != Some(holder) {
            let found = if value.is_i64() || value.is_u64() {
                "integer"
            } else {
                jsonschema::JsonType::from(&**value).as_str()
            };
            return format!("the type {found} is {allowed}");
        }
        let Some(counterpart) = counterpart else {
            let written = self
                .refusing
                .written(&pointer::child(holder, keyword))
                .unwrap_or(rule);
            return format!(
                "`{}` was {}",
                quoted_rule(&name, written),
                self.either("added", "removed")
            );
        };
        let rule = shown(self.refusing, holder, keyword);
        let other = shown(self.other, counterpart, keyword);
        let [old, new] = if self.cause.side == Side::New {
            [other, rule]
        } else {
            [rule, other]
        };
        if old == new {
            format!("what `{name}` applies to changed")
        } else if old.to_string().len() + new.to_string().len() > MAX_QUOTED_CHARACTERS {
            format!("`{name}` changed")
        } else {
            format!("`{name}` changed from {old} to {new}")
        }
    }

    /// Says which values only the other version lists, if there are any.
    fn lost_values(&self) -> Option<String> {
        let listed = values::listed(self.cause.others.iter().map(|at| self.other.node(at)));
        let missing = values::missing_from(listed, items(&self.holder()["enum"]));
        let lost = self.either("removed", "added");
        let replacement = &self.holder()["const"];
        if listed.is_empty()
            || self.cause.keyword == "const" && listed.len() == 1 && !replacement.is_null()
        {
            return None;
        }
        if missing.len() <= MAX_SINGLE_VALUES || self.cause.keyword != "enum" {
            return Some(format!(
                "the value {} was {lost}",
                text::value(&self.cause.value)
            ));
        }
        let names = text::clip(
            &text::list(missing.iter().take(MAX_QUOTED_CHARACTERS).map(text::value)),
            MAX_QUOTED_CHARACTERS,
        );
        Some(format!("{} values were {lost}: {names}", missing.len()))
    }

    /// Returns the keyword as it is spelt in the schema's own draft.
    fn written(&self, keyword: &str) -> String {
        pointer::last_step(
            &self
                .refusing
                .origin(&pointer::child(&self.cause.holder, keyword))
                .1,
        )
    }

    fn place(&self) -> (Side, String) {
        let BreakCause {
            side,
            holder,
            keyword,
            detail,
            ..
        } = self.cause;
        let property =
            |holder: &str, name: &str| pointer::child(&format!("{holder}/properties"), name);
        let in_refusing = match (self.property_only_here(), detail) {
            (Some(name), _) => property(holder, name),
            (_, Detail::Subschema(at) | Detail::Overlap(at)) => at.clone(),
            (_, Detail::Missing(name)) if let Some(trigger) = self.required_with(name) => {
                pointer::child(&pointer::child(holder, keyword), trigger)
            }
            _ if keyword.is_empty() => holder.clone(),
            (_, Detail::Undeclared(_)) if self.holder().get("properties").is_some() => {
                format!("{holder}/properties")
            }
            _ => pointer::child(holder, keyword),
        };
        if *side == Side::New {
            return (Side::New, in_refusing);
        }
        let in_new = match detail {
            Detail::Undeclared(name) => self.declaring(name).map(|at| property(at, name)),
            Detail::Branch(at) => Some(at.clone()),
            _ => {
                let keyword = if self.property_only_here().is_some() {
                    "properties"
                } else {
                    keyword
                };
                let with_keyword = self.counterpart(|node| node.get(keyword).is_some());
                let any = || {
                    self.counterpart(|node| keywords::referent(node).is_none())
                        .map(str::to_owned)
                };
                with_keyword
                    .map(|at| pointer::child(at, keyword))
                    .or_else(any)
            }
        };
        in_new.map_or((Side::Old, in_refusing), |at| (Side::New, at))
    }
}

/// Returns the value of a keyword. A pattern has its author's spelling.
fn shown<'a>(bundle: &'a Bundle, holder: &str, keyword: &str) -> &'a Value {
    if keyword == "pattern"
        && let Some(written) = bundle.written(&pointer::child(holder, keyword))
    {
        return written;
    }
    &bundle.node(holder)[keyword]
}

/// Returns `keyword: value`, or only the keyword if the value is long.
fn quoted_rule(keyword: &str, value: &Value) -> String {
    let written = text::start_of(value, MAX_QUOTED_CHARACTERS);
    if written.len() > MAX_QUOTED_CHARACTERS / 2 {
        keyword.into()
    } else {
        format!("{keyword}: {written}")
    }
}

/// Names a branch of a union by the definition that it refers to, or else its title, its type or
/// its text.
fn branch_name(bundle: &Bundle, at: &str) -> String {
    let branch = bundle.node(at);
    let definition =
        keywords::referent(branch).map(|target| pointer::last_step(&bundle.origin(&target).1));
    let name = definition
        .as_deref()
        .filter(|name| !name.is_empty())
        .or(branch["title"].as_str());
    if let Some(name) = name {
        format!("the branch `{}`", text::brief(name))
    } else if let Some(type_name) = branch["type"].as_str() {
        format!("a branch of type {type_name}")
    } else {
        format!("the branch {}", text::value(branch))
    }
}
