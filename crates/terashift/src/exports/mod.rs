//! Reads rows as BTEQ, SQL Assistant and spreadsheets export them.

mod equality;
mod grid;
mod notation;

pub(crate) use self::equality::{is_close, plain_number, without_zero_fraction};
pub(crate) use self::grid::Grid;
pub(crate) use self::notation::ValueKind;
