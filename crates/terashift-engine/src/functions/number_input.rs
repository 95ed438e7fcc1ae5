//! Text to numbers: TO_NUMBER, and the Teradata-style TEXT_TO_INT_ALT and TEXT_TO_NUMERIC_ALT.

use super::number_format::{Item, Picture};
use super::signature::{AN_INT, INT, TEXT};
use super::table::{Call, Function, built, invalid_argument, mapped};
use crate::error::{EngineError, Result, sqlstate};
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::kernel::{self, Row};
use crate::types::{SqlType, Typed, Value};

pub(super) const FUNCTIONS: &[Function] = &[
    built("to_number", &[TEXT, TEXT], to_number),
    mapped("text_to_int_alt", &[TEXT, TEXT], AN_INT, |row| {
        fitted(teradata_style(row)?, row, Rounding::TowardZero)
    })
    .optional(1),
    built("text_to_numeric_alt", &[TEXT, TEXT], text_to_numeric).optional(1),
    built("text_to_numeric_alt", &[TEXT, INT, INT], text_to_numeric),
    built("text_to_numeric_alt", &[TEXT, TEXT, INT, INT], text_to_numeric),
];

fn not_a_number(text: &str) -> EngineError {
    EngineError::rejected(
        sqlstate::INVALID_TEXT_REPRESENTATION,
        format!("invalid input syntax for type numeric: \"{text}\""),
    )
}

fn fitted(number: Decimal, row: &Row, rounding: Rounding) -> Result<Value<'static>> {
    let digits = number.rescale(Decimal::of(0, row.result).scale, rounding);
    Value::exact(digits.ok_or_else(|| decimal::overflow(row.result))?, row.result)
}

fn decimal_type(precision: Option<i32>, scale: Option<i32>) -> Result<SqlType> {
    let digits = |count: Option<i32>| u8::try_from(count?).ok();
    match (digits(precision), digits(scale)) {
        (Some(precision @ 1..=SqlType::MAX_PRECISION), Some(scale @ 0..=SqlType::MAX_SCALE))
            if scale <= precision =>
        {
            Ok(SqlType::decimal(precision, scale))
        }
        _ => Err(invalid_argument(
            "the result needs a constant precision of 1 to 38, and a scale within it",
        )),
    }
}

fn to_number(call: Call) -> Result<Typed> {
    let picture = Picture::new(
        call.args[1].as_text().ok_or_else(|| invalid_argument("the format must be a literal"))?,
    )?;
    let result = decimal_type(
        picture.digits().try_into().ok(),
        picture.digits_after(Item::Point).try_into().ok(),
    )?;
    Ok(kernel::values(call.name, call.args, result, |row| {
        let number = read_by_picture(row.text(0), &Picture::new(row.text(1))?)
            .ok_or_else(|| not_a_number(row.text(0)))?;
        fitted(number, row, Rounding::TowardZero)
    }))
}

/// Each position of the picture takes one character, and drops it unless it belongs to the number.
fn read_by_picture(text: &str, picture: &Picture) -> Option<Decimal> {
    let mut characters = text.chars().peekable();
    let mut digits = String::new();
    for item in &picture.items {
        match item {
            Item::Nine | Item::Zero | Item::Point => {
                while characters.next_if(|c| digits.is_empty() && " +-<".contains(*c)).is_some() {}
                digits.extend(characters.next().filter(|c| c.is_ascii_digit() || *c == '.'));
            }
            Item::Group => _ = characters.next_if_eq(&','),
            Item::Literal(literal) => {
                literal.chars().for_each(|_| _ = characters.next_if(|c| !c.is_ascii_digit()))
            }
            _ => {}
        }
    }
    let has_sign_position =
        picture.items.iter().any(|item| matches!(item, Item::Sign | Item::FixedSign(..)));
    let before_digits = text.split(|c: char| c.is_ascii_digit()).next().unwrap_or("");
    let is_negative =
        before_digits.contains(['-', '<']) || (has_sign_position && text.trim_end().ends_with('-'));
    Decimal::parse(&digits).map(|number| signed(number, is_negative))
}

fn signed(number: Decimal, is_negative: bool) -> Decimal {
    if is_negative { Decimal::new(-number.digits, number.scale) } else { number }
}

fn text_to_numeric(mut call: Call) -> Result<Typed> {
    let mut result = SqlType::decimal(SqlType::MAX_PRECISION, 0);
    if let count @ 3.. = call.args.len() {
        result = decimal_type(call.constant(count - 2), call.constant(count - 1))?;
        call.args.truncate(count - 2);
    }
    let name = format!("{} {result}", call.name);
    Ok(kernel::values(name, call.args, result, |row| {
        fitted(teradata_style(row)?, row, Rounding::HalfEven)
    }))
}

/// Blank is zero. Currency signs and insertion characters are ignored, and the sign may follow the number.
fn teradata_style(row: &Row) -> Result<Decimal> {
    let format = TeradataFormat::new(row.text(1))?;
    let bare = ["US Dollars", "USD", "$", "/", ",", ":", "%"]
        .iter()
        .fold(row.text(0).to_owned(), |text, mark| text.replace(mark, ""));
    let bare = bare.trim();
    if bare.is_empty() {
        return Ok(Decimal::new(0, 0));
    }
    let number = if format.is_zoned { zoned(bare) } else { with_any_sign(bare) };
    let mut number = number.ok_or_else(|| not_a_number(row.text(0)))?;
    if !bare.contains('.') {
        number.scale += format.implied_places;
    }
    match format.whole_digits {
        Some(limit) if number.split().0.len() > limit => Err(decimal::overflow(row.result)),
        _ => Ok(number),
    }
}

fn with_any_sign(text: &str) -> Option<Decimal> {
    let unsigned = text
        .strip_prefix(['+', '-'])
        .or_else(|| text.strip_suffix(['+', '-']))
        .unwrap_or(text)
        .trim();
    if unsigned.starts_with(['+', '-']) || unsigned.ends_with(['+', '-']) {
        return None;
    }
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let number = Decimal::parse(&(mantissa.replace('-', "") + exponent))?;
    Some(signed(number, text.starts_with('-') || text.ends_with('-')))
}

/// The last character holds both the last digit and the sign.
fn zoned(text: &str) -> Option<Decimal> {
    let last = text.chars().next_back()?;
    let Some(index) = "{ABCDEFGHI}JKLMNOPQR".find(last) else { return Decimal::parse(text) };
    Some(signed(
        Decimal::parse(&format!("{}{}", text.strip_suffix(last)?, index % 10))?,
        index >= 10,
    ))
}

struct TeradataFormat {
    whole_digits: Option<usize>,
    implied_places: i32,
    is_zoned: bool,
}

impl TeradataFormat {
    fn new(format: &str) -> Result<Self> {
        if !format
            .chars()
            .all(|c| c.is_ascii_digit() || "ZDV.S()IFLCNOUA$".contains(c.to_ascii_uppercase()))
        {
            return Err(invalid_argument(format!("the format \"{format}\" is not supported")));
        }
        let format = format.to_ascii_uppercase();
        let (whole, fraction) = format.split_once(['.', 'D', 'V']).unwrap_or((&format, ""));
        let implied_places = digit_count(fraction)
            .filter(|_| format.contains('V'))
            .and_then(|count| u8::try_from(count).ok());
        Ok(Self {
            whole_digits: digit_count(whole).filter(|_| !format.is_empty()),
            implied_places: implied_places.map_or(0, i32::from),
            is_zoned: format.contains('S'),
        })
    }
}

/// The positions in `ZZ9` or `9(4)`. None where `(I)` or `(F)` leaves it open.
fn digit_count(format: &str) -> Option<usize> {
    format.split(')').try_fold(0_usize, |total, piece| {
        let (digits, repeats) = piece.split_once('(').unwrap_or((piece, "1"));
        Some(
            (total
                + digits.matches(['9', 'Z']).count()
                + usize::from(repeats.parse::<u16>().ok()?))
            .saturating_sub(1),
        )
    })
}
