//! LIKE, SIMILAR TO and the POSIX operators.

use datafusion::logical_expr::{Expr, Like};
use datafusion::sql::sqlparser::ast::BinaryOperator;

use crate::error::{EngineError, Result, reject, sqlstate};
use crate::functions::matches_pattern;
use crate::types::{SqlType, Typed, Value, kernel};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pattern {
    Like,
    ILike,
    Similar,
    Posix,
    PosixAnyCase,
}

impl Pattern {
    /// The kind that an operator stands for, and whether it is negated.
    pub fn of_operator(op: &BinaryOperator) -> Option<(Self, bool)> {
        Some(match op {
            BinaryOperator::PGLikeMatch => (Self::Like, false),
            BinaryOperator::PGNotLikeMatch => (Self::Like, true),
            BinaryOperator::PGILikeMatch => (Self::ILike, false),
            BinaryOperator::PGNotILikeMatch => (Self::ILike, true),
            BinaryOperator::PGRegexMatch => (Self::Posix, false),
            BinaryOperator::PGRegexNotMatch => (Self::Posix, true),
            BinaryOperator::PGRegexIMatch => (Self::PosixAnyCase, false),
            BinaryOperator::PGRegexNotIMatch => (Self::PosixAnyCase, true),
            _ => return None,
        })
    }
}

pub fn matches(kind: Pattern, text: Typed, pattern: Typed, escape: Option<Typed>) -> Result<Expr> {
    let (text, pattern) = (as_string(text)?, as_string(pattern)?);
    let ignores_case = text.ty.common(pattern.ty)?.is_case_insensitive();
    let escape = escape.map_or(Ok(Typed::quoted("\\").resolved()), as_string)?;
    let regex = |text, pattern, ignores_case| matches_pattern(padded(text), pattern, ignores_case);
    Ok(match kind {
        Pattern::Posix | Pattern::PosixAnyCase => {
            regex(text, pattern, ignores_case || kind == Pattern::PosixAnyCase)?.expr
        }
        Pattern::Similar => {
            regex(text, escaped("similar_to", pattern, escape, similar_to_regex), ignores_case)?
                .expr
        }
        Pattern::Like | Pattern::ILike => {
            let mut pattern = escaped("like_pattern", pattern, escape, with_backslash_escapes);
            let blind_to_padding = pattern.as_text().is_some_and(ignores_padding);
            let mut text = if blind_to_padding { text } else { padded(text) };
            // ILIKE folds only ASCII letters, and DataFusion's folds all.
            if kind == Pattern::ILike && !ignores_case {
                (text, pattern) = (ascii_lower(text), ascii_lower(pattern));
            }
            Expr::Like(Like::new(
                false,
                Box::new(text.expr),
                Box::new(pattern.expr),
                None,
                ignores_case,
            ))
        }
    })
}

fn as_string(value: Typed) -> Result<Typed> {
    match value.ty {
        ty if ty.is_string() || ty.is_untyped() => Ok(value.resolved()),
        SqlType::Boolean | SqlType::Varbyte { .. } => {
            reject!(UNDEFINED_FUNCTION, "operator does not exist: a pattern match on {}", value.ty)
        }
        _ => value.coerce(SqlType::TEXT),
    }
}

/// Patterns see a CHAR's padding, which is not stored.
fn padded(text: Typed) -> Typed {
    let SqlType::Char { length, .. } = text.ty else { return text };
    let width = length as usize;
    kernel::values("padded", vec![text], SqlType::TEXT, move |row| {
        Ok(Value::Text(format!("{:width$}", row.text(0)).into()))
    })
}

/// Whether a LIKE pattern ends in `%` after a character that no padding can match.
fn ignores_padding(pattern: &str) -> bool {
    pattern.ends_with('%') && !pattern.trim_end_matches('%').ends_with([' ', '_', '\\'])
}

fn ascii_lower(text: Typed) -> Typed {
    kernel::values("ascii_lower", vec![text], SqlType::TEXT, |row| {
        Ok(row.text(0).to_ascii_lowercase().into())
    })
}

/// One character of a pattern, and whether the escape character came before it.
type Symbol = (char, bool);

fn escaped(name: &str, pattern: Typed, escape: Typed, translate: fn(&[Symbol]) -> String) -> Typed {
    kernel::values(name, vec![pattern, escape], SqlType::TEXT, move |row| {
        Ok(Value::Text(translate(&symbols(row.text(0), row.text(1))?).into()))
    })
}

fn symbols(pattern: &str, escape: &str) -> Result<Vec<Symbol>> {
    let invalid = |message| EngineError::rejected(sqlstate::INVALID_ESCAPE_SEQUENCE, message);
    if escape.chars().count() > 1 {
        return Err(invalid("an escape string must be empty or one character"));
    }
    let mut characters = pattern.chars();
    std::iter::from_fn(|| match characters.next()? {
        mark if escape.starts_with(mark) => {
            let next = characters.next().map(|character| (character, true));
            Some(next.ok_or_else(|| invalid("a pattern must not end with its escape character")))
        }
        character => Some(Ok((character, false))),
    })
    .collect()
}

fn with_backslash_escapes(symbols: &[Symbol]) -> String {
    let mut pattern = String::new();
    for &symbol in symbols {
        if matches!(symbol, ('%' | '_', true) | ('\\', _)) {
            pattern.push('\\');
        }
        pattern.push(symbol.0);
    }
    pattern
}

fn similar_to_regex(symbols: &[Symbol]) -> String {
    let mut regex = String::from("^(?:");
    let mut in_brackets = false;
    for &(character, is_escaped) in symbols {
        match character {
            _ if is_escaped => regex.push_str(&regex::escape(character.encode_utf8(&mut [0; 4]))),
            '%' if !in_brackets => regex.push_str(".*"),
            '_' if !in_brackets => regex.push('.'),
            '.' | '^' | '$' if !in_brackets => regex.extend(['\\', character]),
            '\\' => regex.push_str(r"\\"),
            _ => {
                in_brackets = character == '[' || (in_brackets && character != ']');
                regex.push(character);
            }
        }
    }
    regex + ")$"
}
