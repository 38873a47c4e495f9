//! How `validate --schema` and `schema diff` read a user's schema.

use std::path::{Path, PathBuf};

use clap::builder::PossibleValue;
use percent_encoding::percent_decode_str;

use super::streams;
use crate::diagnostic::Problem;
use crate::json_schema::load::limits::COLLECTION;
use crate::json_schema::load::{Draft, SchemaOptions};
use crate::schema_diff::SchemaInput;

#[derive(clap::Args)]
pub struct SchemaFlags {
    /// The draft of a schema that names none in `$schema` [default: 2020-12]
    #[arg(long, value_enum)]
    draft: Option<Draft>,
    /// Treat `format` as an annotation, which constrains nothing
    #[arg(long)]
    no_formats: bool,
}

impl clap::ValueEnum for Draft {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::V4, Self::V6, Self::V7, Self::V2019, Self::V2020]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(match self {
            Self::V4 => PossibleValue::new("4").aliases(["04", "draft4", "draft-04"]),
            Self::V6 => PossibleValue::new("6").aliases(["06", "draft6", "draft-06"]),
            Self::V7 => PossibleValue::new("7").aliases(["07", "draft7", "draft-07"]),
            Self::V2019 => PossibleValue::new("2019-09").aliases(["2019", "draft2019-09"]),
            Self::V2020 => PossibleValue::new("2020-12").aliases(["2020", "draft2020-12"]),
        })
    }
}

impl SchemaFlags {
    pub fn options(&self) -> SchemaOptions {
        SchemaOptions {
            draft: self.draft,
            ignores_formats: self.no_formats,
            opens_collections: false,
        }
    }
}

/// Reads what `FILE` or `FILE#/pointer` names.
pub fn read_schema(written: &Path) -> Result<SchemaInput, Problem> {
    let (file, pointer) = split(written);
    let source = streams::read(&file, COLLECTION.bytes)?;
    if !pointer.is_empty() && !pointer.starts_with('/') {
        let hint = "write a JSON pointer after `#`, as in api.json#/$defs/Order";
        return Err(Problem::with(written, "has no `/` after its `#`").hint(hint));
    }
    Ok(SchemaInput { source, pointer })
}

/// Splits an argument into a file and a pointer. A `#` in the name of an existing file does not
/// start a pointer.
fn split(argument: &Path) -> (PathBuf, String) {
    if !argument.exists()
        && let Some(text) = argument.to_str()
    {
        let is_file_before =
            |&offset: &usize| &text[..offset] == "-" || Path::new(&text[..offset]).exists();
        let mut hashes = text.match_indices('#').map(|(offset, _)| offset);
        if let Some(offset) = hashes.find(is_file_before).or_else(|| text.find("#/")) {
            let pointer = percent_decode_str(&text[offset + 1..]).decode_utf8_lossy();
            return (text[..offset].into(), pointer.into_owned());
        }
    }
    (argument.into(), String::new())
}
