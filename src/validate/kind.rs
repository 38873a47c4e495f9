//! How each kind of document is recognised and read. The build generates [`Kind`] itself from the
//! schemas.

use serde_json::Value;

use crate::check;
use crate::delivery::{self, EVIDENCE_LIMITS, TASK_LIMITS};
use crate::diagnostic::{Fault, Problem};
use crate::document::{self, Limits, Source, Syntax, members, strings};
use crate::ecl::audit::BASELINE_LIMITS;
use crate::ecl::{self, ENVELOPE_LIMITS};
use crate::schema_diff::DIFF_BASELINE_LIMITS;
use crate::wire::record::field::RECORD_VERSION;
use crate::wire::{CONTRACT_LIMITS, Kind, PartialDocument, record, task};

pub(super) struct Recognised {
    pub kind: Kind,
    /// Whether it has every key that the kind requires, and cannot just happen to share a few.
    pub is_certain: bool,
}

impl Kind {
    pub(super) fn limits(self) -> Limits {
        match self {
            Self::Baseline => BASELINE_LIMITS,
            Self::Contract => CONTRACT_LIMITS,
            Self::DiffBaseline => DIFF_BASELINE_LIMITS,
            Self::Envelope => ENVELOPE_LIMITS,
            Self::Receipt => EVIDENCE_LIMITS,
            Self::Record => Limits {
                bytes: record::MAX_RECORD_BYTES,
                ..Limits::DOCUMENT
            },
            Self::Task => TASK_LIMITS,
            Self::Task2 => check::TASK_LIMITS,
        }
    }

    /// Parses a document of this kind. The source comes back with the syntax that was used.
    pub(super) fn parse(self, source: Source) -> Result<(Source, Value), Problem> {
        let syntax = match self {
            Self::Task2 => return check::parse_task(&source),
            Self::Contract => Syntax::Yaml,
            Self::Task
            | Self::Receipt
            | Self::Envelope
            | Self::Baseline
            | Self::DiffBaseline
            | Self::Record => Syntax::Json,
        };
        let source = source.read_as(syntax);
        let value = source.parse(self.limits())?;
        Ok((source, value))
    }

    /// Returns the faults that no schema can find, such as a repeated id.
    pub(super) fn further_faults(self, document: &PartialDocument) -> Vec<Fault> {
        match self {
            Self::Task => delivery::task_faults(document)
                .into_iter()
                .map(Fault::convert)
                .collect(),
            Self::Receipt => delivery::receipt_faults(document)
                .into_iter()
                .map(Fault::convert)
                .collect(),
            Self::Task2 => check::task_faults(document),
            Self::Envelope
            | Self::Contract
            | Self::Baseline
            | Self::DiffBaseline
            | Self::Record => Vec::new(),
        }
    }

    /// Returns what will fail later, though it does not make the document invalid.
    pub(super) fn warnings(self, document: &PartialDocument) -> Vec<Fault> {
        if self == Self::Envelope {
            ecl::contradictions(document)
        } else {
            Vec::new()
        }
    }

    /// Works out the kind from the file's name and keys.
    pub(super) fn recognise(source: &Source) -> Option<Recognised> {
        let certainly = |kind| {
            Some(Recognised {
                kind,
                is_certain: true,
            })
        };
        if ecl::is_envelope(&source.name) {
            return certainly(Self::Envelope);
        }
        // A record may be too large to parse whole, and starts with its version.
        if document::first_key(&source.bytes).is_some_and(|key| key == RECORD_VERSION) {
            return certainly(Self::Record);
        }
        let (document, is_as_named) = match source.parse(Limits::DOCUMENT) {
            Ok(document) => (document, true),
            // A pipe has no name to say that it is YAML.
            Err(_) => (
                document::parse(&source.bytes, Syntax::Yaml, check::TASK_LIMITS).ok()?,
                false,
            ),
        };
        let kind = Self::by_keys(&document)?;
        let schema: Value = serde_json::from_str(kind.schema().source).ok()?;
        let is_certain = strings(&schema["required"]).all(|key| document.get(key).is_some());
        (is_as_named || matches!(kind, Self::Contract | Self::Task2))
            .then_some(Recognised { kind, is_certain })
    }

    /// Returns the kind whose title and fields a schema has, if any.
    pub(super) fn of_schema(schema: &Value) -> Option<Self> {
        let title = schema["title"].as_str()?.replace(' ', "-");
        let mut sample = schema["properties"].clone();
        if let Some(version) = sample.get_mut(task::field::SCHEMA_VERSION) {
            *version = version.get("const").cloned().unwrap_or_default();
        }
        Self::by_keys(&sample).filter(|kind| kind.schema().name.eq_ignore_ascii_case(&title))
    }

    /// Returns the kind whose schema has the most of the document's keys. There must be two or
    /// more, and no tie.
    fn by_keys(document: &Value) -> Option<Self> {
        let mut scores = Vec::new();
        for &kind in Self::ALL {
            // The two versions of a task share most of their keys, and a record shares some with a
            // receipt.
            let is_possible = match kind {
                Self::Task => !delivery::is_of_version_2(document),
                Self::Task2 => delivery::is_of_version_2(document),
                Self::Record => document.get(RECORD_VERSION).is_some(),
                Self::Baseline
                | Self::DiffBaseline
                | Self::Contract
                | Self::Envelope
                | Self::Receipt => true,
            };
            if is_possible {
                let schema: Value = serde_json::from_str(kind.schema().source).unwrap_or_default();
                let shared_keys =
                    members(&schema["properties"]).filter(|(name, _)| document.get(name).is_some());
                scores.push((shared_keys.count(), kind));
            }
        }
        scores.sort_by_key(|(score, _)| *score);
        match scores[..] {
            [.., (second, _), (best, kind)] if best >= 2 && best > second => Some(kind),
            _ => None,
        }
    }
}
