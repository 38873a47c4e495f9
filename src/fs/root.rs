//! Reading confined to a directory: no symlink from `/` down, and every name checked again after.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::{Dir, Error, Identity, Keep, Measurement, OpenFile, Stat};

/// The directories from `/` down to one of them, each as it was when first reached.
///
/// Identities are kept instead of descriptors, of which 64 deep paths would need thousands.
#[derive(Clone, Debug, Default)]
struct DirectoryChain<'a> {
    names: Vec<&'a OsStr>,
    identities: Vec<Identity>,
}

impl<'a> DirectoryChain<'a> {
    /// Goes further down from `dir`, which is where the way ends so far.
    fn extend(&mut self, dir: &Dir, names: &[&'a OsStr]) -> Result<Dir, Error> {
        self.names.extend(names);
        dir.descend(names.iter().copied(), |dir| {
            Stat::of(dir).map(|stat| self.identities.push(stat.identity))
        })
    }

    /// Walks the way again, and returns its end if each name leads where it did.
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
    /// None unless the path is absolute, normalised and not `/`.
    pub fn open(path: &'a Path) -> Option<Result<Self, Error>> {
        let names = split(path.as_os_str().as_bytes().strip_prefix(b"/")?);
        if names.iter().any(|name| matches!(name.as_bytes(), b"" | b"." | b"..")) {
            return None;
        }
        let mut chain = DirectoryChain::default();
        let dir = Dir::following_links(Path::new("/")).and_then(|top| chain.extend(&top, &names));
        Some(dir.map(|dir| Self { dir, chain }))
    }

    /// Finds a regular file with one link, without opening it.
    pub fn inspect(&self, path: &'a str) -> Result<Inspected<'a>, Error> {
        let mut names = split(path.as_bytes());
        let name = names.pop().unwrap_or_default();
        let mut chain = self.chain.clone();
        let parent = chain.extend(&self.dir, &names)?;
        let stat = parent.inspect(name)?.regular()?.single_link()?;
        Ok(Inspected { stat, parent, chain, name })
    }

    /// Checks that the root's path still leads to it.
    pub fn confirm(&self) -> Result<(), Error> {
        self.chain.retrace().map(drop)
    }
}

fn split(path: &[u8]) -> Vec<&OsStr> {
    path.split(|byte| *byte == b'/').map(OsStr::from_bytes).collect()
}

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
        Ok(Confined { file, chain: self.chain, name: self.name })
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

    /// The file's measurement, if afterwards its path still leads to the same unchanged file.
    pub fn measure(&self, keep: Keep, progress: impl FnMut(u64)) -> Result<Measurement, Error> {
        let measurement = self.file.measure_with(keep, progress)?;
        match self.chain.retrace()?.inspect(self.name) {
            Ok(stat) if stat == self.file.stat() => Ok(measurement),
            Err(error @ Error::Other(_)) => Err(error),
            Ok(_) | Err(_) => Err(Error::Changed),
        }
    }
}
