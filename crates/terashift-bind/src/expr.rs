//! Binds an expression from its leaves up.

use terashift_ir::{
    Call, Children, Expr, ExprKind, Finding, ObjectName, Query, Span, Type, VisitorMut, Walk,
};

use crate::binder::Binder;
use crate::scope::{Scope, Source};
use crate::types;

/// The databases in which Teradata keeps its own functions.
const BUILT_IN_LIBRARIES: [&str; 6] =
    ["TD_SYSFNLIB", "SYSLIB", "SYSUDTLIB", "SYSSPATIAL", "TD_SYSXML", "SYS_CALENDAR"];

/// Where it installs further functions, which are not built in under their bare names.
const ADD_ON_LIBRARIES: [&str; 6] = ["DBC", "TDSTATS", "SYSUIF", "TD_SYSGPL", "TD_MLDB", "MLDB"];

/// Whether the name is in a database of the site's own, and so cannot be one of Teradata's functions.
pub fn is_users_function(name: &ObjectName) -> bool {
    name.database.is_some()
        && !BUILT_IN_LIBRARIES.iter().chain(&ADD_ON_LIBRARIES).any(|library| name.is_in(library))
}

/// Binds the expressions and subqueries directly inside a node.
struct Parts<'b, 'a>(&'b mut Binder<'a>);

impl VisitorMut for Parts<'_, '_> {
    fn expr(&mut self, expr: &mut Expr) {
        self.0.expr(expr);
    }

    fn query(&mut self, query: &mut Query) {
        self.0.query(query);
    }
}

impl Binder<'_> {
    pub fn parts<T: Walk + ?Sized>(&mut self, node: &mut T) {
        node.walk_mut(&mut Parts(self));
    }

    pub fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Column(_) => return self.column(expr),
            ExprKind::Variable(variable) => {
                match self.variable_type(variable) {
                    Some(ty) => expr.ty = ty,
                    None if self.catalog.is_none() => {}
                    None => {
                        let consequence = format!(
                            ":{} is not a parameter, variable or USING field here",
                            variable.name
                        );
                        self.report(Finding::manual("undeclared-variable", expr.span, consequence));
                    }
                }
                return;
            }
            ExprKind::Ordinal(position) => {
                let items = self.scopes.last().map_or(&[][..], |scope| &scope.items);
                let item = (*position as usize).checked_sub(1).and_then(|index| items.get(index));
                expr.ty = item.map(|item| item.expr.ty.clone()).unwrap_or_default();
                return;
            }
            ExprKind::Subquery(query) => {
                self.query(query);
                let first = query.columns.as_ref().and_then(|columns| columns.first());
                expr.ty = Type {
                    not_null: false,
                    ..first.map(|column| column.ty.clone()).unwrap_or_default()
                };
                return;
            }
            ExprKind::Exists(query) => self.existence_query(query),
            ExprKind::Call(call) => {
                self.function_name(call, expr.span);
                self.arguments(call);
            }
            _ => {
                expr.walk_children_mut(&mut Parts(self));
                join_paths(expr);
            }
        }
        expr.ty = types::type_of(expr, self.options);
    }

    /// An aggregate reads rows, so its arguments cannot be aliases of other aggregates.
    fn arguments(&mut self, call: &mut Call) {
        let is_in_doubt =
            |scope: &Scope| !scope.before_grouping && scope.sources.iter().any(Source::is_open);
        if self.scopes.last().is_some_and(is_in_doubt) && types::is_aggregate(call) {
            self.before_grouping(self.scopes.len() - 1, |binder| binder.parts(call));
        } else {
            self.parts(call);
        }
    }

    pub fn function_name(&mut self, call: &mut Call, span: Span) {
        if call.routine.is_none() && !call.bare {
            call.routine = self.routine(&mut call.name, span);
        }
        if call.routine.is_some() {
            return;
        }
        if BUILT_IN_LIBRARIES.iter().any(|library| call.name.is_in(library)) {
            call.name.database = None;
        }
        if call.name.database.is_none() && !call.name.name.templated {
            call.name.name.text.as_mut_str().make_ascii_uppercase();
        } else if self.catalog.is_some()
            && is_users_function(&call.name)
            && self.options.functions.function_type(&call.name).is_none()
        {
            self.note_missing(&call.name, span);
        }
    }
}

/// A path whose first names turned out not to be a column is one path with the rest.
fn join_paths(expr: &mut Expr) {
    if let ExprKind::Access { base, steps } = &mut expr.kind
        && let ExprKind::Access { base: column, steps: first_steps } = &mut base.kind
    {
        steps.splice(..0, std::mem::take(first_steps));
        **base = column.take();
    }
}
