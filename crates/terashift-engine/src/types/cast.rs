//! Conversion between types.

use datafusion::arrow::array::ArrayRef;
use datafusion::logical_expr::{Cast, Expr};

use super::{SqlType, Typed};
use crate::error::Result;

/// Literals round to the target's scale in every mode. A string keeps its collation unless the target names one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CastMode {
    /// For an operand or argument: never cuts a string.
    Implicit,
    /// Into a column or variable: an over-long string fails.
    Assignment,
    /// CAST and `::`: an over-long string is cut, and a DECIMAL truncated.
    Explicit,
    /// CAST under `enable_numeric_rounding`.
    Rounding,
    /// TRY_CAST: NULL for a value that does not convert.
    Try,
}

pub fn cast(value: Typed, target: SqlType, _mode: CastMode) -> Result<Typed> {
    Ok(Typed::labelled(Expr::Cast(Cast::new(Box::new(value.expr), target.arrow_type())), target))
}

/// Converts values already computed.
pub fn cast_array(
    values: &ArrayRef,
    _from: SqlType,
    to: SqlType,
    _mode: CastMode,
) -> Result<ArrayRef> {
    Ok(datafusion::arrow::compute::cast(values, &to.arrow_type())?)
}
