//! Says in plain words why a statement was not understood.

use pest::error::{Error, ErrorVariant, InputLocation};
use terashift_ir::{Finding, Span};

use super::Rule;
use super::spelling::TokenText;
use crate::scanner::{Token, TokenKind};

/// The most telling first: pest also lists every optional part that it tried.
const EXPECTATIONS: [(&[Rule], &str); 12] = [
    (&[Rule::expr, Rule::value, Rule::constant, Rule::missing_value], "an expression"),
    (&[Rule::missing_then], "THEN"),
    (&[Rule::missing_end], "END"),
    (&[Rule::missing_kind], "the word for what this END closes"),
    (&[Rule::missing_close], "a comma or `)`"),
    (&[Rule::EOI], "the end of the statement"),
    (&[Rule::table, Rule::factor], "a table"),
    (&[Rule::query, Rule::select], "a query"),
    (&[Rule::data_type], "a data type"),
    (&[Rule::name, Rule::path, Rule::any_name, Rule::column], "a name"),
    (&[Rule::table_option], "a table option"),
    (&[Rule::size], "a number"),
];

pub(super) fn syntax(span: Span, problem: impl Into<String>) -> Finding {
    Finding::error("syntax-error", span, problem)
}

pub(super) fn past_limit(span: Span, limit: usize, what: &str) -> Finding {
    Finding::error("nesting-limit", span, format!("This nests {what} more than {limit} deep."))
}

pub(super) fn unreadable(source: &str, token: Token) -> Finding {
    let opening = Span { end: token.span.start + 2, ..token.span };
    match token.kind {
        TokenKind::Unclosed if token.text(source).starts_with('/') => {
            syntax(opening, "This comment is never closed.")
        }
        TokenKind::Unclosed => syntax(token.span, "This quote is never closed."),
        _ => syntax(
            token.span,
            format!("The character {:?} has no meaning in SQL.", token.text(source)),
        ),
    }
}

pub(super) fn from_pest(
    error: &Error<Rule>,
    source: &str,
    tokens: &[Token],
    text: &TokenText,
) -> Finding {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    let index = text.starts.partition_point(|&start| (start as usize) < offset);
    // The tokens of a dotted name share one spelling.
    let last = text.starts.partition_point(|&start| start as usize <= offset).max(index + 1) - 1;
    let found = tokens.get(index).zip(tokens.get(last));
    let found = found.map(|(first, last)| Token { span: first.span.to(last.span), ..*first });
    let span = found.as_ref().or(tokens.last()).map_or(Span::NONE, |token| token.span);
    let ErrorVariant::ParsingError { positives, .. } = &error.variant else {
        return Finding::error("nesting-limit", span, "This nests too deeply to be read.");
    };
    let found = found.map_or("the end of the statement".into(), |token| describe(source, token));
    let expected =
        EXPECTATIONS.iter().find(|(rules, _)| rules.iter().any(|rule| positives.contains(rule)));
    let problem = match expected {
        Some((_, expected)) if index > 0 || positives.len() == 1 => {
            format!("Expected {expected}, but found {found}.")
        }
        _ if index == 0 => format!("No Teradata statement starts like this one, with {found}."),
        _ => format!("The statement cannot go on with {found}."),
    };
    syntax(span, problem)
}

/// A string is not repeated, since it may be long or private.
fn describe(source: &str, token: Token) -> String {
    match token.kind {
        TokenKind::String | TokenKind::Hex => "a string".into(),
        _ => format!("`{:.40}`", token.text(source)),
    }
}
