//! Finds the local file that a reference names, by its path or by its `$id`.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use jsonschema::{Uri, uri};
use percent_encoding::percent_decode_str;

use super::file::SchemaFile;
use super::limits::{MAX_SEARCHED_BYTES, MAX_SEARCHED_ENTRIES};
use crate::diagnostic::pointer;
use crate::document::{self, Limits, Selection, Source, Store, StoreEntry, Syntax};

/// The files that a schema may refer to, and the `$id`s of those under one directory. The files are
/// read when they are first needed.
pub struct Catalog<'a> {
    pub store: &'a dyn Store,
    /// There is none around a pipe.
    top: Option<PathBuf>,
    entries: OnceCell<Vec<CatalogEntry>>,
}

struct CatalogEntry {
    id: String,
    path: PathBuf,
}

impl<'a> Catalog<'a> {
    pub fn new(store: &'a dyn Store, top: &Path) -> Self {
        Self {
            store,
            top: Some(top.into()),
            entries: OnceCell::new(),
        }
    }

    /// The catalog of the directory that a file lies in.
    pub fn around(store: &'a dyn Store, file: &Path) -> Self {
        let is_stored = store.is_file(file) && !file.starts_with("/dev");
        Self {
            store,
            top: file.parent().filter(|_| is_stored).map(Into::into),
            entries: OnceCell::new(),
        }
    }

    /// Reads the `$id` at the top of a file, without a final `#`. Returns None if it has none or
    /// cannot be parsed.
    pub fn id_of(&self, path: &Path) -> Option<String> {
        id_in(&self.store.read(path, Limits::SCHEMA.bytes).ok()?)
    }

    fn read_entries(&self) -> Vec<CatalogEntry> {
        let mut entries = Vec::new();
        let mut directories = VecDeque::from_iter(self.top.clone());
        let (mut seen, mut bytes) = (0, 0);
        while let Some(directory) = directories.pop_front() {
            let mut listed = self.store.list(&directory).unwrap_or_default();
            listed.retain(|entry| !Source::is_hidden(&entry.path));
            for StoreEntry { path, is_directory } in listed {
                seen += 1;
                if seen > MAX_SEARCHED_ENTRIES || bytes > MAX_SEARCHED_BYTES {
                    return entries;
                }
                if is_directory {
                    directories.push_back(path);
                } else if Syntax::is_named_by(&path)
                    && let Ok(source) = self.store.read(&path, Limits::SCHEMA.bytes)
                {
                    bytes += source.bytes.len();
                    entries.extend(id_in(&source).map(|id| CatalogEntry { id, path }));
                }
            }
        }
        entries
    }

    /// Finds the files whose `$id` is `address`. Those beside the referring file come first, then
    /// those under the nearest directory above it. `base` is the referring file's base URI.
    pub fn find(&self, address: &Uri<String>, referrer: &Path, base: &Uri<String>) -> Vec<&Path> {
        let mut found = Vec::new();
        for entry in self.entries.get_or_init(|| self.read_entries()) {
            if uri::resolve_against(&base.borrow(), &entry.id)
                .is_ok_and(|resolved| resolved == *address)
            {
                found.push(entry.path.as_path());
            }
        }
        let shared = |path: &Path| {
            referrer
                .components()
                .zip(path.components())
                .take_while(|(one, other)| one == other)
                .count()
        };
        let most_shared = found.iter().map(|path| shared(path)).max();
        found.retain(|path| Some(shared(path)) == most_shared);
        if found.iter().any(|path| path.parent() == referrer.parent()) {
            found.retain(|path| path.parent() == referrer.parent());
        }
        found
    }
}

fn id_in(source: &Source) -> Option<String> {
    let selection = Selection::of(["/$id", "/id"]);
    let top =
        document::parse_selected(&source.bytes, source.syntax, Limits::SCHEMA, &selection).ok()?;
    let id = top["$id"]
        .as_str()
        .or(top["id"].as_str())?
        .trim_end_matches('#');
    (!id.is_empty()).then(|| id.to_owned())
}

/// Returns the path that a reference names, if it is relative or starts with the referring file's
/// own address.
pub fn beside(referrer: &SchemaFile, written: &str, address: &Uri<String>) -> Option<PathBuf> {
    let directory = referrer
        .base_at("")?
        .as_str()
        .rsplit_once('/')
        .map(|(directory, _)| directory);
    let under =
        directory.and_then(|directory| address.as_str().strip_prefix(directory)?.strip_prefix('/'));
    let is_relative = !written.contains(':') && !written.starts_with('/');
    local(referrer, under.or(is_relative.then_some(written))?)
}

/// Finds the file in a neighbouring directory, if the directories mirror the addresses and the file
/// has this `$id`.
pub fn across(
    catalog: &Catalog<'_>,
    referrer: &SchemaFile,
    address: &Uri<String>,
) -> Option<PathBuf> {
    let base = referrer.base_at("")?;
    if base.authority()?.as_str() != address.authority()?.as_str() {
        return None;
    }
    let (directory, _) = base.path().as_str().rsplit_once('/')?;
    for (steps_up, above) in pointer::ancestors(directory).enumerate() {
        if let Some(rest) = pointer::below(address.path().as_str(), above) {
            let path = local(
                referrer,
                &format!("{}{}", "../".repeat(steps_up), rest.strip_prefix('/')?),
            )?;
            let id = catalog.id_of(&path)?;
            return (id == address.as_str()).then_some(path);
        }
    }
    None
}

fn local(referrer: &SchemaFile, encoded: &str) -> Option<PathBuf> {
    let path = percent_decode_str(encoded).decode_utf8_lossy();
    let path = Path::new(path.as_ref());
    path.is_relative()
        .then(|| referrer.source.name.with_file_name(path))
}
