//! A pattern means what it does in ECMAScript, in validation and in a comparison.

use serde_json::json;

use crate::support::Project;

/// A pattern, a text that it matches, and one that it does not.
const CASES: [(&str, &str, &str); 22] = [
    (r"^\<[a-z]+\>$", "<a>", "abc"),
    (r"caf\b", "café", "cafe"),
    (r"^a\B", "ab", "aé"),
    (r"^(?!x)\d\b", "1é", "٣"),
    (r"^\${.*}$", "${a}", "$a"),
    (r"^a{,2}$", "a{,2}", "aa"),
    (r"^a{1, 2}$", "a{1, 2}", "aa"),
    (r"^(?=.)\w]}$", "a]}", "é]}"),
    (r"^[^]$", "\n", ""),
    (r"^(a|[])$", "a", "]"),
    (r"^[]a]$|^b$", "b", "a"),
    (r"^[\w-.]+$", "a-.", "a,"),
    (r"^[+-\d]$", "-", ","),
    (r"^[\b]$", "\u{8}", "b"),
    (r"^\101\8$", "A8", "A"),
    (r"^(a)\1\2$", "aa\u{2}", "aa"),
    (r"^\cJ\c1$", "\n\\c1", "\n1"),
    (r"^\é\/$", "é/", "é"),
    (r"^\uD83D\uDE00$", "😀", "😁"),
    (r"^[^\uD800-\uDFFF\n]$", "😀", "\n"),
    (r"^[\u0020-\uD900]$", "한", "\n"),
    (r"^\p{Lu}\_$", "É_", "é_"),
];

#[test]
fn validation_and_comparison_agree_with_ecmascript() {
    let project = Project::new();
    for (pattern, matching, other) in CASES {
        project.put("s.json", &json!({ "pattern": pattern }));
        project.put(
            "keys.json",
            &json!({ "patternProperties": { pattern: true }, "additionalProperties": false }),
        );
        for (text, code) in [(matching, 0), (other, 1)] {
            project
                .put("d.json", &json!(text))
                .put("o.json", &json!({ text: 1 }))
                .put("only.json", &json!({ "const": text }));
            for script in [
                "validate --schema s.json d.json",
                "validate --schema keys.json o.json",
                "schema diff only.json s.json",
            ] {
                let ran = project.sh(&format!("handoff {script}"));
                assert_eq!(
                    ran.code,
                    Some(code),
                    "{pattern} on {text:?}: {script}: {}{}",
                    ran.out,
                    ran.err
                );
            }
        }
    }
}

#[test]
fn a_message_has_the_word_boundary_as_it_was_written() {
    Project::new()
        .put("s.json", &json!({ "pattern": r"\bcat\b" }))
        .put("wider.json", &json!({ "pattern": r"\bcat" }))
        .write("d.json", "\"cats\"")
        .sh("handoff validate --schema s.json d.json; handoff schema diff wider.json s.json")
        .exits(1)
        .says(r"must match `\bcat\b`")
        .says(r#"changed from "\\bcat" to "\\bcat\\b""#);
}

#[test]
fn a_comparison_quotes_a_pattern_as_it_was_written() {
    Project::new()
        .put("old.json", &json!({ "pattern": r"^\<a}$" }))
        .put("new.json", &json!({ "pattern": r"^\<b}$" }))
        .sh("handoff schema diff old.json new.json")
        .exits(1)
        .says(r#"changed from "^\\<a}$" to "^\\<b}$""#);
}

#[test]
fn a_pattern_of_another_dialect_is_named_and_a_task_refuses_it() {
    for (pattern, text, cause, hint) in [
        (
            r"\Acat\z",
            "Acatz",
            r"has `\A`, which in ECMAScript is only the letter A",
            "write `^`",
        ),
        (
            "^[[:alpha:]]$",
            ":]",
            "has `[:alpha:]`, which in ECMAScript is only",
            "`[A-Za-z]`",
        ),
    ] {
        let schema = json!({ "pattern": pattern });
        let data = json!({ "id": "d", "type": "data", "path": "d.json", "assertions": [{ "schema": schema }] });
        let project = Project::with_criteria(json!([data]));
        project
            .put("s/a.json", &schema)
            .put("any.json", &json!({}))
            .put("d.json", &json!(text));
        project
            .sh("handoff validate --schema s/a.json d.json")
            .exits(0)
            .says(cause)
            .says(hint);
        project.sh("handoff schema check s").exits(1).says(cause);
        project.sh("handoff check").exits(2).says(cause);
        project
            .sh("handoff schema diff s/a.json any.json")
            .exits(0)
            .says(cause);
    }
}
