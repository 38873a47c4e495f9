//! The formats that are read.

use std::io;

use super::model::{Collector, Flaw};
use super::output::Output;
use super::{go, jest, junit, libtest, tap};
use crate::wire::task_2::ResultsFormat;

pub struct Format {
    reader: fn(&mut Output<'_>, &mut Collector) -> Result<(), Flaw>,
    /// Under a directory, the files whose names end so are read.
    pub extension: &'static str,
    /// Whether part of it is on stderr, so that both streams must be read in their order.
    pub needs_stderr: bool,
}

impl Format {
    pub fn of(format: ResultsFormat) -> Self {
        let (reader, extension): (fn(&mut Output<'_>, &mut Collector) -> _, _) = match format {
            ResultsFormat::Junit => (junit::read, ".xml"),
            ResultsFormat::Jest => (jest::read, ".json"),
            ResultsFormat::Tap => (tap::read, ".tap"),
            ResultsFormat::Libtest => (libtest::read, ".txt"),
            ResultsFormat::Go => (go::read, ".json"),
        };
        Self {
            reader,
            extension,
            needs_stderr: format == ResultsFormat::Libtest,
        }
    }

    /// Reads the output to its end, whatever is wrong with it, since the command may still write.
    pub fn read(&self, mut output: Output<'_>, results: &mut Collector) {
        let read = (self.reader)(&mut output, results);
        let rest = io::copy(&mut output, &mut io::sink());
        if let Err(flaw) = read.and(rest.map_err(Flaw::from)) {
            results.note(flaw);
        }
    }
}
