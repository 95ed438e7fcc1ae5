//! Numeric functions.

use std::f64::consts::PI;

use super::Operator;
use super::signature::{A_BIGINT, A_FLOAT, ANY, BIGINT, EXACT, FLOAT, INT, NUMBER, Returns};
use super::table::{Call, Function, built, invalid_argument, mapped};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::kernel::{self, Row};
use crate::types::{SqlType, Typed, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("abs", &[NUMBER], Returns::First, |row| match row.value(0) {
        Value::Float(value) => Ok(value.abs().into()),
        exact => Value::exact(exact.digits().abs(), row.result),
    }),
    mapped("abs", &[FLOAT], A_FLOAT, |row| Ok(row.float(0).abs().into())),
    built("sign", &[NUMBER], sign),
    built("sign", &[FLOAT], sign),
    built("round", &[EXACT, INT], |call| round_exact(call, Rounding::HalfAwayFromZero)).optional(1),
    built("trunc", &[EXACT, INT], |call| round_exact(call, Rounding::TowardZero)).optional(1),
    built("floor", &[EXACT], |call| round_exact(call, Rounding::Floor)),
    built("ceil ceiling", &[EXACT], |call| round_exact(call, Rounding::Ceiling)),
    mapped("round", &[FLOAT, INT], A_FLOAT, |row| Ok(round_float(row, f64::round))).optional(1),
    mapped("trunc", &[FLOAT, INT], A_FLOAT, |row| Ok(round_float(row, f64::trunc))).optional(1),
    mapped("floor", &[FLOAT], A_FLOAT, |row| finite(row.float(0).floor())),
    mapped("ceil ceiling", &[FLOAT], A_FLOAT, |row| finite(row.float(0).ceil())),
    built("mod", &[ANY, ANY], |call| {
        let [dividend, divisor] = call.into_args()?;
        super::binary(Operator::Modulo, dividend, divisor)
    })
    .unconverted(),
    mapped("power pow", &[FLOAT, FLOAT], A_FLOAT, power),
    mapped("sqrt", &[FLOAT], A_FLOAT, |row| finite(row.float(0).sqrt())),
    mapped("cbrt", &[FLOAT], A_FLOAT, |row| finite(row.float(0).cbrt())),
    mapped("exp dexp", &[FLOAT], A_FLOAT, |row| finite(row.float(0).exp())),
    mapped("ln dlog1", &[FLOAT], A_FLOAT, |row| finite(row.float(0).ln())),
    mapped("log dlog10", &[FLOAT], A_FLOAT, |row| finite(row.float(0).log10())),
    mapped("log", &[FLOAT, FLOAT], A_FLOAT, |row| finite(row.float(1).log(row.float(0)))),
    mapped("sin", &[FLOAT], A_FLOAT, |row| finite(row.float(0).sin())),
    mapped("cos", &[FLOAT], A_FLOAT, |row| finite(row.float(0).cos())),
    mapped("tan", &[FLOAT], A_FLOAT, |row| finite(row.float(0).tan())),
    mapped("cot", &[FLOAT], A_FLOAT, |row| finite(row.float(0).tan().recip())),
    mapped("asin", &[FLOAT], A_FLOAT, |row| finite(row.float(0).asin())),
    mapped("acos", &[FLOAT], A_FLOAT, |row| finite(row.float(0).acos())),
    mapped("atan", &[FLOAT], A_FLOAT, |row| finite(row.float(0).atan())),
    mapped("atan2", &[FLOAT, FLOAT], A_FLOAT, |row| finite(row.float(0).atan2(row.float(1)))),
    mapped("degrees", &[FLOAT], A_FLOAT, |row| finite(row.float(0).to_degrees())),
    mapped("radians", &[FLOAT], A_FLOAT, |row| finite(row.float(0).to_radians())),
    mapped("pi", &[], A_FLOAT, |_| Ok(PI.into())),
    mapped("factorial", &[BIGINT], A_BIGINT, |row| {
        let product = (1..=row.int(0)).try_fold(1, i64::checked_mul);
        product
            .map(Value::Integer)
            .ok_or_else(|| EngineError::not_modelled("a factorial beyond BIGINT"))
    }),
    built("random", &[], |_| {
        Ok(kernel::volatile("random", SqlType::Double, || Value::Float(rand::random())))
    }),
];

fn finite(value: f64) -> Result<Value<'static>> {
    if value.is_nan() {
        Err(invalid_argument("the argument is outside the function's domain"))
    } else if value.is_infinite() {
        Err(EngineError::rejected(sqlstate::NUMERIC_OUT_OF_RANGE, "the result is out of range"))
    } else {
        Ok(value.into())
    }
}

pub(super) fn power<'a>(row: &Row<'a>) -> Result<Value<'a>> {
    finite(row.float(0).powf(row.float(1)))
}

fn sign(call: Call) -> Result<Typed> {
    let [value] = call.into_args()?;
    let result =
        if let SqlType::Decimal { .. } = value.ty { SqlType::decimal(1, 0) } else { value.ty };
    Ok(kernel::values("sign", vec![value], result, |row| match row.value(0) {
        Value::Float(0.0) => Ok(0.0.into()),
        Value::Float(value) => Ok(value.signum().into()),
        exact => Value::exact(exact.digits().signum(), row.result),
    }))
}

/// A constant number of places becomes the result's scale.
fn round_exact(call: Call, rounding: Rounding) -> Result<Typed> {
    let places = if call.args.len() == 1 { Some(0) } else { call.constant(1) };
    let result = match (call.args[0].ty, places) {
        (SqlType::Decimal { precision, scale }, places) => {
            let kept = places.map_or(scale, |places| {
                u8::try_from(places.clamp(0, scale.into())).unwrap_or(scale)
            });
            SqlType::decimal((precision - scale + kept + 1).min(SqlType::MAX_PRECISION), kept)
        }
        (integer, _) => integer,
    };
    Ok(kernel::values(call.name, call.args, result, move |row| {
        let number = Decimal::of(row.value(0).digits(), row.ty(0));
        let places = i32::try_from(row.int(1)).unwrap_or(0).clamp(-100, number.scale);
        let rounded = number.rescale(places, rounding).map(|digits| Decimal::new(digits, places));
        let digits =
            rounded.and_then(|rounded| rounded.rescale(Decimal::of(0, row.result).scale, rounding));
        Value::exact(digits.ok_or_else(|| decimal::overflow(row.result))?, row.result)
    }))
}

fn round_float(row: &Row, round: fn(f64) -> f64) -> Value<'static> {
    let (value, places) = (row.float(0), row.int(1).clamp(-308, 308) as i32);
    let factor = 10_f64.powi(places.abs());
    let rounded =
        if places < 0 { round(value / factor) * factor } else { round(value * factor) / factor };
    Value::Float(if rounded.is_finite() { rounded } else { value })
}
