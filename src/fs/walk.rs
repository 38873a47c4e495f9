//! Lists a tree without following a symlink.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

/// The names in one directory, each list sorted.
#[derive(Debug, Default)]
pub struct Listing {
    pub folders: Vec<OsString>,
    /// All that is no directory, symlinks included.
    pub files: Vec<OsString>,
}

impl Listing {
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in super::or_here(folder).read_dir()? {
            let entry = entry?;
            let names = if entry.file_type()?.is_dir() { &mut listing.folders } else { &mut listing.files };
            names.push(entry.file_name());
        }
        listing.folders.sort_unstable();
        listing.files.sort_unstable();
        Ok(listing)
    }
}

/// `top` and each directory below it that `enter` takes, parents first and in the order of their names.
pub fn walk(top: &Path, mut enter: impl FnMut(&Path) -> bool) -> Vec<(PathBuf, io::Result<Listing>)> {
    let (mut found, mut pending) = (Vec::new(), vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        let listing = Listing::of(&folder);
        let below = listing.iter().flat_map(|listing| &listing.folders).map(|name| folder.join(name));
        let below: Vec<_> = below.filter(|path| enter(path)).collect();
        pending.extend(below.into_iter().rev());
        found.push((folder, listing));
    }
    found
}
