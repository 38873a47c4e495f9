//! The drafts of JSON Schema: their names, and where they keep subschemas.

use std::fmt;

use serde_json::Value;

use crate::json_schema::keywords::{self, Holds};

/// A version of JSON Schema. Sorting puts the oldest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Draft {
    V4,
    V6,
    V7,
    V2019,
    V2020,
}

impl Draft {
    /// Returns the draft that a `$schema` names.
    pub fn named(uri: &str) -> Option<Self> {
        let address = without_scheme(uri)?;
        match address {
            "iglucentral.com/schemas/com.snowplowanalytics.self-desc/schema/jsonschema/1-0-0" => {
                return Some(Self::V4);
            }
            "spec.openapis.org/oas/3.1/dialect/base" => return Some(Self::V2020),
            _ => {}
        }
        match address.strip_suffix("schema")?.trim_end_matches("hyper-") {
            "json-schema.org/draft-04/" => Some(Self::V4),
            "json-schema.org/draft-06/" => Some(Self::V6),
            "json-schema.org/draft-07/" => Some(Self::V7),
            "json-schema.org/draft/2019-09/" => Some(Self::V2019),
            "json-schema.org/draft/2020-12/" => Some(Self::V2020),
            _ => None,
        }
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
    let rest = uri
        .strip_prefix("http://")
        .or_else(|| uri.strip_prefix("https://"))?;
    Some(rest.strip_suffix('#').unwrap_or(rest))
}

/// Lists the pointers of the subschemas directly inside a schema that has not been lowered.
pub fn written_subschemas(schema: &Value, at: &str) -> Vec<String> {
    let found = keywords::subschemas_with(schema, at, |keyword, value| match keyword {
        "items" if value.is_array() => Some(Holds::Many),
        "dependencies" => Some(Holds::Many),
        "additionalItems" => Some(Holds::One),
        _ => None,
    });
    found.into_iter().map(|inner| inner.at).collect()
}
