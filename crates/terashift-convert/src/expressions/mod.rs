//! Gives expressions Redshift's spelling and Teradata's value.

use terashift_ir::Statement;

use crate::Context;

pub(crate) fn convert(_statement: &mut Statement, _cx: &mut Context) {}
