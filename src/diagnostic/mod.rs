//! Faults, their wording, and every output format. It escapes everything that it is given, and
//! prints nothing.

mod changes;
mod contrast;
mod edit;
mod error;
mod fault;
mod file_error;
mod github;
mod markdown;
mod nearest;
mod plain;
pub mod pointer;
mod problem;
mod review;
pub mod sentence;
mod setting;
mod table;
pub mod text;

pub use changes::Changes;
pub use contrast::contrast;
pub use edit::{Edit, Sign};
pub use error::Error;
pub use fault::{Fault, Label, ParseError, Position, Rule};
pub use nearest::nearest_names;
pub use plain::{Diagnostic, Level};
pub use problem::{ErrorKind, Problem};
pub use review::{Allowance, Review};
pub use setting::Setting;
pub use table::{Mark, Row, Table, findings, rows};
