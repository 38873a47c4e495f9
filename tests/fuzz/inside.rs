//! The fuzz targets that need the library's private parts. Compiled into it under `cfg(fuzzing)`
//! only.

use serde_json::Value;

use crate::json::{self, Limits, Outline, Selection, Source, Syntax, pointer};
use crate::lint::{Bundle, SchemaOptions};
use crate::schema::diff::{self, Compatibility, DiffOptions};

/// Selecting, splitting and replacing at a pointer all agree with looking it up.
pub fn pointer(at: &str, bytes: &[u8]) {
    let limits = Limits::strict(1 << 20);
    let whole = json::parse(bytes, Syntax::Json, limits);
    let part = json::parse_selected(bytes, Syntax::Json, limits, &Selection::of([at]));
    assert_eq!(
        whole.as_ref().map_err(|fault| &fault.code).err(),
        part.as_ref().map_err(|fault| &fault.code).err()
    );
    let (Ok(mut whole), Ok(part)) = (whole, part) else {
        return;
    };
    assert_eq!(whole.pointer(at), part.pointer(at));

    let rebuilt =
        pointer::steps(at).fold(String::new(), |above, step| pointer::child(&above, step));
    let outline = Outline::new(bytes, Syntax::Json).expect("whatever parses has an outline");
    let edited = outline.replace(bytes, &[(rebuilt.clone(), "new".into())]);
    if let Some(value) = whole.pointer_mut(&rebuilt) {
        *value = "new".into();
    }
    assert_eq!(json::parse(&edited, Syntax::Json, limits).ok(), Some(whole));
}

/// The document never contradicts a `compatible`.
pub fn diff(old: &str, new: &str, document: &str) {
    // No file lies beside this name, so no reference can lead to one.
    let source = |text: &str| Source {
        name: "/dev/null/schema.json".into(),
        bytes: text.into(),
        syntax: Syntax::Json,
    };
    let bundle = |text| Bundle::new(source(text), "", &SchemaOptions::default());
    let (Ok(old), Ok(new)) = (bundle(old), bundle(new)) else {
        return;
    };
    let Ok(comparison) = diff::schemas(&old, &new, DiffOptions::default()) else {
        return;
    };
    let Ok(document) = source(document).parse(Limits::strict(1 << 20)) else {
        return;
    };
    let takes = |bundle: &Bundle, document: &Value| {
        let checker = bundle
            .undefined()
            .is_none()
            .then(|| bundle.checker().ok())??;
        Some(checker.faults_within_budget(document)?.is_empty())
    };
    match takes(&old, &document).zip(takes(&new, &document)) {
        Some((true, false)) => assert_ne!(
            Compatibility::of(&comparison.backward),
            Compatibility::Compatible
        ),
        Some((false, true)) => assert_ne!(
            Compatibility::of(&comparison.forward),
            Compatibility::Compatible
        ),
        _ => {}
    }
}
