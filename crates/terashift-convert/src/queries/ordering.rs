//! Sort and grouping keys: NULL sorts lowest, and Redshift refuses constants.

use terashift_ir::{Binding, Comparison, Expr, OrderKey, Query, QueryBody, Select};

use super::block::{is_grouping_set, ordinal_index};
use super::tree::{count_rows, is_constant, is_star, require};

pub(super) fn settle_order_by(query: &mut Query) {
    if query.order_by.is_empty() {
        return;
    }
    // The row of a total has NULL for a key that is never NULL otherwise.
    let has_totals =
        |select: &Select| select.group_by.iter().filter_map(Expr::as_call).any(is_grouping_set);
    if !matches!(&query.body, QueryBody::Select(select) if !has_totals(select)) {
        query.order_by.iter_mut().for_each(put_nulls_lowest);
    }
    if let QueryBody::Select(select) = &query.body {
        let item = |key: &Expr| match key.as_column().map(|column| column.binding) {
            Some(Binding::Alias { item, depth: 0 }) => select.items.get(item as usize),
            _ => select.items.get(ordinal_index(key)?),
        };
        // Positions past a star cannot be told.
        let is_known = !select.items.iter().any(|item| is_star(&item.expr));
        let is_fixed = |key: &OrderKey| item(&key.expr).is_some_and(|item| is_constant(&item.expr));
        query.order_by.retain(|key| !is_known || has_totals(select) || !is_fixed(key));
    }
    settle_keys(&mut query.order_by);
}

pub(super) fn settle_keys(keys: &mut Vec<OrderKey>) {
    keys.retain(|key| !is_constant(&key.expr));
    keys.iter_mut().filter(|key| !key.expr.ty.not_null).for_each(put_nulls_lowest);
}

fn put_nulls_lowest(key: &mut OrderKey) {
    key.nulls_first.get_or_insert(!key.descending);
}

/// Grouping by constants alone makes one group, or none if there are no rows.
pub(super) fn drop_constant_groups(select: &mut Select) {
    let is_empty_set = |key: &Expr| matches!(key.kind, terashift_ir::ExprKind::Row(_));
    let needs_rows = select.group_by.iter().any(|key| !is_empty_set(key));
    select.group_by.retain(|key| !is_constant(key));
    if needs_rows && select.group_by.is_empty() {
        require(&mut select.having, [count_rows().compare(Comparison::Greater, Expr::integer(0))]);
    }
}
