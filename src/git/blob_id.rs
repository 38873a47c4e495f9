//! Computes the id that git gives a file, from its content as that is read.

use gix::ObjectId;
use gix::hash::Kind as HashKind;
use gix::objs::Kind;
use sha2::Digest;

use crate::os::fs::Content;

pub struct BlobHasher {
    kind: HashKind,
    /// It is None until the content begins.
    hasher: Option<Hasher>,
}

enum Hasher {
    /// Git's own SHA-1 also looks for the traces of a collision attack, which takes a third longer.
    /// Git stores neither half of such a pair, so no blob of a base has a twin to find.
    Sha1(sha1::Sha1),
    Sha256(sha2::Sha256),
}

impl BlobHasher {
    pub fn new(kind: HashKind) -> Self {
        Self { kind, hasher: None }
    }

    pub fn take(&mut self, content: &Content<'_>) {
        match (content, &mut self.hasher) {
            (Content::Begins { size }, hasher) => {
                let header = gix::objs::encode::loose_header(Kind::Blob, *size);
                *hasher = Some(match self.kind {
                    HashKind::Sha1 => Hasher::Sha1(Digest::new_with_prefix(header)),
                    _ => Hasher::Sha256(Digest::new_with_prefix(header)),
                });
            }
            (Content::Chunk(bytes), Some(Hasher::Sha1(hasher))) => hasher.update(bytes),
            (Content::Chunk(bytes), Some(Hasher::Sha256(hasher))) => hasher.update(bytes),
            (Content::Chunk(_), None) => {}
        }
    }

    /// Returns None for an entry that has no content.
    pub fn finish(self) -> Option<ObjectId> {
        Some(match self.hasher? {
            Hasher::Sha1(hasher) => ObjectId::Sha1(hasher.finalize().into()),
            Hasher::Sha256(hasher) => ObjectId::Sha256(hasher.finalize().into()),
        })
    }
}
