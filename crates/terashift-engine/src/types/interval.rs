//! Intervals: months and microseconds, a day being always 24 hours.

use std::fmt;

use datafusion::arrow::datatypes::IntervalMonthDayNano;
use itertools::Itertools;

use super::datetime::{self, DAY, HOUR, MINUTE, SECOND};
use super::decimal::{Decimal, Rounding};
use super::{IntervalUnit, SqlType};
use crate::error::{EngineError, Result, reject, sqlstate};

/// Where a fraction of a month has to become days.
const MONTH: i64 = 30 * DAY;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub months: i32,
    pub micros: i64,
}

impl Interval {
    pub fn of_micros(micros: i64) -> Self {
        Self { months: 0, micros }
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        let sum = self.months.checked_add(other.months).zip(self.micros.checked_add(other.micros));
        sum.map(|(months, micros)| Self { months, micros }).ok_or_else(datetime::out_of_range)
    }

    pub fn negated(self) -> Self {
        Self { months: self.months.saturating_neg(), micros: self.micros.saturating_neg() }
    }

    /// Multiplies by `factor` and divides by `divisor`.
    pub fn scaled(self, factor: f64, divisor: f64) -> Result<Self> {
        let months = f64::from(self.months) * factor / divisor;
        let micros =
            (self.micros as f64 * factor / divisor + months.fract() * MONTH as f64).round();
        if months.abs() < f64::from(i32::MAX) && micros.abs() < i64::MAX as f64 {
            Ok(Self { months: months as i32, micros: micros as i64 })
        } else {
            Err(datetime::out_of_range())
        }
    }

    /// The length with months of 30 days, by which intervals compare.
    pub fn span(self) -> i128 {
        i128::from(self.months) * i128::from(MONTH) + i128::from(self.micros)
    }

    pub fn added_to(self, timestamp: i64) -> Result<i64> {
        let start = if self.months == 0 {
            timestamp
        } else {
            datetime::add_months(timestamp, self.months.into())?
        };
        datetime::advance(start, 1, self.micros)
    }

    /// Drops the units that are finer than the qualifier of `ty`.
    pub fn qualified(self, ty: SqlType) -> Result<Self> {
        Ok(match ty {
            SqlType::YearToMonth { last: IntervalUnit::Year } => {
                Self { months: self.months / 12 * 12, micros: 0 }
            }
            SqlType::YearToMonth { .. } => Self { micros: 0, ..self },
            SqlType::DayToSecond { .. } if self.months != 0 => {
                reject!(
                    INVALID_DATETIME_FORMAT,
                    "an interval day to second cannot hold years or months"
                );
            }
            SqlType::DayToSecond { last: IntervalUnit::Second, precision } => {
                let step = 10_i64.pow(6 - u32::from(precision));
                Self::of_micros(
                    self.micros.saturating_add(self.micros.signum() * step / 2) / step * step,
                )
            }
            SqlType::DayToSecond { last, .. } => {
                Self::of_micros(self.micros - self.micros % Self::unit(last).micros)
            }
            _ => self,
        })
    }

    /// Reads the standard forms (`1-2`, `3 04:05:06`) and the worded one (`1 week, 2 hours ago`).
    pub fn parse(text: &str, ty: SqlType) -> Result<Self> {
        let last = match ty {
            SqlType::YearToMonth { last } | SqlType::DayToSecond { last, .. } => Some(last),
            _ => None,
        };
        let invalid = || {
            let message = format!("invalid input syntax for type interval: \"{text}\"");
            EngineError::rejected(sqlstate::INVALID_DATETIME_FORMAT, message)
        };
        Self::read(&text.to_ascii_lowercase(), last).ok_or_else(invalid)?.qualified(ty)
    }

    fn read(text: &str, last: Option<IntervalUnit>) -> Option<Self> {
        let words = words(text);
        // In the standard forms one leading sign covers every field.
        if let Some(unsigned) = text.trim_start().strip_prefix('-')
            && last.is_some()
            && !words.iter().skip(1).any(|word| word.starts_with(|c: char| !c.is_ascii_digit()))
        {
            return Self::read(unsigned, last).map(Self::negated);
        }
        let is_lone_field = words.len() == 1;
        let mut total = words.first().map(|_| Self::default())?;
        let mut words = words.into_iter().peekable();
        while let Some(word) = words.next() {
            let part = if word == "ago" {
                return words.next().is_none().then(|| total.negated());
            } else if word.contains(':') {
                Self::clock(word, is_lone_field && last == Some(IntervalUnit::Second))?
            } else if let Some((years, months)) =
                word.split_once('-').filter(|(years, _)| !years.is_empty())
            {
                let months = months.parse().ok().filter(|months| (0..12).contains(months))?;
                Self {
                    months: years.parse::<i32>().ok()?.checked_mul(12)?.checked_add(months)?,
                    micros: 0,
                }
            } else if let Some(unit) = words.peek().and_then(|name| Self::named_unit(name)) {
                words.next();
                unit.times(word)?
            } else if words.peek().is_some() {
                Self::unit(IntervalUnit::Day).times(word)?
            } else {
                Self::unit(last.unwrap_or(IntervalUnit::Second)).times(word)?
            };
            total = total.plus(part).ok()?;
        }
        Some(total)
    }

    fn clock(word: &str, may_start_with_minutes: bool) -> Option<Self> {
        let unsigned = word.trim_start_matches(['-', '+']);
        let fields = unsigned.split(':').collect_vec();
        let units: &[i64] = match fields.len() {
            2 if may_start_with_minutes => &[MINUTE, SECOND],
            2 | 3 => &[HOUR, MINUTE, SECOND],
            _ => return None,
        };
        let mut parts =
            fields.iter().zip(units).map(|(field, unit)| Self::of_micros(*unit).times(field));
        let total = parts.try_fold(Self::default(), |total, part| total.plus(part?).ok())?;
        Some(if word.starts_with('-') { total.negated() } else { total })
    }

    /// Exact, where `scaled` would lose microseconds of a long interval.
    fn times(self, quantity: &str) -> Option<Self> {
        let quantity = Decimal::parse(quantity)?;
        if self.months != 0 {
            return self.scaled(quantity.to_float(), 1.0).ok();
        }
        let micros = Decimal::new(quantity.digits.checked_mul(self.micros.into())?, quantity.scale);
        Some(Self::of_micros(micros.rescale(0, Rounding::HalfAwayFromZero)?.try_into().ok()?))
    }

    fn unit(unit: IntervalUnit) -> Self {
        Self::named_unit(&unit.to_string()).unwrap_or_default()
    }

    fn named_unit(name: &str) -> Option<Self> {
        name.parse::<datetime::DatePart>().ok()?.length()
    }
}

/// Splits at blanks and commas, and between a quantity and its unit.
fn words(text: &str) -> Vec<&str> {
    let words = text.split([' ', ',', '@']).flat_map(|word| {
        let (quantity, unit) =
            word.split_at(word.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(0));
        [quantity, unit]
    });
    words.filter(|word| !word.is_empty()).collect()
}

impl From<IntervalMonthDayNano> for Interval {
    fn from(held: IntervalMonthDayNano) -> Self {
        let micros =
            i64::from(held.days).saturating_mul(DAY).saturating_add(held.nanoseconds / 1000);
        Self { months: held.months, micros }
    }
}

/// Whole days are split off, so that Arrow's field-by-field order is the order of lengths.
impl From<Interval> for IntervalMonthDayNano {
    fn from(interval: Interval) -> Self {
        Self::new(interval.months, (interval.micros / DAY) as i32, interval.micros % DAY * 1000)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (i64::from(self.months / 12), "year"),
            ((self.months % 12).into(), "mon"),
            (self.micros / DAY, "day"),
        ];
        let counted = counts.into_iter().filter(|(count, _)| *count != 0);
        let mut parts = counted
            .map(|(count, unit)| format!("{count} {unit}{}", if count == 1 { "" } else { "s" }))
            .collect_vec();
        let time = self.micros % DAY;
        if time != 0 || parts.is_empty() {
            parts.push(format!(
                "{}{}",
                if time < 0 { "-" } else { "" },
                datetime::format_time(time.abs())
            ));
        }
        f.write_str(&parts.join(" "))
    }
}
