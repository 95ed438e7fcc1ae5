//! Redshift sorts the rows of a SELECT DISTINCT only by their own columns.

use terashift_ir::{Expr, ExprKind, Finding, OrderKey, Query, QueryBody, SelectItem, Statement};

use super::block::{each_block, item_index};
use super::layers::enclose;
use super::tree::{is_group_value, is_star, is_window};
use super::{Shaped, Shaper, aliases};

pub(super) fn has_other_keys(query: &Query) -> bool {
    matches!(&query.body, QueryBody::Select(select)
        if select.distinct && other_keys(&query.order_by, &select.items).next().is_some())
}

/// Makes each other key a column of the distinct rows, and sorts those from outside.
pub(super) fn convert(statement: &mut Statement, shaper: &mut Shaper) -> Shaped<bool> {
    each_block(statement, |block| {
        let items = &block.select.items;
        if !block.select.distinct || other_keys(block.order_by, items).next().is_none() {
            return Ok(false);
        }
        let is_new = |part: &Expr| {
            (part.as_column().is_some() || is_group_value(part) || is_window(part))
                && !aliases::is_reference(part)
                && !is_selected(part, items)
        };
        for key in other_keys(block.order_by, items).filter(|key| key.any(is_new)) {
            let why = "this sort key does not follow from the selected columns, so rows that differ \
                       only in it are kept apart; Teradata's manual does not say what it does";
            shaper.cx.report(Finding::review("distinct-order", key.span, why));
        }
        enclose(block, shaper.fresh_name("distinct_rows")).map(|()| true)
    })
}

fn other_keys<'k>(keys: &'k [OrderKey], items: &[SelectItem]) -> impl Iterator<Item = &'k Expr> {
    keys.iter().map(|key| &key.expr).filter(|key| {
        item_index(key).is_none()
            && !matches!(key.kind, ExprKind::Placeholder(_))
            && !is_selected(key, items)
    })
}

/// A star or a placeholder may hold anything.
fn is_selected(value: &Expr, items: &[SelectItem]) -> bool {
    let name = value.as_column().map(|column| &column.name);
    items.iter().map(|item| &item.expr).any(|own| {
        is_star(own)
            || matches!(own.kind, ExprKind::Placeholder(_))
            || own == value
            || own.as_column().is_some_and(|column| Some(&column.name) == name)
    })
}
