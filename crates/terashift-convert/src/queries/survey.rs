//! The one traversal that every statement gets.

use terashift_ir::{
    Binding, Call, Children, Expr, ExprKind, Query, QueryBody, Select, Statement, VisitorMut, Walk,
};

use super::{ordering, row_limits, windows};

/// What needs a pass of its own.
#[derive(Clone, Copy)]
pub(super) enum Feature {
    Alias,
    TeradataWindow,
    RowLimit,
    SetOperation,
    NestedWindow,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Features(u32);

impl Features {
    pub fn has(self, feature: Feature) -> bool {
        self.0 & 1 << feature as u32 != 0
    }

    fn note(&mut self, feature: Feature, is_present: bool) {
        self.0 |= u32::from(is_present) << feature as u32;
    }
}

/// Makes the changes that need no new binding. Making them again changes nothing.
pub(super) fn survey(statement: &mut Statement) -> Features {
    let mut survey = Survey::default();
    statement.walk_mut(&mut survey);
    survey.found
}

#[derive(Default)]
struct Survey {
    found: Features,
    in_window: bool,
}

impl VisitorMut for Survey {
    fn query(&mut self, query: &mut Query) {
        row_limits::top_to_limit(query);
        ordering::settle_order_by(query);
        self.found.note(Feature::SetOperation, !matches!(query.body, QueryBody::Select(_)));
        let outside = std::mem::take(&mut self.in_window);
        query.walk_children_mut(self);
        self.in_window = outside;
    }

    fn select(&mut self, select: &mut Select) {
        name_cast_columns(select);
        ordering::drop_constant_groups(select);
        windows::separate_qualify_from_table(select);
        self.found.note(Feature::RowLimit, select.top.is_some() || select.sample.is_some());
        self.found.note(Feature::NestedWindow, windows::qualifies_by_subquery(select));
        select.walk_children_mut(self);
    }

    fn expr(&mut self, expr: &mut Expr) {
        let outside = self.in_window;
        match &mut expr.kind {
            ExprKind::Column(column) => {
                self.found.note(Feature::Alias, matches!(column.binding, Binding::Alias { .. }));
            }
            ExprKind::Call(call) => self.call(call),
            _ => {}
        }
        expr.walk_children_mut(self);
        self.in_window = outside;
    }
}

impl Survey {
    fn call(&mut self, call: &mut Call) {
        if call.window.is_none() && call.order_by.is_empty() {
            return;
        }
        if windows::is_teradata_only(call) {
            self.found.note(Feature::TeradataWindow, true);
        } else {
            windows::settle(call);
        }
        if call.window.is_some() {
            self.found.note(Feature::NestedWindow, self.in_window);
            self.in_window = true;
        }
    }
}

/// On Teradata a column keeps its name through a cast.
fn name_cast_columns(select: &mut Select) {
    for item in &mut select.items {
        if item.alias.is_none() && matches!(item.expr.kind, ExprKind::Cast(_)) {
            item.alias = item.expr.column_name().cloned();
        }
    }
}
