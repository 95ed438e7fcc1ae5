//! The dialect: which of sqlparser's options Redshift has, its precedence and its aliases.

use std::any::TypeId;

use datafusion::sql::sqlparser::ast::Expr;
use datafusion::sql::sqlparser::dialect::{
    Dialect, PostgreSqlDialect, Precedence, RedshiftSqlDialect,
};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::Token;

use super::forms::{self, bare_word};
use super::is_reserved;

/// Redshift's SQL. sqlparser's own Redshift dialect has MySQL's precedence and few reserved words.
#[derive(Debug)]
pub struct Redshift;

macro_rules! supports {
    ($($option:ident),* $(,)?) => {
        $(fn $option(&self) -> bool {
            true
        })*
    };
}

impl Dialect for Redshift {
    supports!(
        convert_type_before_value,
        supports_bitwise_shift_operators,
        supports_comment_on,
        supports_connect_by,
        supports_create_table_like_parenthesized,
        supports_group_by_expr,
        supports_interval_options,
        supports_nested_comments,
        supports_notnull_operator,
        supports_outer_join_operator,
        supports_partiql,
        supports_select_exclude,
        supports_select_wildcard_exclude,
        supports_string_escape_constant,
        supports_string_literal_backslash_escape,
        supports_top_before_distinct,
        supports_unpivot_expr,
        supports_window_function_null_treatment_arg,
    );

    fn dialect(&self) -> TypeId {
        TypeId::of::<RedshiftSqlDialect>()
    }

    fn supports_left_associative_joins_without_parens(&self) -> bool {
        false
    }

    fn is_delimited_identifier_start(&self, ch: char) -> bool {
        ch == '"'
    }

    fn is_identifier_start(&self, ch: char) -> bool {
        RedshiftSqlDialect {}.is_identifier_start(ch)
    }

    fn is_identifier_part(&self, ch: char) -> bool {
        RedshiftSqlDialect {}.is_identifier_part(ch)
    }

    fn prec_value(&self, precedence: Precedence) -> u8 {
        PostgreSqlDialect {}.prec_value(precedence)
    }

    fn get_next_precedence(&self, parser: &Parser) -> Option<Result<u8, ParserError>> {
        let token = &parser.peek_token_ref().token;
        let precedence = match (token, bare_word(token)) {
            (Token::StringConcat | Token::Sharp | Token::ShiftLeft | Token::ShiftRight, _) => {
                self.prec_value(Precedence::PgOther)
            }
            (_, Some("isnull")) => self.prec_value(Precedence::Is),
            // Operators of other dialects, which here can only be an alias or a mistake.
            (Token::Colon | Token::Assignment, _)
            | (
                _,
                Some("xor" | "div" | "rlike" | "regexp" | "match" | "glob" | "member" | "operator"),
            ) => self.prec_unknown(),
            _ => return None,
        };
        Some(Ok(precedence))
    }

    fn parse_prefix(&self, parser: &mut Parser) -> Option<Result<Expr, ParserError>> {
        forms::prefix(parser).transpose()
    }

    fn parse_infix(
        &self,
        parser: &mut Parser,
        left: &Expr,
        precedence: u8,
    ) -> Option<Result<Expr, ParserError>> {
        forms::infix(parser, left, precedence).transpose()
    }

    fn is_select_item_alias(&self, explicit: bool, keyword: &Keyword, parser: &mut Parser) -> bool {
        match keyword {
            Keyword::EXCLUDE | Keyword::QUALIFY | Keyword::TIMESTAMP => explicit,
            _ => is_alias(explicit, keyword, parser),
        }
    }

    /// QUALIFY is not reserved, so straight after a table Redshift reads it as the table's alias.
    fn is_table_factor_alias(
        &self,
        explicit: bool,
        keyword: &Keyword,
        parser: &mut Parser,
    ) -> bool {
        is_alias(explicit, keyword, parser)
    }
}

/// Whether the word that the parser has just taken is an alias, rather than the start of a clause.
fn is_alias(explicit: bool, keyword: &Keyword, parser: &Parser) -> bool {
    let starts_clause = match keyword {
        Keyword::SET => true,
        Keyword::START => parser.peek_keyword(Keyword::WITH),
        Keyword::CONNECT => parser.peek_keyword(Keyword::BY),
        _ => false,
    };
    (explicit || !starts_clause)
        && !bare_word(&parser.get_current_token().token).is_some_and(is_reserved)
}
