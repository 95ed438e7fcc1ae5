//! Values as text.

use datafusion::arrow::array::{ArrayRef, AsArray};

use super::{CastMode, SqlType, cast_array};
use crate::error::Result;

/// A column as psql shows it (CHAR padded), except that booleans read `true` and `false`.
pub fn render(values: &ArrayRef, ty: SqlType) -> Result<Vec<Option<String>>> {
    let text = cast_array(values, ty, SqlType::TEXT, CastMode::Explicit)?;
    Ok(text.as_string::<i32>().iter().map(|cell| cell.map(str::to_owned)).collect())
}
