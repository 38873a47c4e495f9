//! Lists directories through their descriptors, without following a symlink.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nix::dir::Type;
use nix::fcntl::OFlag;
use nix::sys::stat::Mode;

use super::{Dir, Error, FileKind, Stat};

/// One name in a directory.
pub struct Name<'a> {
    pub name: &'a OsStr,
    pub is_directory: bool,
    pub is_symlink: bool,
}

impl Dir {
    /// Calls `visit` on each entry except `.` and `..`, in no particular order. Stops at the first
    /// error.
    pub fn list<E: From<Error>>(
        &self,
        mut visit: impl FnMut(Name<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        let flags = OFlag::O_RDONLY | OFlag::O_DIRECTORY | OFlag::O_CLOEXEC;
        for entry in nix::dir::Dir::openat(self, ".", flags, Mode::empty()).map_err(Error::from)? {
            let entry = entry.map_err(Error::from)?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name == "." || name == ".." {
                continue;
            }
            let (is_directory, is_symlink) = match entry.file_type() {
                Some(kind) => (kind == Type::Directory, kind == Type::Symlink),
                // Some file systems do not say.
                None => match self.inspect(name) {
                    Ok(Stat { kind, .. }) => {
                        (kind == FileKind::Directory, kind == FileKind::Symlink)
                    }
                    Err(Error::Missing) => continue,
                    Err(error) => return Err(error.into()),
                },
            };
            visit(Name {
                name,
                is_directory,
                is_symlink,
            })?;
        }
        Ok(())
    }
}

/// The names in one directory, each list sorted.
#[derive(Debug, Default)]
pub struct Listing {
    pub directories: Vec<OsString>,
    /// Everything else, symlinks included.
    pub files: Vec<OsString>,
}

impl Listing {
    pub fn of(directory: &Path) -> io::Result<Self> {
        Ok(Self::within(&Dir::following_links(directory)?)?)
    }

    fn within(dir: &Dir) -> Result<Self, Error> {
        let mut listing = Self::default();
        dir.list(|found| {
            let names = if found.is_directory {
                &mut listing.directories
            } else {
                &mut listing.files
            };
            names.push(found.name.into());
            Ok::<_, Error>(())
        })?;
        listing.directories.sort_unstable();
        listing.files.sort_unstable();
        Ok(listing)
    }
}

/// A cache that lists each directory only once.
#[derive(Default)]
pub struct Listings(HashMap<PathBuf, Arc<Listing>>);

impl Listings {
    pub fn of(&mut self, directory: &Path) -> io::Result<Arc<Listing>> {
        if let Some(listing) = self.0.get(directory) {
            return Ok(Arc::clone(listing));
        }
        let listing = Arc::new(Listing::of(directory)?);
        self.0.insert(directory.into(), Arc::clone(&listing));
        Ok(listing)
    }
}

/// Lists `top`, and each directory below it that `enter` accepts. Parents come first, and siblings
/// are sorted.
pub fn walk(
    top: &Path,
    mut enter: impl FnMut(&Path) -> bool,
) -> Vec<(PathBuf, io::Result<Listing>)> {
    let start = match Dir::following_links(top) {
        Ok(start) => start,
        Err(error) => return vec![(top.into(), Err(error.into()))],
    };
    let mut found = Vec::new();
    let mut pending = vec![top.to_owned()];
    while let Some(directory) = pending.pop() {
        let names = directory.strip_prefix(top).unwrap_or(&directory);
        let listing = start
            .descend(names, |_| Ok(()))
            .and_then(|dir| Listing::within(&dir));
        if let Ok(listing) = &listing {
            let mut subdirectories: Vec<_> = listing
                .directories
                .iter()
                .map(|name| directory.join(name))
                .collect();
            subdirectories.retain(|path| enter(path));
            pending.extend(subdirectories.into_iter().rev());
        }
        found.push((directory, listing.map_err(io::Error::from)));
    }
    found
}
