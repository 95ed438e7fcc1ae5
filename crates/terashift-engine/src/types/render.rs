//! Values as text.

use std::borrow::Cow;

use datafusion::arrow::array::ArrayRef;

use super::datetime::{self, DAY};
use super::decimal::{Decimal, significant_digits};
use super::kernel::Argument;
use super::{SqlType, Value};
use crate::error::Result;

/// A column as psql shows it (CHAR padded), except that booleans read `true` and `false`.
pub fn render(values: &ArrayRef, ty: SqlType) -> Result<Vec<Option<String>>> {
    let column = Argument::column(values.clone(), ty)?;
    let cell = |row| match (Value::at(&column.values, row), ty) {
        (Value::Null, _) => Ok(None),
        (Value::Text(text), SqlType::Char { length, .. }) => {
            Ok(Some(format!("{text:0$}", length as usize)))
        }
        (value, _) => Ok(Some(value.into_text(ty)?.into_owned())),
    };
    (0..values.len()).map(cell).collect()
}

impl<'a> Value<'a> {
    pub fn into_text(self, ty: SqlType) -> Result<Cow<'a, str>> {
        let zone = if matches!(ty, SqlType::TimeTz | SqlType::TimestampTz) { "+00" } else { "" };
        Ok(Cow::Owned(match self {
            Self::Text(text) => return Ok(text),
            Self::Null => String::new(),
            Self::Boolean(value) => value.to_string(),
            Self::Integer(days) if ty == SqlType::Date => {
                datetime::format_date(datetime::date(days)?, "")
            }
            Self::Integer(micros) if ty.is_time() => datetime::format_time(micros) + zone,
            Self::Integer(micros) if ty.is_datetime() => {
                let time = format!(" {}{zone}", datetime::format_time(micros.rem_euclid(DAY)));
                datetime::format_date(datetime::timestamp(micros)?.date(), &time)
            }
            Self::Integer(value) => value.to_string(),
            Self::Decimal(digits) => Decimal::of(digits, ty).to_string(),
            Self::Float(value) => float_text(value, ty),
            Self::Bytes(bytes) => hex::encode(bytes),
            Self::Interval(interval) => interval.to_string(),
        }))
    }
}

/// C's `%g` with the digits that the type vouches for.
fn float_text(value: f64, ty: SqlType) -> String {
    let digits = significant_digits(ty);
    let scientific = format!("{value:.*e}", digits - 1);
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return scientific.replace("inf", "Infinity");
    };
    let trimmed = |text: &str| text.trim_end_matches('0').trim_end_matches('.').to_owned();
    let exponent: isize = exponent.parse().unwrap_or(0);
    match (digits - 1).checked_add_signed(-exponent) {
        Some(0) => format!("{value:.0}"),
        Some(places) if exponent >= -4 => trimmed(&format!("{value:.places$}")),
        _ => format!("{}e{exponent:+03}", trimmed(mantissa)),
    }
}
