//! Redshift's data types: their Arrow form, conversions and text.

mod cast;
mod declared;
mod field;
mod render;
mod sql_type;
mod supertype;
mod typed;

pub use cast::{CastMode, cast, cast_array};
pub use render::render;
pub use sql_type::{Collation, IntervalUnit, SqlType};
pub use typed::Typed;
