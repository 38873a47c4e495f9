//! The gate's texts. The model is given a briefing and a refusal, and the user a notice.

mod briefing;
mod findings;
mod notice;
mod refusal;

pub use briefing::Briefing;
pub use refusal::Refusal;
