//! A position in a run of tokens, for the statements that sqlparser does not read.

use datafusion::sql::sqlparser::ast::Query;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

use itertools::Itertools;

use crate::error::{EngineError, Result, sqlstate};
use crate::types::SqlType;

/// Holds no white space.
#[derive(Clone, Copy)]
pub struct Tokens<'a>(pub &'a [TokenWithSpan]);

/// Whether a token is this unquoted word or this punctuation.
pub fn is(spanned: &TokenWithSpan, text: &str) -> bool {
    match &spanned.token {
        Token::Word(word) => word.quote_style.is_none() && word.value == text,
        Token::Comma => text == ",",
        Token::LParen => text == "(",
        Token::RParen => text == ")",
        Token::Number(..) | Token::SingleQuotedString(_) | Token::DollarQuotedString(_) => false,
        other => !text.starts_with(char::is_alphabetic) && other.to_string() == text,
    }
}

impl<'a> Tokens<'a> {
    pub fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    pub fn line(self) -> usize {
        self.0.first().map_or(0, |spanned| spanned.span.start.line as usize)
    }

    /// Whether `phrase`, whose tokens are set apart by blanks, comes next.
    pub fn at(mut self, phrase: &str) -> bool {
        self.eat(phrase)
    }

    pub fn eat(&mut self, phrase: &str) -> bool {
        let rest = phrase.split(' ').try_fold(self.0, |rest, text| {
            rest.split_first().filter(|(next, _)| is(next, text)).map(|(_, rest)| rest)
        });
        self.0 = rest.unwrap_or(self.0);
        rest.is_some()
    }

    pub fn eat_any(&mut self, phrases: &[&'static str]) -> Option<&'static str> {
        phrases.iter().copied().find(|phrase| self.eat(phrase))
    }

    pub fn expect(&mut self, phrase: &str) -> Result<()> {
        if self.eat(phrase) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn expect_end(mut self) -> Result<()> {
        while self.eat(";") {}
        if self.is_empty() { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn unexpected(self) -> EngineError {
        EngineError::syntax(match self.0.first() {
            Some(next) => {
                format!("syntax error at or near \"{}\" on line {}", next.token, self.line())
            }
            None => "syntax error at end of input".to_owned(),
        })
    }

    /// Takes the next token if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(&'a Token) -> Option<T>) -> Result<T> {
        let value =
            self.0.first().and_then(|next| read(&next.token)).ok_or_else(|| self.unexpected())?;
        self.0 = &self.0[1..];
        Ok(value)
    }

    pub fn word(&mut self) -> Result<String> {
        self.take(|token| match token {
            Token::Word(word) => Some(word.value.clone()),
            Token::Placeholder(number) => Some(number.clone()),
            _ => None,
        })
    }

    pub fn string(&mut self) -> Result<String> {
        self.take(|token| match token {
            Token::SingleQuotedString(text) => Some(text.clone()),
            Token::DollarQuotedString(quoted) => Some(quoted.value.clone()),
            _ => None,
        })
    }

    pub fn count(&mut self) -> Result<usize> {
        self.take(
            |token| if let Token::Number(digits, _) = token { digits.parse().ok() } else { None },
        )
    }

    pub fn name(&mut self) -> Result<Vec<String>> {
        self.list(".", Self::word)
    }

    pub fn list<T>(
        &mut self,
        separator: &str,
        mut read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(separator) {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// A list in parentheses, which may be empty.
    pub fn arguments<T>(&mut self, read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.expect("(")?;
        let items = if self.at(")") { Vec::new() } else { self.list(",", read)? };
        self.expect(")").map(|()| items)
    }

    /// Takes everything before the first of `stops` outside parentheses and CASE, or before a semicolon.
    pub fn until(&mut self, stops: &[&str]) -> Self {
        let mut depth = 0_usize;
        let end = self.0.iter().position(|next| {
            let stops_here = next.token == Token::SemiColon
                || (depth == 0 && stops.iter().any(|stop| is(next, stop)));
            if next.token == Token::LParen || is(next, "case") {
                depth += 1;
            } else if next.token == Token::RParen || is(next, "end") {
                depth = depth.saturating_sub(1);
            }
            stops_here
        });
        let (before, rest) = self.0.split_at(end.unwrap_or(self.0.len()));
        self.0 = rest;
        Self(before)
    }

    /// Lets sqlparser read as much as it will.
    pub fn parse<T>(
        &mut self,
        read: impl FnOnce(&mut Parser) -> Result<T, ParserError>,
    ) -> Result<T> {
        let mut ahead = *self;
        let mut parser = super::parser_over(ahead.until(&[]).0.to_vec());
        let parsed = read(&mut parser)?;
        self.0 = self.0.get(parser.index()..).unwrap_or_default();
        Ok(parsed)
    }

    /// sqlparser reads a faulty derived table again as a join, and reports that. This finds the fault itself.
    fn error_within(self, error: EngineError) -> EngineError {
        const MAX_ATTEMPTS: usize = 100;
        let is_vague = |error: &EngineError| error.message.starts_with("Expected: joined table");
        let starts = self.0.windows(2).positions(|pair| {
            is(&pair[0], "(") && (is(&pair[1], "select") || is(&pair[1], "with"))
        });
        let attempts = starts.take(if is_vague(&error) { MAX_ATTEMPTS } else { 0 });
        let mut errors = attempts.filter_map(|start| {
            Self(&self.0[start + 1..])
                .parse(|parser| {
                    parser.parse_query()?;
                    parser.expect_token(&Token::RParen)
                })
                .err()
        });
        errors.find(|inner| !is_vague(inner)).unwrap_or(error)
    }

    pub fn data_type(&mut self) -> Result<SqlType> {
        let written = self.parse(|parser| parser.parse_data_type())?;
        if self.at("%") {
            Err(EngineError::not_modelled("%TYPE and %ROWTYPE"))
        } else {
            SqlType::from_ast(&written)
        }
    }

    pub fn query(mut self) -> Result<Box<Query>> {
        let query =
            self.parse(|parser| parser.parse_query()).map_err(|error| self.error_within(error))?;
        self.expect_end().map(|()| query)
    }

    /// The result of checking this statement, less the errors that depend on which branches ran before it.
    pub fn excuse_order(self, checked: Result<()>) -> Result<()> {
        let excused =
            if self.at("drop") { sqlstate::UNDEFINED_TABLE } else { sqlstate::DUPLICATE_TABLE };
        checked.or_else(|error| if error.sqlstate == excused { Ok(()) } else { Err(error) })
    }

    /// Whether this statement makes, changes or drops an object or a setting.
    pub fn is_definition(mut self) -> bool {
        let mut rest = self;
        rest.until(&["into"]);
        self.eat_any(&["create", "alter", "drop", "set", "reset"]).is_some()
            || (self.at("select") && rest.at("into"))
    }
}
