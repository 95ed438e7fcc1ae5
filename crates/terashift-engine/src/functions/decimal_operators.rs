//! DECIMAL arithmetic, with Redshift's precision, scale and overflow errors.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray, Decimal128Array, new_null_array};
use datafusion::arrow::buffer::NullBuffer;
use datafusion::arrow::datatypes::{Decimal128Type, i256};

use super::Operator;
use crate::error::{EngineError, Result};
use crate::types::kernel::{self, Argument, Batch};
use crate::types::{SqlType, Typed, decimal};

pub fn binary(operator: Operator, left: Typed, right: Typed) -> Result<Typed> {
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
    // Unless its precision was cut, the result's type holds any sum or product of the operands' types.
    let has_room = precision <= SqlType::MAX_PRECISION;
    Ok(kernel::columns(operator.to_string(), args, result, move |batch| match operator {
        Operator::Add if has_room => {
            zip(batch, |a, b| a.wrapping_mul(f1).wrapping_add(b.wrapping_mul(f2)))
        }
        Operator::Subtract if has_room => {
            zip(batch, |a, b| a.wrapping_mul(f1).wrapping_sub(b.wrapping_mul(f2)))
        }
        Operator::Multiply if has_room || batch.args.iter().all(fits_64_bits) => {
            zip(batch, i128::wrapping_mul)
        }
        Operator::Add => {
            zip_checked(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_add(b)))
        }
        Operator::Subtract => {
            zip_checked(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_sub(b)))
        }
        Operator::Multiply => zip_checked(batch, multiply),
        _ if divides_by_zero(batch) => Err(EngineError::division_by_zero()),
        Operator::Divide => {
            zip_checked(batch, |a, b| divide(a, (scale + s2).saturating_sub(s1), b))
        }
        _ => zip_checked(batch, |a, b| aligned(a, b).and_then(|(a, b)| a.checked_rem(b))),
    }))
}

/// The product of two such numbers has under 38 digits.
fn fits_64_bits(arg: &Argument) -> bool {
    let excess = |digits: i128| (digits >> 64) as i64 ^ (digits as i64 >> 63);
    digits_of(arg).iter().fold(0, |any, &digits| any | excess(digits)) == 0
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

/// Computes every slot without looking at NULLs.
fn zip(batch: &Batch, mut operation: impl FnMut(i128, i128) -> i128) -> Result<ArrayRef> {
    let (left, right) = (&batch.args[0], &batch.args[1]);
    if batch.args.iter().any(|arg| arg.is_constant && arg.is_null(0)) {
        return Ok(new_null_array(&batch.result.arrow_type(), batch.rows));
    }
    let digits: Vec<i128> = match (digits_of(left), digits_of(right)) {
        (&[a], b) => b.iter().map(|&b| operation(a, b)).collect(),
        (a, &[b]) => a.iter().map(|&a| operation(a, b)).collect(),
        (a, b) => a.iter().zip(b).map(|(&a, &b)| operation(a, b)).collect(),
    };
    let nulls_of = |arg: &Argument| arg.values.nulls().filter(|_| !arg.is_constant).cloned();
    let nulls = NullBuffer::union(nulls_of(left).as_ref(), nulls_of(right).as_ref());
    Ok(Arc::new(
        Decimal128Array::try_new(digits.into(), nulls)?.with_data_type(batch.result.arrow_type()),
    ))
}

/// Looks at NULLs only when some slot overflowed.
fn zip_checked(batch: &Batch, operation: impl Fn(i128, i128) -> Option<i128>) -> Result<ArrayRef> {
    let largest = decimal::largest(batch.result.exact_digits().unwrap_or_default().0);
    let bounded = |a, b| operation(a, b).filter(|digits| digits.unsigned_abs() <= largest);
    let mut overflowed = false;
    let results = zip(batch, |a, b| {
        let digits = bounded(a, b);
        overflowed |= digits.is_none();
        digits.unwrap_or(0)
    })?;
    let operand = |arg: usize, row| digits_of(&batch.args[arg])[batch.args[arg].index(row)];
    let fails = |row| results.is_valid(row) && bounded(operand(0, row), operand(1, row)).is_none();
    if overflowed && (0..batch.rows).any(fails) {
        return Err(decimal::overflow(batch.result));
    }
    Ok(results)
}
