//! Finds out how `HEAD` has moved since a moment.
//!
//! Nothing here fails. History that cannot be read gives no answer, and so excuses no change.

use std::collections::HashSet;
use std::io::{self, Read};
use std::path::Path;
use std::time::SystemTime;

use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::refs::file::log;

use super::limits::{MAX_ARRIVALS, MAX_NEW_COMMITS, MAX_OBJECT_BYTES};
use super::repository::Repository;
use crate::os::fs::{Dir, OpenFile};

pub struct History(Repository);

/// A merge, a pull or a switch that brought in a commit which existed already. It changed the files
/// of `ours` as `theirs` differs from `base`.
pub struct Arrival {
    pub base: ObjectId,
    pub ours: ObjectId,
    pub theirs: ObjectId,
}

/// What tells the commits that existed already from the new ones.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub time: SystemTime,
    /// They count as new, whatever their dates are.
    pub new_commits: &'a [ObjectId],
}

/// What was done in a checkout, as the log of its `HEAD` has it.
#[derive(Default)]
pub struct Deeds {
    pub commits: Vec<ObjectId>,
    pub has_rebased: bool,
}

struct Commit {
    parents: Vec<ObjectId>,
    /// Whether it was made before the moment.
    is_old: bool,
    /// Its author, with the date, and its message. A rebase keeps those.
    authorship: Vec<u8>,
}

/// What the commits that were made since the moment are built on.
struct Footing {
    /// First parents come first.
    commits: Vec<ObjectId>,
    has_copy_of_old_head: bool,
}

impl Moment<'_> {
    fn seconds(self) -> Option<i64> {
        let since_1970 = self.time.duration_since(SystemTime::UNIX_EPOCH).ok()?;
        since_1970.as_secs().try_into().ok()
    }
}

impl History {
    /// `root` has no symlink in it.
    pub fn around(root: &Path) -> Option<Self> {
        Repository::around(root).ok()?.map(Self)
    }

    pub fn head(&self) -> Option<ObjectId> {
        Some(self.0.git.head().ok()?.id()?.detach())
    }

    /// The size of the log of `HEAD`, which marks the present for [`Self::deeds_since`].
    pub fn log_size(&self) -> u64 {
        self.log().map_or(0, |file| file.stat().size)
    }

    pub fn deeds_since(&self, log_size: u64) -> Deeds {
        let added = self.log_from(log_size);
        let mut deeds = Deeds::default();
        for line in log::iter::forward(&added).flatten() {
            // Such as `commit (amend)`, `rebase (start)` or `pull (start)`.
            let action = line.message.split_str(":").next().unwrap_or_default();
            deeds.has_rebased |= action.ends_with(b"(start)");
            if ["commit", "cherry-pick", "revert"]
                .iter()
                .any(|name| action.starts_with_str(name))
            {
                deeds.commits.push(line.new_oid());
            }
        }
        deeds
    }

    /// Lists the commits that are older than `moment`, and have come into `HEAD` since it was at
    /// `old_head`. A merge that is not yet committed counts.
    pub fn arrivals(
        &self,
        old_head: ObjectId,
        moment: Moment<'_>,
        has_rebased: bool,
    ) -> Option<Vec<Arrival>> {
        let footing = self.footing(old_head, moment)?;
        let keeps_ours =
            has_rebased || footing.has_copy_of_old_head || footing.commits.contains(&old_head);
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

    /// Finds a commit in `HEAD` that existed at `moment`: the one that was checked out then, or
    /// else the nearest by first parents. `old_heads` are known to have existed, which a date in
    /// whole seconds cannot always show.
    pub fn last_before(&self, moment: Moment<'_>, old_heads: &[ObjectId]) -> Option<ObjectId> {
        let head = self.head()?;
        let then = self.head_at(moment).filter(|id| self.is_within(*id, head));
        let mut id = then.unwrap_or(head);
        for _ in 0..MAX_NEW_COMMITS {
            let commit = self.commit(id, moment)?;
            if commit.is_old || old_heads.iter().any(|head| self.is_within(id, *head)) {
                return Some(id);
            }
            id = *commit.parents.first()?;
        }
        None
    }

    fn footing(&self, old_head: ObjectId, moment: Moment<'_>) -> Option<Footing> {
        let of_old_head = self.commit(old_head, moment)?.authorship;
        let mut footing = Footing {
            commits: Vec::new(),
            has_copy_of_old_head: false,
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
                footing.has_copy_of_old_head |= commit.authorship == of_old_head;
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

    /// For a worktree that is newer, it is the commit that it was made from.
    fn head_at(&self, moment: Moment<'_>) -> Option<ObjectId> {
        let (log, seconds) = (self.log_from(0), moment.seconds()?);
        let mut lines = log::iter::forward(&log).flatten();
        let first = lines.next()?;
        let earlier = lines.take_while(|line| line.signature.seconds() < seconds);
        Some(earlier.last().unwrap_or(first).new_oid())
    }

    fn log_from(&self, offset: u64) -> Vec<u8> {
        let mut bytes = Vec::new();
        if let Some(mut reader) = self.log().map(OpenFile::into_reader) {
            let skipped = io::copy(&mut reader.by_ref().take(offset), &mut io::sink());
            let _ = skipped.and_then(|_| reader.read_to_end(&mut bytes));
        }
        bytes
    }

    fn log(&self) -> Option<OpenFile> {
        let logs = Dir::following_links(&self.0.git.git_dir().join("logs")).ok()?;
        logs.open_regular("HEAD".as_ref(), MAX_OBJECT_BYTES).ok()
    }

    fn commit(&self, id: ObjectId, moment: Moment<'_>) -> Option<Commit> {
        let seconds = moment.seconds()?;
        let commit = self.0.git.find_commit(id).ok()?;
        let decoded = commit.decode().ok()?;
        Some(Commit {
            parents: decoded.parents().collect(),
            is_old: commit.time().ok()?.seconds < seconds && !moment.new_commits.contains(&id),
            authorship: [decoded.author.as_bytes(), decoded.message.as_bytes()].concat(),
        })
    }

    fn merge_base(&self, one: ObjectId, other: ObjectId) -> Option<ObjectId> {
        Some(self.0.git.merge_base(one, other).ok()??.detach())
    }

    /// Whether `commit` is `head` or one of its ancestors.
    pub fn is_within(&self, commit: ObjectId, head: ObjectId) -> bool {
        commit == head || self.merge_base(commit, head) == Some(commit)
    }
}
