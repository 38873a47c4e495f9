//! Reads files under one directory without following any symlink from `/` down.
//! A read has three steps: [`ConfinedRoot::inspect`], [`Inspected::open`] and
//! [`Confined::measure`]. The last one walks the path again, to catch a directory or file that was
//! swapped during the read.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{Dir, Error, Identity, Keep, Measurement, OpenFile, Stat};

/// The directories from `/` down to some directory, with the identity that each had when it was
/// first opened. It keeps identities instead of descriptors, because 64 deep paths would need
/// thousands of descriptors.
#[derive(Clone, Debug, Default)]
struct DirectoryChain<'a> {
    names: Vec<&'a OsStr>,
    identities: Vec<Identity>,
}

impl<'a> DirectoryChain<'a> {
    /// Opens `names` below `dir`, which must be the current end of the chain, and adds them to it.
    fn extend(&mut self, dir: &Dir, names: &[&'a OsStr]) -> Result<Dir, Error> {
        self.names.extend(names);
        dir.descend(names.iter().copied(), |dir| {
            self.identities.push(Stat::of(dir)?.identity);
            Ok(())
        })
    }

    /// Opens the chain again from `/`, and returns its last directory. Fails if any name now leads
    /// elsewhere.
    fn retrace(&self) -> Result<Dir, Error> {
        let mut again = Self::default();
        match again.extend(&Dir::following_links(Path::new("/"))?, &self.names) {
            Ok(end) if again.identities == self.identities => Ok(end),
            Err(error @ Error::Other(_)) => Err(error),
            Ok(_) | Err(_) => Err(Error::DirectoryChanged),
        }
    }
}

#[derive(Debug)]
pub struct ConfinedRoot<'a> {
    dir: Dir,
    chain: DirectoryChain<'a>,
}

impl<'a> ConfinedRoot<'a> {
    /// Returns None unless the path is absolute, normalised and not `/`.
    pub fn open(path: &'a Path) -> Option<Result<Self, Error>> {
        let names = split(path.as_os_str().as_bytes().strip_prefix(b"/")?);
        if names
            .iter()
            .any(|name| matches!(name.as_bytes(), b"" | b"." | b".."))
        {
            return None;
        }
        Some(Self::open_names(&names))
    }

    fn open_names(names: &[&'a OsStr]) -> Result<Self, Error> {
        let mut chain = DirectoryChain::default();
        let dir = chain.extend(&Dir::following_links(Path::new("/"))?, names)?;
        Ok(Self { dir, chain })
    }

    /// Finds a regular file with one link, without opening it.
    pub fn inspect(&self, path: &'a str) -> Result<Inspected<'a>, Error> {
        let mut names = split(path.as_bytes());
        let name = names.pop().unwrap_or_default();
        let mut chain = self.chain.clone();
        let parent = chain.extend(&self.dir, &names)?;
        let stat = parent.inspect(name)?.regular()?.single_link()?;
        Ok(Inspected {
            stat,
            parent,
            chain,
            name,
        })
    }

    /// Checks that the root's path still leads to it.
    pub fn confirm(&self) -> Result<(), Error> {
        self.chain.retrace().map(drop)
    }
}

fn split(path: &[u8]) -> Vec<&OsStr> {
    path.split(|byte| *byte == b'/')
        .map(OsStr::from_bytes)
        .collect()
}

/// A regular file that has been found, but not opened yet.
#[derive(Debug)]
pub struct Inspected<'a> {
    pub stat: Stat,
    parent: Dir,
    chain: DirectoryChain<'a>,
    name: &'a OsStr,
}

impl<'a> Inspected<'a> {
    pub fn open(self) -> Result<Confined<'a>, Error> {
        let file = self.parent.open(self.name, self.stat)?;
        Ok(Confined {
            file,
            chain: self.chain,
            name: self.name,
        })
    }
}

/// An open file under a [`ConfinedRoot`].
#[derive(Debug)]
pub struct Confined<'a> {
    file: OpenFile,
    chain: DirectoryChain<'a>,
    name: &'a OsStr,
}

impl Confined<'_> {
    pub fn size(&self) -> u64 {
        self.file.stat().size
    }

    /// Hashes the file, then checks that its path still leads to the same, unchanged file.
    pub fn measure(&self, keep: Keep, sink: impl FnMut(&[u8])) -> Result<Measurement, Error> {
        let measurement = self.file.measure_with(keep, sink)?;
        match self.chain.retrace()?.inspect(self.name) {
            Ok(stat) if stat == self.file.stat() => Ok(measurement),
            Err(error @ Error::Other(_)) => Err(error),
            Ok(_) | Err(_) => Err(Error::Changed),
        }
    }
}
