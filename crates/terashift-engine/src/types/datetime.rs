//! The calendar: dates as days and timestamps as microseconds, both from 1970.

use chrono::{DateTime, Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime};

use super::Interval;
use crate::error::{EngineError, Result, reject, sqlstate};

pub const SECOND: i64 = 1_000_000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// 4713 BC.
const EARLIEST_YEAR: i32 = -4712;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const DAY_NAMES: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

pub fn out_of_range() -> EngineError {
    EngineError::rejected(sqlstate::DATETIME_OVERFLOW, "date/time value out of range")
}

pub fn date(days: i64) -> Result<NaiveDate> {
    let date = i32::try_from(days).ok().and_then(NaiveDate::from_epoch_days);
    date.filter(|date| date.year() >= EARLIEST_YEAR).ok_or_else(out_of_range)
}

pub fn timestamp(micros: i64) -> Result<NaiveDateTime> {
    let moment = DateTime::from_timestamp_micros(micros).map(|moment| moment.naive_utc());
    moment.filter(|moment| moment.year() >= EARLIEST_YEAR).ok_or_else(out_of_range)
}

pub fn days_of(date: NaiveDate) -> i64 {
    date.to_epoch_days().into()
}

pub fn micros_of(moment: NaiveDateTime) -> i64 {
    moment.and_utc().timestamp_micros()
}

pub fn midnight(date: NaiveDate) -> i64 {
    micros_of(date.and_time(NaiveTime::MIN))
}

/// `start` plus `count` units.
pub fn advance(start: i64, count: i64, unit: i64) -> Result<i64> {
    count.checked_mul(unit).and_then(|span| start.checked_add(span)).ok_or_else(out_of_range)
}

/// Keeps the day of the month, or the last one that the month has.
pub fn add_months(micros: i64, months: i64) -> Result<i64> {
    let start = timestamp(micros)?;
    let span = Months::new(u32::try_from(months.unsigned_abs()).map_err(|_| out_of_range())?);
    let end =
        if months < 0 { start.checked_sub_months(span) } else { start.checked_add_months(span) };
    end.map(micros_of).ok_or_else(out_of_range)
}

/// The year as people count it, and whether it is BC.
pub fn era_year(date: NaiveDate) -> (u32, bool) {
    let (is_common_era, year) = date.year_ce();
    (year, !is_common_era)
}

/// The date, then `time`, then the era where it is BC.
pub fn format_date(date: NaiveDate, time: &str) -> String {
    let (year, is_bc) = era_year(date);
    format!(
        "{year:04}-{:02}-{:02}{time}{}",
        date.month(),
        date.day(),
        if is_bc { " BC" } else { "" }
    )
}

/// A time of day or a duration, without trailing zeros in the fraction.
pub fn format_time(micros: i64) -> String {
    let whole = format!(
        "{:02}:{:02}:{:02}",
        micros / HOUR,
        micros % HOUR / MINUTE,
        micros % MINUTE / SECOND
    );
    match micros % SECOND {
        0 => whole,
        fraction => format!("{whole}.{fraction:06}").trim_end_matches('0').to_owned(),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatePart {
    Millennium,
    Century,
    Decade,
    Year,
    Quarter,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
    Microsecond,
    DayOfWeek,
    DayOfYear,
    Epoch,
    Timezone,
}

impl DatePart {
    /// None for the parts that are not units.
    pub fn length(self) -> Option<Interval> {
        let (months, micros) = match self {
            Self::Millennium => (12_000, 0),
            Self::Century => (1200, 0),
            Self::Decade => (120, 0),
            Self::Year => (12, 0),
            Self::Quarter => (3, 0),
            Self::Month => (1, 0),
            Self::Week => (0, 7 * DAY),
            Self::Day => (0, DAY),
            Self::Hour => (0, HOUR),
            Self::Minute => (0, MINUTE),
            Self::Second => (0, SECOND),
            Self::Millisecond => (0, 1000),
            Self::Microsecond => (0, 1),
            Self::DayOfWeek | Self::DayOfYear | Self::Epoch | Self::Timezone => return None,
        };
        Some(Interval { months, micros })
    }
}

impl std::str::FromStr for DatePart {
    type Err = EngineError;

    fn from_str(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "millennium" | "millennia" | "mil" | "mils" => Self::Millennium,
            "century" | "centuries" | "c" | "cent" | "cents" => Self::Century,
            "decade" | "decades" | "dec" | "decs" => Self::Decade,
            "year" | "years" | "y" | "yr" | "yrs" => Self::Year,
            "quarter" | "quarters" | "qtr" | "qtrs" => Self::Quarter,
            "month" | "months" | "mon" | "mons" => Self::Month,
            "week" | "weeks" | "w" => Self::Week,
            "day" | "days" | "d" => Self::Day,
            "hour" | "hours" | "h" | "hr" | "hrs" => Self::Hour,
            "minute" | "minutes" | "m" | "min" | "mins" => Self::Minute,
            "second" | "seconds" | "s" | "sec" | "secs" => Self::Second,
            "millisecond" | "milliseconds" | "ms" | "msec" | "msecs" | "msecond" | "mseconds"
            | "millisec" | "millisecs" | "millisecon" => Self::Millisecond,
            "microsecond" | "microseconds" | "microsec" | "microsecs" | "usecond" | "useconds"
            | "us" | "usec" | "usecs" => Self::Microsecond,
            "dayofweek" | "dow" | "dw" | "weekday" => Self::DayOfWeek,
            "dayofyear" | "doy" | "dy" | "yearday" => Self::DayOfYear,
            "epoch" => Self::Epoch,
            "timezone" | "timezone_hour" | "timezone_minute" => Self::Timezone,
            _ => {
                reject!(INVALID_PARAMETER_VALUE, "date part \"{name}\" not recognized");
            }
        })
    }
}
