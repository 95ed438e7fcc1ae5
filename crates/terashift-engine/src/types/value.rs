//! Single values inside a kernel, read from Arrow arrays and written to them.

use std::borrow::Cow;
use std::sync::Arc;

use datafusion::arrow::array::{
    Array, ArrayRef, AsArray, BinaryBuilder, BooleanBuilder, Decimal128Builder, Float64Builder,
    Int64Builder, IntervalMonthDayNanoBuilder, NullArray, StringBuilder,
};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::{
    DataType, Date32Type, Decimal128Type, Float32Type, Float64Type, Int16Type, Int32Type,
    Int64Type, IntervalMonthDayNanoType, Time64MicrosecondType, TimestampMicrosecondType,
};

use super::{Interval, SqlType, datetime, decimal};
use crate::error::{EngineError, Result};

/// So near to 1970, a date needs no calendar to check it.
const SURELY_VALID_DAYS: u64 = 2_000_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Boolean(bool),
    /// Also a date in days, and a time or timestamp in microseconds.
    Integer(i64),
    /// The digits; the scale is the type's.
    Decimal(i128),
    Float(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
    Interval(Interval),
}

impl<'a> Value<'a> {
    /// `array` must have the Arrow type of some [`SqlType`].
    pub fn at(array: &'a dyn Array, row: usize) -> Self {
        if array.is_null(row) {
            return Self::Null;
        }
        match array.data_type() {
            DataType::Boolean => Self::Boolean(array.as_boolean().value(row)),
            DataType::Int16 => Self::Integer(array.as_primitive::<Int16Type>().value(row).into()),
            DataType::Int32 => Self::Integer(array.as_primitive::<Int32Type>().value(row).into()),
            DataType::Int64 => Self::Integer(array.as_primitive::<Int64Type>().value(row)),
            DataType::Date32 => Self::Integer(array.as_primitive::<Date32Type>().value(row).into()),
            DataType::Time64(_) => {
                Self::Integer(array.as_primitive::<Time64MicrosecondType>().value(row))
            }
            DataType::Timestamp(..) => {
                Self::Integer(array.as_primitive::<TimestampMicrosecondType>().value(row))
            }
            DataType::Decimal128(..) => {
                Self::Decimal(array.as_primitive::<Decimal128Type>().value(row))
            }
            DataType::Float32 => Self::Float(array.as_primitive::<Float32Type>().value(row).into()),
            DataType::Float64 => Self::Float(array.as_primitive::<Float64Type>().value(row)),
            DataType::Utf8 => array.as_string::<i32>().value(row).into(),
            DataType::Binary => Self::Bytes(array.as_binary::<i32>().value(row).into()),
            DataType::Interval(_) => {
                Self::Interval(array.as_primitive::<IntervalMonthDayNanoType>().value(row).into())
            }
            _ => Self::Null,
        }
    }

    /// The digits of an integer or DECIMAL.
    pub fn digits(&self) -> i128 {
        match self {
            Self::Integer(value) => (*value).into(),
            Self::Decimal(digits) => *digits,
            _ => 0,
        }
    }

    /// An integer or DECIMAL of type `ty`.
    pub fn exact(digits: i128, ty: SqlType) -> Result<Self> {
        if ty.is_integer() {
            i64::try_from(digits).map(Self::Integer).map_err(|_| decimal::overflow(ty))
        } else {
            Ok(Self::Decimal(digits))
        }
    }

    /// A length or position.
    pub fn count(count: usize) -> Self {
        Self::Integer(i64::try_from(count).unwrap_or(i64::MAX))
    }

    /// Fails for a value outside the range of `ty`.
    pub fn within(self, ty: SqlType) -> Result<Self> {
        let fits = match (&self, ty) {
            (Self::Integer(value), SqlType::SmallInt) => i16::try_from(*value).is_ok(),
            (Self::Integer(value), SqlType::Integer) => i32::try_from(*value).is_ok(),
            (Self::Integer(days), SqlType::Date) if days.unsigned_abs() < SURELY_VALID_DAYS => true,
            (Self::Integer(micros), SqlType::Timestamp | SqlType::TimestampTz)
                if (micros / datetime::DAY).unsigned_abs() < SURELY_VALID_DAYS =>
            {
                true
            }
            (Self::Integer(days), SqlType::Date) => return datetime::date(*days).map(|_| self),
            (Self::Integer(micros), SqlType::Timestamp | SqlType::TimestampTz) => {
                return datetime::timestamp(*micros).map(|_| self);
            }
            (Self::Decimal(digits), SqlType::Decimal { precision, .. }) => {
                digits.unsigned_abs() <= decimal::largest(precision)
            }
            (Self::Float(value), SqlType::Real) => {
                !value.is_finite() || (*value as f32).is_finite()
            }
            _ => true,
        };
        if fits { Ok(self) } else { Err(decimal::overflow(ty)) }
    }
}

impl From<bool> for Value<'_> {
    fn from(value: bool) -> Self {
        Self::Boolean(value)
    }
}

impl From<i64> for Value<'_> {
    fn from(value: i64) -> Self {
        Self::Integer(value)
    }
}

impl From<f64> for Value<'_> {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl<'a> From<&'a str> for Value<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Vec<u8>> for Value<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(bytes.into())
    }
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

/// Collects the values of one column, checking their range.
pub struct ColumnBuilder {
    ty: SqlType,
    values: Values,
}

enum Values {
    Null(usize),
    Boolean(BooleanBuilder),
    Integer(Int64Builder),
    Decimal(Decimal128Builder),
    Float(Float64Builder),
    Text(StringBuilder),
    Bytes(BinaryBuilder),
    Interval(IntervalMonthDayNanoBuilder),
}

impl ColumnBuilder {
    pub fn new(ty: SqlType, rows: usize) -> Self {
        let values = match ty.arrow_type() {
            DataType::Null => Values::Null(0),
            DataType::Boolean => Values::Boolean(BooleanBuilder::with_capacity(rows)),
            digits @ DataType::Decimal128(..) => {
                Values::Decimal(Decimal128Builder::with_capacity(rows).with_data_type(digits))
            }
            DataType::Float32 | DataType::Float64 => {
                Values::Float(Float64Builder::with_capacity(rows))
            }
            DataType::Utf8 => Values::Text(StringBuilder::with_capacity(rows, rows)),
            DataType::Binary => Values::Bytes(BinaryBuilder::with_capacity(rows, rows)),
            DataType::Interval(_) => {
                Values::Interval(IntervalMonthDayNanoBuilder::with_capacity(rows))
            }
            _ => Values::Integer(Int64Builder::with_capacity(rows)),
        };
        Self { ty, values }
    }

    pub fn push(&mut self, value: Value) -> Result<()> {
        let has_room = |used: &[u8], more: usize| i32::try_from(used.len() + more).is_ok();
        match (&mut self.values, value.within(self.ty)?) {
            (Values::Null(rows), _) => *rows += 1,
            (Values::Boolean(column), Value::Boolean(value)) => column.append_value(value),
            (Values::Boolean(column), Value::Null) => column.append_null(),
            (Values::Integer(column), Value::Integer(value)) => column.append_value(value),
            (Values::Integer(column), Value::Null) => column.append_null(),
            (Values::Decimal(column), Value::Decimal(value)) => column.append_value(value),
            (Values::Decimal(column), Value::Null) => column.append_null(),
            (Values::Float(column), Value::Float(value)) => column.append_value(value),
            (Values::Float(column), Value::Null) => column.append_null(),
            (Values::Text(column), Value::Text(text))
                if has_room(column.values_slice(), text.len()) =>
            {
                column.append_value(text);
            }
            (Values::Text(column), Value::Null) => column.append_null(),
            (Values::Bytes(column), Value::Bytes(bytes))
                if has_room(column.values_slice(), bytes.len()) =>
            {
                column.append_value(bytes);
            }
            (Values::Bytes(column), Value::Null) => column.append_null(),
            (Values::Interval(column), Value::Interval(value)) => column.append_value(value.into()),
            (Values::Interval(column), Value::Null) => column.append_null(),
            _ => {
                return Err(EngineError::unsupported(format!(
                    "a batch of {} cannot hold the value",
                    self.ty
                )));
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<ArrayRef> {
        let target = self.ty.arrow_type();
        Ok(match self.values {
            Values::Null(rows) => Arc::new(NullArray::new(rows)),
            Values::Boolean(mut column) => Arc::new(column.finish()),
            Values::Integer(mut column) => cast(&column.finish(), &target)?,
            Values::Decimal(mut column) => Arc::new(column.finish()),
            Values::Float(mut column) => cast(&column.finish(), &target)?,
            Values::Text(mut column) => Arc::new(column.finish()),
            Values::Bytes(mut column) => Arc::new(column.finish()),
            Values::Interval(mut column) => Arc::new(column.finish()),
        })
    }
}
