//! Makes random suites as tokens, and prints them in random layouts.

use std::collections::BTreeMap;

use fastrand::Rng;

/// In a template, tokens are apart, and `N` is a number that no other token has. `~` is a place for
/// a line end, `,?` for a comma that makes no difference, and `'S'` a string in any quotes. `>` and
/// `<` by themselves on a line indent and outdent.
pub struct Dialect {
    /// `%` stands for the number of the file.
    pub path: &'static str,
    head: &'static str,
    tail: &'static str,
    /// `%` stands for the number of the test.
    opening: &'static str,
    closing: &'static str,
    statements: &'static [&'static str],
    comment: &'static str,
    quotes: &'static [&'static str],
}

pub const DIALECTS: &[Dialect] = &[
    Dialect {
        path: "tests/test_%.py",
        head: "import pytest\nfrom shop import total\n",
        tail: "",
        opening: "def test_%():",
        closing: "",
        statements: &[
            "assert total ( ~ N , ~ N ,? ~ ) == N",
            "cart = Cart ( ~ name = 'S' , items = [ N , ~ - N ,? ] )",
            "assert not cart . rows [ N : ] and 'S' in cart . name",
            "with pytest . raises ( ValueError ) :\n>\ntotal ( { ~ 'S' : N ,? } )\n<",
            "for row in ( N , N ) :\n>\nassert total ( row ) >= N * N\n<",
            "if total ( N ) is None :\n>\npytest . fail ( 'S' )\n<",
        ],
        comment: "# a remark",
        quotes: &["'", "\"", "'''"],
    },
    Dialect {
        path: "src/%.test.ts",
        head: "import { total } from './shop'\ndescribe('shop', () => {\n",
        tail: "})\n",
        opening: "it('case %', async () => {",
        closing: "});",
        statements: &[
            "expect ( ~ total ( N , N ,? ) ) ~ . not . toBe ( ~ N ,? ~ ) ;",
            "cart = new Cart ( { ~ name : 'S' , items : [ N , - N ,? ] ,? } ) ;",
            "await expect ( load ( 'S' ) ) . rejects . toThrow ( /bad/ ) ;",
            "for ( const row of [ N , N ] ) {\n>\nassert ( ! total ( row ) || row === N ) ;\n<\n}",
        ],
        comment: "// a remark",
        quotes: &["'", "\"", "`"],
    },
    Dialect {
        path: "shop/n%_test.go",
        head: "package shop\n\nimport \"testing\"\n",
        tail: "",
        opening: "func Test%(t *testing.T) {",
        closing: "}",
        statements: &[
            "if total ( ~ N , ~ N ,? ) != N {\n>\nt . Errorf ( 'S' )\n<\n}",
            "cart = & Cart { ~ Name : 'S' , Items : [ ] int { N , - N ,? } ,? }",
            "t . Run ( 'S' , func ( t * testing . T ) {\n>\nassert . Equal ( t , N , total ( N ) )\n<\n} )",
        ],
        comment: "// a remark",
        quotes: &["\"", "`"],
    },
    Dialect {
        path: "tests/n%.rs",
        head: "use shop::total;\n#[cfg(test)]\nmod tests {\nuse super::*;\n",
        tail: "}\n",
        opening: "#[test]\nfn case_%() {",
        closing: "}",
        statements: &[
            "assert_eq ! ( ~ total ( N , ~ N ,? ) , ~ N ,? ~ ) ;",
            "let cart = Cart { ~ name : 'S' , items : vec ! [ N , - N ,? ] ,? } ;",
            "assert ! ( ! cart ~ . rows ( N .. ) ~ . contains ( & 'S' ,? ) ) ;",
            "for row in [ N , N ] {\n>\nassert ! ( total ( row ) >= N * N ) ;\n<\n}",
        ],
        comment: "/* a remark */",
        quotes: &["\""],
    },
];

#[derive(Clone)]
pub struct Test {
    pub number: usize,
    pub file: usize,
    /// Each line of its body, as tokens.
    pub lines: Vec<Vec<String>>,
}

impl Dialect {
    pub fn suite(&self, random: &mut Rng) -> Vec<Test> {
        let mut count = 100;
        let mut fill = |token: &str| {
            count += 1;
            match token {
                "N" => count.to_string(),
                "'S'" => format!("'text{count}'"),
                token => token.into(),
            }
        };
        let mut test = |number| {
            let statements = Vec::from_iter(
                (0..random.usize(1..3)).map(|_| *random.choice(self.statements).unwrap()),
            );
            let lines = statements.iter().flat_map(|statement| statement.lines());
            Test {
                number,
                file: number % 2,
                lines: lines
                    .map(|line| line.split(' ').map(&mut fill).collect())
                    .collect(),
            }
        };
        (0..4).map(&mut test).collect()
    }

    pub fn print(&self, tests: &[Test], random: &mut Rng) -> BTreeMap<String, String> {
        let mut files = BTreeMap::<String, String>::new();
        for test in tests {
            let file = files.entry(self.path.replace('%', &test.file.to_string()));
            *file.or_insert_with(|| self.head.into()) += &self.print_test(test, random);
        }
        for text in files.values_mut() {
            *text += self.tail;
            if random.bool() {
                *text = text.replace('\n', "\r\n");
            }
        }
        files
    }

    fn print_test(&self, test: &Test, random: &mut Rng) -> String {
        let step = *random.choice(&["  ", "    ", "\t"]).unwrap();
        let mut text = self.opening.replace('%', &test.number.to_string()) + "\n";
        let mut depth = 1;
        for line in &test.lines {
            match line.concat().as_str() {
                ">" => depth += 1,
                "<" => depth -= 1,
                _ => {
                    text += &step.repeat(depth);
                    let tokens =
                        Vec::from_iter(line.iter().map(|token| self.print_token(token, random)));
                    text += tokens.join(" ").trim_start_matches(' ');
                    text += &[String::new(), format!("  {}", self.comment), "\n".into()]
                        [random.usize(..3)];
                    text += "\n";
                }
            }
        }
        text + self.closing + "\n"
    }

    fn print_token(&self, token: &str, random: &mut Rng) -> String {
        match token {
            "~" => ["", "\n      ", &format!("{}\n", self.comment)][random.usize(..3)].into(),
            ",?" => ["", ","][random.usize(..2)].into(),
            token => token.replace('\'', random.choice(self.quotes).unwrap()),
        }
    }
}
