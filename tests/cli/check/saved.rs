//! A task and its evidence as people really save them.

use serde_json::json;

use crate::support::Project;

const TASK: &str = "\
schemaVersion: 2
taskId: t
description: |
  Café
  au lait
criteria:
  - {id: x, type: tests, path: junit.xml, mustPass: [café]}
  - {id: j, type: data, path: a.json, assertions: [{pointer: /name, equals: Café}]}
  - {id: l, type: data, path: a.jsonl, assertions: [{pointer: /0/clé, atLeast: 1}]}
  - {id: y, type: data, path: a.yaml, assertions: [{schema: {properties: {name: {const: Café}}}}]}
  - {id: m, type: file, path: a.md, sections: [Résumé], match: ['^Café$']}
  - {id: p, type: file, path: été/a}
";

const FILES: [(&str, &str); 6] = [
    ("handoff.yaml", TASK),
    (
        "junit.xml",
        "<?xml version=\"1.0\"?>\n<testsuite>\n<testcase name=\"café\"/>\n</testsuite>\n",
    ),
    ("a.json", "{\n  \"name\": \"Café\"\n}\n"),
    ("a.jsonl", "{\"clé\": 1}\n{\"clé\": 0}\n"),
    ("a.yaml", "# One\nname: Café\n"),
    ("a.md", "# Résumé\n\nCafé\n"),
];

const ACCENTS: &str = "encoded in another way (Unicode NFC and NFD)";

fn finished_work() -> Project {
    let project = Project::new();
    project.write("été/a", "a");
    for (name, text) in FILES {
        project.write(name, text);
    }
    project
}

fn decomposed(text: &str) -> String {
    text.replace('é', "e\u{301}")
}

#[test]
fn a_byte_order_mark_and_line_ends_change_nothing() {
    let changes: [fn(&str) -> String; 3] = [
        |text| format!("\u{feff}{text}"),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")),
        |text| text.trim_end().into(),
    ];
    for change in changes {
        let project = finished_work();
        for (name, text) in FILES {
            project.write(name, change(text));
        }
        project.sh("handoff check").exits(0).says("6 of 6");
    }
}

#[test]
fn another_encoding_is_named() {
    for (name, text) in FILES {
        let project = finished_work();
        for bytes in crate::saved::in_other_encodings(text) {
            project
                .write(name, bytes)
                .sh("handoff check")
                .exits(if name == "handoff.yaml" { 2 } else { 1 })
                .says(name)
                .says("save it as UTF-8");
        }
    }
}

#[test]
fn accents_in_another_form_are_named_as_the_cause() {
    for (name, text) in &FILES[1..] {
        let project = finished_work();
        project
            .write(name, decomposed(text))
            .sh("handoff check")
            .exits(1)
            .says("1 of 6")
            .says(ACCENTS);
        project
            .write(name, text.replace("afé", "afè").replace("clé", "clè"))
            .sh("handoff check")
            .exits(1)
            .never_says(ACCENTS);
    }

    // macOS takes both forms of a name for the same file.
    let failures = if cfg!(target_os = "macos") { 5 } else { 6 };
    let project = finished_work();
    project.write("handoff.yaml", decomposed(TASK));
    let ran = project.sh("handoff check").exits(1);
    assert_eq!(ran.out.matches(ACCENTS).count(), failures, "{}", ran.out);
}

#[test]
fn a_forbidden_word_is_found_in_either_form() {
    let composed = "à vérifier";
    let apart = "a\u{300} ve\u{301}rifier";
    for (forbidden, text) in [(composed, apart), (apart, composed)] {
        let project = Project::with_criteria(
            json!([{ "id": "f", "type": "file", "path": "a.md", "forbid": [forbidden] }]),
        );
        project
            .write("a.md", format!("{text}e\u{301}\nné\n{text}\n"))
            .sh("handoff check")
            .exits(1)
            .says("a.md:1: has")
            .says("a.md:3: has");
    }

    // A plain letter is not found inside an accented one.
    for forbidden in ["cafe", "ß|cafe", "à|cafe"] {
        Project::with_criteria(
            json!([{ "id": "f", "type": "file", "path": "a.md", "forbid": [forbidden] }]),
        )
        .write("a.md", "café")
        .after("handoff check");
    }
}

fn file_with(field: &str, expression: &str, text: &str) -> Project {
    let project = Project::with_criteria(
        json!([{ "id": "f", "type": "file", "path": "a.md", field: [expression] }]),
    );
    project.write("a.md", text);
    project
}

#[test]
fn forbidden_text_is_found_however_it_was_saved() {
    for (forbidden, text) in [
        ("v[e\u{301}e\u{300}]rifier", "\nvérifier"),
        (r"v\u00e9rifier", "\nve\u{301}rifier"),
        ("v.rifier", "\nve\u{301}rifier"),
        ("à ve\u{301}rifier", "\nà vérifier"),
        ("é", "e\u{301}\né"),
        (r"Status:\nfailed", "\r\nStatus:\r\nfailed\r\n"),
        ("^TODO", "a\n\u{feff}TODO"),
        // These are about how it was saved.
        (r"\r", "\na\r\n"),
        (r"\x0d", "\na\r\n"),
        (r"\u0301", "\ne\u{301}"),
    ] {
        file_with("forbid", forbidden, text)
            .sh("handoff check")
            .exits(1)
            .says("a.md:2: has");
    }
    file_with("forbid", r"[^\r]\n", "a\r\n").after("handoff check");
}

#[test]
fn a_missed_match_blames_the_saving_only_if_that_is_the_cause() {
    file_with("match", r"Status:\nok", "Status:\r\nok\r\n")
        .sh("handoff check")
        .exits(1)
        .says("has CRLF; save it with LF");
    for text in ["Re\u{301}sume\u{301}: failed", "Résumé: failed\r\n"] {
        file_with("match", "Résumé: passed", text)
            .sh("handoff check")
            .exits(1)
            .says("add what the task requires");
    }
}

#[test]
fn json_lines_that_were_joined_may_each_have_a_byte_order_mark() {
    finished_work()
        .write("a.jsonl", "\u{feff}{\"clé\": 1}\n\u{feff}{}\n\u{feff}")
        .after("handoff check");
}

#[test]
fn a_test_in_another_form_is_named_among_nearer_ones() {
    let names = ["été1", "été2", "été3", &decomposed("été")];
    let cases = names.map(|name| format!("<testcase name=\"{name}\"/>"));
    Project::with_criteria(
        json!([{ "id": "x", "type": "tests", "path": "a.xml", "mustPass": ["été"] }]),
    )
    .write(
        "a.xml",
        format!("<testsuite>{}</testsuite>", cases.concat()),
    )
    .sh("handoff check")
    .exits(1)
    .says(ACCENTS);
}

/// Returns a started project with a file in `folder`, and one in `src`.
fn started(criterion: &serde_json::Value, folder: &str) -> Project {
    let project = Project::with_criteria(json!([criterion]));
    project
        .write(&format!("{folder}/a"), "1")
        .write("src/a", "1")
        .after("handoff start");
    project
}

#[test]
fn a_name_in_another_form_escapes_no_watch() {
    let apart = decomposed("été");
    for (in_task, folder) in [("été", apart.as_str()), (&apart, "été")] {
        let patterns = [format!("/{{src,{in_task}}}/"), "[à-é]".into()];
        let file = format!("{folder}/a");
        for criterion in [
            json!({ "id": "c", "type": "changes", "deny": patterns }),
            json!({ "id": "c", "type": "changes", "keep": [format!("/{in_task}/")] }),
        ] {
            let project = started(&criterion, folder);
            project.after("handoff check").write(&file, "2");
            assert_eq!(project.findings(), [format!("change_not_allowed {file}")]);
        }

        let run = json!({ "id": "c", "type": "run", "command": ["true"], "inputs": [patterns[0]] });
        started(&run, folder)
            .after("handoff run -- true && handoff check")
            .write(&file, "2")
            .sh("handoff check")
            .exits(1)
            .says(&file);
    }
}

#[test]
fn a_name_in_another_form_is_not_allowed_or_required_and_the_finding_says_why() {
    let apart = decomposed("été");
    for field in ["allow", "require"] {
        let criterion = json!({ "id": "c", "type": "changes", field: ["/été/"] });
        let project = started(&criterion, &apart);
        let check = |file: &str| project.write(file, "2").sh("handoff check").exits(1);
        check("src/a").never_says(ACCENTS);
        check(&format!("{apart}/a")).says(ACCENTS);
    }
}
