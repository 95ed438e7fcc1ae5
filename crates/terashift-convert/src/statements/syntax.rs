//! Short ways to write the small statements that surround a converted one.

use terashift_ir::{
    Children, Comparison, Delete, DropObject, Expr, ExprKind, Guard, Merge, Name, ObjectKind,
    Query, QueryBody, RelationRef, Select, SelectItem, Span, Statement, StatementKind, TableRef,
    Update, Violation, VisitorMut, Walk,
};

use super::supporting;
use crate::Context;

/// The alias of a write's query, where another is put around it.
pub(super) const NEW_ROWS: &str = "new_rows";

pub(crate) fn column(name: &Name) -> Expr {
    Expr::column(None, name.clone())
}

pub(crate) fn star() -> Expr {
    ExprKind::Star(None).into()
}

pub(crate) fn equal(left: Expr, right: Expr) -> Expr {
    left.compare(Comparison::Equal, right)
}

/// Without its span, so that no source comment is drawn to a copy of the name.
pub(crate) fn again(table: &RelationRef) -> RelationRef {
    RelationRef { span: Span::NONE, ..table.clone() }
}

pub(crate) fn select(
    values: impl IntoIterator<Item = Expr>,
    from: Vec<TableRef>,
    filter: Option<Expr>,
) -> Select {
    let items = values.into_iter().map(|value| SelectItem::new(value, None)).collect();
    Select { items, from, filter, ..Select::default() }
}

/// `SELECT 1 FROM … WHERE …`.
pub(crate) fn probe(from: Vec<TableRef>, filter: Option<Expr>) -> Select {
    select([Expr::integer(1)], from, filter)
}

/// The groups of `rows` that have more than one member.
pub(crate) fn repeats(rows: Select, group_by: Vec<Expr>) -> Select {
    let count = Expr::call("COUNT", vec![star()]);
    Select { group_by, having: Some(count.compare(Comparison::Greater, Expr::integer(1))), ..rows }
}

/// Hands the WITH clause to the query around it, since a recursive one cannot be in a subquery.
pub(crate) fn select_from(
    mut query: Query,
    alias: &str,
    column_aliases: Vec<Name>,
    values: impl IntoIterator<Item = Expr>,
) -> Query {
    let with = std::mem::take(&mut query.with);
    let rows = TableRef { column_aliases, ..TableRef::derived(query, alias) };
    Query { with, ..select(values, vec![rows], None).into() }
}

pub(crate) fn guard(
    violation: Violation,
    detail: String,
    offenders: impl Into<Query>,
    cx: &mut Context,
) -> Statement {
    let guard = Guard { violation, detail, offenders: rebound(offenders.into(), cx) };
    supporting(StatementKind::Guard(Box::new(guard)))
}

pub(crate) fn delete_all(table: &RelationRef) -> Statement {
    let target = again(table).into();
    let delete = Delete { target, using: Vec::new(), filter: None, temporal: Vec::new() };
    supporting(StatementKind::Delete(Box::new(delete)))
}

pub(crate) fn drop(kind: ObjectKind, name: RelationRef, if_exists: bool) -> Statement {
    let drop = DropObject { kind, name, if_exists, instance_only: false, cascade: false };
    supporting(StatementKind::Drop(Box::new(drop)))
}

/// `a, b, c`.
pub(crate) fn listed(names: &[Name]) -> String {
    names.iter().map(Name::as_str).collect::<Vec<_>>().join(", ")
}

/// Equal, or both NULL.
pub(crate) fn same(column: Expr, value: Expr) -> Expr {
    if value.is_null_literal() {
        return column.null_test(false);
    }
    let bounds = value.as_call().filter(|call| call.is("PERIOD")).map(|period| &period.args);
    if value.ty.not_null
        || bounds.is_some_and(|bounds| bounds.iter().all(|bound| bound.ty.not_null))
    {
        return equal(column, value);
    }
    let both_null = Expr::all_of([column.clone().null_test(false), value.clone().null_test(false)]);
    Expr::any_of([equal(column, value)].into_iter().chain(both_null)).unwrap_or_default()
}

/// Without spans, since it may come from another file, and its findings are the statement's.
pub(crate) fn copy(expr: &Expr) -> Expr {
    struct Unplace;
    impl VisitorMut for Unplace {
        fn expr(&mut self, expr: &mut Expr) {
            expr.span = Span::NONE;
            expr.walk_children_mut(self);
        }
    }
    let mut copy = expr.clone();
    copy.walk_mut(&mut Unplace);
    copy
}

/// A copy of a condition on one table, whatever that table is called.
pub(crate) fn bare_copy(condition: &Expr) -> Expr {
    let mut copy = copy(condition);
    super::writes::edit_columns(&mut copy, |expr| {
        if let ExprKind::Column(column) = &mut expr.kind {
            column.table = None;
        }
    });
    copy
}

/// What can be bound as a statement of its own.
pub(crate) trait Bindable: Sized {
    fn into_kind(self) -> StatementKind;
    fn from_kind(kind: StatementKind) -> Option<Self>;
}

macro_rules! bindable {
    ($($node:ident),*) => {$(
        impl Bindable for $node {
            fn into_kind(self) -> StatementKind {
                StatementKind::$node(Box::new(self))
            }

            fn from_kind(kind: StatementKind) -> Option<Self> {
                if let StatementKind::$node(node) = kind { Some(*node) } else { None }
            }
        }
    )*};
}

bindable!(Query, Update, Delete, Merge);

pub(crate) fn rebound<T: Bindable>(node: T, cx: &mut Context) -> T {
    let mut statement = node.into_kind().into();
    cx.rebind(&mut statement);
    T::from_kind(statement.kind).expect("binding keeps a statement's kind")
}

/// `query`, which is one SELECT, with one more condition.
pub(crate) fn filtered(mut query: Query, condition: Expr) -> Query {
    if let QueryBody::Select(select) = &mut query.body {
        select.filter = Expr::all_of(select.filter.take().into_iter().chain([condition]));
    }
    query
}

/// The rows of `query`, each once.
pub(crate) fn distinct(mut query: Query) -> Query {
    let is_plain = |select: &Select| select.top.is_none() && select.sample.is_none();
    if !matches!(&query.body, QueryBody::Select(select) if is_plain(select)) {
        query = select_from(query, NEW_ROWS, Vec::new(), [star()]);
    }
    query.body.selects_mut().into_iter().for_each(|select| select.distinct = true);
    query
}
