//! Expression forms that sqlparser lacks or reads otherwise. Most become plain calls.

use datafusion::sql::sqlparser::ast::{
    BinaryOperator, CastKind, DateTimeField, Expr, ExtractSyntax, Function, FunctionArg,
    FunctionArgumentList, FunctionArguments, Ident, ObjectName, ObjectNamePart, UnaryOperator,
    Value,
};
use datafusion::sql::sqlparser::dialect::{Dialect, Precedence};
use datafusion::sql::sqlparser::keywords::Keyword;
use datafusion::sql::sqlparser::parser::{Parser, ParserError};
use datafusion::sql::sqlparser::tokenizer::Token;
use itertools::Itertools;

use super::{Redshift, is_reserved};

type Parsed<T> = Result<T, ParserError>;

/// `APPROXIMATE f(x)` is read as a call of `approximate.f`.
pub const APPROXIMATE: &str = "approximate";

/// Reserved words that begin an expression.
const OPENERS: [&str; 13] = [
    "array",
    "case",
    "cast",
    "current_date",
    "current_time",
    "current_timestamp",
    "false",
    "interval",
    "localtime",
    "localtimestamp",
    "not",
    "null",
    "true",
];

/// Functions that are called without parentheses.
const NILADIC: [&str; 6] =
    ["current_schema", "current_user", "current_user_id", "session_user", "sysdate", "user"];

pub(super) fn bare_word(token: &Token) -> Option<&str> {
    match token {
        Token::Word(word) if word.quote_style.is_none() => Some(&word.value),
        _ => None,
    }
}

/// A plain call of `name`.
pub fn call(name: &str, args: Vec<Expr>) -> Function {
    let args = args.into_iter().map(|arg| FunctionArg::Unnamed(arg.into())).collect();
    Function {
        name: Ident::new(name).into(),
        uses_odbc_syntax: false,
        parameters: FunctionArguments::None,
        args: FunctionArguments::List(FunctionArgumentList {
            duplicate_treatment: None,
            args,
            clauses: Vec::new(),
        }),
        filter: None,
        null_treatment: None,
        over: None,
        within_group: Vec::new(),
    }
}

pub(super) fn prefix(parser: &mut Parser) -> Parsed<Option<Expr>> {
    let (op, binds) = match &parser.peek_token_ref().token {
        Token::Word(word) if word.quote_style.is_none() => {
            return word_form(&word.value.clone(), parser);
        }
        Token::Minus => (UnaryOperator::Minus, Precedence::AtTz),
        Token::Plus => (UnaryOperator::Plus, Precedence::AtTz),
        Token::AtSign => (UnaryOperator::PGAbs, Precedence::PgOther),
        Token::PGSquareRoot => (UnaryOperator::PGSquareRoot, Precedence::PgOther),
        Token::PGCubeRoot => (UnaryOperator::PGCubeRoot, Precedence::PgOther),
        _ => return Ok(None),
    };
    parser.advance_token();
    Ok(Some(Expr::UnaryOp {
        op,
        expr: Box::new(parser.parse_subexpr(Redshift.prec_value(binds))?),
    }))
}

fn word_form(word: &str, parser: &mut Parser) -> Parsed<Option<Expr>> {
    let next = &parser.peek_nth_token_ref(1).token;
    let called = *next == Token::LParen;
    let form: fn(&mut Parser) -> Parsed<Expr> = match word {
        "trim" if called => trim,
        "extract" if called => extract,
        "convert" if called => convert,
        "position" if called => position,
        "substring" if called => substring,
        "substr" | "ceil" | "floor" | "overlay" | "left" | "right" | "collate" | "isnull"
        | "array"
            if called =>
        {
            |parser| {
                let name = parser.parse_identifier()?;
                parser.parse_function(name.into())
            }
        }
        APPROXIMATE if matches!(bare_word(next), Some("count" | "percentile_disc")) => |parser| {
            let name = [parser.parse_identifier()?, parser.parse_identifier()?];
            parser.parse_function(ObjectName(name.map(ObjectNamePart::Identifier).into()))
        },
        _ if !called && NILADIC.contains(&word) => |parser| {
            let name = parser.parse_identifier()?;
            Ok(Expr::Function(Function {
                args: FunctionArguments::None,
                ..call(&name.value, Vec::new())
            }))
        },
        // DEFAULT stays a word, for INSERT and UPDATE to judge.
        "default" => return Ok(None),
        "timestamp" if called || matches!(next, Token::SingleQuotedString(_)) => return Ok(None),
        "timestamp" if matches!(bare_word(next), Some("with" | "without")) => return Ok(None),
        _ if is_reserved(word) && !OPENERS.contains(&word) => {
            return parser.expected_ref("an expression", parser.peek_token_ref());
        }
        _ => return Ok(None),
    };
    form(parser).map(Some)
}

/// Reads `word ( inside )`.
fn parenthesized<T>(
    parser: &mut Parser,
    inside: impl FnOnce(&mut Parser) -> Parsed<T>,
) -> Parsed<T> {
    parser.advance_token();
    parser.expect_token(&Token::LParen)?;
    let read = inside(parser)?;
    parser.expect_token(&Token::RParen)?;
    Ok(read)
}

fn trim(parser: &mut Parser) -> Parsed<Expr> {
    parenthesized(parser, |parser| {
        let name = match parser.parse_one_of_keywords(&[
            Keyword::BOTH,
            Keyword::LEADING,
            Keyword::TRAILING,
        ]) {
            Some(Keyword::LEADING) => "ltrim",
            Some(Keyword::TRAILING) => "rtrim",
            _ => "btrim",
        };
        let names_characters = !parser.parse_keyword(Keyword::FROM);
        let mut args = parser.parse_comma_separated(Parser::parse_expr)?;
        if names_characters && parser.parse_keyword(Keyword::FROM) {
            args.insert(0, parser.parse_expr()?);
        }
        Ok(Expr::Function(call(name, args)))
    })
}

/// Keeps the date part as written, since Redshift has many more spellings than sqlparser.
fn extract(parser: &mut Parser) -> Parsed<Expr> {
    parenthesized(parser, |parser| {
        let field = DateTimeField::Custom(parser.parse_identifier()?);
        parser.expect_keyword(Keyword::FROM)?;
        Ok(Expr::Extract {
            field,
            syntax: ExtractSyntax::From,
            expr: Box::new(parser.parse_expr()?),
        })
    })
}

fn convert(parser: &mut Parser) -> Parsed<Expr> {
    parenthesized(parser, |parser| {
        let data_type = parser.parse_data_type()?;
        parser.expect_token(&Token::Comma)?;
        Ok(Expr::Cast {
            kind: CastKind::Cast,
            expr: Box::new(parser.parse_expr()?),
            data_type,
            format: None,
        })
    })
}

fn position(parser: &mut Parser) -> Parsed<Expr> {
    parenthesized(parser, |parser| {
        let sought = parser.parse_subexpr(Redshift.prec_value(Precedence::Between))?;
        parser.expect_keyword(Keyword::IN)?;
        Ok(Expr::Position { expr: Box::new(sought), r#in: Box::new(parser.parse_expr()?) })
    })
}

fn substring(parser: &mut Parser) -> Parsed<Expr> {
    parenthesized(parser, |parser| {
        let mut args = parser.parse_comma_separated(Parser::parse_expr)?;
        if args.len() == 1 {
            if parser.parse_keyword(Keyword::FROM) {
                args.push(parser.parse_expr()?);
            } else if parser.peek_keyword(Keyword::FOR) {
                args.push(Expr::value(Value::Number("1".into(), false)));
            }
            if parser.parse_keyword(Keyword::FOR) {
                args.push(parser.parse_expr()?);
            }
        }
        Ok(Expr::Function(call("substring", args)))
    })
}

pub(super) fn infix(parser: &mut Parser, left: &Expr, precedence: u8) -> Parsed<Option<Expr>> {
    let (keyword, op) = match bare_word(&parser.peek_token_ref().token) {
        Some("and") => (Keyword::AND, BinaryOperator::And),
        Some("or") => (Keyword::OR, BinaryOperator::Or),
        Some("isnull") => {
            parser.advance_token();
            return Ok(Some(Expr::IsNull(Box::new(left.clone()))));
        }
        Some("in" | "not") if starts_list_with_group(parser) => {
            let negated = parser.parse_keyword(Keyword::NOT);
            parser.expect_keyword_is(Keyword::IN)?;
            parser.expect_token(&Token::LParen)?;
            let list = parser.parse_comma_separated(Parser::parse_expr)?;
            parser.expect_token(&Token::RParen)?;
            return Ok(Some(Expr::InList { expr: Box::new(left.clone()), list, negated }));
        }
        _ => return Ok(None),
    };
    // Thousands of ORs are common in generated SQL, so a long run becomes a shallow tree.
    let mut operands = vec![left.clone()];
    while parser.parse_keyword(keyword) {
        operands.push(parser.parse_subexpr(precedence)?);
    }
    Ok(operands.into_iter().tree_reduce(|left, right| Expr::BinaryOp {
        left: Box::new(left),
        op: op.clone(),
        right: Box::new(right),
    }))
}

/// sqlparser takes `IN ((SELECT …` for a query, though it may be a list that starts with one.
fn starts_list_with_group(parser: &Parser) -> bool {
    let mut tokens = (parser.index()..)
        .map(|index| &parser.token_at(index).token)
        .take_while(|token| **token != Token::EOF)
        .filter(|token| !matches!(token, Token::Whitespace(_)))
        .skip_while(|token| bare_word(token) == Some("not"));
    if tokens.next().and_then(bare_word) != Some("in")
        || [tokens.next(), tokens.next()] != [Some(&Token::LParen); 2]
    {
        return false;
    }
    let mut depth = 1;
    let closes_group = |token: &Token| {
        depth += i32::from(*token == Token::LParen) - i32::from(*token == Token::RParen);
        depth == 0
    };
    let continues_query = |token: &Token| {
        *token == Token::RParen
            || matches!(
                bare_word(token),
                Some("union" | "intersect" | "except" | "minus" | "order" | "limit" | "offset")
            )
    };
    tokens.any(closes_group) && tokens.next().is_some_and(|token| !continues_query(token))
}
