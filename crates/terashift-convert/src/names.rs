//! Maps Teradata's names to Redshift's.

use terashift_ir::{Children, Expr, Statement, Visitor, Walk};

use crate::{Context, SUPPORT_SCHEMA, support};

/// Returns the support routines that `output` calls, since it sees every call anyway.
pub(crate) fn map_names(output: &mut [Statement], _cx: &mut Context) -> Vec<&'static str> {
    struct Calls(Vec<&'static str>);
    impl Visitor for Calls {
        fn expr(&mut self, expr: &Expr) {
            if let Some(call) = expr.as_call().filter(|call| call.name.is_in(SUPPORT_SCHEMA)) {
                self.0.extend(support::find(call.name.name.as_str()).map(|routine| routine.name));
            }
            expr.walk_children(self);
        }
    }
    let mut calls = Calls(Vec::new());
    output.walk(&mut calls);
    calls.0
}
