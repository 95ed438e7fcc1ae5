//! COPY's data conversion: from a field of a text file to a value of its column.

use std::borrow::Cow;

use super::parameters::Parameters;
use super::records::Field;
use crate::catalog::Column;
use crate::error::{EngineError, Result, reject, sqlstate};
use crate::functions::read_by_picture;
use crate::types::decimal::{self, Decimal, Rounding};
use crate::types::{CastMode, SqlType, Value, convert};

pub struct Conversion<'a> {
    null: &'a str,
    empty_is_null: bool,
    blank_is_null: bool,
    trims_blanks: bool,
    truncates: bool,
    rounding: Rounding,
    accepts_any_date: bool,
    /// For a byte that is not UTF-8.
    replacement: Option<char>,
    date_format: String,
    time_format: String,
}

impl<'a> Conversion<'a> {
    pub fn new(parameters: &'a Parameters) -> Result<Self> {
        let replacement = parameters.character("acceptinvchars", b'?')?;
        Ok(Self {
            null: parameters.text("null").unwrap_or(r"\N"),
            empty_is_null: parameters.has("emptyasnull"),
            blank_is_null: parameters.has("blanksasnull"),
            trims_blanks: parameters.has("trimblanks"),
            truncates: parameters.has("truncatecolumns"),
            rounding: if parameters.has("roundec") {
                Rounding::HalfAwayFromZero
            } else {
                Rounding::TowardZero
            },
            accepts_any_date: parameters.has("acceptanydate"),
            replacement: parameters.has("acceptinvchars").then_some(replacement.into()),
            date_format: parameters.text("dateformat").unwrap_or("YYYY-MM-DD").to_owned(),
            // Here SS may be followed by a fraction.
            time_format: parameters
                .text("timeformat")
                .unwrap_or("")
                .replace("SS", "SS.US")
                .replace(".US.US", ".US"),
        })
    }

    /// `field` is None where FILLRECORD makes up for a short record.
    pub fn value<'f>(&self, field: Option<&'f Field>, column: &Column) -> Result<Value<'f>> {
        let value = match field {
            Some(field) if [field.raw, &field.text].contains(&self.null.as_bytes()) => Value::Null,
            Some(field) => self.read(self.decode(&field.text, column.ty)?, column.ty)?,
            None if matches!(column.ty, SqlType::Varchar { .. }) && !self.empty_is_null => {
                "".into()
            }
            None => Value::Null,
        };
        if value == Value::Null && column.not_null {
            reject!(NOT_NULL_VIOLATION, "missing data for not-null field");
        }
        Ok(value)
    }

    fn decode<'f>(&self, bytes: &'f [u8], ty: SqlType) -> Result<Cow<'f, str>> {
        match (str::from_utf8(bytes), self.replacement) {
            (Ok(text), _) => Ok(text.into()),
            (Err(_), Some(replacement)) if matches!(ty, SqlType::Varchar { .. }) => {
                let chunks = bytes.utf8_chunks();
                Ok(chunks
                    .flat_map(|chunk| {
                        chunk
                            .valid()
                            .chars()
                            .chain(chunk.invalid().iter().map(move |_| replacement))
                    })
                    .collect())
            }
            _ => Err(EngineError::rejected(
                sqlstate::CHARACTER_NOT_IN_REPERTOIRE,
                "string contains invalid UTF-8",
            )),
        }
    }

    fn read<'f>(&self, mut text: Cow<'f, str>, ty: SqlType) -> Result<Value<'f>> {
        let is_null = if text.is_empty() { self.empty_is_null } else { self.blank_is_null };
        if text.trim().is_empty() && (is_null || !ty.is_string()) {
            return Ok(Value::Null);
        }
        let invalid = || {
            EngineError::rejected(
                sqlstate::INVALID_TEXT_REPRESENTATION,
                format!("invalid value for {ty}"),
            )
        };
        match ty {
            SqlType::Decimal { scale, .. } => {
                let digits =
                    Decimal::parse(text.trim()).ok_or_else(invalid)?.rescale(scale, self.rounding);
                Value::Decimal(digits.ok_or_else(|| decimal::overflow(ty))?).within(ty)
            }
            SqlType::Varbyte { .. } => {
                let bytes = hex::decode(text.trim()).map_err(|_| invalid())?;
                convert(bytes.into(), SqlType::BYTES, ty, CastMode::Assignment, false)
            }
            SqlType::Super => Ok(crate::types::parse_json(&text)?.to_string().into()),
            _ if ty.is_datetime() => match self.moment(text.trim(), ty) {
                Err(_) if self.accepts_any_date => Ok(Value::Null),
                moment => moment,
            },
            _ => {
                if self.trims_blanks && text.ends_with(char::is_whitespace) {
                    text = text.trim_end().to_owned().into();
                }
                let mode = if self.truncates { CastMode::Explicit } else { CastMode::Assignment };
                convert(Value::Text(text), SqlType::Unknown, ty, mode, false)
            }
        }
    }

    fn moment(&self, text: &str, ty: SqlType) -> Result<Value<'static>> {
        let invalid = || {
            EngineError::rejected(
                sqlstate::INVALID_DATETIME_FORMAT,
                format!("invalid {ty} format or value"),
            )
        };
        let from_epoch = |unit: i64| {
            text.parse::<i64>().ok().and_then(|count| count.checked_mul(unit)).ok_or_else(invalid)
        };
        let is_iso = text.len() >= 8 && text.find('-') == Some(4);
        let micros = match (if ty == SqlType::Date { &self.date_format } else { &self.time_format })
            .as_str()
        {
            "" | "YYYY-MM-DD" if !is_iso => return Err(invalid()),
            "" | "YYYY-MM-DD" | "auto" => {
                return crate::types::parse_datetime(text, ty).map(Value::Integer);
            }
            "epochsecs" => from_epoch(1_000_000)?,
            "epochmillisecs" => from_epoch(1000)?,
            picture => read_by_picture(text, picture, true)?,
        };
        convert(micros.into(), SqlType::Timestamp, ty, CastMode::Assignment, false)
    }
}
