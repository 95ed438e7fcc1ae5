//! Arithmetic and concatenation, with Redshift's result types and overflow errors.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, new_null_array};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::compute::kernels::numeric;
use datafusion::arrow::datatypes::{Decimal128Type, i256};
use datafusion::common::ScalarValue;

use super::table::{BYTES, FLOAT, TEXT};
use super::{date_operators, math};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::kernel::{self, Argument, Batch, Row};
use crate::types::{SqlType, Typed, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Operator {
    #[strum(to_string = "+")]
    Add,
    #[strum(to_string = "-")]
    Subtract,
    #[strum(to_string = "*")]
    Multiply,
    #[strum(to_string = "/")]
    Divide,
    #[strum(to_string = "%")]
    Modulo,
    #[strum(to_string = "^")]
    Power,
    #[strum(to_string = "||")]
    Concat,
    #[strum(to_string = "&")]
    BitAnd,
    #[strum(to_string = "|")]
    BitOr,
    #[strum(to_string = "#")]
    BitXor,
    #[strum(to_string = "<<")]
    ShiftLeft,
    #[strum(to_string = ">>")]
    ShiftRight,
}

/// A numeric literal: INTEGER, BIGINT or DECIMAL by its digits, and DOUBLE PRECISION where those cannot hold it.
pub fn number(digits: &str) -> Result<Typed> {
    if let Ok(value) = digits.parse::<i32>() {
        return Ok(Typed::integer(value));
    }
    if let Ok(value) = digits.parse::<i64>() {
        return Ok(Typed::literal(value.into(), SqlType::BigInt));
    }
    let exact = Decimal::parse(digits).and_then(|number| {
        let scale =
            u8::try_from(number.scale.max(0)).ok().filter(|scale| *scale <= SqlType::MAX_SCALE)?;
        let digits = number.rescale(scale, Rounding::TowardZero)?;
        let needed = (1..=SqlType::MAX_PRECISION)
            .find(|precision| digits.unsigned_abs() <= decimal::largest(*precision));
        let precision = needed?.max(scale);
        let value = ScalarValue::Decimal128(Some(digits), precision, scale.cast_signed());
        Some(Typed::literal(value, SqlType::decimal(precision, scale)))
    });
    exact.map_or_else(|| Typed::quoted(digits).coerce(SqlType::Double), Ok)
}

/// Unary minus.
pub fn negate(value: Typed) -> Result<Typed> {
    let value = if value.ty.is_untyped() { value.coerce(SqlType::Double)? } else { value };
    let ty = value.ty;
    if !ty.is_numeric() && !ty.is_interval() {
        return Err(EngineError::rejected(
            sqlstate::UNDEFINED_FUNCTION,
            format!("operator does not exist: - {ty}"),
        ));
    }
    Ok(kernel::columns("-", vec![value], ty, |batch| Ok(numeric::neg(&batch.args[0].values)?)))
}

/// `~`.
pub fn invert(value: Typed) -> Result<Typed> {
    let ty = value.ty;
    if let SqlType::Varbyte { .. } = ty {
        return Ok(kernel::values("~", vec![value], ty, |row| {
            Ok(row.bytes(0).iter().map(|byte| !byte).collect::<Vec<_>>().into())
        }));
    }
    binary(
        Operator::BitXor,
        value,
        Typed::integer(-1).coerce(if ty.is_integer() { ty } else { SqlType::Integer })?,
    )
}

pub fn binary(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    let is_temporal = |ty: SqlType| ty.is_datetime() || ty.is_time() || ty.is_interval();
    let is_text = |ty: SqlType| ty.is_string() || ty == SqlType::Unknown;
    match operator {
        Operator::Concat => concatenate(left, right),
        Operator::Add if is_text(left.ty) && is_text(right.ty) => concatenate(left, right),
        Operator::Power if FLOAT.accepts(left.ty) && FLOAT.accepts(right.ty) => Ok(kernel::values(
            "^",
            vec![FLOAT.convert(left)?, FLOAT.convert(right)?],
            SqlType::Double,
            math::power,
        )),
        Operator::Add if left.ty.length().is_some() && right.ty.length().is_some() => {
            concatenate(left, right)
        }
        Operator::BitAnd | Operator::BitOr | Operator::BitXor
            if matches!(left.ty, SqlType::Varbyte { .. }) && BYTES.accepts(right.ty) =>
        {
            super::bytes::bitwise(operator, left, right)
        }
        _ if is_temporal(left.ty) || is_temporal(right.ty) => {
            date_operators::binary(operator, left, right)
        }
        _ if left.ty == SqlType::Super || right.ty == SqlType::Super => {
            super::json::arithmetic(operator, left, right)
        }
        _ => {
            let (left_type, right_type) = (left.ty, right.ty);
            arithmetic(operator, as_number(left, right_type)?, as_number(right, left_type)?)
        }
    }
}

pub(super) fn no_such_operator(operator: Operator, left: SqlType, right: SqlType) -> EngineError {
    EngineError::rejected(
        sqlstate::UNDEFINED_FUNCTION,
        format!("operator does not exist: {left} {operator} {right}"),
    )
}

/// A literal or string beside a number is read as one.
fn as_number(value: Typed, other: SqlType) -> Result<Typed> {
    match (value.ty, value.as_text()) {
        (SqlType::Unknown, Some(text)) if matches!(other, SqlType::Decimal { .. }) => {
            number(text.trim())
        }
        (ty, _) if (ty.is_untyped() || ty.is_string()) && other.is_numeric() => value.coerce(other),
        (SqlType::Null, _) if other.is_untyped() => value.coerce(SqlType::Integer),
        _ => Ok(value),
    }
}

fn arithmetic(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    use Operator::{Add, Divide, Modulo, Multiply, Subtract};
    let refusal = || no_such_operator(operator, left.ty, right.ty);
    if !left.ty.is_numeric() || !right.ty.is_numeric() {
        return Err(refusal());
    }
    let common = left.ty.common(right.ty)?;
    let body: fn(&Batch, Operator) -> Result<ArrayRef> = match operator {
        Add | Subtract | Multiply | Divide | Modulo
            if matches!(common, SqlType::Decimal { .. }) =>
        {
            return decimal_arithmetic(operator, left, right);
        }
        Divide if common.is_float() => {
            |batch, _| batch.map(kernel::Nulls::Propagate, &divide_floats)
        }
        Add | Subtract | Multiply | Divide => checked,
        Modulo if common.is_integer() => checked,
        _ if common.is_integer() => {
            |batch, operator| batch.map(kernel::Nulls::Propagate, &|row| Ok(bitwise(operator, row)))
        }
        _ => return Err(refusal()),
    };
    let args = vec![left.coerce(common)?, right.coerce(common)?];
    Ok(kernel::columns(operator.to_string(), args, common, move |batch| body(batch, operator)))
}

fn checked(batch: &Batch, operator: Operator) -> Result<ArrayRef> {
    let kernel = match operator {
        Operator::Add => numeric::add,
        Operator::Subtract => numeric::sub,
        Operator::Multiply => numeric::mul,
        Operator::Divide => numeric::div,
        _ => numeric::rem,
    };
    Ok(kernel(&batch.args[0], &batch.args[1])?)
}

fn divide_floats<'a>(row: &Row<'a>) -> Result<Value<'a>> {
    if row.float(1) == 0.0 {
        Err(EngineError::division_by_zero())
    } else {
        Ok((row.float(0) / row.float(1)).into())
    }
}

fn bitwise(operator: Operator, row: &Row) -> Value<'static> {
    let (left, right) = (row.int(0), row.int(1));
    let unused_bits = 64 - 8 * row.result.arrow_type().primitive_width().unwrap_or(8);
    let bits = match operator {
        Operator::BitAnd => left & right,
        Operator::BitOr => left | right,
        Operator::BitXor => left ^ right,
        Operator::ShiftLeft => left.wrapping_shl(right as u32),
        _ => left.wrapping_shr(right as u32),
    };
    (bits << unused_bits >> unused_bits).into()
}

fn decimal_arithmetic(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    let digits = |value: &Typed| value.ty.exact_digits().unwrap_or_default();
    let ((p1, s1), (p2, s2)) = (digits(&left), digits(&right));
    let (precision, scale) = match operator {
        Operator::Multiply => (p1 + p2 + 1, s1 + s2),
        Operator::Divide => {
            let scale = (s1 + p2 - s2 + 1).max(4);
            let precision = p1 - s1 + s2 + scale;
            (
                precision,
                scale.saturating_sub(precision.saturating_sub(SqlType::MAX_PRECISION)).max(4),
            )
        }
        Operator::Modulo => ((p1 - s1).max(p2 - s2) + s1.max(s2), s1.max(s2)),
        _ => ((p1 - s1).max(p2 - s2) + 1 + s1.max(s2), s1.max(s2)),
    };
    let result = SqlType::decimal(precision.min(SqlType::MAX_PRECISION), scale);
    if scale > SqlType::MAX_SCALE {
        return Err(decimal::overflow(result));
    }
    let args =
        vec![left.coerce(SqlType::decimal(p1, s1))?, right.coerce(SqlType::decimal(p2, s2))?];
    let factor = move |from: u8| 10_i128.pow(scale.saturating_sub(from).into());
    let (f1, f2) = (factor(s1), factor(s2));
    let aligned = move |a, b| multiply(a, f1).zip(multiply(b, f2));
    Ok(kernel::columns(operator.to_string(), args, result, move |batch| match operator {
        Operator::Add => {
            zip_decimals(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_add(b)))
        }
        Operator::Subtract => {
            zip_decimals(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_sub(b)))
        }
        Operator::Multiply => zip_decimals(batch, multiply),
        _ if divides_by_zero(batch) => Err(EngineError::division_by_zero()),
        Operator::Divide => {
            zip_decimals(batch, |a, b| divide(a, (scale + s2).saturating_sub(s1), b))
        }
        _ => zip_decimals(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_rem(b))),
    }))
}

/// Most digits fit 64 bits, whose product needs no check.
fn multiply(a: i128, b: i128) -> Option<i128> {
    match (i64::try_from(a), i64::try_from(b)) {
        (Ok(a), Ok(b)) => Some(i128::from(a) * i128::from(b)),
        _ => a.checked_mul(b),
    }
}

/// `dividend` × 10^`shift` ÷ `divisor`, truncated.
fn divide(dividend: i128, shift: u8, divisor: i128) -> Option<i128> {
    if let Some(shifted) =
        decimal::power_of_ten(shift.into()).and_then(|factor| multiply(dividend, factor))
    {
        return shifted.checked_div(divisor);
    }
    let shifted =
        i256::from_i128(dividend).checked_mul(i256::from_i128(10).checked_pow(shift.into())?)?;
    shifted.checked_div(i256::from_i128(divisor))?.to_i128()
}

fn digits_of(arg: &Argument) -> &[i128] {
    arg.values.as_primitive::<Decimal128Type>().values()
}

fn divides_by_zero(batch: &Batch) -> bool {
    let (dividend, divisor) = (&batch.args[0], &batch.args[1]);
    (0..batch.rows).any(|row| {
        digits_of(divisor)[divisor.index(row)] == 0
            && !divisor.is_null(row)
            && !dividend.is_null(row)
    })
}

/// Computes every slot without looking at NULLs, and looks only when some slot overflowed.
fn zip_decimals(batch: &Batch, operation: impl Fn(i128, i128) -> Option<i128>) -> Result<ArrayRef> {
    let (left, right) = (&batch.args[0], &batch.args[1]);
    if batch.args.iter().any(|arg| arg.is_constant && arg.is_null(0)) {
        return Ok(new_null_array(&batch.result.arrow_type(), batch.rows));
    }
    let largest = decimal::largest(batch.result.exact_digits().unwrap_or_default().0);
    let bounded = |a, b| operation(a, b).filter(|digits| digits.unsigned_abs() <= largest);
    let mut overflowed = false;
    let mut apply = |a: &i128, b: &i128| {
        let digits = bounded(*a, *b);
        overflowed |= digits.is_none();
        digits.unwrap_or(0)
    };
    let (a, b) = (digits_of(left), digits_of(right));
    let digits: Vec<i128> = match (a, b) {
        ([a], _) => b.iter().map(|b| apply(a, b)).collect(),
        (_, [b]) => a.iter().map(|a| apply(a, b)).collect(),
        _ => a.iter().zip(b).map(|(a, b)| apply(a, b)).collect(),
    };
    let fails = |row| {
        !left.is_null(row)
            && !right.is_null(row)
            && bounded(a[left.index(row)], b[right.index(row)]).is_none()
    };
    if overflowed && (0..batch.rows).any(fails) {
        return Err(decimal::overflow(batch.result));
    }
    let nulls_of = |arg: &Argument| arg.values.nulls().filter(|_| !arg.is_constant).cloned();
    let nulls = NullBuffer::union(nulls_of(left).as_ref(), nulls_of(right).as_ref());
    Ok(Arc::new(
        Decimal128Array::try_new(digits.into(), nulls)?.with_data_type(batch.result.arrow_type()),
    ))
}

fn concatenate(left: Typed, right: Typed) -> Result<Typed> {
    let total = |args: &[Typed]| args.iter().filter_map(|arg| arg.ty.length()).sum::<u32>();
    if TEXT.accepts(left.ty) && TEXT.accepts(right.ty) {
        let args = vec![TEXT.convert(left)?, TEXT.convert(right)?];
        let result = SqlType::varchar(total(&args))
            .with_collation(args[0].ty.collation().merge(args[1].ty.collation())?);
        Ok(kernel::values("||", args, result, |row| {
            super::strings::bounded([row.text(0), row.text(1)].concat())
        }))
    } else if BYTES.accepts(left.ty) && BYTES.accepts(right.ty) {
        let args = vec![BYTES.convert(left)?, BYTES.convert(right)?];
        let result = SqlType::Varbyte { length: total(&args).min(SqlType::MAX_VARBYTE) };
        Ok(kernel::values("||", args, result, |row| {
            Ok([row.bytes(0), row.bytes(1)].concat().into())
        }))
    } else {
        Err(no_such_operator(Operator::Concat, left.ty, right.ty))
    }
}
