//! A file for each test runner: where it finds tests, and which files and keys steer it.

mod cargo;
mod follow;
mod go;
mod jest;
mod make;
mod mocha;
mod node;
mod npm;
mod project;
mod pytest;
mod runner;
mod table;
mod vitest;
mod watch;

pub use cargo::CARGO;
pub use follow::{Followed, Follower};
pub use go::GO;
pub use node::NODE;
pub use project::{Project, Search};
pub use pytest::PYTEST;
pub use runner::{Cache, Runner};
pub use table::{RUNNERS, foreign_directories, settings_patterns, steering_patterns};
pub use watch::{EditedKey, Named, Reading, Watch};
