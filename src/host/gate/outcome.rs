//! How a turn stands at a stop, over all its projects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::assessment::Assessment;
use super::conversation::Turn;
use super::project::Project;
use super::table::{Phase, Standing};
use crate::check::record::busy;
use crate::check::turn::FindingKey;

/// An error says why the project could not be checked.
pub type Found = Result<Assessment, String>;

pub struct Outcome<'a> {
    pub turn: &'a Turn,
    /// There is one for each of the turn's projects.
    pub found: &'a [Found],
    /// The findings for review that the conversation has not heard of.
    pub news: BTreeSet<FindingKey>,
}

impl<'a> Outcome<'a> {
    pub fn new(turn: &'a Turn, found: &'a [Found], heard: &[FindingKey]) -> Self {
        let for_review = found.iter().flatten().flat_map(|found| &found.for_review);
        let mut news = BTreeSet::from_iter(for_review.cloned());
        for key in heard {
            news.remove(key);
        }
        Self { turn, found, news }
    }

    pub fn standing(&self) -> Standing {
        let of_projects = self.found.iter().map(|found| match found {
            Ok(found) => found.standing,
            Err(_) => Standing::Unchecked,
        });
        let of_the_rest = self.turn.unchecked.iter().map(|_| Standing::Unchecked);
        of_projects
            .chain(of_the_rest)
            .max()
            .unwrap_or(Standing::Untouched)
    }

    /// Whether the turn was closed already, with the files as they are now.
    pub fn is_repeated(&self) -> bool {
        let is_as_then = |(project, found): (&Project, &Assessment)| {
            project.at_last_stop == found.examination.inspection.edits
        };
        self.turn.phase == Phase::Closed && self.assessed().all(is_as_then)
    }

    /// Lists the roots in which something fails, and a run is going that may mend it.
    pub fn busy_roots(&self) -> Vec<PathBuf> {
        let failing = self
            .assessed()
            .filter(|(_, found)| found.standing.has_failure());
        let roots = failing.map(|(project, _)| project.work.root.clone());
        roots.filter(|root| busy::is_run_going(root)).collect()
    }

    /// Lists the projects that a refusal would be about.
    pub fn to_refuse(&self) -> Vec<(&'a Project, &'a Assessment)> {
        let has_news =
            |found: &Assessment| found.for_review.iter().any(|key| self.news.contains(key));
        let is_refused = |found: &Assessment| found.standing == Standing::Unmet || has_news(found);
        self.assessed()
            .filter(|(_, found)| is_refused(found))
            .collect()
    }

    fn assessed(&self) -> impl Iterator<Item = (&'a Project, &'a Assessment)> + use<'a> {
        let pairs = self.turn.projects.iter().zip(self.found);
        pairs.filter_map(|(project, found)| Some((project, found.as_ref().ok()?)))
    }
}
