//! Lists the paths of a tree, and then hashes those that are wanted.

use std::sync::Arc;

use foldhash::HashMap;

use super::coverage::Coverage;
use super::hashed::Tree;
use super::links::Links;
use super::root::Root;
use super::scope::Scope;
use super::sieve::{SeenBy, Sieve, Walk};
use super::subtrees::Subtrees;
use crate::check::limits::TREE_LIMITS;
use crate::check::report::Blocked;
use crate::git::{BlobHasher, HashKind, IgnoreReader, Index, RuleFile};
use crate::os::fs::{
    self, Content, Digests, Dir, Entry, EntryState, Leaf, Meter, Survey, TreeError, Unlisted,
    Watcher,
};

/// No file has been read yet, apart from those with ignore rules.
#[derive(Default)]
pub struct Listing {
    /// They are sorted by path.
    leaves: Vec<Leaf<SeenBy>>,
    pub unlisted: Vec<Unlisted>,
    pub links: Links,
    rules: Vec<RuleFile>,
    digests: Option<Arc<Digests>>,
}

/// What was read of git along with the start record or the base.
pub struct KnownGitState<'a> {
    /// They are sorted by directory.
    pub rules_at_start: &'a [RuleFile],
    /// Today's index, if it was read for a base. The walk then need not read it again.
    pub root_index: Option<Arc<Index>>,
}

impl Listing {
    /// With `known`, git's rules are read whatever the scope says, and those that came after the
    /// start hide nothing from `changes`.
    pub fn of(
        root: &Root,
        scope: &Scope<'_>,
        known: Option<KnownGitState<'_>>,
    ) -> Result<Self, Blocked> {
        let rules_at_start = known.as_ref().map(|known| known.rules_at_start);
        let git = IgnoreReader::new(&root.path, known.and_then(|known| known.root_index));
        let walk = Walk {
            scope,
            git: (scope.follows_git || rules_at_start.is_some()).then_some(&git),
            rules_at_start,
        };
        let Survey { leaves, unlisted } =
            Survey::new(&root.dir, "", Sieve::new(&walk), TREE_LIMITS)?;
        let symlinks = leaves.iter().filter(|leaf| leaf.is_symlink);
        let links = Links::read(
            root,
            &Vec::from_iter(symlinks.map(|leaf| leaf.path.as_str())),
        )?;
        Ok(Self {
            leaves,
            unlisted,
            links,
            rules: git.into_files(),
            digests: root.digests.clone(),
        })
    }

    /// Takes these paths for the whole tree, and lists no directory. They must be sorted.
    pub fn of_paths(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let leaf = |path: String| Leaf {
            path,
            is_symlink: false,
            mark: SeenBy::All,
        };
        let leaves = paths.into_iter().map(Into::into).map(leaf).collect();
        Self {
            leaves,
            ..Self::default()
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> + Clone {
        self.leaves.iter().map(|leaf| leaf.path.as_str())
    }

    /// With `blobs`, what is compared with the start also gets the id that git would give it.
    pub fn hash(
        self,
        root: &Dir,
        coverage: &Coverage<'_>,
        blobs: Option<HashKind>,
        watcher: Watcher<'_>,
    ) -> Result<Tree, TreeError> {
        let Self {
            mut leaves,
            unlisted,
            links,
            rules,
            digests,
        } = self;
        // Git's id comes only from the content.
        let known = digests.as_deref().filter(|_| blobs.is_none());
        if let Some(needed) = unlisted
            .into_iter()
            .find(|directory| coverage.may_need_under(&directory.path))
        {
            return Err(needed.error);
        }
        // Only a symlink that is known to be unchanged may widen a pattern, so all are hashed.
        leaves.retain(|leaf| leaf.is_symlink || coverage.is_wanted(&leaf.path, leaf.mark));
        let exceptions = leaves.iter().filter(|leaf| leaf.mark != SeenBy::All);
        let seen_by = HashMap::from_iter(exceptions.map(|leaf| (leaf.path.clone(), leaf.mark)));

        let meter = Meter::new(leaves.len(), watcher);
        let paths = Vec::from_iter(leaves.iter().map(|leaf| leaf.path.as_str()));
        let found = fs::visit(root, &paths, |dir, name, path| {
            let is_compared = || links.contains(path) || coverage.is_compared(path);
            let mut blob = blobs.filter(|_| is_compared()).map(BlobHasher::new);
            let state = dir.state_of(name, known, |content| {
                blob.iter_mut().for_each(|blob| blob.take(&content));
                if let Content::Chunk(bytes) = content {
                    meter.advance(0, bytes.len() as u64);
                }
            });
            meter.advance(1, 0);
            let is_needed = || coverage.is_needed(path, *seen_by.get(path).unwrap_or(&SeenBy::All));
            match state {
                Ok(state) => Ok((state, blob.and_then(BlobHasher::finish))),
                Err(_) if !is_needed() => Err(fs::Error::Missing),
                Err(error) => Err(error),
            }
        })?;

        let mut tree = Tree {
            links,
            rules,
            seen_by,
            ..Tree::default()
        };
        for (Leaf { path, .. }, found) in leaves.into_iter().zip(found) {
            match found {
                None => {}
                Some((EntryState::Masked, _)) => tree.masked.push(path),
                Some((state, blob)) => {
                    tree.entries.push(Entry { path, state });
                    tree.blobs.extend(blobs.map(|_| blob));
                }
            }
        }
        Ok(tree)
    }
}

/// Lists what these paths have at and under them, ignored or not. `top` is a directory that holds
/// them all.
pub fn paths_in(root: &Dir, top: &str, subtrees: &Subtrees<'_>) -> Result<Vec<String>, TreeError> {
    let Survey { leaves, unlisted } = Survey::new(root, top, subtrees, TREE_LIMITS)?;
    match unlisted.into_iter().next() {
        Some(Unlisted { error, .. }) => Err(error),
        None => Ok(leaves.into_iter().map(|leaf| leaf.path).collect()),
    }
}
