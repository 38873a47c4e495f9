//! Makes readable, unique ids for files and criteria.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::wire::common::{Id, MAX_ID_CHARACTERS};

/// Gives out ids, none twice.
#[derive(Default)]
pub struct Ids(HashSet<String>);

impl Ids {
    /// Marks an id as used. Returns false if it already was.
    pub fn reserve(&mut self, id: &str) -> bool {
        self.0.insert(id.into())
    }

    /// Turns a name into an unused id: other characters become `-`, and it is shortened and
    /// numbered as needed.
    pub fn take(&mut self, name: &str) -> Id {
        let mut base = String::new();
        for character in name.chars() {
            if Id::matches_pattern(&format!("{base}{character}")) {
                base.push(character);
            } else if !base.is_empty() {
                base.push('-');
            }
            if base.len() as u64 >= MAX_ID_CHARACTERS {
                break;
            }
        }
        if base.is_empty() {
            base = "file".into();
        }
        let mut id = base.clone();
        let mut number = 1;
        while !self.reserve(&id) {
            number += 1;
            let suffix = format!("-{number}");
            let room = (MAX_ID_CHARACTERS as usize).saturating_sub(suffix.len());
            id = base.chars().take(room).chain(suffix.chars()).collect();
        }
        Id(id)
    }
}

/// Returns a name for each file. It is the file's own name, or if several have that, its path from
/// the directory that those share. So it does not depend on where the artifact root is, which a
/// receipt does not know.
pub fn names(paths: &[PathBuf]) -> Vec<String> {
    let mut shared_directories = HashMap::<_, &Path>::new();
    for path in paths {
        let directory = shared_directories
            .entry(path.file_name())
            .or_insert(path.parent().unwrap_or(path));
        *directory = directory
            .ancestors()
            .find(|above| path.starts_with(above))
            .unwrap_or(Path::new(""));
    }
    let name = |path: &PathBuf| {
        let below = shared_directories
            .get(&path.file_name())
            .and_then(|directory| path.strip_prefix(directory).ok());
        below.unwrap_or(path).to_string_lossy().into_owned()
    };
    paths.iter().map(name).collect()
}
