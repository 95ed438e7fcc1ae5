//! Macros, procedures and functions.

use terashift_ir::Statement;

use crate::Context;

pub(crate) fn convert(statement: Statement, _cx: &mut Context) -> Vec<Statement> {
    vec![statement]
}
