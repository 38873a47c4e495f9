//! The part of an envelope that an audit keeps to check and draw its thread.

use std::time::SystemTime;

use uuid::Uuid;

use crate::ecl::party::name_at;
use crate::ecl::sidecar::Sidecar;
use crate::wire::envelope::at;

/// An envelope's place in its thread. Ids are compared as numbers, so their case does not matter.
#[derive(Debug)]
pub struct ThreadMessage {
    pub id: Uuid,
    pub thread: Option<Uuid>,
    pub parent: Option<Uuid>,
    /// Who sent what to whom, in names that are safe to print.
    pub caption: String,
    /// When the envelope's file was last written, moved or replaced.
    pub written: Option<SystemTime>,
}

impl ThreadMessage {
    /// Returns None if the envelope has no valid id.
    pub fn of(
        Sidecar {
            document, written, ..
        }: &Sidecar,
    ) -> Option<Self> {
        let uuid = |at| Uuid::try_parse(document.valid_at(at)?).ok();
        let name = |at| name_at(&document.value, at);
        let from = name(at::from::EIDOLON);
        let to = name(at::to::EIDOLON);
        Some(Self {
            id: uuid(at::MESSAGE_ID)?,
            thread: uuid(at::THREAD_ID),
            parent: uuid(at::PARENT_ID),
            caption: [
                from,
                " -> ",
                to,
                " ",
                name(at::PERFORMATIVE),
                " ",
                name(at::artifact::KIND),
            ]
            .concat(),
            written: *written,
        })
    }
}
