//! Finds the local file that has a given `$id`.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jsonschema::{Uri, uri};

use crate::json::{self, Limits, Selection, Source, Syntax};

/// The search ends after so many files and directories, or bytes, having gone through the nearest first.
const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: usize = 128 << 20;

/// The ids of the JSON and YAML files in and under a directory. They are read at the first question.
pub struct Catalog {
    top: PathBuf,
    entries: OnceLock<Vec<Entry>>,
}

struct Entry {
    id: String,
    path: PathBuf,
}

impl Catalog {
    pub fn new(top: &Path) -> Self {
        Self { top: top.into(), entries: OnceLock::new() }
    }

    /// Of the files with this address, those nearest to the file that refers to it, whose base URI is `base`.
    pub fn find(&self, address: &Uri<String>, referrer: &Path, base: &Uri<String>) -> Vec<&Path> {
        let mut found = Vec::new();
        for entry in self.entries.get_or_init(|| read_entries(&self.top)) {
            if uri::resolve_against(&base.borrow(), &entry.id).is_ok_and(|own| own == *address) {
                found.push(entry.path.as_path());
            }
        }
        let nearest = found.iter().map(|path| distance(referrer, path)).min();
        found.retain(|path| Some(distance(referrer, path)) == nearest);
        found
    }
}

/// The id at the top of a file, without its `#`. None if it has none, or cannot be parsed.
pub fn id_of(source: &Source) -> Option<String> {
    let selection = Selection::of(["/$id", "/id"]);
    let top = json::parse_selected(&source.bytes, source.syntax, Limits::SCHEMA, &selection).ok()?;
    let id = top["$id"].as_str().or(top["id"].as_str())?.trim_end_matches('#');
    (!id.is_empty()).then(|| id.to_owned())
}

fn read_entries(top: &Path) -> Vec<Entry> {
    let (mut entries, mut folders) = (Vec::new(), VecDeque::from([top.to_owned()]));
    let (mut seen, mut bytes) = (0, 0);
    while let Some(folder) = folders.pop_front() {
        let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { &folder };
        for path in Source::list(listed, |_| true).unwrap_or_default() {
            seen += 1;
            if seen > MOST_ENTRIES || bytes > MOST_BYTES {
                return entries;
            }
            let path = folder.join(path.file_name().unwrap_or_default());
            if path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
                folders.push_back(path);
            } else if Syntax::is_named_by(&path)
                && let Ok(source) = Source::read(&path, Limits::SCHEMA.bytes)
            {
                bytes += source.bytes.len();
                entries.extend(id_of(&source).map(|id| Entry { id, path }));
            }
        }
    }
    entries
}

/// The steps up and down that lead from one file to the other.
fn distance(one: &Path, other: &Path) -> usize {
    let shared = one.components().zip(other.components()).take_while(|(one, other)| one == other).count();
    one.components().count() + other.components().count() - 2 * shared
}
