//! Remembers the digests of files, so that one whose metadata has not moved need not be read again.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use foldhash::HashMap;

use super::{Sha256, Stat};

/// A file can be written again within one tick of its clock, and then keeps its times. So a digest
/// is remembered only for a file that is older than this.
const FINE_TICK: Duration = Duration::from_millis(100);
/// The same, for a time in whole seconds. FAT counts in twos.
const COARSE_TICK: Duration = Duration::from_secs(3);

const STAMP_BYTES: usize = 56;
const DIGEST_BYTES: usize = 32;

/// Each remembered file takes this much of what [`Digests::to_bytes`] returns.
pub const BYTES_PER_DIGEST: usize = STAMP_BYTES + DIGEST_BYTES;

/// A file's inode, device, size, mtime and ctime.
type Stamp = [u8; STAMP_BYTES];
type Inode = [u8; 8];

/// A stamp, followed by the digest.
type Row = [u8; BYTES_PER_DIGEST];

#[derive(Debug)]
pub struct Digests {
    /// The rows stay as they were read, since moving them would take as long as using them.
    rows: Vec<u8>,
    row_of: HashMap<Inode, usize>,
    is_used: Vec<AtomicBool>,
    learnt: Mutex<Vec<u8>>,
    /// No file is read before this.
    since: SystemTime,
}

impl Digests {
    /// Takes what [`Self::to_bytes`] gave. If that is damaged, nothing is known.
    pub fn from_bytes(mut bytes: Vec<u8>, now: SystemTime) -> Self {
        let intact_bytes = match bytes.split_last_chunk() {
            Some((rows, checksum)) if Sha256::of(rows) == Sha256::from(*checksum) => rows.len(),
            _ => 0,
        };
        bytes.truncate(intact_bytes);
        let rows = rows_in(&bytes);
        let mut row_of = HashMap::with_capacity_and_hasher(rows.len(), Default::default());
        let inodes = rows.iter().filter_map(|row| row.first_chunk().copied());
        row_of.extend(inodes.zip(0..));
        Self {
            row_of,
            is_used: Vec::from_iter(rows.iter().map(|_| AtomicBool::new(false))),
            rows: bytes,
            learnt: Mutex::default(),
            since: now,
        }
    }

    /// Returns the digests that were used or learnt, or None if none was learnt.
    pub fn to_bytes(&self) -> Option<Vec<u8>> {
        let learnt = self.learnt.lock().ok().filter(|rows| !rows.is_empty())?;
        let mut bytes = Vec::with_capacity(self.rows.len() + learnt.len() + DIGEST_BYTES);
        for (row, is_used) in rows_in(&self.rows).iter().zip(&self.is_used) {
            if is_used.load(Ordering::Relaxed) {
                bytes.extend_from_slice(row);
            }
        }
        bytes.extend_from_slice(&learnt);
        let checksum = Sha256::of(&bytes);
        bytes.extend_from_slice(checksum.as_bytes());
        Some(bytes)
    }

    pub(super) fn get(&self, file: Stat) -> Option<Sha256> {
        let stamp = stamp(file);
        let index = *self.row_of.get(stamp.first_chunk()?)?;
        let row = rows_in(&self.rows).get(index)?;
        let digest: [u8; DIGEST_BYTES] = row.strip_prefix(&stamp)?.try_into().ok()?;
        self.is_used.get(index)?.store(true, Ordering::Relaxed);
        Some(digest.into())
    }

    pub(super) fn learn(&self, file: Stat, sha256: Sha256) {
        let (_, nanoseconds) = file.ctime;
        let tick = if nanoseconds == 0 {
            COARSE_TICK
        } else {
            FINE_TICK
        };
        let age = |time: Option<SystemTime>| self.since.duration_since(time?).ok();
        let is_settled = [file.changed(), file.modified()]
            .into_iter()
            .all(|time| age(time).is_some_and(|age| age > tick));
        if is_settled && let Ok(mut learnt) = self.learnt.lock() {
            learnt.extend_from_slice(&stamp(file));
            learnt.extend_from_slice(sha256.as_bytes());
        }
    }
}

fn rows_in(bytes: &[u8]) -> &[Row] {
    let (rows, _) = bytes.as_chunks();
    rows
}

fn stamp(file: Stat) -> Stamp {
    let [device, inode] = file.identity.numbers();
    let times = [file.mtime.0, file.mtime.1, file.ctime.0, file.ctime.1].map(|part| part as u64);
    let mut stamp = [0; STAMP_BYTES];
    let (places, _) = stamp.as_chunks_mut();
    let numbers = [inode, device, file.size].into_iter().chain(times);
    for (place, number) in places.iter_mut().zip(numbers) {
        *place = number.to_le_bytes();
    }
    stamp
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::os::fs::Identity;

    const NOW: i64 = 1_000_000;

    fn file() -> Stat {
        Stat {
            mtime: (NOW - 60, 1),
            ctime: (NOW - 60, 1),
            ..Stat::of(std::fs::File::open("Cargo.toml").unwrap()).unwrap()
        }
    }

    fn now() -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(NOW as u64)
    }

    fn after_learning(file: Stat) -> Vec<u8> {
        let digests = Digests::from_bytes(Vec::new(), now());
        digests.learn(file, Sha256::of(b"a"));
        digests.to_bytes().unwrap_or_default()
    }

    #[test]
    fn a_digest_is_reused_only_while_every_number_is_the_same() {
        let file = file();
        let digests = Digests::from_bytes(after_learning(file), now());
        assert_eq!(digests.get(file), Some(Sha256::of(b"a")));
        let edits: [fn(&mut Stat); 4] = [
            |file| file.size += 1,
            |file| file.mtime.1 += 1,
            |file| file.ctime.1 += 1,
            |file| file.identity = Identity::at("build.rs".as_ref()).unwrap(),
        ];
        for edit in edits {
            let mut edited = file;
            edit(&mut edited);
            assert_eq!(digests.get(edited), None);
        }
    }

    #[test]
    fn a_file_that_may_be_written_again_within_its_tick_is_not_remembered() {
        for (time, is_remembered) in [
            ((NOW - 1, 990_000_000), false),
            ((NOW - 1, 1), true),
            ((NOW - 2, 0), false),
            ((NOW - 4, 0), true),
            ((NOW + 60, 1), false),
        ] {
            let mut file = file();
            (file.mtime, file.ctime) = (time, time);
            assert_eq!(!after_learning(file).is_empty(), is_remembered, "{time:?}");
        }
    }

    #[test]
    fn nothing_is_taken_from_damaged_bytes() {
        let intact = after_learning(file());
        for place in 0..intact.len() {
            let mut flipped = intact.clone();
            flipped[place] ^= 1;
            for damaged in [flipped, intact[..place].into()] {
                assert_eq!(Digests::from_bytes(damaged, now()).get(file()), None);
            }
        }
    }
}
