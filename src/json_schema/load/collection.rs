//! Recognises the documents that hold many schemas and are none themselves: an OpenAPI description,
//! and a Kubernetes CustomResourceDefinition.

use serde_json::Value;

use crate::diagnostic::pointer;
use crate::document::{items, members};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    OpenApi3_0,
    /// Also any later version.
    OpenApi3_1,
    Crd,
}

/// One schema of a collection.
pub struct Member {
    /// It pairs the schema with its other version.
    pub name: String,
    pub at: String,
}

impl Collection {
    pub fn of(document: &Value) -> Option<Self> {
        // In YAML, `openapi: 3.0` is a number.
        match &document["openapi"] {
            Value::String(version) if version.starts_with("3.0") => return Some(Self::OpenApi3_0),
            Value::Number(version) if version.as_u64() == Some(3) => return Some(Self::OpenApi3_0),
            Value::String(_) | Value::Number(_) => return Some(Self::OpenApi3_1),
            _ => {}
        }
        let group = document["apiVersion"].as_str()?.split('/').next()?;
        let is_crd =
            group == "apiextensions.k8s.io" && document["kind"] == "CustomResourceDefinition";
        is_crd.then_some(Self::Crd)
    }

    /// Whether its schemas are those of draft 4, with `nullable` added.
    pub fn has_nullable(self) -> bool {
        self != Self::OpenApi3_1
    }

    pub fn members(self, document: &Value) -> Vec<Member> {
        if self != Self::Crd {
            let member = |(name, _): (&String, _)| Member {
                name: name.clone(),
                at: pointer::child("/components/schemas", name),
            };
            return Vec::from_iter(members(&document["components"]["schemas"]).map(member));
        }
        let mut found = Vec::new();
        for (index, version) in items(&document["spec"]["versions"]).iter().enumerate() {
            let at = format!("/spec/versions/{index}/schema/openAPIV3Schema");
            if let Some(name) = version["name"].as_str()
                && pointer::get(document, &at).is_some()
            {
                let name = name.into();
                found.push(Member { name, at });
            }
        }
        found
    }

    /// Where its schemas are, for a hint.
    pub fn place_of_members(self) -> &'static str {
        match self {
            Self::OpenApi3_0 | Self::OpenApi3_1 => "/components/schemas/NAME",
            Self::Crd => "/spec/versions/0/schema/openAPIV3Schema",
        }
    }
}
