//! Sort and grouping keys: NULL sorts lowest, and Redshift refuses constants.

use terashift_ir::{Comparison, Expr, ObjectName, OrderKey, Query, QueryBody, Select, SelectItem};

use super::block::{Block, qualifier};
use super::tree::{column_mut, count_rows, is_constant, require, same_column, source_of};

pub(super) fn settle_order_by(query: &mut Query) {
    if query.order_by.is_empty() {
        return;
    }
    match &mut query.body {
        QueryBody::Select(select) => {
            let mut block = Block { select, order_by: &mut query.order_by };
            qualify_shadowed_keys(&mut block);
            if block.has_grouping_sets() {
                block.order_by.iter_mut().for_each(put_nulls_lowest);
            }
        }
        _ => query.order_by.iter_mut().for_each(put_nulls_lowest),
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

/// Where a name is both a column's and an alias, Teradata sorts by the column and Redshift by the
/// alias. A column that DISTINCT or GROUP BY has put out of reach is left to mean the alias.
fn qualify_shadowed_keys(block: &mut Block) {
    for index in 0..block.order_by.len() {
        let key = &block.order_by[index].expr;
        let Some(column) = key.as_column().filter(|column| column.table.is_none()) else {
            continue;
        };
        let shadows =
            |item: &SelectItem| item.name() == Some(&column.name) && !same_column(&item.expr, key);
        let is_key = |group: &Expr| same_column(block.key_value(group), key);
        if !block.select.items.iter().any(shadows)
            || block.select.distinct
            || (block.is_grouped() && !block.select.group_by.iter().any(is_key))
        {
            continue;
        }
        let table = source_of(key).and_then(|source| qualifier(&block.select.from, source));
        if let Some(column) = column_mut(&mut block.order_by[index].expr) {
            column.table = table.cloned().map(ObjectName::bare);
        }
    }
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
