//! Arithmetic and concatenation, with Redshift's result types and overflow errors.

use datafusion::arrow::array::ArrayRef;
use datafusion::arrow::compute::kernels::numeric;
use datafusion::common::ScalarValue;

use super::signature::{BYTES, FLOAT, TEXT};
use super::{date_operators, decimal_operators, math};
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::kernel::{self, Batch, Row};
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
        reject!(UNDEFINED_FUNCTION, "operator does not exist: - {ty}");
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
            return decimal_operators::binary(operator, left, right);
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
