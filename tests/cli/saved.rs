//! Files as people really save them.

use serde_json::json;

use crate::support::{ENVELOPE, Project, VERIFY};

/// UTF-16 in both byte orders, the same without a byte order mark or accents, and Latin-1.
pub fn in_other_encodings(text: &str) -> [Vec<u8>; 4] {
    let utf16 =
        |text: &str, order: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(order));
    let marked = format!("\u{feff}{text}");
    [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&text.replace('é', "e"), u16::to_le_bytes),
        Vec::from_iter(text.chars().map(|character| character as u8)),
    ]
}

#[test]
fn a_signers_file_gives_the_clean_result_or_names_its_encoding() {
    let project = Project::copy_of("tests/released/0.2.0/hand-off");
    let text = format!(
        "# Café\n{}",
        project.read("signers").replace("atlas\n", "Zoé\n")
    );
    let script = "handoff incoming --block --signers signers report.md";
    for clean in [
        format!("\u{feff}{}", project.read("signers")),
        text.replace('\n', "\r\n"),
        text.replace('é', "e\u{301}"),
        text.trim_end().into(),
    ] {
        project.write("signers", clean).after(script);
    }
    for other in in_other_encodings(&text) {
        project
            .write("signers", other)
            .sh(script)
            .refuses("save it as UTF-8");
    }
    project
        .write("signers", text.replace('\n', "\r"))
        .sh(script)
        .refuses("ends with CR alone");

    // The mark of a second file must not hide the exclusion after it.
    let joined = text.replacen("\natlas", "\n\u{feff}!atlas,*", 1);
    project
        .write("signers", joined)
        .sh(script)
        .says("another agent's key");
}

#[test]
fn each_file_gives_the_clean_result_or_names_its_encoding() {
    let evidence =
        format!("handoff task --artifact-root . --refresh task.json > /dev/null 2>&1; {VERIFY}");
    for (name, script) in [
        ("task.json", VERIFY),
        ("receipt.json", &evidence),
        (ENVELOPE, "handoff incoming --block scout-report.md"),
        (ENVELOPE, "handoff audit ."),
        (ENVELOPE, "handoff seal --refresh scout-report.md"),
        (
            "c/atlas-to-apivr.yaml",
            "handoff incoming --block --contracts c scout-report.md",
        ),
        (
            "c/atlas-to-apivr.yaml",
            "handoff validate c/atlas-to-apivr.yaml",
        ),
        ("s/a.json", "handoff schema check s"),
        ("s/a.json", "handoff schema diff s/a.json <(echo true)"),
    ] {
        let project = Project::delivery();
        project
            .sh("cp \"$CHECKOUT\"/docs/examples/hand-off/* .; cp -R \
                 \"$CHECKOUT/schemas/contracts\" c")
            .exits(0);
        project
            .put("s/a.json", &json!({ "title": "Café" }))
            .edit("task.json", &json!({ "/criteria/0/description": "Café" }));
        project
            .edit("receipt.json", &json!({ "/result/note": "Café" }))
            .edit(ENVELOPE, &json!({ "/objective": "Café" }))
            .refresh();
        let text = project.read(name)
            + if name.ends_with("yaml") {
                "notes: Café\n"
            } else {
                ""
            };

        for clean in [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('é', "e\u{301}"),
            text.trim_end().into(),
        ] {
            project.write(name, clean).sh(script).exits(0);
        }
        for other in in_other_encodings(&text) {
            assert_ne!(
                project.write(name, other).sh(script).says("UTF-8").code,
                Some(0),
                "{script}"
            );
        }
    }
}
