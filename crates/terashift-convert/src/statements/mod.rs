//! Tables, views, writes and the other SQL statements.
//!
//! One statement may become several; see [`terashift_ir::Guard`] for a guarded write's shape. To make
//! several statements one transaction (a macro, a multi-statement request), convert a
//! `Transaction::Begin` before them and a `Transaction::End` after them: these nest as BT and ET do.

use terashift_ir::Statement;

use crate::Context;

pub(crate) fn convert(statement: Statement, _cx: &mut Context) -> Vec<Statement> {
    vec![statement]
}
