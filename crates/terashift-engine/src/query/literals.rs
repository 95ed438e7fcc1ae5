//! Literals and parameters.

use datafusion::sql::sqlparser::ast::{self, DateTimeField, Value};

use super::binder::{Binder, foreign};
use crate::error::{EngineError, Result, sqlstate};
use crate::functions;
use crate::types::{CastMode, IntervalUnit, SqlType, Typed, cast};

impl Binder<'_> {
    pub fn literal(&self, literal: &Value) -> Result<Typed> {
        match literal {
            Value::Null => Ok(Typed::null(SqlType::Null)),
            Value::Boolean(value) => Ok(Typed::literal((*value).into(), SqlType::Boolean)),
            Value::Number(digits, false) => functions::number(digits),
            Value::SingleQuotedString(text) => Ok(Typed::quoted(text)),
            Value::DollarQuotedString(text) => Ok(Typed::quoted(&text.value)),
            Value::Placeholder(name) if name.starts_with('$') => {
                self.parameter(name).ok_or_else(|| {
                    EngineError::rejected(
                        sqlstate::UNDEFINED_PARAMETER,
                        format!("there is no parameter {name}"),
                    )
                })
            }
            Value::HexStringLiteral(_) => Err(EngineError::not_modelled("bit string literals")),
            _ => Err(foreign(format_args!("literal such as {literal}"))),
        }
    }

    fn parameter(&self, name: &str) -> Option<Typed> {
        match &self.lexical.arguments {
            Some(arguments) => {
                arguments.get(name[1..].parse::<usize>().ok()?.checked_sub(1)?).cloned()
            }
            None => self.variable(&[name]),
        }
    }
}

/// `DATE '2030-01-31'` and the like.
pub fn typed_string(literal: &ast::TypedString) -> Result<Typed> {
    match &literal.value.value {
        Value::SingleQuotedString(text) if !literal.uses_odbc_syntax => cast(
            Typed::quoted(text),
            SqlType::from_cast_target(&literal.data_type)?,
            CastMode::Explicit,
        ),
        _ => Err(foreign(format_args!("literal such as {literal}"))),
    }
}

pub fn interval(literal: &ast::Interval) -> Result<Typed> {
    let invalid = || foreign(format_args!("interval such as {literal}"));
    let ast::Expr::Value(ast::ValueWithSpan { value: Value::SingleQuotedString(text), .. }) =
        literal.value.as_ref()
    else {
        return Err(invalid());
    };
    let unit = |field: &Option<DateTimeField>| {
        let parse =
            |field: &DateTimeField| field.to_string().trim_end_matches('S').parse::<IntervalUnit>();
        field.as_ref().map(parse).transpose().map_err(|_| invalid())
    };
    let (first, last) = (unit(&literal.leading_field)?, unit(&literal.last_field)?);
    if let Some((first, last)) = first.zip(last)
        && (first >= last || (first < IntervalUnit::Day) != (last < IntervalUnit::Day))
    {
        return Err(invalid());
    }
    // The only precision that Redshift takes is that of the seconds, which sqlparser calls leading when they are alone.
    let precision = match (literal.leading_precision, literal.fractional_seconds_precision) {
        (None, precision) => precision,
        (precision, None) if first == Some(IntervalUnit::Second) => precision,
        _ => return Err(invalid()),
    };
    cast(Typed::quoted(text), SqlType::interval(last.or(first), precision)?, CastMode::Explicit)
}
