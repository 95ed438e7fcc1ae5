//! Redshift's types on the wire: their numbers, and their text and binary forms.

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, StringArray};
use itertools::Itertools;
use pgwire::messages::data::{DataRow, FieldDescription, RowDescription};

use crate::ResultColumn;
use crate::error::{EngineError, Result, sqlstate};
use crate::types::datetime::DAY;
use crate::types::decimal::{Decimal, Rounding};
use crate::types::{CastMode, Catalogued, Interval, SqlType, Value, cast_array};

pub const VARCHAR: u32 = Catalogued::VARCHAR.oid;
/// Dates count from 2000 on the wire, and from 1970 in the engine.
const EPOCH_DAYS: i64 = 10_957;
const NEGATIVE: i16 = 0x4000;

/// Format codes as a client sends them: none for text, one for all, or one each.
#[derive(Default)]
pub struct Formats(pub Vec<i16>);

impl Formats {
    pub fn is_binary(&self, position: usize) -> bool {
        self.0.get(if self.0.len() == 1 { 0 } else { position }) == Some(&1)
    }
}

/// `None` for text, and for a type that Redshift lacks.
pub fn type_of(oid: u32) -> Option<SqlType> {
    Catalogued::ALL.iter().find(|known| known.oid == oid && oid != VARCHAR).map(|known| known.ty)
}

pub fn description(columns: &[ResultColumn], formats: &Formats) -> RowDescription {
    let field = |(position, ResultColumn { name, ty }): (usize, &ResultColumn)| {
        let Catalogued { oid, size, .. } = *ty.catalogued();
        let format = formats.is_binary(position).into();
        FieldDescription::new(name.clone(), 0, 0, oid, size, ty.modifier(), format)
    };
    RowDescription::new(columns.iter().enumerate().map(field).collect())
}

pub fn rows(
    columns: &[ResultColumn],
    rows: &[Vec<Option<String>>],
    formats: &Formats,
) -> Result<Vec<DataRow>> {
    let mut encoded = vec![DataRow::new(Default::default(), columns.len() as i16); rows.len()];
    for (position, &ResultColumn { ty, .. }) in columns.iter().enumerate() {
        let cells = rows.iter().map(|row| row[position].as_deref());
        let is_binary = formats.is_binary(position);
        let is_fixed = ty.catalogued().size.is_positive();
        let values = (is_binary && is_fixed).then(|| {
            let text: ArrayRef = Arc::new(cells.clone().collect::<StringArray>());
            cast_array(&text, SqlType::Unknown, ty, CastMode::Explicit)
        });
        let values = values.transpose()?;
        for (at, (row, cell)) in encoded.iter_mut().zip(cells).enumerate() {
            let bytes = cell.map(|text| match (&values, ty) {
                (Some(values), _) => fixed(&Value::at(values, at), ty),
                (_, SqlType::Decimal { .. }) if is_binary => numeric(text),
                (_, SqlType::Varbyte { .. }) if is_binary => hex::decode(text).unwrap_or_default(),
                (_, SqlType::Boolean) => text.bytes().take(1).collect(),
                _ => text.into(),
            });
            let length = bytes.as_ref().map_or(-1, |bytes| bytes.len() as i32);
            row.data.extend_from_slice(&length.to_be_bytes());
            row.data.extend_from_slice(&bytes.unwrap_or_default());
        }
    }
    Ok(encoded)
}

fn fixed(value: &Value, ty: SqlType) -> Vec<u8> {
    match (value, ty) {
        (&Value::Boolean(value), _) => vec![value.into()],
        (&Value::Float(value), SqlType::Real) => (value as f32).to_be_bytes().into(),
        (Value::Float(value), _) => value.to_be_bytes().into(),
        (&Value::Integer(value), SqlType::SmallInt) => (value as i16).to_be_bytes().into(),
        (&Value::Integer(value), SqlType::Integer) => (value as i32).to_be_bytes().into(),
        (Value::Integer(days), SqlType::Date) => ((days - EPOCH_DAYS) as i32).to_be_bytes().into(),
        (Value::Integer(micros), SqlType::TimeTz) => [&micros.to_be_bytes()[..], &[0; 4]].concat(),
        (Value::Integer(micros), SqlType::Timestamp | SqlType::TimestampTz) => {
            micros.saturating_sub(EPOCH_DAYS * DAY).to_be_bytes().into()
        }
        (Value::Integer(value), _) => value.to_be_bytes().into(),
        (Value::Interval(span), SqlType::YearToMonth { .. }) => span.months.to_be_bytes().into(),
        (Value::Interval(span), SqlType::DayToSecond { .. }) => span.micros.to_be_bytes().into(),
        (Value::Interval(span), _) => {
            [&span.micros.to_be_bytes()[..], &span.months.to_be_bytes()].concat()
        }
        _ => Vec::new(),
    }
}

/// A count, a weight, a sign and a scale, and then digits in base 10,000.
fn numeric(text: &str) -> Vec<u8> {
    let unsigned = text.trim_start_matches('-');
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let (before, after) = (whole.len().div_ceil(4), fraction.len().div_ceil(4));
    let padded = format!("{whole:0>0$}{fraction:0<1$}", before * 4, after * 4);
    let group = |at: usize| padded.get(at * 4..at * 4 + 4)?.parse().ok();
    let sign = if text.starts_with('-') { NEGATIVE } else { 0 };
    let header = [(before + after) as i16, before as i16 - 1, sign, fraction.len() as i16];
    header.into_iter().chain((0..).map_while(group)).flat_map(i16::to_be_bytes).collect()
}

/// A parameter as a literal's text.
pub fn text(bytes: &[u8], ty: Option<SqlType>, is_binary: bool) -> Result<String> {
    let invalid = |what| {
        let message = format!("a parameter is not valid {what}");
        EngineError::rejected(sqlstate::INVALID_PARAMETER_VALUE, message)
    };
    match ty.filter(|ty| is_binary && !ty.is_string() && *ty != SqlType::Super) {
        None => String::from_utf8(bytes.into()).map_err(|_| invalid("UTF-8")),
        Some(ty) => Ok(value(bytes, ty).ok_or_else(|| invalid("binary"))?.into_text(ty)?.into()),
    }
}

fn value(bytes: &[u8], ty: SqlType) -> Option<Value<'_>> {
    let int4 = |at: usize| Some(i32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let int8 = || bytes.first_chunk().copied().map(i64::from_be_bytes);
    Some(match (ty, bytes.len()) {
        (SqlType::Boolean, 1) => Value::Boolean(bytes != [0]),
        (SqlType::SmallInt, 2) => Value::Integer(i16::from_be_bytes(*bytes.first_chunk()?).into()),
        (SqlType::Integer, 4) => Value::Integer(int4(0)?.into()),
        (SqlType::BigInt, 8) => Value::Integer(int8()?),
        (SqlType::Time, 8) => Value::Integer(int8()?.rem_euclid(DAY)),
        // As text, which keeps every digit.
        (SqlType::Real, 4) => format!("{:e}", f32::from_bits(int4(0)?.cast_unsigned())).into(),
        (SqlType::Double, 8) => format!("{:e}", f64::from_bits(int8()?.cast_unsigned())).into(),
        (SqlType::Date, 4) => Value::Integer(i64::from(int4(0)?) + EPOCH_DAYS),
        (SqlType::Timestamp | SqlType::TimestampTz, 8) => {
            Value::Integer(int8()?.checked_add(EPOCH_DAYS * DAY)?)
        }
        (SqlType::YearToMonth { .. }, 4) => {
            Value::Interval(Interval { months: int4(0)?, micros: 0 })
        }
        (SqlType::DayToSecond { .. }, 8) => Value::Interval(Interval::of_micros(int8()?)),
        (SqlType::Interval, 12) => Value::Interval(Interval { months: int4(8)?, micros: int8()? }),
        (SqlType::Varbyte { .. }, _) => Value::Bytes(bytes.into()),
        (SqlType::Decimal { .. }, _) => decimal(bytes)?.to_string().into(),
        _ => return None,
    })
}

fn decimal(bytes: &[u8]) -> Option<Decimal> {
    let words = bytes.as_chunks().0.iter().map(|&word| i16::from_be_bytes(word)).collect_vec();
    let &[_, weight, sign @ (0 | NEGATIVE), scale @ 0..=37, ref groups @ ..] = &words[..] else {
        return None;
    };
    let digits = groups.iter().map(|group| format!("{group:04}")).join("");
    let exponent = (i64::from(weight) + 1 - groups.len() as i64) * 4;
    let exact =
        Decimal::parse(&format!("{}0{digits}e{exponent}", if sign == 0 { "" } else { "-" }))?;
    Some(Decimal::new(exact.rescale(scale, Rounding::TowardZero)?, scale))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numerics_have_postgres_binary_form() {
        let words: [i16; 7] = [3, 1, NEGATIVE, 2, 1, 2345, 6700];
        assert_eq!(numeric("-12345.67"), words.map(i16::to_be_bytes).concat());
        for text in ["-12345.67", "0", "0.00010", "100000000"] {
            assert_eq!(decimal(&numeric(text)).unwrap().to_string(), text);
        }
    }
}
