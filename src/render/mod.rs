//! The one renderer: from faults to text, in every format. It escapes all that it is given, and prints
//! nothing. Also compiled into the build script.

mod changes;
mod diagnostic;
mod github;
mod markdown;
pub mod sentence;
mod table;

pub use changes::Changes;
pub use diagnostic::{Diagnostic, Level};
pub use table::{Mark, Row, Table, findings, rows};
