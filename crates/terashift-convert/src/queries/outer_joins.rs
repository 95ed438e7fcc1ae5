//! Redshift refuses a correlated subquery in the ON of an outer join. One that depends on a single
//! table is computed beside that table's columns instead.

use terashift_ir::{
    Comparison, Expr, ExprKind, Join, JoinKind, JoinStep, ObjectName, Select, SelectItem, SourceId,
    TableKind, TableRef,
};

use super::block::{Block, source_mut};
use super::correlation::{outer_columns, refused};
use super::layers::refuse_unknown_star;
use super::tree::{Then, edit, holds_query, inspect, is_predicate, number, same_column, source_of};
use super::{Shaped, Shaper};

pub(super) fn is_outer(step: &JoinStep) -> bool {
    !matches!(step.kind, JoinKind::Inner | JoinKind::Cross)
}

pub(super) fn lift_subqueries(block: &mut Block, shaper: &mut Shaper) -> Shaped<bool> {
    let mut lifted = Vec::new();
    block
        .select
        .from
        .iter_mut()
        .try_for_each(|table| take_subqueries(table, &mut lifted, shaper))?;
    if lifted.is_empty() {
        return Ok(false);
    }
    refuse_unknown_star(block.select)?;
    for (source, item) in lifted {
        let span = item.expr.span;
        let table = source_mut(&mut block.select.from, source);
        let table = table.ok_or_else(|| refused(span, "it is in the ON of an outer join"))?;
        let alias = table.exposed_name().cloned().unwrap_or_default();
        let star = ExprKind::Star(Some(Box::new(ObjectName::bare(alias.clone())))).into();
        let items = vec![SelectItem::new(star, None), item];
        let widened = Select { items, from: vec![table.clone()], ..Select::default() };
        *table =
            TableRef { id: source, span: table.span, ..TableRef::derived(widened.into(), alias) };
    }
    Ok(true)
}

fn take_subqueries(
    table: &mut TableRef,
    lifted: &mut Vec<(SourceId, SelectItem)>,
    shaper: &mut Shaper,
) -> Shaped {
    let TableKind::Join(join) = &mut table.kind else { return Ok(()) };
    let Join { first, steps } = join.as_mut();
    take_subqueries(first, lifted, shaper)?;
    // A table that an earlier join has padded with NULLs would be missing its computed value too.
    let mut whole = vec![first.id];
    for step in steps {
        take_subqueries(&mut step.table, lifted, shaper)?;
        whole.push(step.table.id);
        if is_outer(step) {
            take_from_condition(step, &whole, lifted, shaper)?;
        }
        match step.kind {
            JoinKind::Inner | JoinKind::Cross => {}
            JoinKind::Left => whole.truncate(whole.len() - 1),
            JoinKind::Right => whole = vec![step.table.id],
            JoinKind::Full => whole.clear(),
        }
    }
    Ok(())
}

fn take_from_condition(
    step: &mut JoinStep,
    whole: &[SourceId],
    lifted: &mut Vec<(SourceId, SelectItem)>,
    shaper: &mut Shaper,
) -> Shaped {
    let equals = equal_columns(step);
    let mut outcome = Ok(());
    edit(&mut step.on, |expr, _| {
        if !holds_query(expr) {
            return Then::Descend;
        }
        let is_outer = outer_columns(expr);
        let mut is_correlated = false;
        inspect(expr, |part, nested| is_correlated |= nested && is_outer(part));
        if !is_correlated {
            return Then::Skip;
        }
        let mut sources = Vec::new();
        edit(expr, |part, _| {
            if let Some((_, own)) = equals.iter().find(|(other, _)| same_column(other, part)) {
                *part = own.clone();
            }
            sources.extend(source_of(part).filter(|_| is_outer(part)));
            Then::Descend
        });
        sources.dedup();
        match sources[..] {
            [source] if whole.contains(&source) => lifted.push((source, stand_in(expr, shaper))),
            _ => {
                outcome = Err(refused(
                    expr.span,
                    "it is in the ON of an outer join, and reads both sides",
                ))
            }
        }
        Then::Skip
    });
    outcome
}

/// Columns that the condition equates with a qualified one of the joined table, and that one.
fn equal_columns(step: &JoinStep) -> Vec<(Expr, Expr)> {
    let is_own = |column: &Expr| {
        source_of(column) == Some(step.table.id)
            && column.as_column().is_some_and(|own| own.table.is_some())
    };
    let pair = |test: &Expr| {
        let ExprKind::Compare { op: Comparison::Equal, left, right } = &test.kind else {
            return None;
        };
        let (other, own) = if is_own(left) { (right, left) } else { (left, right) };
        let is_alike = other.ty.data == own.ty.data && other.ty.case == own.ty.case;
        (is_own(own) && is_alike && source_of(other).is_some())
            .then(|| (*other.clone(), *own.clone()))
    };
    step.on.iter().flat_map(Expr::conjuncts).filter_map(pair).collect()
}

/// Replaces `expr` with a column, and returns that column's definition.
fn stand_in(expr: &mut Expr, shaper: &mut Shaper) -> SelectItem {
    let name = shaper.fresh_name("looked_up");
    let (column, value) = (Expr::column(None, name.clone()), expr.take());
    if !is_predicate(&value) {
        *expr = column;
        return SelectItem::new(value, Some(name));
    }
    *expr = column.compare(Comparison::Equal, number(1));
    let flag = match value.kind {
        ExprKind::Exists(_) => template!("CASE WHEN :test THEN 1 ELSE 0 END", test = value),
        _ => template!("CASE WHEN :test THEN 1 WHEN NOT :test THEN 0 END", test = value),
    };
    SelectItem::new(flag, Some(name))
}
