//! Datetime pictures: TO_CHAR, TO_DATE and TO_TIMESTAMP.

use chrono::{Datelike, NaiveDate, NaiveDateTime, Timelike, Weekday};

use super::table::{A_DATE, A_TEXT, BOOLEAN, Function, MOMENT, Returns, TEXT, mapped};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::datetime::{self, DAY, DAY_NAMES, HOUR, MINUTE, MONTH_NAMES, SECOND};

use crate::types::{SqlType, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("to_char", &[MOMENT, TEXT], A_TEXT, |row| {
        Ok(format(datetime::timestamp(row.int(0))?, row.text(1)).into())
    }),
    mapped("to_date", &[TEXT, TEXT, BOOLEAN], A_DATE, |row| {
        Ok(parse(row.text(0), row.text(1), row.is_true(2))?.0.into())
    })
    .optional(1),
    mapped("to_timestamp", &[TEXT, TEXT, BOOLEAN], Returns::Type(SqlType::TimestampTz), |row| {
        read_by_picture(row.text(0), row.text(1), row.is_true(2)).map(Value::Integer)
    })
    .optional(1),
];

const JULIAN_DAY_OF_1970: i64 = 2_440_588;
const ROMAN_MONTHS: [&str; 12] =
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];

/// Where one starts with another, the longer comes first.
const PATTERNS: [&str; 48] = [
    "MONTH", "Y,YYY", "A.D.", "A.M.", "B.C.", "P.M.", "HH24", "HH12", "IDDD", "IYYY", "SSSS",
    "YYYY", "DAY", "DDD", "IYY", "MON", "YYY", "AD", "AM", "BC", "CC", "DD", "DY", "FX", "HH",
    "ID", "IW", "IY", "MI", "MM", "MS", "OF", "PM", "RM", "SS", "TZ", "US", "WW", "YY", "D", "I",
    "J", "Q", "W", "Y", "FM", "TH", "\"",
];

enum Item<'a> {
    Literal(&'a str),
    Field(Field<'a>),
}

struct Field<'a> {
    pattern: &'static str,
    written: &'a str,
    /// After FM.
    is_unpadded: bool,
    /// TH as written.
    ordinal: Option<&'a str>,
}

fn items(picture: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    let (mut rest, mut is_unpadded) = (picture, false);
    while let Some(first) = rest.chars().next() {
        let pattern = PATTERNS
            .into_iter()
            .find(|pattern| rest.get(..pattern.len()).is_some_and(|start| spells(start, pattern)));
        let (written, after) = rest.split_at(pattern.map_or(first.len_utf8(), str::len));
        rest = after;
        match (pattern, items.last_mut()) {
            (Some("FM"), _) => is_unpadded = true,
            (Some("FX"), _) => {}
            (Some("TH"), Some(Item::Field(field))) => field.ordinal = Some(written),
            (Some("\""), _) => {
                let (quoted, after) = rest.split_once('"').unwrap_or((rest, ""));
                items.push(Item::Literal(quoted));
                rest = after;
            }
            (None | Some("TH"), _) => items.push(Item::Literal(written)),
            (Some(pattern), _) => {
                let is_unpadded = std::mem::take(&mut is_unpadded);
                items.push(Item::Field(Field { pattern, written, is_unpadded, ordinal: None }));
            }
        }
    }
    items
}

/// A pattern is all upper or all lower case; names may also be capitalized.
fn spells(written: &str, pattern: &str) -> bool {
    written == pattern
        || (written.eq_ignore_ascii_case(pattern)
            && (!written.bytes().any(|byte| byte.is_ascii_uppercase())
                || ["Month", "Mon", "Day", "Dy"].contains(&written)))
}

fn format(moment: NaiveDateTime, picture: &str) -> String {
    let text_of = |item| match item {
        Item::Literal(text) => text.to_owned(),
        Item::Field(field) => field.name(moment).unwrap_or_else(|| field.number(moment)),
    };
    items(picture).into_iter().map(text_of).collect()
}

pub(super) fn ordinal_suffix(digits: &str, written: &str) -> String {
    let suffix = match digits.as_bytes() {
        [.., b'1', _] => "th",
        [.., b'1'] => "st",
        [.., b'2'] => "nd",
        [.., b'3'] => "rd",
        _ => "th",
    };
    in_case_of(written, suffix)
}

fn in_case_of(written: &str, text: &str) -> String {
    match (written.contains(char::is_uppercase), written.contains(char::is_lowercase)) {
        (true, false) => text.to_uppercase(),
        (false, _) => text.to_lowercase(),
        (true, true) => text.to_owned(),
    }
}

impl Field<'_> {
    fn name(&self, moment: NaiveDateTime) -> Option<String> {
        let month = moment.month0() as usize;
        let day = DAY_NAMES[moment.weekday().num_days_from_sunday() as usize];
        let (is_bc, is_pm) = (datetime::era_year(moment.date()).1, moment.hour12().0);
        let (name, width) = match self.pattern {
            "MONTH" => (MONTH_NAMES[month], 9),
            "MON" => (&MONTH_NAMES[month][..3], 0),
            "DAY" => (day, 9),
            "DY" => (&day[..3], 0),
            "RM" => (ROMAN_MONTHS[month], 4),
            "AM" | "PM" => (if is_pm { "PM" } else { "AM" }, 0),
            "A.M." | "P.M." => (if is_pm { "P.M." } else { "A.M." }, 0),
            "AD" | "BC" => (if is_bc { "BC" } else { "AD" }, 0),
            "A.D." | "B.C." => (if is_bc { "B.C." } else { "A.D." }, 0),
            "TZ" => ("UTC", 0),
            "OF" => ("+00", 0),
            _ => return None,
        };
        Some(format!(
            "{:1$}",
            in_case_of(self.written, name),
            if self.is_unpadded { 0 } else { width }
        ))
    }

    fn number(&self, moment: NaiveDateTime) -> String {
        let year = datetime::era_year(moment.date()).0;
        let iso_year = moment.iso_week().year().unsigned_abs();
        let value = match self.pattern {
            "Y,YYY" => return format!("{},{:03}", year / 1000, year % 1000),
            "YYYY" => year,
            "YYY" | "YY" | "Y" => year % 10_u32.pow(self.width() as u32),
            "IYYY" => iso_year,
            "IYY" | "IY" | "I" => iso_year % 10_u32.pow(self.width() as u32),
            "CC" => year.div_ceil(100),
            "Q" => moment.quarter(),
            "MM" => moment.month(),
            "W" => moment.day0() / 7 + 1,
            "WW" => moment.ordinal0() / 7 + 1,
            "IW" => moment.iso_week().week(),
            "DDD" => moment.ordinal(),
            "IDDD" => moment.iso_week().week0() * 7 + moment.weekday().number_from_monday(),
            "DD" => moment.day(),
            "D" => moment.weekday().number_from_sunday(),
            "ID" => moment.weekday().number_from_monday(),
            "J" => {
                u32::try_from(datetime::days_of(moment.date()) + JULIAN_DAY_OF_1970).unwrap_or(0)
            }
            "HH24" => moment.hour(),
            "HH" | "HH12" => moment.hour12().1,
            "MI" => moment.minute(),
            "SS" => moment.second(),
            "SSSS" => moment.num_seconds_from_midnight(),
            "MS" => moment.nanosecond() / 1_000_000,
            _ => moment.nanosecond() / 1000,
        };
        let is_unpadded = matches!(self.pattern, "J" | "SSSS")
            || (self.is_unpadded && !matches!(self.pattern, "MS" | "US"));
        let digits = format!("{value:00$}", if is_unpadded { 0 } else { self.width() });
        let suffix = self.ordinal.map(|written| ordinal_suffix(&digits, written));
        digits + &suffix.unwrap_or_default()
    }

    fn width(&self) -> usize {
        match self.pattern {
            "J" => 7,
            "US" => 6,
            "SSSS" => 5,
            "MS" | "IDDD" => 3,
            "HH24" | "HH12" => 2,
            "ID" => 1,
            pattern => pattern.len(),
        }
    }
}

/// What a string says, field by field.
#[derive(Default)]
struct Parsed {
    year: Option<i64>,
    month: Option<i64>,
    day: Option<i64>,
    day_of_year: Option<i64>,
    iso_week: Option<i64>,
    julian_day: Option<i64>,
    hour: i64,
    minute: i64,
    second: i64,
    micros: i64,
    is_pm: Option<bool>,
    is_bc: bool,
}

/// A timestamp.
pub fn read_by_picture(text: &str, picture: &str, is_strict: bool) -> Result<i64> {
    let (days, time) = parse(text, picture, is_strict)?;
    datetime::advance(time, days, DAY)
}

/// The day and the time into it. Unless strict, a field that is too large carries over.
fn parse(text: &str, picture: &str, is_strict: bool) -> Result<(i64, i64)> {
    let (mut rest, items) = (text, items(picture));
    let mut parsed = Parsed::default();
    for (index, item) in items.iter().enumerate() {
        match item {
            _ if rest.trim().is_empty() => break,
            Item::Literal(text) => {
                let skipped =
                    rest.char_indices().nth(text.chars().count()).map_or(rest.len(), |(at, _)| at);
                rest = &rest[skipped..];
            }
            Item::Field(field) => {
                let is_delimited =
                    field.is_unpadded || matches!(items.get(index + 1), Some(Item::Literal(_)));
                rest = parsed.read(field, rest.trim_start(), is_delimited)?;
            }
        }
    }
    parsed.resolve(is_strict)
}

impl Parsed {
    /// Takes one field from the start of `text`, and returns the rest.
    fn read<'a>(&mut self, field: &Field, text: &'a str, is_delimited: bool) -> Result<&'a str> {
        let invalid = || {
            let message = format!("invalid value \"{text}\" for \"{}\"", field.pattern);
            EngineError::rejected(sqlstate::INVALID_DATETIME_FORMAT, message)
        };
        let choose = |names: &[&str], length: usize| {
            let cut = names.iter().map(|name| name.get(..length).unwrap_or(name));
            let found = (0..).zip(cut).filter(|(_, name)| {
                text.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name))
            });
            found
                .max_by_key(|(_, name)| name.len())
                .map(|(index, name)| (index, &text[name.len()..]))
                .ok_or_else(invalid)
        };
        let length = if matches!(field.pattern, "MON" | "DY") { 3 } else { usize::MAX };
        match field.pattern {
            "MONTH" | "MON" | "RM" => {
                let (index, rest) = choose(
                    if field.pattern == "RM" { &ROMAN_MONTHS } else { &MONTH_NAMES },
                    length,
                )?;
                self.month = Some(index + 1);
                Ok(rest)
            }
            "DAY" | "DY" => Ok(choose(&DAY_NAMES, length)?.1),
            "AM" | "PM" | "A.M." | "P.M." => {
                let (index, rest) = choose(&["AM", "PM", "A.M.", "P.M."], length)?;
                self.is_pm = Some(index % 2 == 1);
                Ok(rest)
            }
            "AD" | "BC" | "A.D." | "B.C." => {
                let (index, rest) = choose(&["AD", "BC", "A.D.", "B.C."], length)?;
                self.is_bc = index % 2 == 1;
                Ok(rest)
            }
            "TZ" | "OF" => {
                Err(EngineError::not_in_redshift("a time zone is not supported in an input format"))
            }
            "CC" | "W" | "WW" | "IDDD" | "ID" | "Y,YYY" => {
                Err(EngineError::unsupported(format!("{} in an input format", field.pattern)))
            }
            _ => {
                let count = text
                    .bytes()
                    .take(if is_delimited { 9 } else { field.width() })
                    .take_while(u8::is_ascii_digit)
                    .count();
                let (digits, rest) = text.split_at(count);
                self.set(field.pattern, digits.parse().map_err(|_| invalid())?, count as u32);
                Ok(rest.get(field.ordinal.map_or(0, str::len)..).unwrap_or(""))
            }
        }
    }

    fn set(&mut self, pattern: &str, value: i64, digits: u32) {
        match pattern {
            "YYYY" | "IYYY" => self.year = Some(value),
            "YYY" | "IYY" => self.year = Some(value + if value < 100 { 2000 } else { 1000 }),
            "YY" | "IY" | "Y" | "I" if value >= 100 => self.year = Some(value),
            "YY" | "IY" | "Y" | "I" => {
                self.year = Some(value + if value < 70 { 2000 } else { 1900 })
            }
            "MM" => self.month = Some(value),
            "DD" => self.day = Some(value),
            "DDD" => self.day_of_year = Some(value),
            "IW" => self.iso_week = Some(value),
            "J" => self.julian_day = Some(value),
            "HH" | "HH12" | "HH24" => self.hour = value,
            "MI" => self.minute = value,
            "SS" => self.second = value,
            "SSSS" => {
                (self.hour, self.minute, self.second) = (value / 3600, value / 60 % 60, value % 60)
            }
            "MS" | "US" => self.micros += value * SECOND / 10_i64.pow(digits),
            _ => {}
        }
    }

    fn resolve(self, is_strict: bool) -> Result<(i64, i64)> {
        let year = self.year.unwrap_or(1);
        let year = i32::try_from(if self.is_bc { 1 - year } else { year })
            .map_err(|_| datetime::out_of_range())?;
        let new_year = NaiveDate::from_yo_opt(year, 1).ok_or_else(datetime::out_of_range)?;
        let (month, day) = (self.month.unwrap_or(1), self.day.unwrap_or(1));
        let is_real_date = || {
            NaiveDate::from_ymd_opt(year, month as u32, day as u32).is_some()
                && self.year != Some(0)
        };
        if is_strict && !(is_real_date() && self.hour < 24 && self.minute < 60 && self.second < 60)
        {
            return Err(datetime::out_of_range());
        }
        let days = if let Some(julian_day) = self.julian_day {
            julian_day - JULIAN_DAY_OF_1970
        } else if let Some(day_of_year) = self.day_of_year {
            datetime::days_of(new_year) + day_of_year - 1
        } else if let Some(week) = self.iso_week {
            datetime::days_of(
                NaiveDate::from_isoywd_opt(year, week as u32, Weekday::Mon)
                    .ok_or_else(datetime::out_of_range)?,
            )
        } else {
            datetime::add_months(datetime::midnight(new_year), month.max(1) - 1)? / DAY + day.max(1)
                - 1
        };
        let hour =
            self.is_pm.map_or(self.hour, |is_pm| self.hour % 12 + if is_pm { 12 } else { 0 });
        Ok((days, hour * HOUR + self.minute * MINUTE + self.second * SECOND + self.micros))
    }
}
