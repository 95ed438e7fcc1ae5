//! Teradata's data types, and the attributes that travel with a value.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Text;

/// The session mode, which sets the default case rule, table kind and truncation behaviour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TransactionMode {
    #[default]
    Teradata,
    Ansi,
}

/// Sizes that the source leaves out hold Teradata's defaults. Text lengths count characters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DataType {
    /// Depends on something that is not in the repository. Never a guess.
    #[default]
    Unknown,
    /// A bare NULL.
    Null,
    /// The value of a predicate.
    Boolean,
    ByteInt,
    SmallInt,
    Integer,
    BigInt,
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// With no scale, a floating decimal.
    Number {
        precision: Option<u8>,
        scale: Option<u8>,
    },
    Float,
    Char(u32),
    VarChar(u32),
    Clob(u32),
    Byte(u32),
    VarByte(u32),
    Blob(u32),
    Date,
    Time {
        precision: u8,
        zoned: bool,
    },
    Timestamp {
        precision: u8,
        zoned: bool,
    },
    Interval(IntervalType),
    Period(PeriodElement),
    Json(u32),
    Xml,
    Geometry,
    /// A user-defined, ARRAY or DATASET type; [`TypePhrases::user_type`] names it.
    UserDefined,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PeriodElement {
    Date,
    Time { precision: u8, zoned: bool },
    Timestamp { precision: u8, zoned: bool },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IntervalType {
    pub leading: DateField,
    /// Equal to `leading` for a single field.
    pub trailing: DateField,
    /// Digits of the leading field.
    pub precision: u8,
    /// Digits after the seconds' point.
    pub fraction: u8,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    Serialize,
    Deserialize,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[serde(rename_all = "lowercase")]
pub enum DateField {
    Year,
    Month,
    Day,
    Hour,
    Minute,
    Second,
    TimezoneHour,
    TimezoneMinute,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CaseRule {
    /// NOT CASESPECIFIC.
    #[default]
    Blind,
    Specific,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Charset {
    #[default]
    Latin,
    Unicode,
    Graphic,
    Kanji,
}

/// All that is known of a value: a column's or an expression's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Type {
    pub data: DataType,
    /// Meaningful for text only, like `charset`.
    pub case: CaseRule,
    pub charset: Charset,
    /// An explicit or inherited FORMAT picture.
    pub format: Option<Arc<Text>>,
    /// Proven never to be NULL.
    pub not_null: bool,
}

/// A type and its attributes as written in a column definition, a parameter or a cast.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TypePhrases {
    /// Absent in `x (FORMAT '…')` and its like, which keep the operand's type.
    pub data: Option<DataType>,
    pub user_type: Option<Text>,
    pub case: Option<CaseRule>,
    pub charset: Option<Charset>,
    pub format: Option<Arc<Text>>,
    pub uppercase: bool,
    pub title: Option<Text>,
}

impl From<DataType> for Type {
    fn from(data: DataType) -> Type {
        Type { data, ..Type::default() }
    }
}

impl From<DataType> for TypePhrases {
    fn from(data: DataType) -> TypePhrases {
        TypePhrases { data: Some(data), ..TypePhrases::default() }
    }
}

impl From<&Type> for TypePhrases {
    fn from(ty: &Type) -> TypePhrases {
        let is_text = ty.data.is_text();
        TypePhrases {
            case: is_text.then_some(ty.case),
            charset: is_text.then_some(ty.charset),
            format: ty.format.clone(),
            ..ty.data.into()
        }
    }
}

impl DataType {
    pub const TIMESTAMP: DataType = DataType::Timestamp { precision: 6, zoned: false };
    pub const NUMBER: DataType = DataType::Number { precision: None, scale: None };

    pub fn is_text(self) -> bool {
        self.text_length().is_some()
    }

    pub fn is_binary(self) -> bool {
        matches!(self, DataType::Byte(_) | DataType::VarByte(_) | DataType::Blob(_))
    }

    pub fn is_integer(self) -> bool {
        matches!(
            self,
            DataType::ByteInt | DataType::SmallInt | DataType::Integer | DataType::BigInt
        )
    }

    pub fn is_numeric(self) -> bool {
        self.is_integer()
            || matches!(self, DataType::Decimal { .. } | DataType::Number { .. } | DataType::Float)
    }

    pub fn is_datetime(self) -> bool {
        matches!(self, DataType::Date | DataType::Time { .. } | DataType::Timestamp { .. })
    }

    pub fn text_length(self) -> Option<u32> {
        match self {
            DataType::Char(length) | DataType::VarChar(length) | DataType::Clob(length) => {
                Some(length)
            }
            _ => None,
        }
    }

    /// The precision and scale that hold every value of a fixed-point type.
    pub fn digits(self) -> Option<(u8, u8)> {
        match self {
            DataType::ByteInt => Some((3, 0)),
            DataType::SmallInt => Some((5, 0)),
            DataType::Integer => Some((10, 0)),
            DataType::BigInt => Some((19, 0)),
            DataType::Decimal { precision, scale } => Some((precision, scale)),
            DataType::Number { precision, scale: Some(scale) } => {
                Some((precision.unwrap_or(38), scale))
            }
            _ => None,
        }
    }
}

impl PeriodElement {
    pub fn of(bound: DataType) -> Option<PeriodElement> {
        match bound {
            DataType::Date => Some(PeriodElement::Date),
            DataType::Time { precision, zoned } => Some(PeriodElement::Time { precision, zoned }),
            DataType::Timestamp { precision, zoned } => {
                Some(PeriodElement::Timestamp { precision, zoned })
            }
            _ => None,
        }
    }

    pub fn data_type(self) -> DataType {
        match self {
            PeriodElement::Date => DataType::Date,
            PeriodElement::Time { precision, zoned } => DataType::Time { precision, zoned },
            PeriodElement::Timestamp { precision, zoned } => {
                DataType::Timestamp { precision, zoned }
            }
        }
    }
}

impl IntervalType {
    /// With Teradata's default precisions.
    pub fn new(leading: DateField, trailing: DateField) -> IntervalType {
        IntervalType { leading, trailing, precision: 2, fraction: 6 }
    }

    pub fn is_year_month(self) -> bool {
        self.leading <= DateField::Month
    }
}

/// Teradata's spelling, for messages and reports.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let zone = |zoned| if zoned { " WITH TIME ZONE" } else { "" };
        match *self {
            DataType::Unknown => f.write_str("unknown"),
            DataType::Null => f.write_str("NULL"),
            DataType::Boolean => f.write_str("BOOLEAN"),
            DataType::ByteInt => f.write_str("BYTEINT"),
            DataType::SmallInt => f.write_str("SMALLINT"),
            DataType::Integer => f.write_str("INTEGER"),
            DataType::BigInt => f.write_str("BIGINT"),
            DataType::Decimal { precision, scale } => write!(f, "DECIMAL({precision},{scale})"),
            DataType::Number { scale: None, .. } => f.write_str("NUMBER"),
            DataType::Number { precision: None, scale: Some(scale) } => {
                write!(f, "NUMBER(*,{scale})")
            }
            DataType::Number { precision: Some(precision), scale: Some(scale) } => {
                write!(f, "NUMBER({precision},{scale})")
            }
            DataType::Float => f.write_str("FLOAT"),
            DataType::Char(length) => write!(f, "CHAR({length})"),
            DataType::VarChar(length) => write!(f, "VARCHAR({length})"),
            DataType::Clob(length) => write!(f, "CLOB({length})"),
            DataType::Byte(length) => write!(f, "BYTE({length})"),
            DataType::VarByte(length) => write!(f, "VARBYTE({length})"),
            DataType::Blob(length) => write!(f, "BLOB({length})"),
            DataType::Date => f.write_str("DATE"),
            DataType::Time { precision, zoned } => write!(f, "TIME({precision}){}", zone(zoned)),
            DataType::Timestamp { precision, zoned } => {
                write!(f, "TIMESTAMP({precision}){}", zone(zoned))
            }
            DataType::Interval(IntervalType { leading, trailing, precision, .. }) => {
                write!(f, "INTERVAL {leading}({precision})")?;
                if leading == trailing { Ok(()) } else { write!(f, " TO {trailing}") }
            }
            DataType::Period(element) => write!(f, "PERIOD({})", element.data_type()),
            DataType::Json(length) => write!(f, "JSON({length})"),
            DataType::Xml => f.write_str("XML"),
            DataType::Geometry => f.write_str("ST_GEOMETRY"),
            DataType::UserDefined => f.write_str("a user-defined type"),
        }
    }
}
