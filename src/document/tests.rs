//! The edges of the readers, which are slow or hard to see through a command.

use super::MAX_MARKUP;
use super::sections::{self, Section};

fn section(markdown: &str) -> Option<Section> {
    sections::find(markdown, &["a".into()]).map(|found| found[0])
}

#[test]
fn markup_is_counted_up_to_its_limit() {
    // In a code block, so that there is little to parse. Its first line has four marks.
    let with = |end: &str| format!("```\n{}{end}x", "*".repeat(MAX_MARKUP - 5));
    for one_mark in ["\r\n", "- ", "a-b_"] {
        assert!(section(&with(one_mark)).is_some(), "{one_mark:?}");
    }
    for more in ["\n\n", "- - ", "***"] {
        assert!(section(&with(more)).is_none(), "{more:?}");
    }
}

#[test]
fn a_comment_that_is_left_open_ends_with_its_html_block() {
    let markdown = "<div><!--\n\n# a\n\n<p>Text</p>\n";
    assert_eq!(section(markdown), Some(Section::Filled));
}
