//! The `file` criterion.

use serde_json::{Value, json};

use crate::support::{Project, edited, sha256};

fn demanding(fields: &Value) -> Project {
    Project::with_criteria(json!([edited(
        json!({ "id": "f", "type": "file", "path": "r.md" }),
        fields
    )]))
}

#[test]
fn size_digest_and_text_are_demanded() {
    for (fields, content, reason) in [
        (json!({}), &b"\xff"[..], "completed"),
        (
            json!({}),
            b"",
            "has 0 bytes, and must have at least 1 [file_mismatch]",
        ),
        (json!({ "/minBytes": 0, "/maxBytes": 0 }), b"", "completed"),
        (
            json!({ "/maxBytes": 2 }),
            b"abc",
            "may have at most 2 [file_mismatch]",
        ),
        (
            json!({ "/sha256": sha256("abc").to_uppercase(), "/match": ["b"] }),
            b"abc",
            "completed",
        ),
        (json!({ "/sha256": sha256("abc") }), b"abd", "file_mismatch"),
        (
            json!({ "/match": ["^Status: done$", "^a$"] }),
            b"\xef\xbb\xbfa\r\nStatus: done\r\n",
            "completed",
        ),
        (
            json!({ "/match": ["a", "^b"] }),
            b"ab",
            "has no text that matches `^b` [text_mismatch]",
        ),
        (
            json!({ "/forbid": ["\\bTODO\\b"] }),
            b"TODOS\n",
            "completed",
        ),
        (
            json!({ "/forbid": ["\\bTODO\\b"] }),
            b"TODO TODO\n\nand TODO",
            "r.md:3: has text that the task forbids",
        ),
        (json!({ "/forbid": ["^$"] }), b"a\n\n\n", "r.md:3: has text"),
        (
            json!({ "/forbid": ["TODO"] }),
            b"\xff\xfeT\0O\0D\0O\0",
            "UTF-16",
        ),
        (json!({ "/forbid": ["TODO"] }), b"T\0O\0D\0O\0", "UTF-16"),
    ] {
        let project = demanding(&fields);
        project
            .write("r.md", content)
            .sh("handoff check")
            .exits(i32::from(reason != "completed"))
            .says(reason);
    }
}

#[test]
fn a_section_is_a_heading_with_content_under_it() {
    const ABSENT: &str = "has no heading";
    const EMPTY: &str = "has nothing under";
    for (name, markdown, reason) in [
        ("decision_target", "## 2. Decision target\nx", "completed"),
        (
            "Root cause",
            "### 2.1 **Root** `cause`:\r\n- x\r\n",
            "completed",
        ),
        ("Fix", "Fix\n---\n```\nx\n```", "completed"),
        ("Fix", "## Fix\n### Part\n1", "completed"),
        (
            "Fix",
            "## Fix\n## Other\nx\n## Fix\n![](chart.png)",
            "completed",
        ),
        ("Fix", "## Fix\n<!-- a --><p>x</p>", "completed"),
        ("Résumé", "# RE\u{301}SUME\u{301}\n内容", "completed"),
        ("2FA", "# 1. 2FA\nx", "completed"),
        ("2025 results", "# 2025 Results\nx", "completed"),
        ("2025 results", "# 2024 results\nx", ABSENT),
        ("FA", "# 2FA\nx", ABSENT),
        ("Fix", "# Fixes\nx\n\nFix", ABSENT),
        ("Fix", "```\n## Fix\nx\n```\n\n    ## Fix\n    x", ABSENT),
        ("Fix", "<!--\n## Fix\nx\n-->", ABSENT),
        (
            "Fix",
            "x\n## Fix\n\n## Other\nx",
            "r.md:2: has nothing under",
        ),
        ("Fix", "## Fix\n### Part\n# Other\nx", EMPTY),
        ("Fix", "## Fix\n<br>", EMPTY),
        ("Fix", "## Fix\n<div\nclass=a>&nbsp;</div>", EMPTY),
        ("Fix", "## Fix\n<img src=chart.png>", "completed"),
        (
            "Fix",
            "## Fix\n<!-- say\n\nwhat -->\n... <!-- here -->\n\n---\n1.\n```sh\n```",
            EMPTY,
        ),
    ] {
        let project = demanding(&json!({ "/sections": [name] }));
        let ran = project.write("r.md", markdown).sh("handoff check");
        assert!(
            ran.out.contains(reason) && ran.code == Some(i32::from(reason != "completed")),
            "{markdown}\n{}",
            ran.out
        );
    }
}

#[test]
fn a_forbidden_line_end_is_found_however_the_expression_spells_it() {
    let project = Project::new();
    project.write("a.txt", "one\r\ntwo\\r\r\n");
    for (expression, lines) in [
        (r"\r", 2),
        (r"\x0D", 2),
        (r"[\x{d}]", 2),
        (r"[^\r]\n", 0),
        (r"[^\x0D]\n", 0),
        (r"one\n", 1),
        // This is a backslash and a letter, so `\n` still finds CRLF.
        (r"\\r\n", 1),
    ] {
        let criterion =
            json!({ "id": "f", "type": "file", "path": "a.txt", "forbid": [expression] });
        let found = project.set_criteria(json!([criterion])).findings();
        assert_eq!(found, vec!["text_mismatch a.txt"; lines], "{expression}");
    }
}

#[test]
fn an_expression_about_line_ends_still_finds_either_form_of_an_accent() {
    let forbid = ["caf\u{e9}\\r", "caf\u{e9}\\x0D"];
    let criterion = json!({ "id": "f", "type": "file", "path": "a.txt", "forbid": forbid });
    let project = Project::with_criteria(json!([criterion]));
    project.write("a.txt", "cafe\u{301}\r\n");
    assert_eq!(project.findings(), ["text_mismatch a.txt"; 2]);
    assert!(
        project
            .write("a.txt", "cafe\u{301}\n")
            .findings()
            .is_empty()
    );
}
