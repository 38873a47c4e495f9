//! The drafts of JSON Schema: their names, and where they keep subschemas.

use std::fmt;

use serde_json::Value;

use crate::json::{items, members, pointer};
use crate::keywords;
use crate::keywords::Holds;

/// The oldest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl Draft {
    /// The draft that a `$schema` names.
    pub fn named(uri: &str) -> Option<Self> {
        Some(match without_scheme(uri)?.strip_suffix("schema").map(|rest| rest.trim_end_matches("hyper-")) {
            Some("json-schema.org/draft-04/") => Self::V4,
            Some("json-schema.org/draft-06/") => Self::V6,
            Some("json-schema.org/draft-07/") => Self::V7,
            Some("json-schema.org/draft/2019-09/") => Self::V2019,
            Some("json-schema.org/draft/2020-12/") => Self::V2020,
            _ => match without_scheme(uri)? {
                "iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0" => Self::V4,
                "spec.openapis.org/oas/3.1/dialect/base" => Self::V2020,
                _ => return None,
            },
        })
    }

    /// Whether a `$schema` says only that the file is a JSON Schema, and not of which draft.
    pub fn is_left_open(uri: &str) -> bool {
        without_scheme(uri) == Some("json-schema.org/schema")
    }

    pub fn id_keyword(self) -> &'static str {
        if self == Self::V4 { "id" } else { "$id" }
    }

    /// The keyword of a reference that depends on the path by which it is reached.
    pub fn dynamic_keyword(self) -> Option<&'static str> {
        match self {
            Self::V4 | Self::V6 | Self::V7 => None,
            Self::V2019 => Some("$recursiveRef"),
            Self::V2020 => Some("$dynamicRef"),
        }
    }

    /// Whether the subschema has a `$ref` that makes this draft ignore all beside it.
    pub fn ignores_siblings(self, node: &Value) -> bool {
        self <= Self::V7 && node["$ref"].is_string()
    }
}

impl fmt::Display for Draft {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::V4 => "draft 4",
            Self::V6 => "draft 6",
            Self::V7 => "draft 7",
            Self::V2019 => "draft 2019-09",
            Self::V2020 => "draft 2020-12",
        })
    }
}

fn without_scheme(uri: &str) -> Option<&str> {
    let rest = uri.strip_prefix("http://").or_else(|| uri.strip_prefix("https://"))?;
    Some(rest.strip_suffix('#').unwrap_or(rest))
}

/// The subschemas directly in a schema as it is written, in whichever draft, each with its pointer.
pub fn written_subschemas<'a>(schema: &'a Value, at: &str) -> Vec<(String, &'a Value)> {
    let mut found = Vec::new();
    for (keyword, value) in members(schema) {
        let holds = match keyword.as_str() {
            "items" if value.is_array() => Holds::Many,
            "dependencies" => Holds::Many,
            "additionalItems" => Holds::One,
            _ => keywords::describe(keyword).map_or(Holds::Nothing, |(holds, _)| holds),
        };
        match holds {
            Holds::Nothing => {}
            Holds::One => found.push((pointer::child(at, keyword), value)),
            Holds::Many => {
                let at = pointer::child(at, keyword);
                for (name, inner) in members(value) {
                    found.push((pointer::child(&at, name), inner));
                }
                for (index, inner) in items(value).iter().enumerate() {
                    found.push((pointer::child(&at, index), inner));
                }
            }
        }
    }
    found
}
