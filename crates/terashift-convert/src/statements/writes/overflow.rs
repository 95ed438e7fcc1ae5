//! A BYTEINT is stored in a SMALLINT, which would accept values that Teradata refuses.

use terashift_ir::{
    CastStyle, Children, DataType, Expr, ExprKind, Statement, Violation, Visitor, Walk,
};

use super::Plan;
use crate::statements::syntax;
use crate::{Context, Protection};

/// Absent unless one of `writes` stores a value of a wider type in a BYTEINT.
pub(super) fn guard(plan: &Plan, writes: &[Statement], cx: &mut Context) -> Option<Statement> {
    let (table, change) = (plan.table.table()?, &plan.change);
    let mut written = (table.columns.iter())
        .filter(|column| column.ty.data == DataType::ByteInt)
        .filter(|column| change.adds_rows || change.assigned.contains(&column.name))
        .peekable();
    written.peek().filter(|_| cx.options.protects(Protection::Checks))?;
    let mut narrows = Narrows(false);
    writes.walk(&mut narrows);
    let outside = written.filter(|_| narrows.0).map(|column| {
        let bound = |value: i8| Box::new(Expr::integer(value.into()));
        let operand = Box::new(syntax::column(&column.name));
        ExprKind::Between { operand, low: bound(i8::MIN), high: bound(i8::MAX), negated: true }
            .into()
    });
    let offenders = syntax::probe(vec![plan.table.clone().into()], Some(Expr::any_of(outside)?));
    let detail = format!("a BYTEINT of {} overflows", plan.table.name);
    Some(syntax::guard(Violation::Overflow, detail, offenders, cx))
}

struct Narrows(bool);

impl Visitor for Narrows {
    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Cast(cast) if cast.style == CastStyle::Assignment => {
                let value = &cast.operand;
                let fits =
                    value.as_integer().is_some_and(|constant| i8::try_from(constant).is_ok())
                        || matches!(
                            value.ty.data,
                            DataType::ByteInt | DataType::Null | DataType::Unknown
                        );
                self.0 |= cast.to.data == Some(DataType::ByteInt) && !fits;
            }
            _ => expr.walk_children(self),
        }
    }
}
