//! Outside a routine, a guard hands its query to `terashift.refuse_if` as a string. A query that
//! cannot go in one runs as a statement of its own, into a table that the guard then reads.

use terashift_ir::{
    Children, Expr, ExprKind, ObjectKind, Query, Statement, StatementKind, Visitor, Walk,
};

use super::{supporting, syntax, tables};
use crate::Context;

const OFFENDERS: &str = "terashift_offenders";
/// Well within the 65,535 bytes of the procedure's parameter, however the expressions convert.
const MAX_EXPRESSIONS: usize = 500;

pub(super) fn set_aside_queries(output: &mut Vec<Statement>, cx: &mut Context) {
    let is_awkward = |statement: &Statement| matches!(&statement.kind, StatementKind::Guard(guard) if !can_be_quoted(&guard.offenders));
    if cx.session.is_in_routine() || !output.iter().any(is_awkward) {
        return;
    }
    for mut statement in std::mem::take(output) {
        match (is_awkward(&statement), &mut statement.kind) {
            (true, StatementKind::Guard(guard)) => {
                let query = std::mem::take(&mut guard.offenders);
                let (table, definition) =
                    tables::snapshot(OFFENDERS.into(), vec!["offender".into()], query);
                guard.offenders = syntax::probe(vec![table.clone().into()], None).into();
                output.extend([
                    syntax::drop(ObjectKind::Table, table.clone(), true),
                    supporting(definition),
                    statement,
                    syntax::drop(ObjectKind::Table, table, false),
                ]);
            }
            _ => output.push(statement),
        }
    }
}

/// A placeholder's value may hold quotes, a variable is not replaced inside a string, and the
/// procedure makes a subquery of the text, which cannot be recursive.
fn can_be_quoted(query: &Query) -> bool {
    struct Census {
        expressions: usize,
        has_supplied_text: bool,
    }
    impl Visitor for Census {
        fn expr(&mut self, expr: &Expr) {
            self.expressions += 1;
            self.has_supplied_text |=
                matches!(expr.kind, ExprKind::Placeholder(_) | ExprKind::Variable(_));
            expr.walk_children(self);
        }
    }
    let mut census = Census { expressions: 0, has_supplied_text: false };
    query.walk(&mut census);
    census.expressions <= MAX_EXPRESSIONS
        && !census.has_supplied_text
        && !query.with.iter().any(|cte| cte.recursive)
}
