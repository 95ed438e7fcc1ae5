//! The pieces of syntax that many statements share.

use datafusion::sql::sqlparser::ast::{Expr, Ident, Query, TableWithJoins};
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::Token;

use crate::error::Result;
use crate::syntax::{Tokens, is_reserved};

impl Tokens<'_> {
    /// A name that is quoted or not reserved.
    pub(crate) fn identifier(&mut self) -> Result<String> {
        self.take(|token| match token {
            Token::Word(word) if word.quote_style.is_some() || !is_reserved(&word.value) => {
                Some(word.value.clone())
            }
            _ => None,
        })
    }

    pub(crate) fn object_name(&mut self) -> Result<Vec<String>> {
        self.list(".", Self::identifier)
    }

    /// A list in parentheses, of at least one item.
    pub(super) fn enclosed<T>(
        &mut self,
        read: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect("(")?;
        let items = self.list(",", read)?;
        self.expect(")").map(|()| items)
    }

    /// Empty unless a list of names comes next; a query in parentheses is none.
    pub(super) fn column_names(&mut self) -> Result<Vec<String>> {
        let is_list =
            self.at("(") && !["( select", "( with", "( ("].iter().any(|query| self.at(query));
        if is_list { self.enclosed(Self::identifier) } else { Ok(Vec::new()) }
    }

    /// The tokens of one item of a list.
    pub(super) fn item(&mut self) -> Result<Self> {
        Ok(self.until(&[",", ")"]))
    }

    pub(super) fn expect_any(&mut self, phrases: &[&'static str]) -> Result<&'static str> {
        self.eat_any(phrases).ok_or_else(|| self.unexpected())
    }

    pub(super) fn integer(&mut self) -> Result<i64> {
        let sign = self.eat_any(&["-", "+"]).unwrap_or_default();
        self.take(|token| {
            if let Token::Number(digits, _) = token {
                format!("{sign}{digits}").parse().ok()
            } else {
                None
            }
        })
    }

    /// RESTRICT, the default, or CASCADE.
    pub(super) fn cascades(&mut self) -> bool {
        self.eat_any(&["cascade", "restrict"]) == Some("cascade")
    }

    /// Lets sqlparser read, but not past any of `stops`.
    pub(super) fn parse_before<T>(
        &mut self,
        stops: &[&str],
        read: impl FnOnce(&mut Parser) -> Result<T, ParserError>,
    ) -> Result<T> {
        let mut head = { *self }.until(stops);
        let length = head.0.len();
        let parsed = head.parse(read)?;
        self.0 = &self.0[length - head.0.len()..];
        Ok(parsed)
    }

    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.parse(|parser| parser.parse_expr())
    }

    /// An item of VALUES or SET, which is `None` for DEFAULT.
    pub(super) fn value(&mut self) -> Result<Option<Expr>> {
        if self.eat("default") {
            Ok(None)
        } else {
            self.parse_before(&[",", ")"], |parser| parser.parse_expr()).map(Some)
        }
    }

    pub(super) fn tables(&mut self) -> Result<Vec<TableWithJoins>> {
        self.parse(|parser| parser.parse_comma_separated(Parser::parse_table_and_joins))
    }

    /// Takes all that is left, as a query.
    pub(super) fn rest_as_query(&mut self) -> Result<Box<Query>> {
        Tokens(std::mem::take(&mut self.0)).query()
    }
}

pub fn quoted(name: &str) -> Ident {
    Ident::with_quote('"', name)
}
