//! Takes a run's results from JUnit XML.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::elements::Item;
use super::syntax::Malformed;
use super::xml::{Ending, NotWellFormed, parse, read_items};
use crate::testing::results::model::{Collector, Flaw, ResultsFault};
use crate::testing::results::output::Output;

const ROOT: &[u8] = b"<testsuite";

/// In a stream, other text may surround a report. In a file, the XML of another tool has no tests.
pub fn read(output: &mut Output<'_>, results: &mut Collector) -> Result<(), Flaw> {
    let is_stream = output.is_stream();
    let mut input = BufReader::new(
        DecodeReaderBytesBuilder::new()
            .encoding(Some(encoding_rs::UTF_8))
            .bom_override(true)
            .build(output),
    );
    let mut added = Ok(());
    let mut add = |item: Item| {
        added = added.clone().and_then(|()| match item {
            Item::Case(case) => {
                let (suite, name) = (results.suite(&case.classname)?, results.name(&case.name)?);
                results.add(&suite, name, case.outcome)
            }
            Item::BrokenSuite { name, .. } => {
                let suite = results.suite(&name)?;
                results.add_broken(&suite)
            }
            Item::UncountedPasses => {
                results.note(ResultsFault::Miscounted);
                Ok(())
            }
        });
    };
    if !is_stream {
        parse(&mut input, &mut add).map_err(flaw_of)?;
    }
    while is_stream && !input.fill_buf()?.is_empty() {
        let mut start = Vec::new();
        input
            .by_ref()
            .take(ROOT.len() as u64)
            .read_until(b'\n', &mut start)?;
        if start == ROOT || start.starts_with(b"<?xml") {
            let report = start.as_slice().chain(&mut input);
            read_items(report, Ending::WithRoot, &mut add).map_err(flaw_of)?;
        }
        if !start.ends_with(b"\n") {
            input.skip_until(b'\n')?;
        }
    }
    added
}

fn flaw_of(NotWellFormed { why, .. }: NotWellFormed) -> Flaw {
    let fault = match why {
        Malformed::CutShort
        | Malformed::NoElement
        | Malformed::Xml(quick_xml::Error::Syntax(_)) => ResultsFault::CutShort,
        Malformed::TooDeep | Malformed::TooLong => ResultsFault::TooLarge,
        _ => ResultsFault::Malformed,
    };
    Flaw::new(fault, why)
}
