//! A SELECT together with the ORDER BY that can name its columns.

use terashift_ir::{
    Binding, Expr, ExprKind, OrderKey, QueryBody, Select, SourceId, TableKind, TableRef, Visitor,
    VisitorMut, Walk,
};

use super::Shaped;
use super::tree::{each_query, is_group_value};

pub(super) struct Block<'a> {
    pub select: &'a mut Select,
    pub order_by: &'a mut Vec<OrderKey>,
}

/// Applies `rewrite` to each block, innermost first, and says whether any changed.
pub(super) fn each_block(
    root: &mut impl Walk,
    mut rewrite: impl FnMut(&mut Block) -> Shaped<bool>,
) -> Shaped<bool> {
    each_query(root, |query| blocks_of(&mut query.body, &mut query.order_by, &mut rewrite))
}

/// Applies `rewrite` to the blocks of one query.
pub(super) fn blocks_of(
    body: &mut QueryBody,
    order_by: &mut Vec<OrderKey>,
    rewrite: &mut impl FnMut(&mut Block) -> Shaped<bool>,
) -> Shaped<bool> {
    match body {
        QueryBody::Select(select) => rewrite(&mut Block { select, order_by }),
        QueryBody::SetOperation { branches, .. } => {
            branches.iter_mut().try_fold(false, |changed, branch| {
                Ok(blocks_of(branch, &mut Vec::new(), rewrite)? || changed)
            })
        }
        QueryBody::Nested(_) => Ok(false),
    }
}

/// The block's expressions, apart from those in FROM.
impl Walk for Block<'_> {
    fn walk<V: Visitor>(&self, visitor: &mut V) {
        let Select { items, filter, group_by, having, qualify, sample, expand, .. } = &*self.select;
        items.walk(visitor);
        [filter, having, qualify].into_iter().for_each(|clause| clause.walk(visitor));
        group_by.walk(visitor);
        sample.walk(visitor);
        expand.walk(visitor);
        self.order_by.walk(visitor);
    }

    fn walk_mut<V: VisitorMut>(&mut self, visitor: &mut V) {
        let Select { items, filter, group_by, having, qualify, sample, expand, .. } = self.select;
        items.walk_mut(visitor);
        [filter, having, qualify].into_iter().for_each(|clause| clause.walk_mut(visitor));
        group_by.walk_mut(visitor);
        sample.walk_mut(visitor);
        expand.walk_mut(visitor);
        self.order_by.walk_mut(visitor);
    }
}

impl Block<'_> {
    /// Whether `test` holds for an expression of the block's own, outside FROM.
    pub fn has(&self, mut test: impl FnMut(&Expr) -> bool) -> bool {
        let mut found = false;
        super::tree::inspect(self, |expr, nested| found = found || (!nested && test(expr)));
        found
    }

    pub fn is_grouped(&self) -> bool {
        !self.select.group_by.is_empty() || self.select.having.is_some() || self.has(is_group_value)
    }

    pub fn has_grouping_sets(&self) -> bool {
        let is_set = |key: &Expr| key.as_call().is_some_and(is_grouping_set);
        self.select.group_by.iter().any(is_set)
    }

    /// The expression that a GROUP BY or ORDER BY key stands for.
    pub fn key_value<'e>(&'e self, key: &'e Expr) -> &'e Expr {
        let item = item_index(key).and_then(|index| self.select.items.get(index));
        item.map_or(key, |item| &item.expr)
    }

    /// ORDER BY, with values in place of positions and aliases.
    pub fn sort_values(&self) -> Vec<OrderKey> {
        let spell_out =
            |key: &OrderKey| OrderKey { expr: self.key_value(&key.expr).clone(), ..*key };
        self.order_by.iter().map(spell_out).collect()
    }
}

pub(crate) fn is_grouping_set(call: &terashift_ir::Call) -> bool {
    ["ROLLUP", "CUBE", "GROUPING SETS"].iter().any(|name| call.is(name))
}

pub(super) fn ordinal_index(key: &Expr) -> Option<usize> {
    match key.kind {
        ExprKind::Ordinal(position) => (position as usize).checked_sub(1),
        _ => None,
    }
}

/// The select item that a key names by its position or alias.
pub(crate) fn item_index(key: &Expr) -> Option<usize> {
    match key.as_column().map(|column| column.binding) {
        Some(Binding::Alias { item, depth: 0 }) => Some(item as usize),
        _ => ordinal_index(key),
    }
}

pub(super) fn ordinal(index: usize) -> Expr {
    ExprKind::Ordinal(u32::try_from(index + 1).unwrap_or(u32::MAX)).into()
}

/// The tables of a FROM clause, out of their joins.
pub(super) fn sources(from: &[TableRef]) -> impl Iterator<Item = &TableRef> {
    from.iter().flat_map(TableRef::leaves)
}

pub(super) fn source_mut(from: &mut [TableRef], id: SourceId) -> Option<&mut TableRef> {
    from.iter_mut().find_map(|table| {
        if table.id == id {
            return Some(table);
        }
        let TableKind::Join(join) = &mut table.kind else { return None };
        let joined = join.steps.iter_mut().map(|step| &mut step.table);
        std::iter::once(&mut join.first)
            .chain(joined)
            .find_map(|table| source_mut(std::slice::from_mut(table), id))
    })
}
