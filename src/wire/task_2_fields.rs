//! Accessors for a version 2 task that several modules need.

use std::collections::BTreeSet;

use super::common::Id;
use super::task_2::{
    Approval, Changes, Criterion, Data, File, Path, ResultsFormat, Run, Suite, Task2, Tests,
};

impl Path {
    /// Returns the path as the tree's entries have it, without a leading `./` or a trailing `/`.
    pub fn normal(&self) -> &str {
        normal(self)
    }
}

fn normal(path: &str) -> &str {
    path.strip_prefix("./")
        .unwrap_or(path)
        .trim_end_matches('/')
}

impl Criterion {
    pub fn id(&self) -> &Id {
        match self {
            Self::Changes(Changes { id, .. })
            | Self::Suite(Suite { id, .. })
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
            | Self::Suite(Suite { description, .. })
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
            Self::Changes(_) | Self::Suite(_) | Self::Approval(_) => Vec::new(),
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

    /// It is empty for the root.
    pub fn directory(&self) -> &str {
        self.directory.as_ref().map_or("", Path::normal)
    }

    pub fn results_format(&self) -> Option<ResultsFormat> {
        self.results.as_ref().map(|results| results.format)
    }

    pub fn results_path(&self) -> Option<&str> {
        Some(normal(self.results.as_ref()?.path.as_ref()?))
    }
}

impl Tests {
    /// Whether it reads the entry at `path`: the report that it names, or one in its directory.
    pub fn reads(&self, path: &str) -> bool {
        let below = path.strip_prefix(self.path.normal());
        let is_report = |below: &str| below.to_ascii_lowercase().ends_with(".xml");
        below.is_some_and(|below| below.is_empty() || below.starts_with('/') && is_report(below))
    }
}

impl Data {
    pub fn schema_files(&self) -> impl Iterator<Item = &str> {
        self.assertions
            .iter()
            .filter_map(|assertion| Some(assertion.schema_file.as_ref()?.normal()))
    }
}

/// Defines a method that lists the criteria of one type.
macro_rules! of_type {
    ($method:ident, $type:ident) => {
        pub fn $method(&self) -> impl Iterator<Item = &$type> + Clone {
            let all = self.criteria.iter();
            all.filter_map(|criterion| match criterion {
                Criterion::$type(found) => Some(found),
                _ => None,
            })
        }
    };
}

impl Task2 {
    of_type!(changes, Changes);
    of_type!(suites, Suite);
    of_type!(runs, Run);
    of_type!(tests, Tests);
    of_type!(data, Data);
    of_type!(files, File);
    of_type!(approvals, Approval);

    pub fn forbids_text_in(&self, path: &str) -> bool {
        self.files()
            .any(|file| file.forbid.is_some() && file.path.normal() == path)
    }

    pub fn follows_git(&self) -> bool {
        self.gitignore == Some(true)
    }

    /// Whether a criterion covers more than the paths that it names, so that the tree is walked.
    pub fn covers_patterns(&self) -> bool {
        self.criteria.iter().any(|criterion| match criterion {
            Criterion::Changes(_)
            | Criterion::Suite(_)
            | Criterion::Run(_)
            | Criterion::Approval(_) => true,
            Criterion::Tests(_) | Criterion::Data(_) | Criterion::File(_) => false,
        })
    }

    pub fn has_suite(&self) -> bool {
        self.suites().next().is_some()
    }

    /// Whether a criterion reads the code of the tests.
    pub fn reads_tests(&self) -> bool {
        self.has_suite() || self.runs().any(|run| run.results.is_some())
    }

    pub fn needs_start(&self) -> bool {
        self.has_suite() || self.changes().next().is_some()
    }

    pub fn schema_files(&self) -> BTreeSet<&str> {
        self.data().flat_map(Data::schema_files).collect()
    }
}
