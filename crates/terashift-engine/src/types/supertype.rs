//! The type that values share in CASE, COALESCE, UNION and the like.

use super::SqlType;
use crate::error::{Result, reject};

impl SqlType {
    /// Fails for types of different categories and for conflicting collations. Untyped values yield.
    pub fn common(self, other: Self) -> Result<Self> {
        let collation = self.collation().merge(other.collation())?;
        let longest = self.length().max(other.length()).unwrap_or(0);
        Ok(match (self, other) {
            _ if self == other => self,
            (Self::Null, ty) | (ty, Self::Null) => ty,
            (Self::Unknown, ty) | (ty, Self::Unknown) if ty.is_string() => {
                Self::TEXT.with_collation(collation)
            }
            (Self::Unknown, ty) | (ty, Self::Unknown) => ty,
            (Self::Char { .. }, Self::Char { .. }) => Self::Char { length: longest, collation },
            _ if self.is_string() && other.is_string() => {
                Self::Varchar { length: longest, collation }
            }
            _ if self.is_numeric() && other.is_numeric() => self.common_number(other),
            (Self::TimestampTz, ty) | (ty, Self::TimestampTz) if ty.is_datetime() => {
                Self::TimestampTz
            }
            _ if self.is_datetime() && other.is_datetime() => Self::Timestamp,
            _ if self.is_time() && other.is_time() => Self::TimeTz,
            (Self::YearToMonth { .. }, Self::YearToMonth { .. }) => Self::YEAR_TO_MONTH,
            (Self::DayToSecond { .. }, Self::DayToSecond { .. }) => Self::DAY_TO_SECOND,
            (Self::Interval, ty) | (ty, Self::Interval) if ty.is_interval() => Self::Interval,
            (Self::Varbyte { .. }, Self::Varbyte { .. }) => Self::Varbyte { length: longest },
            (Self::Super, ty) | (ty, Self::Super)
                if ty.is_numeric() || ty.is_string() || ty == Self::Boolean =>
            {
                Self::Super
            }
            _ => {
                reject!(DATATYPE_MISMATCH, "types {self} and {other} cannot be matched");
            }
        })
    }

    fn common_number(self, other: Self) -> Self {
        let (Some((p1, s1)), Some((p2, s2))) = (self.exact_digits(), other.exact_digits()) else {
            return Self::Double;
        };
        if self.is_integer() && other.is_integer() {
            return if p1 > p2 { self } else { other };
        }
        let scale = s1.max(s2);
        Self::decimal(((p1 - s1).max(p2 - s2) + scale).min(Self::MAX_PRECISION), scale)
    }
}
