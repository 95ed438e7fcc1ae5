//! Numeric pictures for TO_CHAR.

use super::date_format::ordinal_suffix;
use super::signature::{NUMBER, TEXT};
use super::table::{Function, built, invalid_argument};
use crate::error::{EngineError, Result};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::kernel::{self, Row};
use crate::types::{SqlType, Value};

pub(super) const FUNCTIONS: &[Function] =
    &[built("to_char", &[NUMBER, TEXT], |call| match call.args[0].ty {
        SqlType::Decimal { precision: 20.., .. } => Err(EngineError::not_in_redshift(
            "TO_CHAR does not support 128-bit DECIMAL values: the precision must be at most 19",
        )),
        _ => Ok(kernel::values(call.name, call.args, SqlType::TEXT, |row| to_char(row))),
    })];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item<'a> {
    Nine,
    Zero,
    Point,
    Group,
    /// S: a sign that keeps next to the number.
    Sign,
    /// MI, PL and SG: what a fixed position shows for a positive and for a negative number.
    FixedSign(char, char),
    /// PR.
    Brackets,
    /// V: the digits after it multiply the value.
    Shift,
    Roman(&'a str),
    Ordinal(&'a str),
    Literal(&'a str),
}

pub(super) struct Picture<'a> {
    pub items: Vec<Item<'a>>,
    /// FM.
    is_unpadded: bool,
}

impl<'a> Picture<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut picture = Self { items: Vec::new(), is_unpadded: false };
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let pair = rest.get(..2).unwrap_or("");
            let (item, length) =
                match (pair.to_ascii_uppercase().as_str(), first.to_ascii_uppercase()) {
                    ("FM", _) => {
                        (picture.is_unpadded, rest) = (true, &rest[2..]);
                        continue;
                    }
                    ("EE", _) => return Err(EngineError::not_modelled("EEEE in a numeric format")),
                    ("MI", _) => (Item::FixedSign(' ', '-'), 2),
                    ("PL", _) => (Item::FixedSign('+', ' '), 2),
                    ("SG", _) => (Item::FixedSign('+', '-'), 2),
                    ("PR", _) => (Item::Brackets, 2),
                    ("RN", _) => (Item::Roman(pair), 2),
                    ("TH", _) => (Item::Ordinal(pair), 2),
                    (_, '9') => (Item::Nine, 1),
                    (_, '0') => (Item::Zero, 1),
                    (_, '.' | 'D') => (Item::Point, 1),
                    (_, ',' | 'G') => (Item::Group, 1),
                    (_, 'S') => (Item::Sign, 1),
                    (_, 'V') => (Item::Shift, 1),
                    (_, 'L') => (Item::Literal("$"), 1),
                    (_, '"') => {
                        let quoted = rest[1..].split('"').next().unwrap_or("");
                        (Item::Literal(quoted), (quoted.len() + 2).min(rest.len()))
                    }
                    _ => (Item::Literal(&rest[..first.len_utf8()]), first.len_utf8()),
                };
            picture.items.push(item);
            rest = &rest[length..];
        }
        if picture.items.iter().filter(|item| matches!(item, Item::Point | Item::Shift)).count() > 1
        {
            return Err(invalid_argument("multiple decimal points in a numeric format"));
        }
        Ok(picture)
    }

    /// How many digits follow the first `marker`.
    pub fn digits_after(&self, marker: Item) -> usize {
        self.items.iter().skip_while(|item| **item != marker).filter(|item| item.is_digit()).count()
    }

    pub fn digits(&self) -> usize {
        self.items.iter().filter(|item| item.is_digit()).count()
    }

    /// The character for each digit position. None stands for a leading or, under FM, trailing zero left out.
    fn fill(&self, number: Decimal) -> Vec<Option<char>> {
        let (whole, fraction) = number.split();
        let places = self.digits_after(Item::Point);
        let width = self.digits() - places;
        let whole = if whole.is_empty() && places == 0 { "0".to_owned() } else { whole };
        if whole.len() > width {
            return vec![Some('#'); self.digits()];
        }
        let forced: Vec<bool> = self
            .items
            .iter()
            .filter(|item| item.is_digit())
            .map(|item| *item == Item::Zero)
            .collect();
        let first_shown =
            forced[..width].iter().position(|zero| *zero).unwrap_or(width).min(width - whole.len());
        let last_forced = forced.iter().rposition(|zero| *zero).map_or(0, |last| last + 1);
        let end = if self.is_unpadded {
            last_forced.max(width + fraction.trim_end_matches('0').len())
        } else {
            forced.len()
        };
        let first_shown =
            if first_shown == end { first_shown.saturating_sub(1) } else { first_shown };
        let digits = format!("{whole:0>width$}{fraction:0<places$}");
        digits
            .chars()
            .enumerate()
            .map(|(at, digit)| (first_shown..end).contains(&at).then_some(digit))
            .collect()
    }

    /// The sign just before the first digit shown, and the one just after the last digit.
    fn signs(&self, is_negative: bool) -> (Option<char>, Option<char>) {
        let position = |wanted: fn(&Item) -> bool| self.items.iter().position(wanted);
        let blank = (!self.is_unpadded).then_some(' ');
        let sign = Some(if is_negative { '-' } else { '+' });
        match position(|item| *item == Item::Sign) {
            Some(at) if self.items[at..].iter().any(|item| item.is_digit()) => (sign, None),
            Some(_) => (None, sign),
            None if self.items.contains(&Item::Brackets) => {
                if is_negative {
                    (Some('<'), Some('>'))
                } else {
                    (blank, blank)
                }
            }
            None if position(|item| matches!(item, Item::FixedSign(_, '-'))).is_some() => {
                (None, None)
            }
            None => (if is_negative { sign } else { blank }, None),
        }
    }

    fn format(&self, number: Decimal) -> String {
        let is_negative = number.digits < 0;
        let (mut leading_sign, trailing_sign) = self.signs(is_negative);
        let mut digits = self.fill(number).into_iter();
        let (mut text, mut has_started) = (String::new(), false);
        let blank = (!self.is_unpadded).then_some(' ');
        for item in &self.items {
            let shown = match item {
                Item::Nine | Item::Zero => digits.next().flatten(),
                Item::Point => Some('.'),
                _ => None,
            };
            if shown.is_some() {
                text.extend(leading_sign.take());
                has_started = true;
            }
            match *item {
                Item::Nine | Item::Zero | Item::Point => text.extend(shown.or(blank)),
                Item::Group => text.extend(has_started.then_some(',').or(blank)),
                Item::FixedSign(plus, minus) => {
                    text.extend(
                        Some(if is_negative { minus } else { plus })
                            .filter(|sign| *sign != ' ')
                            .or(blank),
                    );
                }
                Item::Ordinal(written) if !is_negative && number.scale == 0 => {
                    text.push_str(&ordinal_suffix(&number.to_string(), written));
                }
                Item::Literal(literal) => text.push_str(literal),
                _ => {}
            }
            if item.is_digit() && digits.len() == 0 {
                text.extend(trailing_sign);
            }
        }
        text
    }
}

impl Item<'_> {
    pub fn is_digit(self) -> bool {
        matches!(self, Self::Nine | Self::Zero)
    }
}

fn to_char(row: &Row) -> Result<Value<'static>> {
    let picture = Picture::new(row.text(1))?;
    let number = match row.value(0) {
        Value::Float(value) => {
            Decimal::from_float(value, row.ty(0)).ok_or_else(|| decimal::overflow(row.ty(0)))?
        }
        exact => Decimal::of(exact.digits(), row.ty(0)),
    };
    let count = |digits: usize| i32::from(u16::try_from(digits).unwrap_or(u16::MAX));
    let shifted =
        Decimal::new(number.digits, number.scale - count(picture.digits_after(Item::Shift)));
    let places = count(picture.digits_after(Item::Point)).min(shifted.scale);
    let rounded =
        Decimal::new(shifted.rescale(places, Rounding::HalfAwayFromZero).unwrap_or(0), places);
    let roman = picture
        .items
        .iter()
        .find_map(|item| if let Item::Roman(written) = item { Some(*written) } else { None });
    Ok(match roman {
        Some(written) => {
            let numeral =
                roman_numeral(rounded.rescale(0, Rounding::HalfAwayFromZero).unwrap_or(0));
            let numeral = if written == "rn" { numeral.to_lowercase() } else { numeral };
            format!("{numeral:>0$}", if picture.is_unpadded { 0 } else { 15 }).into()
        }
        None => picture.format(rounded).into(),
    })
}

fn roman_numeral(mut value: i128) -> String {
    const SYMBOLS: [&str; 13] =
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"];
    const WORTH: [i128; 13] = [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1];
    if !(1..4000).contains(&value) {
        return "#".repeat(15);
    }
    let mut numeral = String::new();
    for (symbol, worth) in SYMBOLS.into_iter().zip(WORTH) {
        numeral.push_str(&symbol.repeat((value / worth) as usize));
        value %= worth;
    }
    numeral
}
