//! What a runner wrote, which the worker is shown as it is read.

use std::io::{self, Read, Write};

use super::model::Flaw;
use crate::testing::limits::MAX_OUTPUT_LINE_BYTES;

const CHUNK_BYTES: usize = 64 << 10;

/// Where the worker looks. A failure to write there does not stop the reading.
pub struct Screen<'a> {
    pub out: &'a mut dyn Write,
    pub err: &'a mut dyn Write,
}

pub struct Output<'a> {
    source: &'a mut dyn Read,
    /// It is None for a file.
    screen: Option<Screen<'a>>,
    /// It is written before each read, which may wait.
    to_show: Vec<u8>,
    stream: Stream,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stream {
    Out,
    Err,
}

/// What the worker is shown of a line.
pub enum Shown {
    On(Stream),
    Instead(String),
}

/// Reads a format that is made of lines.
pub trait LineReader {
    /// The line has no end and no colours, and a very long one is cut.
    fn line(&mut self, line: &str) -> Result<Shown, Flaw>;

    /// Whether a line that begins so may be shown in another form, and so must wait for its end.
    fn may_rewrite(_beginning: &[u8]) -> bool {
        false
    }
}

impl<'a> Output<'a> {
    pub fn new(source: &'a mut dyn Read, screen: Option<Screen<'a>>) -> Self {
        Self {
            source,
            screen,
            to_show: Vec::new(),
            stream: Stream::Out,
        }
    }

    /// Whether it is a command's stream, in which other text may surround the results.
    pub fn is_stream(&self) -> bool {
        self.screen.is_some()
    }

    /// Gives each line to the reader. After a flaw the rest is only shown.
    pub fn read_lines<R: LineReader>(&mut self, reader: &mut R) -> Result<(), Flaw> {
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut line = Vec::new();
        // How much of the line has been shown.
        let mut shown = 0;
        let mut read = Ok(());
        let mut finish = |output: &mut Self, line: &[u8], shown: usize| {
            let answer = read.clone().and_then(|()| reader.line(&plain(line)));
            match answer.unwrap_or_else(|flaw| {
                read = Err(flaw);
                Shown::On(Stream::Out)
            }) {
                Shown::On(stream) => output.show(stream, &line[shown..]),
                Shown::Instead(text) => output.show(Stream::Out, text.as_bytes()),
            }
        };
        while let length @ 1.. = self.fill(&mut chunk)? {
            for piece in chunk[..length].split_inclusive(|byte| *byte == b'\n') {
                let is_cut = line.len() >= MAX_OUTPUT_LINE_BYTES;
                if is_cut {
                    self.show(self.stream, piece);
                } else {
                    line.extend_from_slice(piece);
                }
                if piece.ends_with(b"\n") {
                    finish(self, &line, shown);
                    line.clear();
                    shown = 0;
                } else if !R::may_rewrite(&line) || line.len() >= MAX_OUTPUT_LINE_BYTES {
                    self.show(self.stream, &line[shown..]);
                    shown = line.len();
                }
            }
        }
        if !line.is_empty() {
            finish(self, &line, shown);
        }
        self.flush();
        read
    }

    fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.flush();
        loop {
            match self.source.read(buffer) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                read => return read,
            }
        }
    }

    fn show(&mut self, stream: Stream, bytes: &[u8]) {
        if stream != self.stream {
            self.flush();
            self.stream = stream;
        }
        if self.screen.is_some() {
            self.to_show.extend_from_slice(bytes);
        }
    }

    fn flush(&mut self) {
        if let Some(Screen { out, err }) = &mut self.screen
            && !self.to_show.is_empty()
        {
            let writer: &mut dyn Write = match self.stream {
                Stream::Out => out,
                Stream::Err => err,
            };
            let _ = writer
                .write_all(&self.to_show)
                .and_then(|()| writer.flush());
            self.to_show.clear();
        }
    }
}

/// Shows all that is read, as it is.
impl Read for Output<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.fill(buffer)?;
        self.show(Stream::Out, &buffer[..length]);
        self.flush();
        Ok(length)
    }
}

fn plain(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let text = text.trim_start_matches('\u{feff}').trim_end();
    match text.contains('\x1b') {
        true => strip_ansi_escapes::strip_str(text),
        false => text.into(),
    }
}
