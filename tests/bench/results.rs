//! Times a run that reads results beside one that does not, and weighs a run of a million tests.

use std::fs;

use serde_json::json;

use super::{binary, median, mib, time, words};

const MOST_RATIO: f64 = 1.02;
const MOST_MIB: f64 = 512.0;

/// This is several times what pytest or mocha gets through on a real project.
const TESTS_IN_A_SECOND: usize = 2000;

const FORMATS: [&str; 5] = ["junit", "jest", "tap", "libtest", "go"];

/// What a runner writes of so many tests that passed, a hundred to each suite.
fn output(format: &str, tests: usize) -> String {
    let suites = |around: &dyn Fn(usize, String) -> String,
                  test: &dyn Fn(usize, String) -> String| {
        let name = |number| format!("test_totals_are_rounded_to_whole_cents_{number}");
        let of_suite = |suite: usize| {
            (suite * 100..(suite + 1) * 100)
                .map(|number| test(number, name(number)))
                .collect()
        };
        String::from_iter((0..tests / 100).map(|suite| around(suite, of_suite(suite))))
    };
    let event = |suite: usize, rest: &str| {
        format!("{{\"Package\":\"example.com/shop/p{suite}\",{rest}}}\n")
    };
    match format {
        "junit" => {
            let case = |number: usize, name| {
                format!(
                    "<testcase classname=\"tests.test_shop_{}\" name=\"{name}\" time=\"0.001\"/>",
                    number / 100
                )
            };
            format!(
                "<testsuite tests=\"{tests}\">{}</testsuite>",
                suites(&|_, cases| cases, &case)
            )
        }
        "jest" => {
            let files = suites(
                &|suite, tests| {
                    format!(
                        ",{{\"name\":\"test/shop{suite}.test.js\",\"assertionResults\":[{}]}}",
                        &tests[1..]
                    )
                },
                &|_, name| {
                    format!(
                        ",{}",
                        json!({ "ancestorTitles": ["cart"], "title": name, "status": "passed" })
                    )
                },
            );
            format!("{{\"testResults\":[{}]}}", &files[1..])
        }
        "tap" => {
            suites(&|_, points| points, &|number, name| {
                format!("ok {} - {name}\n", number + 1)
            }) + &format!("1..{tests}\n")
        }
        "libtest" => suites(
            &|suite, lines| {
                format!(
                    "     Running tests/shop{suite}.rs (shop)\nrunning 100 tests\n{lines}test result: ok. 100 passed; 0 failed; 0 ignored\n"
                )
            },
            &|_, name| format!("test {name} ... ok\n"),
        ),
        _ => suites(
            &|suite, events| events + &event(suite, "\"Action\":\"pass\""),
            &|number, name| {
                let actions = ["run", "pass"]
                    .map(|action| format!("\"Action\":\"{action}\",\"Test\":\"{name}\""));
                actions.map(|rest| event(number / 100, &rest)).concat()
            },
        ),
    }
}

/// Makes a project in the working directory, and returns the lines for its two runs. The command
/// prints all its results at its end, so no reading is hidden in the wait.
fn prepare(format: &str, tests: usize, seconds: u8) -> [Vec<String>; 2] {
    fs::write("stdin", "").unwrap();
    fs::write("results.log", output(format, tests)).unwrap();
    fs::write("runner", format!("sleep {seconds}; cat results.log")).unwrap();
    let criteria = json!([
        { "id": "read", "type": "run", "command": ["sh", "runner"], "results": { "format": format } },
        { "id": "plain", "type": "run", "command": ["sh", "./runner"] },
    ]);
    let task = json!({ "schemaVersion": 2, "taskId": "t", "criteria": criteria, "ignore": ["*.log", "/kib"] });
    fs::write("handoff.yaml", task.to_string()).unwrap();
    ["run -- sh runner", "run -- sh ./runner"].map(handoff)
}

fn handoff(arguments: &str) -> Vec<String> {
    [vec![binary()], words(arguments)].concat()
}

/// Whether every format meets both targets.
pub fn measure(rounds: usize) -> bool {
    let mut met = true;
    for format in FORMATS {
        let folder = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&folder).unwrap();
        let [read, plain] = prepare(format, TESTS_IN_A_SECOND, 1);
        let ratio = median((0..rounds).map(|_| time(&read) / time(&plain)));

        // The second run and the check each have a baseline of the same size.
        let [read, plain] = prepare(format, 1_000_000, 0);
        let first = mib(read.clone(), 0);
        let start = mib(handoff("start"), 0);
        fs::write("source", "").unwrap();
        time(&plain);
        let recorded = first.max(start).max(mib(read, 0));
        let (checked, ms) = (mib(handoff("check"), 0), time(&handoff("check")));
        println!(
            "{format:<7} results: {ratio:.3}x (at most {MOST_RATIO}); a million recorded in {recorded:.0} MiB, \
             and checked in {checked:.0} MiB (at most {MOST_MIB}) and {ms:.0} ms"
        );
        met &= ratio <= MOST_RATIO && recorded.max(checked) <= MOST_MIB;
    }
    met
}
