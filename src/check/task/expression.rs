//! The regular expressions of a task.

use std::fmt;

use regex::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetItem};

use crate::check::limits::MAX_EXPRESSION_BYTES;
use crate::check::report::{Blocked, Finding};
use crate::wire::common::CheckCode;

pub enum ExpressionError {
    Syntax(Box<regex_syntax::Error>),
    TooLarge,
}

pub fn compile(source: &str) -> Result<Regex, ExpressionError> {
    let mut builder = RegexBuilder::new(source);
    builder.multi_line(true).crlf(true);
    let compiled = builder.size_limit(MAX_EXPRESSION_BYTES).build();
    // Only the parser's own error gives the cause apart from a drawing of the expression.
    compiled.map_err(|_| match regex_syntax::parse(source) {
        Err(error) => ExpressionError::Syntax(error.into()),
        Ok(_) => ExpressionError::TooLarge,
    })
}

/// Whether the expression names the carriage return itself, and is so about line ends.
pub fn names_cr(source: &str) -> bool {
    let parsed = ast::parse::Parser::new().parse(source);
    parsed.is_ok_and(|parsed| ast::visit(&parsed, CrSearch).is_err())
}

struct CrSearch;

impl ast::Visitor for CrSearch {
    type Output = ();
    /// The search ends at the first.
    type Err = ();

    fn finish(self) -> Result<(), ()> {
        Ok(())
    }

    fn visit_pre(&mut self, part: &Ast) -> Result<(), ()> {
        match part {
            Ast::Literal(literal) if literal.c == '\r' => Err(()),
            _ => Ok(()),
        }
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), ()> {
        match item {
            ClassSetItem::Literal(literal) if literal.c == '\r' => Err(()),
            ClassSetItem::Range(range) if [range.start.c, range.end.c].contains(&'\r') => Err(()),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for ExpressionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(error) => match &**error {
                regex_syntax::Error::Parse(error) => error.kind().fmt(f),
                regex_syntax::Error::Translate(error) => error.kind().fmt(f),
                _ => f.write_str("its syntax is wrong"),
            },
            Self::TooLarge => write!(f, "it compiles to more than {MAX_EXPRESSION_BYTES} bytes"),
        }
    }
}

/// Reading the task has compiled each expression, so no check should come to this.
impl From<ExpressionError> for Blocked {
    fn from(why: ExpressionError) -> Self {
        let message = format!("an expression cannot be compiled: {why}");
        Finding::new(CheckCode::InvalidTask, message, "correct the task").into()
    }
}
