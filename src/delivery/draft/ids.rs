//! Readable, unique ids for files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use crate::wire::common::{Id, MAX_ID_CHARACTERS};

/// Gives out ids, none twice.
#[derive(Default)]
pub struct Ids(HashSet<String>);

impl Ids {
    /// False if the id was already taken.
    pub fn reserve(&mut self, id: &str) -> bool {
        self.0.insert(id.into())
    }

    /// The wish, with what an id cannot hold replaced, shortened, and numbered if it is taken.
    pub fn take(&mut self, wish: &str) -> Id {
        let plain = wish.replace(|own: char| !own.is_ascii_alphanumeric() && !"._".contains(own), "-");
        let plain = Some(plain.trim_start_matches(['.', '_', '-'])).filter(|plain| !plain.is_empty());
        let numbered = (1..).map(|nth| {
            let suffix = if nth == 1 { String::new() } else { format!("-{nth}") };
            let room = (MAX_ID_CHARACTERS as usize).saturating_sub(suffix.len());
            plain.unwrap_or("file").chars().take(room).chain(suffix.chars()).collect::<String>()
        });
        Id(numbered.into_iter().find(|id| self.reserve(id)).unwrap_or_default())
    }
}

/// What to call each file: its name, or where names repeat, its path from the directory that they
/// share. That does not depend on where the artifact root is, which a receipt does not know.
pub fn wishes(paths: &[PathBuf]) -> Vec<String> {
    let mut shared = HashMap::<_, &Path>::new();
    for path in paths {
        let folder = shared.entry(path.file_name()).or_insert(path.parent().unwrap_or(path));
        *folder = folder.ancestors().find(|above| path.starts_with(above)).unwrap_or(Path::new(""));
    }
    let below = |path: &PathBuf| {
        let below = shared.get(&path.file_name()).and_then(|folder| path.strip_prefix(folder).ok());
        below.unwrap_or(path).to_string_lossy().into_owned()
    };
    paths.iter().map(below).collect()
}
