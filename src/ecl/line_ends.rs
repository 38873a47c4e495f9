//! Converts a file's line ends while streaming it, to see whether git's conversion explains a
//! mismatch. The loops have no branches, so a file full of short lines is no slower than any other.

use crate::os::fs::{Error, OpenFile};

/// A change of all line ends to one kind.
#[derive(Clone, Copy)]
pub struct Conversion {
    to_crlf: bool,
    /// The file's size afterwards.
    pub size: u64,
}

/// Returns the conversions that would change the file.
pub fn conversions(file: &OpenFile) -> Result<Vec<Conversion>, Error> {
    let (mut all_ends, mut crlf_ends, mut last) = (0, 0, 0);
    file.stream(|chunk| {
        // Narrow sums without branches let the compiler take many bytes at a time.
        let in_chunk: u32 = chunk.iter().map(|byte| u32::from(*byte == b'\n')).sum();
        let pairs = chunk.iter().zip(chunk.get(1..).unwrap_or_default());
        let after_cr: u32 = pairs
            .map(|(byte, next)| u32::from((*byte == b'\r') & (*next == b'\n')))
            .sum();
        all_ends += u64::from(in_chunk);
        crlf_ends += u64::from(after_cr) + u64::from(last == b'\r' && chunk.starts_with(b"\n"));
        last = chunk.last().copied().unwrap_or(last);
    })?;
    let size = file.stat().size;
    let to_lf = Conversion {
        to_crlf: false,
        size: size - crlf_ends,
    };
    let to_crlf = Conversion {
        to_crlf: true,
        size: size + (all_ends - crlf_ends),
    };
    Ok([to_lf, to_crlf]
        .into_iter()
        .filter(|conversion| conversion.size != size)
        .collect())
}

impl Conversion {
    /// Passes the converted file to `sink`.
    pub fn stream(self, file: &OpenFile, mut sink: impl FnMut(&[u8])) -> Result<(), Error> {
        let mut converted = Vec::new();
        let mut last = 0;
        file.stream(|chunk| {
            converted.resize(2 * chunk.len(), 0);
            let mut length = 0;
            // A CR is held back until the next byte shows whether it ends a line. Both bytes are
            // always stored, and `length` moves past those to keep: a branch would be
            // slow on short lines.
            for &byte in chunk {
                let needs_cr = if byte == b'\n' {
                    self.to_crlf
                } else {
                    last == b'\r'
                };
                converted[length] = b'\r';
                length += usize::from(needs_cr);
                converted[length] = byte;
                length += usize::from(byte != b'\r');
                last = byte;
            }
            sink(&converted[..length]);
        })?;
        if last == b'\r' {
            sink(b"\r");
        }
        Ok(())
    }
}
