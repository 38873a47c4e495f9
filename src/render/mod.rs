//! Formats faults and verdicts as text, annotations or Markdown. It escapes everything that it is
//! given, and prints nothing. It is also compiled into the build script.

mod changes;
mod diagnostic;
mod github;
mod markdown;
pub mod sentence;
mod table;

pub use changes::Changes;
pub use diagnostic::{Diagnostic, Level};
pub use table::{Mark, Row, Table, findings, rows};
