//! Compares the code, the data and the settings of the tests.

use super::change::{ChangeKind, Changes};
use super::files::Versions;
use super::globs::Globs;
use super::layout::Layout;
use super::{data, snapshots, steering, syntax};

/// The lines of these files are never shown, since a report may end up in a public log.
const SECRETS: &[&str] = &[
    ".env*",
    "*.env",
    "*.{pem,key}",
    "id_{rsa,ecdsa,ed25519}",
    ".{netrc,pypirc}",
    "*{secret,credential}*.{json,yaml,yml,toml,ini,txt}",
];

/// The changes are sorted by path and line.
pub fn compare(versions: &Versions<'_>, layout: &Layout<'_>) -> Changes {
    let Changes {
        mut listed,
        new_tests,
        renamed,
    } = syntax::compare(versions, layout, snapshots::have_moved(versions, layout));
    listed.extend(data::compare(versions, layout, &renamed));
    listed.extend(steering::compare(versions, layout));
    let secrets = Globs::new(SECRETS);
    for change in listed
        .iter_mut()
        .filter(|change| secrets.covers(&change.path))
    {
        (change.lines, change.omitted_lines) = (Vec::new(), 0);
    }
    // One edit may be reached in several ways, and the one that shows both versions says most.
    listed.sort_by_cached_key(|change| {
        let is_one_sided = change.kind != ChangeKind::Edited;
        let place = (
            change.path.clone(),
            change.line,
            change.subject,
            change.name.clone(),
        );
        (
            place,
            change.kind == ChangeKind::Removed,
            is_one_sided,
            change.kind as u8,
            change.lines.len(),
        )
    });
    listed.dedup_by(|next, kept| {
        let are_both_old = (next.kind == ChangeKind::Removed) == (kept.kind == ChangeKind::Removed);
        are_both_old
            && (&next.path, next.line, next.subject, &next.name)
                == (&kept.path, kept.line, kept.subject, &kept.name)
    });
    Changes {
        listed,
        new_tests,
        renamed,
    }
}
