//! The SQL that stands between PL/pgSQL's own words.

use datafusion::sql::sqlparser::ast::{Expr, Query};
use datafusion::sql::sqlparser::tokenizer::{Token, TokenWithSpan};

use super::ast::{Action, Expression, Name, Rows};
use crate::error::{EngineError, Result};
use crate::syntax::{Tokens, is};

/// These tokens as a select list and what follows one.
pub fn selected(tokens: Tokens) -> Result<Box<Query>> {
    Tokens(&[&[TokenWithSpan::wrap(Token::make_keyword("select"))], tokens.0].concat()).query()
}

/// PL/pgSQL puts SELECT before an expression, so one may hold a subquery, or go on with FROM.
pub fn expression(tokens: Tokens) -> Result<Expression> {
    let mut rest = tokens;
    match rest.parse(|parser| parser.parse_expr()) {
        Ok(expr) if rest.is_empty() && !tokens.0.iter().any(|next| is(next, "select")) => {
            Ok(Expression::Simple(Box::new(expr)))
        }
        _ if tokens.is_empty() => Err(EngineError::syntax("missing expression")),
        _ => selected(tokens).map(Expression::Query),
    }
}

/// What follows CALL: a name and arguments.
pub fn call(tokens: &mut Tokens) -> Result<(Name, Vec<Expr>)> {
    Ok((tokens.name()?, tokens.arguments(|tokens| tokens.parse(|parser| parser.parse_expr()))?))
}

pub fn rows(mut source: Tokens) -> Result<Rows> {
    if source.eat("execute") {
        expression(source).map(Rows::Dynamic)
    } else {
        source.query().map(Rows::Query)
    }
}

/// Any other statement. A query's INTO names variables, unless it makes a table.
pub fn sql(statement: Tokens) -> Result<Action> {
    let mut rest = statement;
    let before = rest.until(&["into", "insert"]);
    let is_query = ["select", "with", "("].iter().any(|start| statement.at(start));
    if !is_query
        || !rest.eat("into")
        || ["temp", "temporary", "table"].iter().any(|word| rest.at(word))
    {
        return Ok(Action::Sql(statement.0.to_vec()));
    }
    let (is_strict, targets) = (rest.eat("strict"), rest.list(",", Tokens::name)?);
    Ok(Action::SelectInto {
        rows: Rows::Query(Tokens(&[before.0, rest.0].concat()).query()?),
        targets,
        is_strict,
    })
}

/// The two sides of `from .. to`. The SQL scanner gives each dot to a neighbouring number, as in `1.` and `.10`.
pub fn bounds(tokens: &[TokenWithSpan]) -> Option<[Vec<TokenWithSpan>; 2]> {
    let without_dot =
        |spanned: &TokenWithSpan, strip: fn(&str) -> Option<&str>| match &spanned.token {
            Token::Period => Some(Vec::new()),
            Token::Number(digits, _) => strip(digits)
                .map(|digits| vec![TokenWithSpan::wrap(Token::Number(digits.to_owned(), false))]),
            _ => None,
        };
    tokens.windows(2).enumerate().find_map(|(at, pair)| {
        let last = without_dot(&pair[0], |digits| digits.strip_suffix('.'))?;
        let first = without_dot(&pair[1], |digits| digits.strip_prefix('.'))?;
        Some([[&tokens[..at], &last].concat(), [&first, &tokens[at + 2..]].concat()])
    })
}

/// The names of the columns that an INSERT lists, or an UPDATE sets.
pub fn target_columns(mut statement: Tokens) -> Vec<String> {
    if statement.eat("insert into") && statement.name().is_ok() {
        return statement.arguments(Tokens::word).unwrap_or_default();
    }
    let mut names = Vec::new();
    if statement.eat("update") {
        statement.until(&["set"]);
        while statement.eat_any(&["set", ","]).is_some() {
            names.extend(statement.word());
            statement.until(&[",", "from", "where"]);
        }
    }
    names
}
