//! Reads text by a datetime picture: TO_DATE and TO_TIMESTAMP.

use chrono::{NaiveDate, Weekday};

use super::date_format::{Field, Item, JULIAN_DAY_OF_1970, ROMAN_MONTHS, items};
use super::signature::{A_DATE, BOOLEAN, Returns, TEXT};
use super::table::{Function, mapped};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::datetime::{self, DAY, DAY_NAMES, HOUR, MINUTE, MONTH_NAMES, SECOND};
use crate::types::{SqlType, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("to_date", &[TEXT, TEXT, BOOLEAN], A_DATE, |row| {
        Ok(parse(row.text(0), row.text(1), row.is_true(2))?.0.into())
    })
    .optional(1),
    mapped("to_timestamp", &[TEXT, TEXT, BOOLEAN], Returns::Type(SqlType::TimestampTz), |row| {
        read_by_picture(row.text(0), row.text(1), row.is_true(2)).map(Value::Integer)
    })
    .optional(1),
];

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
                Err(EngineError::not_modelled(format!("{} in an input format", field.pattern)))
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
