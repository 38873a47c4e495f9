//! How the gate was set up.

use std::path::PathBuf;

use super::store::Store;
use crate::diagnostic::{Problem, Setting};

pub struct Gate {
    pub task: Option<PathBuf>,
    pub root: Option<PathBuf>,
    /// A start record to use instead of the tree at the prompt.
    pub start: Option<PathBuf>,
    /// Whether a turn that changed nothing is checked too.
    pub always: bool,
    pub max_refusals: u32,
    /// The directory that the host was started in, if it says.
    pub host_project: Option<PathBuf>,
    /// The user's directory for programs' state. None if there is none.
    pub state_home: Option<PathBuf>,
    /// The home directory, which has the user's own settings for each host.
    pub home: Option<PathBuf>,
    /// Where `handoff` is, if that is known.
    pub program: Option<PathBuf>,
}

impl Gate {
    pub(super) fn store(&self) -> Result<Store, Problem> {
        let no_place = || {
            Problem::general("there is no place for the gate's state")
                .hint("give the absolute path of a directory for it")
                .setting(Setting::StateDirectory)
        };
        self.state_home
            .as_deref()
            .map(Store::under)
            .ok_or_else(no_place)
    }
}
