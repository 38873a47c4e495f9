//! Decides during a walk which paths are in the tree, by the task's rules and by git's.

use super::guards::Standing;
use super::scope::Scope;
use super::subtrees::is_never_in_tree;
use crate::check::report::Blocked;
use crate::git::{IgnoreReader, Ignores, RuleFile, Rules};
use crate::os::fs::{Dir, Filter};

/// Which criteria see an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SeenBy {
    All,
    /// It is ignored and not tracked, and is in the tree all the same.
    AllThoughIgnored,
    /// Only a rule that came after the start ignores it, and the worker must not hide it so.
    Changes,
    /// Git ignores it and the task does not. A base is compared as git would, and so without it.
    Inputs,
}

/// What the whole walk shares.
pub struct Walk<'a> {
    pub scope: &'a Scope<'a>,
    /// It is None if git's rules do not count.
    pub git: Option<&'a IgnoreReader<'a>>,
    /// They are sorted by directory. It is None if the tree is compared with no start.
    pub rules_at_start: Option<&'a [RuleFile]>,
}

impl Walk<'_> {
    fn has_start(&self) -> bool {
        self.rules_at_start.is_some()
    }
}

/// What holds in one directory.
#[derive(Clone)]
pub struct Sieve<'a> {
    walk: &'a Walk<'a>,
    ignores: Ignores,
    rules_at_start: Rules,
    standings: Standings,
}

#[derive(Clone, Copy)]
struct Standings {
    by_task: Standing,
    by_git: Standing,
    at_start: Standing,
}

impl<'a> Sieve<'a> {
    pub fn new(walk: &'a Walk<'a>) -> Self {
        Self {
            walk,
            ignores: Ignores::default(),
            rules_at_start: Rules::default(),
            standings: Standings {
                by_task: Standing::Seen,
                by_git: Standing::Seen,
                at_start: Standing::Seen,
            },
        }
    }

    fn by_git(&self, path: &str, is_directory: bool) -> Standing {
        self.under(
            &self.ignores.rules,
            path,
            is_directory,
            self.standings.by_git,
        )
    }

    fn at_start(&self, path: &str, is_directory: bool) -> Standing {
        self.under(
            &self.rules_at_start,
            path,
            is_directory,
            self.standings.at_start,
        )
    }

    fn under(&self, rules: &Rules, path: &str, is_directory: bool, parent: Standing) -> Standing {
        let ignores = |path: &str, is_directory| rules.ignore(path, is_directory);
        self.walk
            .scope
            .guards
            .standing(path, is_directory, parent, ignores)
    }
}

impl Filter for Sieve<'_> {
    type Mark = SeenBy;
    type Error = Blocked;

    fn enter(&self, path: &str, dir: &Dir) -> Result<Self, Blocked> {
        let mut entered = self.clone();
        if let Some(git) = self.walk.git {
            entered.ignores = git.enter(&self.ignores, path, dir)?;
            let files = self.walk.rules_at_start.unwrap_or_default();
            entered.rules_at_start = self
                .rules_at_start
                .with(RuleFile::in_directory(files, path));
        }
        Ok(entered)
    }

    fn directory(&self, path: &str) -> Option<Self> {
        let scope = self.walk.scope;
        if is_never_in_tree(path) {
            return None;
        }
        let mut standings = Standings {
            by_task: scope.standing(path, true, self.standings.by_task),
            by_git: self.by_git(path, true),
            at_start: self.at_start(path, true),
        };
        // A submodule is tracked as a whole, and has rules of its own.
        if standings.by_git != Standing::Seen && self.ignores.is_submodule(path) {
            standings.by_git = Standing::Seen;
        }
        let is_open = |standing| scope.guards.may_see_under(path, standing);
        let passes_git = || {
            !scope.follows_git
                || is_open(standings.by_git)
                || self.ignores.tracks_under(path)
                || self.walk.has_start() && is_open(standings.at_start)
        };
        let is_entered =
            scope.named.covers_any_under(path) || is_open(standings.by_task) && passes_git();
        is_entered.then(|| Self {
            standings,
            ..self.clone()
        })
    }

    fn leaf(&self, path: &str) -> Option<SeenBy> {
        let scope = self.walk.scope;
        if is_never_in_tree(path) {
            return None;
        } else if scope.named.covers(path) {
            return Some(SeenBy::All);
        }
        let by_task = scope.standing(path, false, self.standings.by_task);
        let by_git = match self.by_git(path, false) {
            standing if standing != Standing::Seen && !self.ignores.tracks(path) => standing,
            _ => Standing::Seen,
        };
        let is_hidden = |standing| scope.guards.let_git_hide(path, standing);
        match (by_task, by_git) {
            (Standing::Ignored { .. }, _) => return None,
            (Standing::Seen, Standing::Seen) => return Some(SeenBy::All),
            _ if !is_hidden(by_git) => return Some(SeenBy::AllThoughIgnored),
            _ => {}
        }
        let is_rule_new = self.walk.has_start() && !is_hidden(self.at_start(path, false));
        match (is_rule_new, scope.follows_git) {
            (true, false) => Some(SeenBy::AllThoughIgnored),
            (true, true) => Some(SeenBy::Changes),
            (false, false) => Some(SeenBy::Inputs),
            (false, true) => None,
        }
    }
}
