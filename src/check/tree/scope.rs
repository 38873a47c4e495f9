//! Decides which paths belong to a task's tree, and which of those are the inputs of a run or an
//! approval.

use foldhash::HashSet;

use crate::check::paths;
use crate::check::task::patterns::Patterns;
use crate::glob::PatternError;
use crate::wire::record::MAX_LEVELS;
use crate::wire::task_2::{Approval, Criterion, Pattern, Run, Task2};

/// The directory under the root that contains the records.
pub const STATE_DIRECTORY: &str = ".handoff";

/// A set of paths, each with everything under it.
#[derive(Default)]
pub struct Subtrees<'a> {
    tops: HashSet<&'a str>,
    /// The directories above them.
    ancestors: HashSet<&'a str>,
}

impl<'a> Subtrees<'a> {
    pub fn new(tops: impl IntoIterator<Item = &'a str>) -> Self {
        let tops: HashSet<_> = tops.into_iter().collect();
        // No walk goes deeper than this.
        let ancestors = tops
            .iter()
            .flat_map(|top| paths::directories_above(top).take(MAX_LEVELS as usize + 1))
            .collect();
        Self { tops, ancestors }
    }

    pub fn covers(&self, path: &str) -> bool {
        !self.tops.is_empty()
            && (self.tops.contains(path)
                || paths::directories_above(path).any(|above| self.tops.contains(above)))
    }

    /// Whether a walk of the tree should take a path: it is covered, or leads to something that is.
    pub fn takes(&self, path: &str, is_directory: bool) -> bool {
        !is_never_in_tree(path)
            && (self.covers(path) || is_directory && self.ancestors.contains(path))
    }
}

pub fn is_never_in_tree(path: &str) -> bool {
    path == STATE_DIRECTORY || paths::name(path) == ".git"
}

/// The paths of the tree: everything that is not ignored, and everything that a criterion names.
pub struct Scope<'a> {
    ignore: Patterns,
    named: Subtrees<'a>,
    /// Ignored directories that are entered only to reach something named.
    passed_through: HashSet<&'a str>,
}

impl<'a> Scope<'a> {
    pub fn new(task: &'a Task2) -> Result<Self, PatternError> {
        let ignore = Patterns::of(&task.ignore)?;
        let named = Subtrees::new(task.criteria.iter().flat_map(Criterion::paths));
        let mut ancestors = Vec::from_iter(named.ancestors.iter().copied());
        ancestors.sort_unstable();
        let mut passed_through = HashSet::default();
        for ancestor in ancestors {
            if passed_through.contains(paths::parent(ancestor)) || ignore.matches(ancestor, true) {
                passed_through.insert(ancestor);
            }
        }
        Ok(Self {
            ignore,
            named,
            passed_through,
        })
    }

    /// Whether a walk of the tree should take a path. The walk must already have taken its
    /// directory.
    pub fn takes(&self, path: &str, is_directory: bool) -> bool {
        if self.passed_through.contains(paths::parent(path))
            || self.ignore.matches(path, is_directory)
        {
            return self.named.takes(path, is_directory);
        }
        !is_never_in_tree(path)
    }
}

/// The part of the tree that a run or an approval depends on.
pub struct Inputs<'a> {
    /// It is None for the whole tree.
    chosen: Option<Patterns>,
    except: Patterns,
    outputs_left_out: Subtrees<'a>,
}

impl<'a> Inputs<'a> {
    pub fn of_run(task: &'a Task2, run: &'a Run) -> Result<Self, PatternError> {
        let this_and_later = task.runs().skip_while(|other| other.id != run.id);
        let outputs_left_out = match run.inputs {
            Some(_) => Subtrees::new(run.output_paths()),
            None => Subtrees::new(this_and_later.flat_map(Run::output_paths)),
        };
        Self::new(&run.inputs, &run.except, outputs_left_out)
    }

    pub fn of_approval(approval: &Approval) -> Result<Self, PatternError> {
        Self::new(&approval.inputs, &approval.except, Subtrees::default())
    }

    fn new(
        inputs: &Option<Vec<Pattern>>,
        except: &Option<Vec<Pattern>>,
        outputs_left_out: Subtrees<'a>,
    ) -> Result<Self, PatternError> {
        let chosen = inputs.is_some().then(|| Patterns::watching(inputs));
        Ok(Self {
            chosen: chosen.transpose()?,
            except: Patterns::of(except)?,
            outputs_left_out,
        })
    }

    /// Whether an entry of the tree is an input.
    pub fn covers(&self, path: &str) -> bool {
        !self.outputs_left_out.covers(path)
            && !self.except.covers(path)
            && self
                .chosen
                .as_ref()
                .is_none_or(|chosen| chosen.covers(path))
    }

    /// Whether a walk of the tree should take a path. It skips the outputs that other runs may be
    /// writing at the same time.
    pub fn takes(&self, path: &str, is_directory: bool) -> bool {
        if !is_directory {
            return self.covers(path);
        }
        !self.outputs_left_out.covers(path)
            && !self.except.matches(path, true)
            && self
                .chosen
                .as_ref()
                .is_none_or(|chosen| chosen.may_cover_under(path))
    }
}
