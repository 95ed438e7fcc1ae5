//! Tables, views, writes and the other SQL statements.

use terashift_ir::Statement;

use crate::Context;

pub(crate) fn convert(statement: Statement, _cx: &mut Context) -> Vec<Statement> {
    vec![statement]
}
