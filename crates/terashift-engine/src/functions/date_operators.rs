//! Arithmetic on dates, times and intervals.

use super::Operator::{self, Add, Divide, Multiply, Subtract};
use super::operators::no_such_operator;
use super::table::Body;
use crate::error::{EngineError, Result};
use crate::types::SqlType::{BigInt, Date, Double, Integer, Timestamp, TimestampTz};
use crate::types::datetime::{self, DAY};
use crate::types::kernel::{self, Row};
use crate::types::{Interval, SqlType, Typed, Value};

pub fn binary(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
    let refusal = no_such_operator(operator, left.ty, right.ty);
    let (left_type, right_type) = (left.ty, right.ty);
    let (left, right) =
        (typed(left, operator, right_type, true)?, typed(right, operator, left_type, false)?);
    let (left, right) = match (signature(operator, left.ty, right.ty), operator) {
        (None, Add | Multiply) => (right, left),
        _ => (left, right),
    };
    let (left_type, right_type, result, body) =
        signature(operator, left.ty, right.ty).ok_or(refusal)?;
    Ok(kernel::values(
        operator.to_string(),
        vec![left.coerce(left_type)?, right.coerce(right_type)?],
        result,
        body,
    ))
}

/// Gives NULL or a quoted literal the type that the operation calls for.
fn typed(value: Typed, operator: Operator, other: SqlType, is_left: bool) -> Result<Typed> {
    if !value.ty.is_untyped() {
        return Ok(value);
    }
    let candidates = match operator {
        Multiply | Divide => [Double; 2],
        Add if other == Date => [Integer, SqlType::Interval],
        _ if other.is_interval() && is_left => [SqlType::Interval, Timestamp],
        Add => [SqlType::Interval; 2],
        _ => [other, SqlType::Interval],
    };
    value.clone().coerce(candidates[0]).or_else(|_| value.coerce(candidates[1]))
}

/// The operand types, result type and body of an operation.
type Signature = (SqlType, SqlType, SqlType, Body);

/// `None` unless Redshift has the operation with its operands in this order.
fn signature(operator: Operator, left: SqlType, right: SqlType) -> Option<Signature> {
    let is_scaling = left.is_interval() && right.is_numeric();
    match operator {
        Add | Subtract if right.is_integer() || right.is_interval() => {
            stepped(operator, left, right)
        }
        Add if left == Date && right.is_time() => {
            let result = if right == SqlType::TimeTz { TimestampTz } else { Timestamp };
            Some((Timestamp, right, result, |row| shift(row.int(0), row.int(1), 1)))
        }
        Subtract if left == Date && right == Date => {
            Some((Date, Date, Integer, |row| shift(row.int(0), row.int(1), -1)))
        }
        Subtract
            if left.is_datetime() && right.is_datetime() || left.is_time() && right.is_time() =>
        {
            let common = left.common(right).ok()?;
            Some((common, common, SqlType::Interval, elapsed))
        }
        Multiply if is_scaling => {
            Some((left, Double, whole(left), |row| scaled(row, row.float(1), 1.0)))
        }
        Divide if is_scaling => {
            Some((left, Double, whole(left), |row| scaled(row, 1.0, row.float(1))))
        }
        _ => None,
    }
}

/// A number of days or an interval, added or subtracted.
fn stepped(operator: Operator, left: SqlType, right: SqlType) -> Option<Signature> {
    let moment = if left == Date { Timestamp } else { left };
    let pick = |add: Body, subtract: Body| if operator == Add { add } else { subtract };
    Some(match left {
        Date if right.is_integer() => {
            let body = pick(
                |row| shift(row.int(0), row.int(1), 1),
                |row| shift(row.int(0), row.int(1), -1),
            );
            (Date, BigInt, Date, body)
        }
        _ if left.is_datetime() && right.is_integer() => {
            let body = pick(
                |row| shift(row.int(0), row.int(1), DAY),
                |row| shift(row.int(0), row.int(1), -DAY),
            );
            (left, BigInt, left, body)
        }
        _ if left.is_datetime() && right.is_interval() => {
            let body = pick(
                |row| Ok(row.interval(1).added_to(row.int(0))?.into()),
                |row| Ok(row.interval(1).negated().added_to(row.int(0))?.into()),
            );
            (moment, right, moment, body)
        }
        _ if left.is_time() && right.is_interval() => {
            let body = pick(
                |row| Ok((row.int(0) + row.interval(1).micros % DAY).rem_euclid(DAY).into()),
                |row| Ok((row.int(0) - row.interval(1).micros % DAY).rem_euclid(DAY).into()),
            );
            (left, right, left, body)
        }
        _ if left.is_interval() && right.is_interval() => {
            let body = pick(
                |row| row.interval(0).plus(row.interval(1)).map(Value::Interval),
                |row| row.interval(0).plus(row.interval(1).negated()).map(Value::Interval),
            );
            (left, right, whole(left.common(right).ok()?), body)
        }
        _ => return None,
    })
}

/// An interval type with all of its units.
fn whole(ty: SqlType) -> SqlType {
    match ty {
        SqlType::YearToMonth { .. } => SqlType::YEAR_TO_MONTH,
        SqlType::DayToSecond { .. } => SqlType::DAY_TO_SECOND,
        other => other,
    }
}

fn elapsed(row: &Row) -> Result<Value<'static>> {
    datetime::advance(row.int(0), row.int(1), -1).map(Interval::of_micros).map(Value::Interval)
}

fn scaled(row: &Row, factor: f64, divisor: f64) -> Result<Value<'static>> {
    if divisor == 0.0 {
        return Err(EngineError::division_by_zero());
    }
    row.interval(0).scaled(factor, divisor)?.qualified(row.result).map(Value::Interval)
}

fn shift(start: i64, count: i64, unit: i64) -> Result<Value<'static>> {
    datetime::advance(start, count, unit).map(Value::Integer)
}
