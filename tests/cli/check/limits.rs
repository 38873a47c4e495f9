//! Trees and evidence at their limits.

use serde_json::json;

use crate::support::Project;

fn exact() -> Project {
    Project::with_criteria(json!([{ "id": "c", "type": "changes", "allow": [] }]))
}

#[test]
fn a_tree_may_be_256_levels_deep_and_needs_few_descriptors() {
    let project = exact();
    let deepest = "d/".repeat(256);
    project
        .write(&format!("{deepest}a"), "1")
        .after("mkdir w{1..100}; touch w{1..100}/{a,b}");
    project.after("ulimit -n 64; handoff start; handoff check");
    // No thread can get a stack this large.
    project.after("RUST_MIN_STACK=1000000000000000 handoff check");
    assert_eq!(
        project.write(&format!("{deepest}a"), "2").findings(),
        [format!("change_not_allowed {deepest}a")]
    );
    assert_eq!(
        project.write(&format!("{deepest}d/a"), "").findings(),
        [format!("tree_too_large {deepest}d")]
    );
}

#[test]
fn evidence_past_64_mib_is_refused_at_once_unless_it_is_not_parsed() {
    let project = Project::with_criteria(json!([
        { "id": "size", "type": "file", "path": "big", "minBytes": 10_u64 << 30 },
        { "id": "text", "type": "file", "path": "big", "forbid": ["x"] },
        { "id": "data", "type": "data", "path": "big", "assertions": [{ "equals": 1 }] },
        { "id": "tests", "type": "tests", "path": "big" },
    ]));
    std::fs::File::create(project.root.join("big"))
        .unwrap()
        .set_len(10 << 30)
        .unwrap();
    assert_eq!(project.findings(), ["evidence_invalid big"; 3]);
    project
        .sh("handoff check")
        .says("ok     size")
        .says("at most 67108864 are parsed");
}

#[test]
fn only_the_asserted_parts_of_data_count_towards_its_limit() {
    let data = |id, assertion| json!({ "id": id, "type": "data", "path": "m.json", "assertions": [assertion] });
    let project = Project::with_criteria(json!([
        data("last", json!({ "pointer": "/3000000", "equals": 1 })),
        data("all", json!({ "schema": true })),
    ]));
    project.write("m.json", format!("[{}1]", "0,".repeat(3_000_000)));
    project
        .sh("handoff check")
        .exits(1)
        .says("ok     last")
        .says("more than the limit of 3000000 values");
}

#[test]
fn a_large_value_that_breaks_its_schema_is_still_told_where() {
    let schema = json!({ "items": { "anyOf": [{ "type": "string" }, { "type": "null" }] } });
    let project = Project::with_criteria(
        json!([{ "id": "d", "type": "data", "path": "m.jsonl", "assertions": [{ "schema": schema }] }]),
    );
    project.write("m.jsonl", "null\n".repeat(70_000) + &"1\n".repeat(10));
    project
        .sh("handoff check")
        .exits(1)
        .says("m.jsonl:70001: /70000: matches none");
}

#[test]
fn aliases_and_markup_cannot_multiply_a_file() {
    let project = Project::with_criteria(json!([
        { "id": "d", "type": "data", "path": "m.yaml", "assertions": [{ "schema": true }] },
        { "id": "f", "type": "file", "path": "r.md", "sections": ["a"] },
    ]));
    let wide = format!(
        "a: &a {}\nb: [{}]",
        "x".repeat(100_000),
        "*a, ".repeat(9000)
    );
    project
        .write("m.yaml", wide)
        .write("r.md", "*a".repeat(3_100_000));
    assert_eq!(
        project.findings(),
        ["evidence_invalid m.yaml", "evidence_invalid r.md"]
    );
}

#[test]
fn yaml_merges_work_but_cannot_multiply_the_memory() {
    let assertion = json!({ "pointer": "/job/retries", "equals": 2 });
    let project = Project::with_criteria(
        json!([{ "id": "d", "type": "data", "path": "m.yaml", "assertions": [assertion] }]),
    );
    assert_eq!(
        project
            .write("m.yaml", "base: &base {retries: 2}\njob:\n  <<: *base\n")
            .findings(),
        [""; 0]
    );
    let list = format!("[{}]", "a,".repeat(20_000));
    let long = format!(
        "job: {}{{a: \"\\n{}\"}}{}",
        "{<<: ".repeat(30),
        "x".repeat(5 << 20),
        "}".repeat(30)
    );
    project
        .write("m.yaml", long)
        .sh("handoff check")
        .exits(1)
        .says("values in merges");
    assert!(
        project
            .sh("handoff check --format json --task m.yaml")
            .exits(2)
            .json()["taskSha256"]
            .is_null()
    );
    for (head, nest, inner) in [
        ("", "{<<: ", list.as_str()),
        ("", "{? ", &list),
        (&format!("list: &l {list}"), "{<<: ", "*l"),
    ] {
        let text = format!(
            "{head}\njob: {}{{a: {inner}}}{}",
            nest.repeat(30),
            "}".repeat(30)
        );
        project
            .write("m.yaml", &text)
            .sh("handoff check")
            .exits(1)
            .says("values in merges");
        project
            .sh("handoff check --task m.yaml")
            .exits(2)
            .says("values in merges");
    }
}

#[test]
fn the_limit_on_asserted_values_is_for_each_criterion_of_a_shared_file() {
    let data = |id: &str| {
        let assertion = json!({ "pointer": format!("/{id}"), "schema": { "type": "array" } });
        json!({ "id": id, "type": "data", "path": "m.json", "assertions": [assertion] })
    };
    let project = Project::with_criteria(json!([data("a"), data("b")]));
    let half = format!("[{}0]", "0,".repeat(1_500_000));
    project.write("m.json", format!(r#"{{"a": {half}, "b": {half}}}"#));
    assert!(project.findings().is_empty());
}

#[test]
fn files_that_wait_for_another_criterion_need_few_descriptors() {
    let project = Project::new();
    let mut criteria = vec![json!({ "id": "t", "type": "tests", "path": "r" })];
    for n in 0..70 {
        let (report, schema) = (format!("r/{n}.xml"), format!("s/{n}.json"));
        project
            .write(&report, "<testsuite><testcase name='a'/></testsuite>")
            .write(&schema, r#"{"type": "object"}"#);
        criteria.push(json!({ "id": format!("r{n}"), "type": "file", "path": report }));
        for side in ["a", "b"] {
            let (id, path) = (format!("{side}{n}"), format!("{side}/{n}.json"));
            let assertions = json!([{ "schemaFile": schema }]);
            project.write(&path, "{}");
            criteria
                .push(json!({ "id": id, "type": "data", "path": path, "assertions": assertions }));
        }
    }
    project
        .set_criteria(criteria.into())
        .after("ulimit -n 64; handoff check");
    project.write("b/69.json", "[]");
    assert_eq!(project.findings(), ["assertion_failed b/69.json"]);
}

#[test]
fn files_that_wait_for_another_criterion_are_not_all_kept_in_memory() {
    let project = Project::new();
    let mut criteria = vec![json!({ "id": "t", "type": "tests", "path": "r" })];
    // A file of another tool is read whole, and parsed only as far as its root.
    project
        .write("r/a.xml", "<testsuite><testcase name='a'/></testsuite>")
        .write("other", format!("<other/>{}", " ".repeat(48 << 20)))
        .after("for n in {0..11}; do ln other r/$n.xml; done");
    for n in 0..12 {
        criteria
            .push(json!({ "id": format!("r{n}"), "type": "file", "path": format!("r/{n}.xml") }));
    }
    project
        .set_criteria(criteria.into())
        .after("ulimit -d 500000; handoff check");
}
