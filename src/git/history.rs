//! Finds out how `HEAD` has moved since a moment.
//!
//! History that cannot be read explains nothing, so every function here answers None for it.

use std::collections::HashSet;
use std::path::Path;
use std::time::SystemTime;

use gix::ObjectId;

use super::limits::{MAX_ARRIVALS, MAX_NEW_COMMITS, MAX_OBJECT_BYTES};
use super::repository::Repository;
use crate::os::fs::Dir;

pub struct History(Repository);

/// A merge, a pull or a switch that brought in a commit which existed already. It changed the files
/// of `ours` as `theirs` differs from `base`.
pub struct Arrival {
    pub base: ObjectId,
    pub ours: ObjectId,
    pub theirs: ObjectId,
}

struct Commit {
    parents: Vec<ObjectId>,
    /// Whether it was made before the moment.
    is_old: bool,
    /// A rebase makes new commits that keep the old date of their author.
    was_written_before: bool,
}

/// What the commits that were made since the moment are built on.
struct Footing {
    /// First parents come first.
    commits: Vec<ObjectId>,
    was_rebased: bool,
}

impl History {
    /// `root` has no symlink in it.
    pub fn around(root: &Path) -> Option<Self> {
        Repository::around(root).ok()?.map(Self)
    }

    pub fn head(&self) -> Option<ObjectId> {
        Some(self.0.git.head().ok()?.id()?.detach())
    }

    /// Lists the commits that are older than `moment`, and have come into `HEAD` since it was at
    /// `old_head`. A merge that is not yet committed counts.
    pub fn arrivals(&self, old_head: ObjectId, moment: SystemTime) -> Option<Vec<Arrival>> {
        let footing = self.footing(old_head, moment)?;
        let keeps_ours = footing.was_rebased || footing.commits.contains(&old_head);
        let is_in_another = |commit: ObjectId| {
            let mut others = footing.commits.iter().filter(|other| **other != commit);
            others.any(|other| self.is_within(commit, *other))
        };
        let mut arrivals = Vec::new();
        let mut ours = old_head;
        for &theirs in &footing.commits {
            if self.is_within(theirs, old_head) || is_in_another(theirs) {
                continue;
            }
            if keeps_ours || !arrivals.is_empty() {
                let base = self.merge_base(ours, theirs)?;
                arrivals.push(Arrival { base, ours, theirs });
            } else {
                // A switch also takes away what only our side had.
                let base = ours;
                arrivals.push(Arrival { base, ours, theirs });
                ours = theirs;
            }
        }
        Some(arrivals)
    }

    /// Follows first parents from `HEAD` to a commit that existed at `moment`. `old_heads` are
    /// known to have, which a date in whole seconds cannot always show.
    pub fn last_before(&self, moment: SystemTime, old_heads: &[ObjectId]) -> Option<ObjectId> {
        let mut id = self.head()?;
        for _ in 0..MAX_NEW_COMMITS {
            let commit = self.commit(id, moment)?;
            if commit.is_old || old_heads.iter().any(|head| self.is_within(id, *head)) {
                return Some(id);
            }
            id = *commit.parents.first()?;
        }
        None
    }

    fn footing(&self, old_head: ObjectId, moment: SystemTime) -> Option<Footing> {
        let mut footing = Footing {
            commits: Vec::new(),
            was_rebased: false,
        };
        let mut pending = self.being_merged();
        pending.push(self.head()?);
        let mut seen = HashSet::new();
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let commit = self.commit(id, moment)?;
            if commit.is_old || id == old_head {
                footing.commits.push(id);
            } else {
                footing.was_rebased |= commit.was_written_before;
                pending.extend(commit.parents.into_iter().rev());
            }
            if seen.len() > MAX_NEW_COMMITS || footing.commits.len() > MAX_ARRIVALS {
                return None;
            }
        }
        Some(footing)
    }

    fn being_merged(&self) -> Vec<ObjectId> {
        let bytes = Dir::following_links(self.0.git.git_dir())
            .and_then(|dir| dir.open_regular("MERGE_HEAD".as_ref(), MAX_OBJECT_BYTES))
            .and_then(|file| file.bytes())
            .unwrap_or_default();
        let lines = bytes.split(|byte| *byte == b'\n');
        Vec::from_iter(lines.filter_map(|line| ObjectId::from_hex(line).ok()))
    }

    fn commit(&self, id: ObjectId, moment: SystemTime) -> Option<Commit> {
        let since_1970 = moment.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        let moment = i64::try_from(since_1970.as_secs()).ok()?;
        let commit = self.0.git.find_commit(id).ok()?;
        Some(Commit {
            parents: commit.parent_ids().map(|parent| parent.detach()).collect(),
            is_old: commit.time().ok()?.seconds < moment,
            was_written_before: commit.author().ok()?.time().ok()?.seconds < moment,
        })
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        Some(self.0.git.merge_base(one, other).ok()??.detach())
    }

    /// Whether `commit` is `head` or one of its ancestors.
    fn is_within(&self, commit: ObjectId, head: ObjectId) -> bool {
        commit == head || self.merge_base(commit, head) == Some(commit)
    }
}
