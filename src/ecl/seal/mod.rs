//! Writes the envelope for a payload.

mod draft;
mod message;
mod place;
mod prepared;
mod sealer;
mod sender;
mod signature;
mod warnings;

pub use draft::{
    DEFAULT_ECL_VERSION, DEFAULT_PAYLOAD_VERSION, DEFAULT_PERFORMATIVE, DEFAULT_TIER,
    EnvelopeDraft, Parent,
};
pub use message::Message;
pub use prepared::PreparedEnvelope;
pub use sealer::Sealer;
pub use sender::{Sealed, Sender};
