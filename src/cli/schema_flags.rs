//! How `validate --schema` and `schema diff` read a user's schema.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::streams;
use crate::json::{Limits, Problem, Source};
use crate::lint::{self, Bundle, SchemaOptions};

#[derive(clap::Args)]
pub struct SchemaFlags {
    /// The draft of a schema that names none in `$schema` [default: 2020-12]
    #[arg(long, value_enum)]
    draft: Option<Draft>,
    /// Treat `format` as an annotation, which constrains nothing
    #[arg(long)]
    no_formats: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Draft {
    #[value(name = "4", aliases = ["04", "draft4", "draft-04"])]
    V4,
    #[value(name = "6", aliases = ["06", "draft6", "draft-06"])]
    V6,
    #[value(name = "7", aliases = ["07", "draft7", "draft-07"])]
    V7,
    #[value(name = "2019-09", aliases = ["2019", "draft2019-09"])]
    V2019,
    #[value(name = "2020-12", aliases = ["2020", "draft2020-12"])]
    V2020,
}

impl SchemaFlags {
    pub fn options(&self) -> SchemaOptions {
        let draft = self.draft.map(|draft| match draft {
            Draft::V4 => lint::Draft::V4,
            Draft::V6 => lint::Draft::V6,
            Draft::V7 => lint::Draft::V7,
            Draft::V2019 => lint::Draft::V2019,
            Draft::V2020 => lint::Draft::V2020,
        });
        SchemaOptions { draft, ignores_formats: self.no_formats, catalog: None }
    }

    pub fn bundle(&self, argument: &Argument) -> Result<Bundle, Vec<Problem>> {
        Bundle::new(argument.source.clone(), &argument.pointer, &self.options())
    }
}

/// What `FILE` or `FILE#/pointer` names.
pub struct Argument {
    source: Source,
    pointer: String,
}

impl Argument {
    pub fn read(written: &Path) -> Result<Self, Problem> {
        let (file, pointer) = split(written);
        let source = streams::read(&file, Limits::SCHEMA.bytes)?;
        if !pointer.is_empty() && !pointer.starts_with('/') {
            let hint = "write a JSON pointer after `#`, as in api.json#/$defs/Order";
            return Err(Problem::with(written, "has no `/` after its `#`").hint(hint));
        }
        Ok(Self { source, pointer })
    }
}

/// The file and the pointer. A `#` that is part of the name of an existing file starts no pointer.
fn split(argument: &Path) -> (PathBuf, String) {
    if let Some(text) = argument.to_str().filter(|_| !argument.exists()) {
        let mut splits = text.match_indices('#').map(|(at, _)| (&text[..at], &text[at + 1..]));
        let existing = splits.find(|(file, _)| *file == "-" || Path::new(file).exists());
        if let Some((file, pointer)) = existing.or_else(|| Some(text.split_at(text.find("#/")?))) {
            let pointer =
                percent_decode_str(pointer.strip_prefix('#').unwrap_or(pointer)).decode_utf8_lossy();
            return (file.into(), pointer.into_owned());
        }
    }
    (argument.into(), String::new())
}
