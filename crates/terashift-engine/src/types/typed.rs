//! A DataFusion expression together with its Redshift type.

use std::sync::Arc;

use datafusion::common::ScalarValue;
use datafusion::common::metadata::FieldMetadata;
use datafusion::logical_expr::{Cast, Expr};

use super::{CastMode, SqlType, cast};
use crate::error::Result;

/// Every builder of casts, operators and functions takes and returns these. The kernels that they pick remember
/// their argument types, so nothing depends on field metadata once an expression is built.
#[derive(Clone, Debug, PartialEq)]
pub struct Typed {
    pub expr: Expr,
    pub ty: SqlType,
}

impl Typed {
    pub fn new(expr: Expr, ty: SqlType) -> Self {
        Self { expr, ty }
    }

    /// `value` must have the Arrow type of `ty`.
    pub fn literal(value: ScalarValue, ty: SqlType) -> Self {
        let metadata =
            Some(ty.metadata()).filter(|metadata| !metadata.is_empty()).map(FieldMetadata::from);
        Self::new(Expr::Literal(value, metadata), ty)
    }

    pub fn null(ty: SqlType) -> Self {
        Self::literal(ScalarValue::try_from(ty.arrow_type()).unwrap_or(ScalarValue::Null), ty)
    }

    /// A quoted literal.
    pub fn quoted(text: impl Into<String>) -> Self {
        Self::literal(ScalarValue::Utf8(Some(text.into())), SqlType::Unknown)
    }

    pub fn integer(value: i32) -> Self {
        Self::literal(value.into(), SqlType::Integer)
    }

    /// An expression such as CASE, whose own field lacks the metadata of `ty`, made to carry it.
    pub fn labelled(expr: Expr, ty: SqlType) -> Self {
        match expr {
            Expr::Literal(value, _) => Self::literal(value, ty),
            _ if ty.metadata().is_empty() => Self::new(expr, ty),
            _ => Self::new(
                Expr::Cast(Cast { expr: Box::new(expr), field: Arc::new(ty.to_field("", true)) }),
                ty,
            ),
        }
    }

    pub fn as_literal(&self) -> Option<&ScalarValue> {
        self.expr.as_literal()
    }

    /// The text of a string literal.
    pub fn as_text(&self) -> Option<&str> {
        self.as_literal()?.try_as_str()?
    }

    /// Converts as an operand or argument is converted.
    pub fn coerce(self, target: SqlType) -> Result<Self> {
        cast(self, target, CastMode::Implicit)
    }

    /// Makes a VARCHAR of an untyped value that no context has typed.
    pub fn resolved(self) -> Self {
        match (self.ty, self.as_text()) {
            (SqlType::Unknown, text) => {
                let length = text.and_then(|text| u32::try_from(text.len().max(1)).ok());
                Self::labelled(self.expr, length.map_or(SqlType::TEXT, SqlType::varchar))
            }
            (SqlType::Null, _) => Self::null(SqlType::varchar(1)),
            _ => self,
        }
    }

    /// Converts values to their common type, which is returned with them.
    pub fn unify(values: Vec<Self>) -> Result<(Vec<Expr>, SqlType)> {
        let are_strings = values.iter().all(|value| value.ty.is_untyped())
            || values.iter().any(|value| value.ty.is_string());
        let type_of = |value: &Self| match value.ty {
            SqlType::Unknown if are_strings => value.clone().resolved().ty,
            ty => ty,
        };
        let common = values.iter().map(type_of).try_fold(SqlType::Null, SqlType::common)?;
        let converted = values.into_iter().map(|value| Ok(value.coerce(common)?.expr));
        Ok((converted.collect::<Result<_>>()?, common))
    }
}
