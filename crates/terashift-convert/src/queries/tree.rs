//! Searches and rewrites of the tree, as closures.

use terashift_bind::types::is_aggregate;
use terashift_ir::{
    Binding, Call, Children, ColumnRef, DataType, Expr, ExprKind, Finding, Literal, ObjectName,
    Query, SourceId, TableRef, ValueSet, Visitor, VisitorMut, Walk,
};

use super::Shaped;

/// The most nodes that a rewrite may make by repeating its operands.
pub(super) const SIZE_LIMIT: usize = 20_000;

/// Whether to look inside the expression that was just seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Then {
    Descend,
    Skip,
}

/// Shows every expression, outermost first, and whether it is inside a subquery of `node`.
pub(super) fn inspect(node: &(impl Walk + ?Sized), see: impl FnMut(&Expr, bool)) {
    struct Inspect<F>(F, bool);
    impl<F: FnMut(&Expr, bool)> Visitor for Inspect<F> {
        fn expr(&mut self, expr: &Expr) {
            self.0(expr, self.1);
            expr.walk_children(self);
        }
        fn query(&mut self, query: &Query) {
            let outside = std::mem::replace(&mut self.1, true);
            query.walk_children(self);
            self.1 = outside;
        }
    }
    node.walk(&mut Inspect(see, false));
}

/// Like [`inspect`], but the expressions may be changed.
pub(super) fn edit(node: &mut (impl Walk + ?Sized), change: impl FnMut(&mut Expr, bool) -> Then) {
    struct Edit<F>(F, bool);
    impl<F: FnMut(&mut Expr, bool) -> Then> VisitorMut for Edit<F> {
        fn expr(&mut self, expr: &mut Expr) {
            if self.0(expr, self.1) == Then::Descend {
                expr.walk_children_mut(self);
            }
        }
        fn query(&mut self, query: &mut Query) {
            let outside = std::mem::replace(&mut self.1, true);
            query.walk_children_mut(self);
            self.1 = outside;
        }
    }
    node.walk_mut(&mut Edit(change, false));
}

/// Defines a function that applies a rewrite to each node of one kind, innermost first, until one
/// fails. The rewrite and the function say whether they changed anything.
macro_rules! rewrite_each {
    ($($function:ident: $method:ident($node:ty)),*) => {$(
        pub(super) fn $function(
            root: &mut (impl Walk + ?Sized),
            rewrite: impl FnMut(&mut $node) -> Shaped<bool>,
        ) -> Shaped<bool> {
            struct Each<F>(F, Shaped<bool>);
            impl<F: FnMut(&mut $node) -> Shaped<bool>> VisitorMut for Each<F> {
                fn $method(&mut self, node: &mut $node) {
                    node.walk_children_mut(self);
                    if let Ok(before) = self.1 {
                        self.1 = self.0(node).map(|changed| changed || before);
                    }
                }
            }
            let mut each = Each(rewrite, Ok(false));
            root.walk_mut(&mut each);
            each.1
        }
    )*};
}

rewrite_each!(each_query: query(Query), each_table: table(TableRef));

/// Like [`each_query`], for expressions. The rewrite is told whether an odd number of NOTs apply to
/// it; where none do, a condition need only be true for the right rows, and may be false for unknown.
pub(super) fn each_expr(
    root: &mut impl Walk,
    rewrite: impl FnMut(&mut Expr, bool) -> Shaped<bool>,
) -> Shaped<bool> {
    struct Each<F> {
        rewrite: F,
        negated: bool,
        outcome: Shaped<bool>,
    }
    impl<F: FnMut(&mut Expr, bool) -> Shaped<bool>> VisitorMut for Each<F> {
        fn expr(&mut self, expr: &mut Expr) {
            let negated = self.negated;
            self.negated = match expr.kind {
                ExprKind::Not(_) => !negated,
                ExprKind::And(_) | ExprKind::Or(_) => negated,
                _ => false,
            };
            expr.walk_children_mut(self);
            self.negated = negated;
            if let Ok(before) = self.outcome {
                self.outcome = (self.rewrite)(expr, negated).map(|changed| changed || before);
            }
        }
    }
    let mut each = Each { rewrite, negated: false, outcome: Ok(false) };
    root.walk_mut(&mut each);
    each.outcome
}

/// Shows every table and join, in subqueries too.
pub(super) fn tables_in(node: &impl Walk, see: impl FnMut(&TableRef)) {
    struct Tables<F>(F);
    impl<F: FnMut(&TableRef)> Visitor for Tables<F> {
        fn table(&mut self, table: &TableRef) {
            self.0(table);
            table.walk_children(self);
        }
    }
    node.walk(&mut Tables(see));
}

pub(super) fn is_any(call: &Call, names: &[&str]) -> bool {
    names.iter().any(|name| call.is(name))
}

/// A call of one of Redshift's own functions.
pub(super) fn native(name: &str, args: Vec<Expr>, returns: DataType) -> Expr {
    Expr::from(Call { native: true, ..Call::new(name, args) }).typed(returns)
}

pub(super) fn support_call(name: &str, args: Vec<Expr>, returns: DataType) -> Expr {
    let name = ObjectName::qualified(crate::SUPPORT_SCHEMA, name);
    Expr::from(Call { name, args, native: true, ..Call::default() }).typed(returns)
}

/// Whether `test` holds for any expression, in subqueries too.
pub(super) fn mentions(node: &(impl Walk + ?Sized), mut test: impl FnMut(&Expr) -> bool) -> bool {
    let mut found = false;
    inspect(node, |expr, _| found = found || test(expr));
    found
}

pub(super) fn size(node: &(impl Walk + ?Sized)) -> usize {
    let mut nodes = 0;
    inspect(node, |_, _| nodes += 1);
    nodes
}

/// Refuses what repeating operands has made too large.
pub(super) fn check_size(expr: &Expr) -> Shaped {
    if size(expr) > SIZE_LIMIT { Err(too_large(expr)) } else { Ok(()) }
}

pub(super) fn too_large(expr: &Expr) -> Finding {
    let why = "this is nested so deeply that its Redshift form would be too large to read or plan";
    Finding::manual("rewrite-too-large", expr.span, why)
}

/// Adds conditions to a clause that may be absent.
pub(super) fn require(clause: &mut Option<Expr>, conditions: impl IntoIterator<Item = Expr>) {
    *clause = Expr::all_of(clause.take().into_iter().chain(conditions));
}

/// Takes the conditions that pass `test` out of a clause.
pub(super) fn extract(clause: &mut Option<Expr>, test: impl FnMut(&Expr) -> bool) -> Vec<Expr> {
    let conditions = clause.take().into_iter().flat_map(Expr::into_conjuncts);
    let (taken, left): (Vec<_>, Vec<_>) = conditions.partition(test);
    *clause = Expr::all_of(left);
    taken
}

pub(super) fn is_window(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.window.is_some())
}

/// An aggregate, or GROUPING, which also has a value only for a group.
pub(super) fn is_group_value(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| is_aggregate(call) || call.is("GROUPING"))
}

pub(super) fn is_random(expr: &Expr) -> bool {
    expr.as_call().is_some_and(|call| call.is("RANDOM"))
}

pub(crate) fn is_star(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Star(_))
}

pub(super) fn is_predicate(expr: &Expr) -> bool {
    expr.ty.data == DataType::Boolean
}

/// Whether it is the same for every row.
pub(super) fn is_constant(expr: &Expr) -> bool {
    expr.as_column().is_none()
        && !mentions(expr, |part| match &part.kind {
            ExprKind::Column(_)
            | ExprKind::Ordinal(_)
            | ExprKind::Placeholder(_)
            | ExprKind::Subquery(_) => true,
            ExprKind::Call(call) => {
                !call.order_by.is_empty()
                    || is_window(part)
                    || is_group_value(part)
                    || is_random(part)
            }
            _ => false,
        })
}

pub(crate) fn source_of(expr: &Expr) -> Option<SourceId> {
    match expr.as_column()?.binding {
        Binding::Source { source, .. } => Some(source),
        Binding::Unresolved | Binding::Alias { .. } => None,
    }
}

/// Whether both name one column, however each is qualified.
pub(super) fn same_column(a: &Expr, b: &Expr) -> bool {
    let (Some(x), Some(y)) = (a.as_column(), b.as_column()) else { return false };
    x.name == y.name && source_of(a) == source_of(b) && (source_of(a).is_some() || x == y)
}

pub(super) fn column_mut(expr: &mut Expr) -> Option<&mut ColumnRef> {
    match &mut expr.kind {
        ExprKind::Column(column) => Some(column),
        _ => None,
    }
}

pub(super) fn truth() -> Expr {
    Expr::from(Literal::Boolean(true)).typed(DataType::Boolean)
}

pub(super) fn count_rows() -> Expr {
    Expr::call("COUNT", vec![ExprKind::Star(None).into()])
}

/// A count or position as a literal.
pub(super) fn number(value: usize) -> Expr {
    Expr::integer(i64::try_from(value).unwrap_or(i64::MAX))
}

/// The subquery that is an operand of this very node.
pub(super) fn query_of(expr: &mut Expr) -> Option<&mut Query> {
    match &mut expr.kind {
        ExprKind::Exists(query)
        | ExprKind::Subquery(query)
        | ExprKind::In { values: ValueSet::Query(query), .. } => Some(query),
        ExprKind::Quantified { values, .. } => match values.as_mut() {
            ValueSet::Query(query) => Some(query),
            ValueSet::List(_) => None,
        },
        _ => None,
    }
}

pub(super) fn holds_query(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Exists(_)
            | ExprKind::Subquery(_)
            | ExprKind::Quantified { .. }
            | ExprKind::In { values: ValueSet::Query(_), .. }
    )
}
