//! Accessors for the fields of a version 1 criterion, whatever its type.

use crate::diagnostic::pointer;
use crate::wire::common::Id;
use crate::wire::task::{
    ArtifactIntegrity, Criterion, ExternalReview, JsonEquals, ToolReceipt, field,
};

/// A field of a criterion that names an artifact.
pub struct ArtifactReference<'a> {
    /// The field's pointer, relative to the criterion.
    pub at: String,
    pub id: &'a Id,
    pub is_output: bool,
}

impl Criterion {
    pub fn id(&self) -> &Id {
        match self {
            Self::ArtifactIntegrity(ArtifactIntegrity { id, .. })
            | Self::JsonEquals(JsonEquals { id, .. })
            | Self::ToolReceipt(ToolReceipt { id, .. })
            | Self::ExternalReview(ExternalReview { id, .. }) => id,
        }
    }

    pub fn description(&self) -> &str {
        match self {
            Self::ArtifactIntegrity(ArtifactIntegrity { description, .. })
            | Self::JsonEquals(JsonEquals { description, .. })
            | Self::ToolReceipt(ToolReceipt { description, .. })
            | Self::ExternalReview(ExternalReview { description, .. }) => description,
        }
    }

    /// Returns the value of its `type` field.
    pub fn type_name(&self) -> String {
        match self {
            Self::ArtifactIntegrity(criterion) => criterion.type_.to_string(),
            Self::JsonEquals(criterion) => criterion.type_.to_string(),
            Self::ToolReceipt(criterion) => criterion.type_.to_string(),
            Self::ExternalReview(criterion) => criterion.type_.to_string(),
        }
    }

    /// Returns the artifacts that it names, in the order of the report.
    pub fn artifact_references(&self) -> Vec<ArtifactReference<'_>> {
        let named_in = |field, id| ArtifactReference {
            at: pointer::child("", field),
            id,
            is_output: false,
        };
        match self {
            Self::ArtifactIntegrity(ArtifactIntegrity {
                id: _,
                description: _,
                type_: _,
                artifact_id,
            })
            | Self::JsonEquals(JsonEquals { artifact_id, .. }) => {
                vec![named_in(field::ARTIFACT_ID, artifact_id)]
            }
            Self::ToolReceipt(criterion) => {
                let mut references = vec![
                    named_in(field::RECEIPT_ARTIFACT_ID, &criterion.receipt_artifact_id),
                    named_in(field::INPUT_ARTIFACT_ID, &criterion.input_artifact_id),
                ];
                for (index, id) in criterion.output_artifact_ids.iter().enumerate() {
                    let at = format!("/{}/{index}", field::OUTPUT_ARTIFACT_IDS);
                    references.push(ArtifactReference {
                        at,
                        id,
                        is_output: true,
                    });
                }
                references
            }
            Self::ExternalReview(_) => Vec::new(),
        }
    }

    /// Returns the artifact that it parses as JSON, if any.
    pub fn parsed_artifact(&self) -> Option<&Id> {
        match self {
            Self::JsonEquals(criterion) => Some(&criterion.artifact_id),
            Self::ToolReceipt(criterion) => Some(&criterion.receipt_artifact_id),
            Self::ArtifactIntegrity(_) | Self::ExternalReview(_) => None,
        }
    }
}
