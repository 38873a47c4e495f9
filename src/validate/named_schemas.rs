//! Finds and loads the schema that a document names for itself, as it would for an editor.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::UserSchema;
use super::format::{DataFile, Format};
use crate::diagnostic::{Error, Problem, Setting, text};
use crate::document::{Source, Syntax, without_bom};
use crate::json_schema::load::limits::COLLECTION;
use crate::json_schema::load::{Bundle, SchemaOptions};
use crate::os::fs;

/// Keeps the last schema, since files that share one are usually named one after another.
pub struct NamedSchemas {
    options: SchemaOptions,
    last: Option<(SchemaName, UserSchema)>,
}

/// A file, and a pointer into it.
#[derive(PartialEq)]
pub struct SchemaName {
    pub file: PathBuf,
    pointer: String,
}

impl NamedSchemas {
    pub fn new(options: SchemaOptions) -> Self {
        Self {
            options,
            last: None,
        }
    }

    /// Returns the schema, and the warnings about it if it has just been loaded.
    pub fn load(&mut self, name: SchemaName) -> Result<(&UserSchema, Vec<Problem>), Error> {
        let known = self.last.take().filter(|(last, _)| *last == name);
        let (name, mut schema) = match known {
            Some(known) => known,
            None => {
                let source = Source::read(&name.file, COLLECTION.bytes)?;
                let schema = UserSchema::new(&Bundle::new(source, &name.pointer, self.options)?)?;
                (name, schema)
            }
        };
        let warnings = std::mem::take(&mut schema.warnings);
        Ok((&self.last.insert((name, schema)).1, warnings))
    }
}

/// Returns None if the file names no schema. Fails if that is remote, or if it names several.
pub fn name_in(file: &DataFile) -> Result<Option<SchemaName>, Problem> {
    let path = &file.source.name;
    let documents = file.documents()?;
    // An editor lets a comment overrule the key.
    let mut written = in_comments(file);
    if written.is_empty() {
        let keys = documents
            .iter()
            .filter_map(|document| document.value["$schema"].as_str());
        written.extend(keys.map(str::to_owned));
    }
    let refuse = |message: String, hint| {
        Problem::with(path, message)
            .hint(hint)
            .setting(Setting::Schema)
    };
    let Some(only) = written.pop_first() else {
        return Ok(None);
    };
    if !written.is_empty() {
        let hint = "give each document a file of its own, or name one schema for all";
        return Err(refuse("names more than one schema".into(), hint));
    }
    let local = only.strip_prefix("file://").unwrap_or(&only);
    if local.contains("://") {
        let message = format!("names the remote schema {}", text::clip(&only, 300));
        return Err(refuse(
            message,
            "nothing is fetched: save it, and name the copy",
        ));
    }
    let (schema, pointer) = local.split_once('#').unwrap_or((local, ""));
    let [schema, pointer] =
        [schema, pointer].map(|part| percent_decode_str(part).decode_utf8_lossy());
    // A pipe has no directory, so its schema is named from the working one.
    let directory = path
        .parent()
        .filter(|_| path.is_file() && !path.starts_with("/dev"));
    Ok(Some(SchemaName {
        file: without_dots(&directory.unwrap_or(Path::new("")).join(&*schema)),
        pointer: pointer.into(),
    }))
}

/// Shortens a path, unless a symlink makes `..` lead elsewhere.
fn without_dots(path: &Path) -> PathBuf {
    let short = fs::normalise(path);
    if short.canonicalize().ok() == path.canonicalize().ok() {
        short
    } else {
        path.into()
    }
}

/// Reads the comments of yaml-language-server and of Taplo.
fn in_comments(file: &DataFile) -> BTreeSet<String> {
    let words: &[&str] = match (file.format, file.source.syntax) {
        (Format::Toml, _) => &["#:schema"],
        (_, Syntax::Yaml) => &["#", "yaml-language-server", ":", "$schema="],
        (_, Syntax::Json) => return BTreeSet::new(),
    };
    let text = String::from_utf8_lossy(without_bom(&file.source.bytes));
    // An indented one could be part of a string, which another document is embedded in.
    let name = |line: &str| {
        let mut words = words.iter();
        let rest = words.try_fold(line, |rest, word| Some(rest.strip_prefix(word)?.trim()))?;
        Some(rest.to_owned())
    };
    text.lines().filter_map(name).collect()
}
