//! Splits and parses Teradata SQL and scripts, and lowers them to the terashift IR.

mod options;
mod scanner;
mod sql;

pub use crate::options::ParseOptions;
pub use crate::sql::{parse_expression, parse_query, parse_statement};
