//! A task or a receipt that is ready to be printed.

/// A document that passed every check, and what its author should know about it.
pub struct Drafted {
    pub text: String,
    pub notes: Vec<String>,
}
