//! Finds the doc tests of Rust that failed in the baseline, and may pass for having been rewritten.
//! `suite` does not see that, since it takes them for comments.

use super::names::Named;
use super::subject::Subject;
use crate::os::fs::tree_path;
use crate::testing::files::Side;
use crate::testing::syntax;

/// Returns the file of a doc test that no longer fails, if that has lost or changed an example.
pub fn rewritten_in<'a>(subject: &Subject<'a>, named: &Named<'_>) -> Option<&'a str> {
    let (before, now) = (named.before.tally, named.now.tally);
    if !named.is_doc_test() || now.failed >= before.failed || named.lost() > 0 {
        return None;
    }
    let (file, _) = named.name.split_once(" -")?;
    let versions = subject.versions;
    // Its path starts at the root of its workspace.
    let path = *tree_path::upwards(subject.run().directory)
        .find_map(|root| versions.changed.get(tree_path::join(root, file).as_str()))
        .filter(|path| syntax::is_written_in(path, &syntax::RUST))?;
    let old = examples(&versions.readable_text(Side::Old, path)?);
    let new = examples(&versions.readable_text(Side::New, path)?);
    let is_kept = |example| new.binary_search(example).is_ok();
    (!old.iter().all(is_kept)).then_some(path)
}

/// Returns each fenced block of the doc comments, with its attributes and without its layout. They
/// are sorted.
fn examples(source: &str) -> Vec<String> {
    let mut all = Vec::new();
    let mut open = None::<String>;
    for line in source.lines() {
        let line = line.trim_start_matches([' ', '\t', '/', '!', '*']);
        let is_fence = line.starts_with("```") || line.starts_with("~~~");
        match &mut open {
            Some(_) if is_fence => all.extend(open.take()),
            Some(example) => example.extend(line.split_whitespace()),
            None => open = is_fence.then(|| line.trim_end().into()),
        }
    }
    all.sort();
    all
}
