//! Values of the same type and shape to put in place of a statement's literals.
//!
//! A stand-in depends on a literal's shape and its turn in the statement, never on its content, so
//! it cannot be traced back, and lookups of different people become one query.

use chrono::{Datelike, Days, NaiveDate, NaiveTime};
use rustc_hash::FxHashMap;

use super::masking::Role;

const DAY_FIRST: [&str; 9] = [
    "%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d-%b-%Y",
    "%d%b%Y",
];
const MONTH_FIRST: [&str; 2] = ["%m/%d/%Y", "%m-%d-%Y"];
/// Teradata keeps a date as the number YYYYMMDD less this.
const DATE_OFFSET: u32 = 19_000_000;
const YEARS: std::ops::RangeInclusive<i32> = 1800..=2200;

pub(super) struct StandIns {
    puts_month_first: bool,
    /// By operand, its earliest date bound and its least number bound.
    first_days: FxHashMap<usize, NaiveDate>,
    least_numbers: FxHashMap<usize, f64>,
    /// By each literal in lower case, its turn.
    turns: FxHashMap<String, u64>,
}

/// A date as a literal writes it.
struct Written<'a> {
    day: NaiveDate,
    format: &'static str,
    /// A time of day, if one follows.
    rest: &'a str,
    /// It is Teradata's own number for the day.
    is_internal: bool,
}

impl StandIns {
    pub fn new<'a>(sql: &str, bounds: impl Iterator<Item = (usize, &'a str)>) -> StandIns {
        let upper = sql.to_ascii_uppercase();
        let mut new = StandIns {
            puts_month_first: upper.contains("'MM/DD") || upper.contains("'MM-DD"),
            first_days: FxHashMap::default(),
            least_numbers: FxHashMap::default(),
            turns: FxHashMap::default(),
        };
        for (operand, text) in bounds {
            if let Some(Written { day, .. }) = new.date(text) {
                new.first_days
                    .entry(operand)
                    .and_modify(|first| *first = day.min(*first))
                    .or_insert(day);
            } else if let Some(value) =
                text.parse().ok().filter(|&value| !is_impersonal(text, value))
            {
                new.least_numbers
                    .entry(operand)
                    .and_modify(|least| *least = value.min(*least))
                    .or_insert(value);
            }
        }
        new
    }

    /// `None` where the literal can stay.
    pub fn number(&mut self, text: &str, role: Role) -> Option<String> {
        let value: f64 = text.parse().ok()?;
        let significant = text.trim_matches(['0', '.']).replace('.', "").len();
        match role {
            _ if is_impersonal(text, value) => None,
            Role::Setting => None,
            Role::Operand if value < 1000.0 || significant <= 3 => None,
            _ if let Some(written) = self.date(text) => Some(self.moved(&written, role)),
            // The range starts at a round figure, and keeps its length.
            Role::Bound(operand) => {
                let least = self.least_numbers.get(&operand).copied().unwrap_or(value);
                let unit = 10_f64.powf(least.log10().floor() - 1.0);
                let scale = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
                Some(format!("{:.scale$}", value - least % unit))
            }
            _ => {
                let digits =
                    text.split(['e', 'E']).next().unwrap_or_default().trim_start_matches('0');
                // A leading 1 keeps the number of digits, and so the type.
                let rest = self.same_shape(digits.get(1..).unwrap_or_default(), text);
                Some(format!("1{rest}"))
            }
        }
    }

    /// `text` is what stands between the quotes.
    pub fn string(&mut self, text: &str, role: Role) -> Option<String> {
        let is_year = text.parse().is_ok_and(|year| YEARS.contains(&year));
        let is_month = ["-01", "01"]
            .iter()
            .any(|day| self.date(&format!("{text}{day}")).is_some_and(|date| !date.is_internal));
        let is_time = NaiveTime::parse_from_str(text, "%H:%M:%S%.f").is_ok();
        match role {
            Role::Setting => None,
            Role::Pattern => Some(".*".to_owned()),
            _ if let Some(written) = self.date(text).filter(|date| !date.is_internal) => {
                Some(self.moved(&written, role))
            }
            // One letter is a code, and identifies nobody.
            _ if text.chars().filter(|c| c.is_alphanumeric()).count() <= 1
                || is_year
                || is_month
                || is_time =>
            {
                None
            }
            _ => Some(self.same_shape(text, text)),
        }
    }

    fn date<'t>(&self, text: &'t str) -> Option<Written<'t>> {
        if let Some(number) = text.parse::<u32>().ok().filter(|_| text.len() == 7) {
            let day =
                NaiveDate::parse_from_str(&(number + DATE_OFFSET).to_string(), "%Y%m%d").ok()?;
            return (day.year() < 2100).then_some(Written {
                day,
                format: "%Y%m%d",
                rest: "",
                is_internal: true,
            });
        }
        let formats = MONTH_FIRST.iter().filter(|_| self.puts_month_first).chain(&DAY_FIRST);
        formats.into_iter().find_map(|&format| {
            let (day, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
            let is_time = |rest: &str| {
                rest.starts_with([' ', 'T'])
                    && rest[1..].chars().all(|c| c.is_ascii_digit() || ":.+- ".contains(c))
            };
            let is_whole = text.len() - rest.len() >= 8 && (rest.is_empty() || is_time(rest));
            let is_real = YEARS.contains(&day.year()) || is_sentinel(day) && format == DAY_FIRST[0];
            (is_whole && is_real).then_some(Written { day, format, rest, is_internal: false })
        })
    }

    /// A range moves back to start on the first of its month. Any other date keeps only its year.
    fn moved(&mut self, written: &Written, role: Role) -> String {
        let Written { day, format, rest, .. } = *written;
        let (moved, rest) = match role {
            _ if is_sentinel(day) => (Some(day), rest.to_owned()),
            Role::Bound(operand) => {
                let first = self.first_days.get(&operand).unwrap_or(&day);
                (day.checked_sub_days(Days::new(first.day0().into())), rest.to_owned())
            }
            _ => {
                let midyear = NaiveDate::from_ymd_opt(day.year(), 6, 30);
                let turn = Days::new(self.turn(&day.to_string()) % 180);
                (
                    midyear.and_then(|start| start.checked_add_days(turn)),
                    rest.replace(|c: char| c.is_ascii_digit(), "0"),
                )
            }
        };
        let text = format!("{}{rest}", moved.unwrap_or_default().format(format));
        match text.parse::<u32>() {
            Ok(number) if written.is_internal => number.saturating_sub(DATE_OFFSET).to_string(),
            _ => text,
        }
    }

    /// Letters become x and digits 0, but for the last few, which count `literal`'s turn.
    fn same_shape(&mut self, shape: &str, literal: &str) -> String {
        let mut turn = self.turn(literal);
        let mut next = |symbols: &[u8]| {
            let (symbol, base) = (symbols[turn as usize % symbols.len()], symbols.len() as u64);
            turn /= base;
            char::from(symbol)
        };
        let replace = |c: char| match c {
            _ if c.is_numeric() => next(b"0123456789"),
            _ if c.is_uppercase() => next(b"XABCDEFGHIJKLMNOPQRSTUVWYZ"),
            _ if c.is_alphabetic() || !c.is_ascii() => next(b"xabcdefghijklmnopqrstuvwyz"),
            _ => c,
        };
        let reversed: Vec<_> = shape.chars().rev().map(replace).collect();
        reversed.into_iter().rev().collect()
    }

    /// From 1. Literals that Teradata takes for equal have the same.
    fn turn(&mut self, literal: &str) -> u64 {
        let next = self.turns.len() as u64 + 1;
        *self.turns.entry(literal.trim_end().to_lowercase()).or_insert(next)
    }
}

/// Small numbers are codes and quantities, and a year is shared by many. Long fractions may be places.
fn is_impersonal(text: &str, value: f64) -> bool {
    let is_short = text.split_once('.').is_none_or(|(_, fraction)| fraction.len() <= 3);
    value < 1.0 || value < 100.0 && is_short || text.parse().is_ok_and(|year| YEARS.contains(&year))
}

/// The dates that stand for "always" and "never".
fn is_sentinel(day: NaiveDate) -> bool {
    day.year() >= 2999 || day.year() <= 1900 && day.ordinal() == 1
}
