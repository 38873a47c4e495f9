//! Accessors for a version 2 task that several modules need.

use super::common::Id;
use super::task_2::{Approval, Changes, Criterion, Data, File, Path, Run, Task2, Tests};

impl Path {
    /// Returns the path as the tree's entries have it, without a leading `./` or a trailing `/`.
    pub fn normal(&self) -> &str {
        self.strip_prefix("./")
            .unwrap_or(self)
            .trim_end_matches('/')
    }
}

impl Criterion {
    pub fn id(&self) -> &Id {
        match self {
            Self::Changes(Changes { id, .. })
            | Self::Run(Run { id, .. })
            | Self::Tests(Tests { id, .. })
            | Self::Data(Data { id, .. })
            | Self::File(File { id, .. })
            | Self::Approval(Approval { id, .. }) => id,
        }
    }

    pub fn description(&self) -> Option<&str> {
        match self {
            Self::Changes(Changes { description, .. })
            | Self::Run(Run { description, .. })
            | Self::Tests(Tests { description, .. })
            | Self::Data(Data { description, .. })
            | Self::File(File { description, .. })
            | Self::Approval(Approval { description, .. }) => description.as_deref(),
        }
    }

    /// Returns every path that the criterion names. Those are part of the tree even if `ignore`
    /// covers them.
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Changes(_) | Self::Approval(_) => Vec::new(),
            Self::Run(run) => run.output_paths().collect(),
            Self::Tests(Tests { path, .. }) | Self::File(File { path, .. }) => vec![path.normal()],
            Self::Data(data) => data.schema_files().chain([data.path.normal()]).collect(),
        }
    }
}

impl Run {
    pub fn output_paths(&self) -> impl Iterator<Item = &str> {
        self.outputs.iter().flatten().map(Path::normal)
    }
}

impl Data {
    pub fn schema_files(&self) -> impl Iterator<Item = &str> {
        self.assertions
            .iter()
            .filter_map(|assertion| Some(assertion.schema_file.as_ref()?.normal()))
    }
}

impl Task2 {
    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.criteria
            .iter()
            .filter_map(|criterion| match criterion {
                Criterion::Run(run) => Some(run),
                _ => None,
            })
    }

    pub fn changes(&self) -> impl Iterator<Item = &Changes> {
        self.criteria
            .iter()
            .filter_map(|criterion| match criterion {
                Criterion::Changes(changes) => Some(changes),
                _ => None,
            })
    }

    pub fn approvals(&self) -> impl Iterator<Item = &Approval> {
        self.criteria
            .iter()
            .filter_map(|criterion| match criterion {
                Criterion::Approval(approval) => Some(approval),
                _ => None,
            })
    }

    pub fn schema_files(&self) -> Vec<&str> {
        let mut paths = Vec::new();
        for criterion in &self.criteria {
            if let Criterion::Data(data) = criterion {
                paths.extend(data.schema_files());
            }
        }
        paths
    }
}
