//! Exact numbers as scaled integers.

use super::SqlType;
use crate::error::{EngineError, sqlstate};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    HalfAwayFromZero,
    HalfEven,
    TowardZero,
    Floor,
    Ceiling,
}

/// A number whose value is `digits` × 10^−`scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decimal {
    pub digits: i128,
    pub scale: i32,
}

pub fn power_of_ten(exponent: u32) -> Option<i128> {
    10_i128.checked_pow(exponent)
}

/// The largest digits of a precision. Precision 19 is stored in 64 bits.
pub fn largest(precision: u8) -> u128 {
    if precision == 19 {
        i64::MAX.unsigned_abs().into()
    } else {
        10_u128.saturating_pow(precision.into()) - 1
    }
}

pub fn overflow(ty: SqlType) -> EngineError {
    EngineError::rejected(
        sqlstate::NUMERIC_OUT_OF_RANGE,
        format!("numeric data overflow: out of range for {ty}"),
    )
}

impl Decimal {
    pub fn new(digits: i128, scale: impl Into<i32>) -> Self {
        Self { digits, scale: scale.into() }
    }

    /// The digits of a value of an integer or DECIMAL type.
    pub fn of(digits: i128, ty: SqlType) -> Self {
        Self::new(digits, ty.exact_digits().map_or(0, |(_, scale)| scale))
    }

    /// Reads `[sign] digits [. digits] [e exponent]`. Digits past the 38th are dropped.
    pub fn parse(text: &str) -> Option<Self> {
        let (mantissa, exponent) = match text.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
            None => (text, 0),
        };
        let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.is_empty() && fraction.is_empty() {
            return None;
        }
        let mut number = Self::new(0, i32::try_from(fraction.len()).ok()? - i32::from(exponent));
        for character in whole.chars().chain(fraction.chars()) {
            let digit = character.to_digit(10)?;
            if number.digits < 10_i128.pow(37) {
                number.digits = number.digits * 10 + i128::from(digit);
            } else {
                number.scale -= 1;
            }
        }
        Some(if mantissa.starts_with('-') {
            Self { digits: -number.digits, ..number }
        } else {
            number
        })
    }

    /// The digits of a float that its type vouches for.
    pub fn from_float(value: f64, ty: SqlType) -> Option<Self> {
        Self::parse(&format!("{value:.*e}", significant_digits(ty) - 1))
    }

    pub fn to_float(self) -> f64 {
        const EXACT: u128 = 1 << f64::MANTISSA_DIGITS;
        if self.digits.unsigned_abs() < EXACT && (0..=22).contains(&self.scale) {
            self.digits as f64 / 10_f64.powi(self.scale)
        } else {
            format!("{}e{}", self.digits, -self.scale).parse().unwrap_or(f64::NAN)
        }
    }

    /// The digits at another scale, unless they overflow.
    pub fn rescale(self, scale: impl Into<i32>, rounding: Rounding) -> Option<i128> {
        let shift = scale.into().saturating_sub(self.scale);
        let factor = power_of_ten(shift.unsigned_abs());
        if shift >= 0 {
            return if self.digits == 0 { Some(0) } else { self.digits.checked_mul(factor?) };
        }
        let (quotient, remainder) =
            factor.map_or((0, self.digits), |by| (self.digits / by, self.digits % by));
        let half = factor.map_or(u128::MAX, |by| by.unsigned_abs() / 2);
        let dropped = remainder.unsigned_abs();
        let away = match rounding {
            Rounding::HalfAwayFromZero => dropped >= half,
            Rounding::HalfEven => dropped > half || (dropped == half && quotient % 2 != 0),
            Rounding::TowardZero => false,
            Rounding::Floor => remainder < 0,
            Rounding::Ceiling => remainder > 0,
        };
        Some(if away { quotient + remainder.signum() } else { quotient })
    }

    /// The digits of the magnitude before and after the point. Zero has none before it.
    pub fn split(self) -> (String, String) {
        let places = usize::try_from(self.scale).unwrap_or(0);
        if self.digits == 0 {
            return (String::new(), "0".repeat(places));
        }
        let zeros = "0".repeat(usize::try_from(-self.scale).unwrap_or(0));
        let mut whole = format!("{:0places$}{zeros}", self.digits.unsigned_abs());
        let fraction = whole.split_off(whole.len() - places);
        (whole, fraction)
    }
}

impl std::fmt::Display for Decimal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (whole, fraction) = self.split();
        let sign = if self.digits < 0 { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { "." };
        write!(f, "{sign}{whole:0>1}{point}{fraction}")
    }
}

/// How many digits of a float Redshift shows.
pub fn significant_digits(ty: SqlType) -> usize {
    if ty == SqlType::Real { 6 } else { 15 }
}
