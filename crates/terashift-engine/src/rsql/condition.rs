//! The conditions of `\if`: comparisons joined by AND, OR and NOT, which the client decides by itself.

use std::cmp::Ordering;

use datafusion::sql::sqlparser::ast::{BinaryOperator, Expr, UnaryOperator, Value};

use crate::error::{EngineError, Result};
use crate::syntax;

/// `text` has its variables already filled in.
pub fn holds(text: &str) -> Result<bool> {
    let invalid = || {
        EngineError::syntax(format!(
            "unrecognized value \"{text}\" for \"\\if expression\": Boolean expected"
        ))
    };
    boolean(text).or_else(|| truth(&syntax::parse_expr(text).ok()?)).ok_or_else(invalid)
}

/// psql's spellings of a switch.
pub fn boolean(word: &str) -> Option<bool> {
    match word.trim().to_ascii_lowercase().as_str() {
        "t" | "true" | "y" | "yes" | "on" | "1" => Some(true),
        "f" | "false" | "n" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn truth(condition: &Expr) -> Option<bool> {
    use BinaryOperator as Op;
    match condition {
        Expr::Nested(inner) => truth(inner),
        Expr::UnaryOp { op: UnaryOperator::Not, expr } => truth(expr).map(|truth| !truth),
        Expr::BinaryOp { left, op: Op::And, right } => Some(truth(left)? & truth(right)?),
        Expr::BinaryOp { left, op: Op::Or, right } => Some(truth(left)? | truth(right)?),
        Expr::BinaryOp { left, op, right } => {
            let test = match op {
                Op::Eq => Ordering::is_eq,
                Op::NotEq => Ordering::is_ne,
                Op::Lt => Ordering::is_lt,
                Op::LtEq => Ordering::is_le,
                Op::Gt => Ordering::is_gt,
                Op::GtEq => Ordering::is_ge,
                _ => return None,
            };
            Some(test(match (operand(left)?, operand(right)?) {
                (Operand::Text(left), Operand::Text(right)) => left.cmp(right),
                (left, right) => left.number()?.total_cmp(&right.number()?),
            }))
        }
        _ => match operand(condition)? {
            Operand::Text(word) => boolean(word),
            Operand::Number(number) => Some(number != 0.0),
        },
    }
}

enum Operand<'a> {
    Text(&'a str),
    Number(f64),
}

impl Operand<'_> {
    fn number(self) -> Option<f64> {
        match self {
            Self::Text(text) => text.trim().parse().ok(),
            Self::Number(number) => Some(number),
        }
    }
}

/// A Boolean counts as 1 or 0, so that both `:ERROR` and `:ERROR <> 0` work.
fn operand(expr: &Expr) -> Option<Operand<'_>> {
    match expr {
        Expr::Nested(inner) => operand(inner),
        Expr::UnaryOp { op: UnaryOperator::Minus, expr } => {
            Some(Operand::Number(0.0 - operand(expr)?.number()?))
        }
        Expr::Value(value) => match &value.value {
            Value::Number(digits, _) => digits.to_string().parse().ok().map(Operand::Number),
            Value::Boolean(truth) => Some(Operand::Number(f64::from(u8::from(*truth)))),
            Value::SingleQuotedString(text) => Some(Operand::Text(text)),
            _ => None,
        },
        _ => None,
    }
}
