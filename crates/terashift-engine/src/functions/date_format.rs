//! Datetime pictures, and TO_CHAR.

use chrono::{Datelike, NaiveDateTime, Timelike};

use super::signature::{A_TEXT, MOMENT, TEXT};
use super::table::{Function, mapped};
use crate::types::datetime::{self, DAY_NAMES, MONTH_NAMES};

pub(super) const FUNCTIONS: &[Function] = &[mapped("to_char", &[MOMENT, TEXT], A_TEXT, |row| {
    Ok(format(datetime::timestamp(row.int(0))?, row.text(1)).into())
})];

pub(super) const JULIAN_DAY_OF_1970: i64 = 2_440_588;
pub(super) const ROMAN_MONTHS: [&str; 12] =
    ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"];

/// Where one starts with another, the longer comes first.
const PATTERNS: [&str; 48] = [
    "MONTH", "Y,YYY", "A.D.", "A.M.", "B.C.", "P.M.", "HH24", "HH12", "IDDD", "IYYY", "SSSS",
    "YYYY", "DAY", "DDD", "IYY", "MON", "YYY", "AD", "AM", "BC", "CC", "DD", "DY", "FX", "HH",
    "ID", "IW", "IY", "MI", "MM", "MS", "OF", "PM", "RM", "SS", "TZ", "US", "WW", "YY", "D", "I",
    "J", "Q", "W", "Y", "FM", "TH", "\"",
];

pub(super) enum Item<'a> {
    Literal(&'a str),
    Field(Field<'a>),
}

pub(super) struct Field<'a> {
    pub(super) pattern: &'static str,
    written: &'a str,
    /// After FM.
    pub(super) is_unpadded: bool,
    /// TH as written.
    pub(super) ordinal: Option<&'a str>,
}

pub(super) fn items(picture: &str) -> Vec<Item<'_>> {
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

    pub(super) fn width(&self) -> usize {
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
