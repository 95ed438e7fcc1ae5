//! Parses the tokens of one SQL statement, or of a part of one, and lowers them to the IR.

use terashift_ir::{ColumnDefinition, Expr, Finding, Query, Span, Statement};

use crate::ParseOptions;
use crate::scanner::{Scanner, Token};

/// One statement, with or without its semicolon, and without a USING prefix. The result spans the
/// tokens, has no comments, and may carry findings.
pub(crate) fn statement(source: &str, tokens: &[Token]) -> Result<Statement, Finding> {
    Err(no_grammar(source, tokens))
}

pub(crate) fn expression(source: &str, tokens: &[Token]) -> Result<Expr, Finding> {
    Err(no_grammar(source, tokens))
}

/// `a INTEGER, b CHAR(3)`, as inside the parentheses of a USING prefix.
pub(crate) fn column_definitions(
    source: &str,
    tokens: &[Token],
) -> Result<Vec<ColumnDefinition>, Finding> {
    Err(no_grammar(source, tokens))
}

fn no_grammar(source: &str, _: &[Token]) -> Finding {
    Finding::error("syntax-error", Span::new(0, source.len()), "No grammar covers this yet.")
}

fn scan(source: &str) -> Vec<Token> {
    Scanner::new(source, &ParseOptions::default()).collect()
}

pub fn parse_statement(source: &str) -> Result<Statement, Finding> {
    statement(source, &scan(source))
}

pub fn parse_query(source: &str) -> Result<Query, Finding> {
    Err(no_grammar(source, &scan(source)))
}

pub fn parse_expression(source: &str) -> Result<Expr, Finding> {
    expression(source, &scan(source))
}
