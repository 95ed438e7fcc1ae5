//! Reads dates, times and timestamps in the forms that Redshift takes without a format, month before day.

use std::sync::LazyLock;

use chrono::{NaiveDate, Utc};
use regex::Regex;

use super::datetime::{self, DAY, DAY_NAMES, HOUR, MINUTE, MONTH_NAMES, SECOND};
use super::decimal::{Decimal, Rounding};
use super::{SqlType, Zone};
use crate::error::{EngineError, Result, sqlstate};

/// Days for a DATE, otherwise microseconds. Only the types with a zone heed one.
pub fn parse(text: &str, ty: SqlType) -> Result<i64> {
    let invalid = || {
        EngineError::rejected(
            sqlstate::INVALID_DATETIME_FORMAT,
            format!("invalid input syntax for type {ty}: \"{text}\""),
        )
    };
    if text.trim_start_matches('-').eq_ignore_ascii_case("infinity") {
        return Err(EngineError::not_modelled("infinite dates and timestamps"));
    }
    let Written { date, time, zone } = Written::read(text.trim(), ty).ok_or_else(invalid)?;
    let day = if ty.is_time() { 0 } else { datetime::days_of(date.ok_or_else(invalid)?) };
    let time = if ty.is_time() { time.ok_or_else(invalid)? } else { time.unwrap_or(0) };
    let local = datetime::advance(time, day, DAY)?;
    let utc = || zone.map_or(Ok(local), |zone| zone.to_utc(local));
    Ok(match ty {
        SqlType::Date => day,
        SqlType::Time => local.rem_euclid(DAY),
        SqlType::TimeTz => utc()?.rem_euclid(DAY),
        SqlType::TimestampTz => utc()?,
        _ => local,
    })
}

#[derive(Default)]
struct Written {
    date: Option<NaiveDate>,
    time: Option<i64>,
    zone: Option<Zone>,
}

/// A time of day with what follows it: compact after a compact date, or with colons.
static TIME: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let pattern = r"(?ix-u) ^(?: (?<compact_date>\d{8}|\d{4}-\d\d-\d\d)[\ t](?<compact>\d{6}(?:\.\d*)?)
        | (?:(?<date>[\ -~]*?)(?:\s+|t|_))?? (?<clock>\d{1,2}:\d{1,2}(?::\d{1,2}(?:\.\d*)?)?) )
        \s*(?<half>[ap]m\b)? \s*(?<rest>[\ -~]*)$";
    Regex::new(pattern).ok()
});

impl Written {
    fn read(text: &str, ty: SqlType) -> Option<Self> {
        if let Some(plain) = Self::iso(text).or_else(|| Self::special(text)) {
            return Some(plain);
        }
        if ty.is_time() && !text.contains(':') {
            return Some(Self { time: Some(compact_clock(text)?), ..Self::default() });
        }
        let has_time = text.contains([':', ' ', 'T']);
        let Some(parts) = has_time.then(|| TIME.as_ref()?.captures(text)).flatten() else {
            return Some(Self { date: Some(date(text)?), ..Self::default() });
        };
        let part = |name| parts.name(name).map(|found| found.as_str());
        let time = part("clock").map_or_else(|| compact_clock(part("compact")?), clock)?;
        let time = match part("half") {
            Some(_) if time >= 13 * HOUR => return None,
            Some(half) => {
                time % (12 * HOUR) + if half.eq_ignore_ascii_case("pm") { 12 * HOUR } else { 0 }
            }
            None => time,
        };
        let mut date_text = part("date").or(part("compact_date")).map(str::to_owned);
        let mut zone = None;
        for word in part("rest")?.split_whitespace() {
            if word.eq_ignore_ascii_case("bc") || word.bytes().all(|byte| byte.is_ascii_digit()) {
                date_text = Some(format!("{} {word}", date_text?));
            } else {
                zone = Some(Zone::from_iso_offset(word).or_else(|| Zone::named(word).ok())?);
            }
        }
        let date = if let Some(text) = date_text { Some(date(&text)?) } else { None };
        Some(Self { date, time: Some(time), zone })
    }

    /// The commonest form, read without the pattern.
    fn iso(text: &str) -> Option<Self> {
        let (day, time) =
            text.split_once(' ').map_or((text, None), |(day, time)| (day, Some(time)));
        let [_, _, _, _, b'-', _, _, b'-', _, _] = day.as_bytes() else { return None };
        let date = NaiveDate::from_ymd_opt(
            number(&day[..4])?.try_into().ok()?,
            number(&day[5..7])?,
            number(&day[8..])?,
        );
        let time = if let Some(time) = time { Some(clock(time)?) } else { None };
        Some(Self { date: Some(date.filter(|_| !day.starts_with("0000"))?), time, zone: None })
    }

    fn special(text: &str) -> Option<Self> {
        let now = datetime::micros_of(Utc::now().naive_utc());
        let today = now.div_euclid(DAY);
        let (day, time) = match text.to_ascii_lowercase().as_str() {
            "epoch" => (0, 0),
            "now" => (today, now.rem_euclid(DAY)),
            "today" => (today, 0),
            "tomorrow" => (today + 1, 0),
            "yesterday" => (today - 1, 0),
            _ => return None,
        };
        Some(Self { date: datetime::date(day).ok(), time: Some(time), zone: None })
    }
}

fn number(digits: &str) -> Option<u32> {
    digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse().ok())?
}

fn clock(text: &str) -> Option<i64> {
    let mut fields = text.splitn(3, ':');
    let (hours, minutes) = (number(fields.next()?)?, number(fields.next()?)?);
    let seconds = fields.next().unwrap_or("0");
    if !seconds.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        return None;
    }
    let micros =
        i64::try_from(Decimal::parse(seconds)?.rescale(6, Rounding::HalfAwayFromZero)?).ok()?;
    (hours <= 24 && minutes < 60 && micros < 61 * SECOND)
        .then(|| i64::from(hours) * HOUR + i64::from(minutes) * MINUTE + micros)
        .filter(|time| *time <= DAY)
}

fn compact_clock(text: &str) -> Option<i64> {
    let seconds = text.get(4..).filter(|seconds| !seconds.is_empty()).unwrap_or("0");
    clock(&format!("{}:{}:{seconds}", text.get(..2)?, text.get(2..4)?))
}

fn date(text: &str) -> Option<NaiveDate> {
    let (mut numbers, mut month, mut is_bc) = (Vec::new(), None, false);
    for word in text.split([' ', '-', '/', '.', ',']).filter(|word| !word.is_empty()) {
        let is_name = |name: &&str| {
            word.len() >= 3 && name.get(..word.len()).is_some_and(|n| n.eq_ignore_ascii_case(word))
        };
        if number(word).is_some() {
            numbers.push(word);
        } else if let Some(index) = MONTH_NAMES.iter().position(is_name) {
            month = u32::try_from(index + 1).ok();
        } else if word.eq_ignore_ascii_case("bc") {
            is_bc = true;
        } else if !word.eq_ignore_ascii_case("ad") && !DAY_NAMES.iter().any(is_name) {
            return None;
        }
    }
    let year = |digits: &str| {
        let written = i32::try_from(number(digits)?).ok()?;
        match written {
            _ if is_bc => Some(1 - written),
            0..70 if digits.len() <= 2 => Some(written + 2000),
            _ if digits.len() <= 2 => Some(written + 1900),
            _ => (written > 0).then_some(written),
        }
    };
    let (year_digits, month, day) = match (numbers.as_slice(), month) {
        (&[packed], None) if matches!(packed.len(), 6 | 8) => {
            let (year, rest) = packed.split_at(packed.len() - 4);
            (year, number(&rest[..2])?, &rest[2..])
        }
        (&[digits, ordinal], None) if ordinal.len() == 3 => {
            return NaiveDate::from_yo_opt(year(digits)?, number(ordinal)?);
        }
        (&[year, month, day], None) if year.len() > 2 => (year, number(month)?, day),
        (&[month, day, year], None) => (year, number(month)?, day),
        (&[year, day], Some(month)) if year.len() > 2 => (year, month, day),
        (&[day, year], Some(month)) => (year, month, day),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year(year_digits)?, month, number(day)?)
}
