//! String functions. Positions and lengths count characters.

use std::borrow::Cow;
use std::ops::Range;

use datafusion::arrow::array::{ArrayRef, AsArray};
use datafusion::logical_expr::Expr;

use super::Operator;
use super::signature::{A_BIGINT, A_TEXT, AN_INT, ANY, BIGINT, BYTES, INT, Returns, TEXT};
use super::table::{Call, Function, built, invalid_argument, mapped};
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::syntax::written_name;
use crate::types::kernel::{self, Batch, Nulls, Row};
use crate::types::{Collation, SqlType, Typed, Value};

/// The longest string that may exist while a query runs.
const IN_FLIGHT_BYTES: usize = 16_000_000;

pub(super) const FUNCTIONS: &[Function] = &[
    mapped("len length char_length character_length textlen", &[TEXT], AN_INT, |row| {
        Ok(Value::count(row.text(0).chars().count()))
    }),
    mapped("octet_length", &[TEXT], AN_INT, |row| match row.ty(0) {
        SqlType::Char { length, .. } => Ok(i64::from(length).into()),
        _ => Ok(Value::count(row.text(0).len())),
    }),
    mapped("len length octet_length", &[BYTES], AN_INT, |row| Ok(Value::count(row.bytes(0).len()))),
    mapped("upper", &[TEXT], Returns::Part, |row| {
        Ok(row.text(0).chars().map(upper).collect::<String>().into())
    }),
    mapped("lower", &[TEXT], Returns::Part, |row| Ok(Value::Text(fold_case(row.text(0))))),
    mapped("initcap", &[TEXT], Returns::Part, initcap),
    mapped("btrim trim", &[TEXT, TEXT], Returns::Part, |row| {
        Ok(row.text(0).trim_matches(trimmed(row)).into())
    })
    .optional(1),
    mapped("ltrim", &[TEXT, TEXT], Returns::Part, |row| {
        Ok(row.text(0).trim_start_matches(trimmed(row)).into())
    })
    .optional(1),
    mapped("rtrim", &[TEXT, TEXT], Returns::Part, |row| {
        Ok(row.text(0).trim_end_matches(trimmed(row)).into())
    })
    .optional(1),
    mapped("substring substr", &[TEXT, BIGINT, BIGINT], Returns::Part, |row| {
        Ok(characters(row.text(0), span(row)?).into())
    })
    .optional(1),
    mapped("substring substr", &[BYTES, BIGINT, BIGINT], Returns::First, |row| {
        let (bytes, span) = (row.bytes(0), span(row)?);
        Ok(Value::Bytes(bytes[span.start.min(bytes.len())..span.end.min(bytes.len())].into()))
    })
    .optional(1),
    mapped("left", &[TEXT, INT], Returns::Part, |row| {
        Ok(characters(row.text(0), 0..length(row.int(1))?).into())
    }),
    mapped("right", &[TEXT, INT], Returns::Part, |row| {
        let skipped = row.text(0).chars().count().saturating_sub(length(row.int(1))?);
        Ok(characters(row.text(0), skipped..usize::MAX).into())
    }),
    mapped("lpad", &[TEXT, INT, TEXT], A_TEXT, |row| {
        pad(row).map(|(text, padding)| (padding + text).into())
    })
    .optional(1),
    mapped("rpad", &[TEXT, INT, TEXT], A_TEXT, |row| {
        pad(row).map(|(text, padding)| [text, &padding].concat().into())
    })
    .optional(1),
    mapped("strpos", &[TEXT, TEXT], AN_INT, |row| Ok(position(row, row.text(0), row.text(1)))),
    mapped("position charindex", &[TEXT, TEXT], AN_INT, |row| {
        Ok(position(row, row.text(1), row.text(0)))
    }),
    mapped("octetindex", &[TEXT, TEXT], AN_INT, |row| {
        Ok(Value::count(row.text(1).find(row.text(0)).map_or(0, |at| at + 1)))
    }),
    mapped("replace", &[TEXT, TEXT, TEXT], A_TEXT, |row| match row.text(1) {
        "" => Ok(row.value(0)),
        old => {
            check_size(row.text(0).matches(old).count().saturating_mul(row.text(2).len()))?;
            Ok(row.text(0).replace(old, row.text(2)).into())
        }
    }),
    mapped("translate", &[TEXT, TEXT, TEXT], A_TEXT, |row| {
        let place = |c| row.text(1).chars().position(|from| from == c);
        let translated = row
            .text(0)
            .chars()
            .filter_map(|c| place(c).map_or(Some(c), |at| row.text(2).chars().nth(at)));
        Ok(translated.collect::<String>().into())
    }),
    mapped("repeat replicate", &[TEXT, INT], A_TEXT, |row| {
        let times = usize::try_from(row.int(1)).unwrap_or(0);
        check_size(row.text(0).len().saturating_mul(times))?;
        Ok(row.text(0).repeat(times).into())
    }),
    mapped("reverse", &[TEXT], Returns::Part, |row| {
        Ok(row.text(0).chars().rev().collect::<String>().into())
    }),
    mapped("split_part", &[TEXT, TEXT, INT], Returns::Part, split_part),
    mapped("ascii", &[TEXT], AN_INT, |row| {
        let blank = matches!(row.ty(0), SqlType::Char { .. }).then_some(' ');
        Ok(row
            .text(0)
            .chars()
            .next()
            .or(blank)
            .map_or(0, |first| i64::from(u32::from(first)))
            .into())
    }),
    mapped("chr", &[INT], Returns::Type(SqlType::varchar(4)), |row| {
        Ok(u32::try_from(row.int(0)).ok().and_then(char::from_u32).map(String::from).into())
    }),
    mapped("quote_literal", &[TEXT], A_TEXT, |row| {
        Ok(format!("'{}'", row.text(0).replace('\\', r"\\").replace('\'', "''")).into())
    }),
    mapped("quote_ident", &[TEXT], A_TEXT, |row| Ok(Value::Text(written_name(row.text(0))))),
    mapped("bpcharcmp bttext_pattern_cmp", &[TEXT, TEXT], AN_INT, |row| {
        Ok((row.text(0).trim_end_matches(' ').cmp(row.text(1).trim_end_matches(' ')) as i64).into())
    }),
    mapped("strtol", &[TEXT, INT], A_BIGINT, strtol),
    mapped("soundex", &[TEXT], Returns::Type(SqlType::varchar(4)), |row| {
        Ok(soundex(row.text(0)).into())
    }),
    mapped("difference", &[TEXT, TEXT], AN_INT, |row| {
        let (first, second) = (soundex(row.text(0)), soundex(row.text(1)));
        Ok(Value::count(first.chars().zip(second.chars()).filter(|(a, b)| a == b).count()))
    }),
    built("concat", &[ANY, ANY], |call| {
        let [left, right] = call.into_args()?;
        super::binary(Operator::Concat, left, right)
    })
    .unconverted(),
    built("collate", &[TEXT, TEXT], collate),
];

/// What a value is compared, grouped and sorted by: for a VARCHAR no trailing blanks, and lower case where its
/// collation ignores case. Other values are their own key.
pub fn comparison_key(value: Typed) -> Expr {
    let ty = value.ty;
    if ty.is_case_insensitive() {
        kernel::values("caseless_key", vec![value], ty, |row| {
            Ok(Value::Text(fold_case(row.text(0).trim_end_matches(' '))))
        })
        .expr
    } else if matches!(ty, SqlType::Varchar { .. } | SqlType::Unknown) {
        kernel::columns("key", vec![value], ty, without_trailing_blanks).expr
    } else {
        value.expr
    }
}

fn without_trailing_blanks(batch: &Batch) -> Result<ArrayRef> {
    let values = &batch.args[0].values;
    let strings = values.as_string::<i32>();
    let ends_in_blank = |end: &i32| {
        (*end as usize).checked_sub(1).and_then(|last| strings.values().get(last)) == Some(&b' ')
    };
    if strings.value_offsets().iter().any(ends_in_blank) {
        batch.map(Nulls::Propagate, &|row| Ok(row.text(0).trim_end_matches(' ').into()))
    } else {
        Ok(values.clone())
    }
}

fn collate(call: Call) -> Result<Typed> {
    let [value, name] = call.into_args()?;
    match name.as_text().and_then(|name| name.parse().ok()) {
        Some(collation @ (Collation::CaseSensitive | Collation::CaseInsensitive)) => {
            let target = value.ty.with_collation(collation);
            value.coerce(target)
        }
        _ => Err(invalid_argument("the collation must be 'case_sensitive' or 'case_insensitive'")),
    }
}

pub(super) fn check_size(bytes: usize) -> Result<()> {
    if bytes > IN_FLIGHT_BYTES {
        reject!(STRING_TOO_LONG, "the result exceeds 16,000,000 bytes");
    }
    Ok(())
}

pub(super) fn bounded(text: String) -> Result<Value<'static>> {
    check_size(text.len()).map(|()| text.into())
}

/// Case changes map one character to one, so that positions hold.
fn upper(character: char) -> char {
    let mut upper = character.to_uppercase();
    if upper.len() == 1 { upper.next().unwrap_or(character) } else { character }
}

fn lower(character: char) -> char {
    character.to_lowercase().next().unwrap_or(character)
}

pub(super) fn fold_case(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        text.to_ascii_lowercase().into()
    } else {
        text.chars().map(lower).collect()
    }
}

fn initcap(row: &Row) -> Result<Value<'static>> {
    let capitalized = row.text(0).chars().scan(false, |in_word, character| {
        let was_in_word = std::mem::replace(in_word, character.is_alphanumeric());
        Some(if was_in_word { lower(character) } else { upper(character) })
    });
    Ok(capitalized.collect::<String>().into())
}

fn trimmed<'a>(row: &Row<'a>) -> impl Fn(char) -> bool + 'a {
    let set = row.text_or(1, " ");
    move |character| set.contains(character)
}

fn length(count: i64) -> Result<usize> {
    usize::try_from(count).map_err(|_| {
        EngineError::rejected(sqlstate::SUBSTRING_ERROR, "negative substring length not allowed")
    })
}

/// The zero-based span of SUBSTRING, whose start may lie before the string.
fn span(row: &Row) -> Result<Range<usize>> {
    let (start, count) = (row.int(1).saturating_sub(1), row.int_or(2, i64::MAX));
    length(count)?;
    let index = |position: i64| usize::try_from(position).unwrap_or(0);
    Ok(index(start)..index(start.saturating_add(count)))
}

pub(super) fn characters(text: &str, span: Range<usize>) -> &str {
    let offset =
        |text: &str, count| text.char_indices().nth(count).map_or(text.len(), |(at, _)| at);
    let rest = &text[offset(text, span.start)..];
    if span.len() >= rest.len() { rest } else { &rest[..offset(rest, span.len())] }
}

/// What is kept of the string, and the padding that brings it to the length.
fn pad<'a>(row: &Row<'a>) -> Result<(&'a str, String)> {
    let width = usize::try_from(row.int(1)).unwrap_or(0);
    check_size(width)?;
    let kept = characters(row.text(0), 0..width);
    Ok((kept, row.text_or(2, " ").chars().cycle().take(width - kept.chars().count()).collect()))
}

fn position(row: &Row, haystack: &str, needle: &str) -> Value<'static> {
    let find = |haystack: &str, needle: &str| {
        haystack.find(needle).map_or(0, |at| haystack[..at].chars().count() + 1)
    };
    Value::count(if row.ignores_case() {
        find(&fold_case(haystack), &fold_case(needle))
    } else {
        find(haystack, needle)
    })
}

fn split_part<'a>(row: &Row<'a>) -> Result<Value<'a>> {
    let index = usize::try_from(row.int(2) - 1)
        .map_err(|_| invalid_argument("field position must be greater than zero"))?;
    Ok(match row.text(1) {
        "" if index == 0 => row.value(0),
        "" => "".into(),
        delimiter => row.text(0).split(delimiter).nth(index).unwrap_or("").into(),
    })
}

fn strtol(row: &Row) -> Result<Value<'static>> {
    let base = u32::try_from(row.int(1)).ok().filter(|base| (2..=36).contains(base));
    let base = base.ok_or_else(|| invalid_argument("the base must be between 2 and 36"))?;
    let text = row.text(0).trim().to_ascii_lowercase();
    let digits = if base == 16 { text.replacen("0x", "", 1) } else { text };
    if digits.is_empty() {
        return Ok(0.into());
    }
    let invalid =
        |_| invalid_argument(format!("the input {digits} is not a 64-bit number in base {base}"));
    i64::from_str_radix(&digits, base).map(Value::Integer).map_err(invalid)
}

fn soundex(text: &str) -> String {
    const CODES: &[u8; 26] = b"01230120022455012623010202";
    let letters: Vec<u8> = text
        .bytes()
        .filter(u8::is_ascii_alphabetic)
        .map(|letter| letter.to_ascii_uppercase())
        .collect();
    let Some(first) = letters.first() else { return String::new() };
    let code = |letter: u8| char::from(CODES[usize::from(letter - b'A')]);
    let codes =
        letters.windows(2).filter(|pair| code(pair[0]) != code(pair[1])).map(|pair| code(pair[1]));
    let digits = codes.filter(|code| *code != '0').chain(std::iter::repeat('0')).take(3);
    std::iter::once(char::from(*first)).chain(digits).collect()
}
