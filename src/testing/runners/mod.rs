//! A file for each test runner: where it finds tests, and which files and keys steer it.

mod cargo;
pub mod cargo_targets;
mod follow;
mod go;
mod jest;
pub mod make;
mod mocha;
mod node;
pub mod npm;
mod project;
mod pytest;
mod reach;
mod runner;
mod table;
mod vitest;
mod watch;

pub use cargo::CARGO;
pub use follow::{Followed, Follower};
pub use go::module_of;
pub use node::NODE;
pub use project::{Project, Search, program_name};
pub use pytest::PYTEST;
pub use reach::Reach;
pub use runner::{Cache, Runner};
pub use table::{RUNNERS, foreign_directories, settings_patterns, steering_patterns};
pub use watch::{EditedKey, Named, Reading, Watch};
