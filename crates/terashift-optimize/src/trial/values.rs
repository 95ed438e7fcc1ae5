//! The values of a domain, as text that Redshift reads.

use chrono::{Datelike, NaiveDate};
use itertools::Itertools;
use terashift_ir::DataType;

use super::Domain;
use crate::evidence::restriction::{ASSUMED_DAYS, KEPT_BY_PATTERN};

/// The last day of data that no query dates, fixed so that measurements repeat.
const LAST_DAY: NaiveDate = NaiveDate::from_ymd_opt(2025, 12, 31).unwrap();
const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789";
/// A century.
const MAX_DAYS: f64 = 36_525.0;

impl Domain {
    /// About `count` different values, or as many as the type has: those sought, and others spread
    /// over the whole range, so that a range filter keeps the share of rows that it does at full size.
    pub(super) fn values(&self, count: usize, today: NaiveDate) -> Vec<String> {
        let count = count.max(self.sought.len() + 1);
        let (start, extent) = self.range(count, today);
        let made = (0..count).filter_map(|index| match self.ty.text_length() {
            Some(length) => self.text(index, length as usize),
            None => spelled(start + index as f64 * extent / count as f64, self.ty),
        });
        let all = self.sought.iter().cloned().chain(made);
        all.unique_by(|text| folded(text)).take(count).collect()
    }

    /// Each pattern matches the share of the values that the optimizer takes it to, and all of them
    /// together at most half.
    fn text(&self, index: usize, length: usize) -> Option<String> {
        let period = (KEPT_BY_PATTERN.recip() as usize).max(2 * self.patterns.len());
        let matching = |pattern: &String| {
            let (start, rest) = pattern.split_once('%')?;
            let rest = rest.replace('%', "");
            let gap = word(index / period, length.checked_sub(start.len() + rest.len())?)?;
            Some(format!("{start}{gap}{rest}"))
        };
        self.patterns.get(index % period).and_then(matching).or_else(|| word(index, length))
    }

    fn range(&self, count: usize, today: NaiveDate) -> (f64, f64) {
        let distinct = (self.distinct as f64).max(count as f64);
        let around = |(low, high): (f64, f64), extent: f64| {
            let extent = extent.max(high - low + 1.0);
            (((low + high - extent) / 2.0).ceil(), extent)
        };
        if is_dated(self.ty) {
            let days = if self.ty == DataType::Date {
                distinct.min(MAX_DAYS).max(count as f64)
            } else {
                ASSUMED_DAYS
            };
            let last = f64::from(if self.is_recent { today } else { LAST_DAY }.num_days_from_ce());
            return self
                .span
                .filter(|_| !self.is_recent)
                .map_or((last + 1.0 - days, days), |span| around(span, days));
        }
        let unit = 10_f64.powi(-i32::from(self.ty.digits().map_or(0, |(_, scale)| scale.min(9))));
        let most = largest(self.ty);
        match self.span {
            Some((low, high)) if self.ty.is_integer() && low > distinct => {
                around((low, high), distinct)
            }
            Some((_, high)) => (0.0, (distinct * unit).max(high * 2.0).min(most)),
            None => (unit, (count as f64).min(most)),
        }
    }
}

pub(super) fn is_dated(ty: DataType) -> bool {
    matches!(ty, DataType::Date | DataType::Timestamp { .. })
}

/// Texts that may compare equal fold alike.
pub(super) fn folded(text: &str) -> String {
    text.trim_end().to_lowercase()
}

fn largest(ty: DataType) -> f64 {
    match ty {
        DataType::ByteInt => i8::MAX.into(),
        DataType::SmallInt => i16::MAX.into(),
        DataType::Integer => i32::MAX.into(),
        _ => ty.digits().map_or(1e15, |(digits, scale)| {
            10_f64.powi((i32::from(digits) - i32::from(scale)).min(15))
        }),
    }
}

/// A number or a day as a value of the type. `None` if it does not fit, or the type is not ordered.
pub(super) fn spelled(value: f64, ty: DataType) -> Option<String> {
    let day = || {
        NaiveDate::from_num_days_from_ce_opt(value as i32)
            .filter(|day| (1..=9999).contains(&day.year()))
    };
    let clock = |seconds: u64| {
        format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
    };
    Some(match ty {
        DataType::Date => day()?.to_string(),
        DataType::Timestamp { .. } => {
            format!("{} {}", day()?, clock((value.fract() * 86_400.0) as u64))
        }
        DataType::Time { .. } => clock(value as u64),
        DataType::Json(_) | DataType::Xml | DataType::Interval(_) => "1".to_owned(),
        _ if ty.is_binary() => "a".to_owned(),
        _ if ty.is_numeric() => {
            let scale = ty.digits().map_or(2, |(_, scale)| usize::from(scale));
            let text = format!("{:.scale$}", if scale == 0 { value.floor() } else { value });
            text.parse::<f64>().ok().filter(|rounded| rounded.abs() < largest(ty)).map(|_| text)?
        }
        _ => return None,
    })
}

/// The `index`th text of that length, if there are so many.
fn word(mut index: usize, length: usize) -> Option<String> {
    let letter = |_| {
        let digit = index % LETTERS.len();
        index /= LETTERS.len();
        char::from(LETTERS[digit])
    };
    let word = (0..length.min(1024)).map(letter).collect();
    (index == 0).then_some(word)
}
