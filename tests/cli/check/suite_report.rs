//! How the changes to tests are shown.

use serde_json::json;

use super::CHECK;
use super::suite::{WEAKEN, project, started};

#[test]
fn people_get_each_file_with_its_tests_and_the_lines_that_differ() {
    let project = project(json!({}));
    let test = |call: &str, rest: &str| {
        format!("def test_other():\n    cart = {call}\n    assert cart{rest}\n")
    };
    project.write(
        "tests/test_cart.py",
        test("Cart(1, 2)", ".total() == 3") + "def test_gone(): g.works()\n",
    );
    project.after("handoff start").after(WEAKEN);
    project.write(
        "tests/test_cart.py",
        test("Cart(\n        1,\n        2,  # Wrapped.\n    )", "") + "    # Enough.\n",
    );
    let shown = "\
REVIEW suite  2 tests changed, 1 test removed
         tests/test_cart.py
           line 1: `test_other` was changed [test_changed]
             - assert cart.total() == 3
             + assert cart
           line 4: `test_gone` was removed [test_removed]
         tests/test_shop.py
           line 1: `test_sum` was changed [test_changed]
             - assert total(2, 3) == 5
             + assert total(2, 3) == 6
         help: undo what the work does not need; whoever set the task must review the rest
pending: 1 of 1 criterion waiting for somebody else
";
    assert_eq!(project.sh("handoff check").exits(3).out, shown);
}

#[test]
fn tests_that_changed_alike_are_listed_and_one_that_differs_is_not_lost_among_them() {
    let project = project(json!({}));
    let tests = |call: &str| {
        String::from_iter(
            (0..120).map(|n| format!("def test_{n}():\n    assert {call}({n}) == {n}\n")),
        )
    };
    project
        .write("test_many.py", tests("old"))
        .after("handoff start");
    project.write(
        "test_many.py",
        tests("new").replace("(99) == 99", "(99) == 0"),
    );
    let ran = project
        .sh("handoff check")
        .says("120 tests changed")
        .says("116 more with the same edit as `test_0` (line 1)")
        .says("`test_119` (line 239)")
        .says("+ assert new(99) == 0");
    assert!(ran.out.lines().count() < 60, "{}", ran.out);
    let row = &project.sh(CHECK).json()["criteria"][0];
    assert_eq!(
        (row["findings"].as_array().unwrap().len(), &row["omitted"]),
        (50, &json!(70))
    );
}

#[test]
fn brackets_that_alter_the_meaning_are_shown_beside_another_edit() {
    let project = project(json!({}));
    project
        .write(
            "test_a.py",
            "def test_a():\n    assert a == 1, 'why'\n    b()\n    c(1)\n",
        )
        .after("handoff start");
    project.write(
        "test_a.py",
        "def test_a():\n    assert (a == 1, 'why')\n    b()\n    c(2)\n",
    );
    project
        .sh("handoff check")
        .says("+ assert (a == 1, 'why')")
        .says("+ c(2)")
        .never_says("b()");
}

#[test]
fn edits_of_white_space_are_not_taken_for_alike() {
    let project = project(json!({}));
    let tests =
        |space: &str| {
            String::from_iter((0..5).map(|n| {
                format!("def test_{n}():\n    if slow:\n        a()\n{space}    b({n})\n")
            }))
        };
    project
        .write("test_a.py", tests(""))
        .after("handoff start")
        .write("test_a.py", tests("    "));
    project
        .sh("handoff check")
        .says("+     b(4)")
        .never_says("same edit");
}

#[test]
fn the_lines_of_a_file_of_secrets_are_not_shown() {
    let project = project(json!({}));
    project.after("echo PW=old-secret | tee tests/.env tests/a.pem; handoff start; echo PW=new-secret | tee tests/.env tests/a.pem");
    project
        .sh("handoff check")
        .exits(3)
        .says("tests/.env")
        .says("tests/a.pem")
        .never_says("secret");
}

#[test]
fn a_long_edit_shows_what_was_replaced_before_what_was_added() {
    let project = project(json!({}));
    let long = "x".repeat(500);
    project
        .write(
            "test_long.py",
            format!("def test_a():\n    b()\n    assert f('{long}') == 5\n"),
        )
        .after("handoff start");
    project.write(
        "test_long.py",
        format!(
            "def test_a():\n{}    b()\n    assert f('{long}') == 6\n",
            "    a()\n".repeat(40)
        ),
    );
    project
        .sh("handoff check")
        .says("xx') == 5")
        .says("xx') == 6")
        .says("and 30 more lines");
}

#[test]
fn github_gets_a_warning_on_the_line_and_markdown_a_diff() {
    let project = started();
    project.after(WEAKEN).sh("handoff check --format github").exits(3).says(
        "::warning file=tests/test_shop.py,line=1,title=test_changed::suite: tests/test_shop.py: \
         `test_sum` was changed [test_changed]%0A  - assert total(2, 3) == 5%0A  + assert total(2, 3) == 6",
    );
    project
        .sh("handoff check --format markdown")
        .says("<code>tests/test\\_shop.py</code>")
        .says("\n- assert total(2, 3) == 5\n+ assert total(2, 3) == 6\n</pre>");
}

#[test]
fn names_and_lines_stay_text_in_every_format() {
    let project = project(json!({}));
    let hostile = "\u{1b}[2J\u{202e}</pre><img src=x> ##[error] [a](b)\n::error::x";
    let test = |value: u8| format!("it(`{hostile}`, () => {{ check(`{hostile} {value}`) }})\n");
    project
        .write("::a\n.test.js", test(1))
        .after("handoff start")
        .write("::a\n.test.js", test(2));
    for format in ["human", "json", "github", "markdown"] {
        let ran = project
            .sh(&format!("handoff check --format {format}"))
            .exits(3)
            .never_says("\u{1b}")
            .never_says("\u{202e}")
            .never_says("##[");
        let is_command = |line: &&str| line.trim_start().starts_with("::");
        assert_eq!(
            ran.out.lines().filter(is_command).count(),
            usize::from(format == "github"),
            "{}",
            ran.out
        );
        if format == "markdown" {
            ran.never_says("<img").never_says("[a]");
        }
    }
}

#[test]
fn only_the_keys_that_steer_are_shown() {
    let project = project(json!({}));
    project
        .write("a.test.js", "it('a', () => {})")
        .write(".npmrc", "//host/:_authToken=old-secret\n");
    project.after("handoff start").write(
        ".npmrc",
        "//host/:_authToken=new-secret\nignore-scripts=true\n",
    );
    project
        .sh("handoff check")
        .exits(3)
        .says("line 2: `ignore-scripts` was added")
        .never_says("secret");
}
