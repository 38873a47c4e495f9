//! Whether the harness knows a test by its name.

use super::attributes::name_of;
use crate::testing::syntax::outline::{Item, Outline};
use crate::testing::syntax::running::{Running, Standing};

/// Any other attribute may make a test only for another platform, or give it another name.
const PLAIN_ATTRIBUTES: &[&str] = &["test", "rstest"];

pub fn running(outline: &Outline, test: &Item) -> Running {
    let mut marks = outline.marks_of(test).into_iter();
    let is_plain = test.whole.child_of_kind("function_item").is_some()
        && marks.any(|mark| PLAIN_ATTRIBUTES.contains(&name_of(&mark.code)));
    Running {
        standing: if is_plain {
            Standing::Run
        } else {
            Standing::Unknown
        },
        ..Running::plain(outline, test)
    }
}
