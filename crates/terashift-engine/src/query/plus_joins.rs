//! Outer joins written with `(+)` in the WHERE clause.

use std::ops::ControlFlow;

use datafusion::common::JoinType;
use datafusion::logical_expr::{Expr, LogicalPlan};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator, Select};
use itertools::Itertools;

use super::binder::Binder;
use super::joins::{join, side_by_side};
use super::names::{Frame, Input};
use super::rows::contains;
use crate::error::{EngineError, Result};
use crate::types::Typed;

/// How a table that `(+)` marks is joined.
#[derive(Clone, Default)]
struct Optional {
    conditions: Vec<Expr>,
    /// The position of the table whose rows are kept.
    partner: Option<usize>,
}

fn has_mark(expr: &ast::Expr) -> bool {
    let stop_at_mark = |node: &ast::Expr| match node {
        ast::Expr::OuterJoin(_) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    ast::visit_expressions(expr, stop_at_mark).is_break()
}

fn conjuncts<'e>(expr: &'e ast::Expr, found: &mut Vec<&'e ast::Expr>) {
    match expr {
        ast::Expr::Nested(inner) => conjuncts(inner, found),
        ast::Expr::BinaryOp { left, op: BinaryOperator::And, right } => {
            conjuncts(left, found);
            conjuncts(right, found);
        }
        _ => found.push(expr),
    }
}

impl Binder<'_> {
    /// The rows of FROM, and the conditions of WHERE that are left to apply to them.
    pub fn input_and_filters<'s>(
        &mut self,
        select: &'s Select,
    ) -> Result<(Input, Vec<&'s ast::Expr>)> {
        let Some(selection) =
            select.selection.as_ref().filter(|filter| select.from.len() > 1 && has_mark(filter))
        else {
            return Ok((self.input(&select.from)?, select.selection.iter().collect()));
        };
        let tables: Vec<Input> =
            select.from.iter().map(|item| self.joined(None, item)).try_collect()?;
        let input = tables[1..].iter().cloned().try_fold(tables[0].clone(), side_by_side)?;
        let (mut conditions, mut filters) = (Vec::new(), Vec::new());
        conjuncts(selection, &mut conditions);
        let mut optional = vec![Optional::default(); tables.len()];
        let mut marked_filters = Vec::new();
        for written in conditions {
            let table = if has_mark(written) {
                self.note_marks(written, &input, &tables, &mut optional)?
            } else {
                None
            };
            match table {
                Some(table) => marked_filters.push((table, written)),
                None => filters.push(written),
            }
        }
        if !marked_filters.is_empty() && select.from.iter().any(|item| !item.joins.is_empty()) {
            return Err(EngineError::syntax("outer join operator (+) cannot be used beside JOIN"));
        }
        filters.extend(
            marked_filters
                .into_iter()
                .filter(|(table, _)| optional[*table].partner.is_none())
                .map(|(_, written)| written),
        );
        Ok((Input { plan: in_join_order(tables, optional)?, ..input }, filters))
    }

    /// Adds a condition to the join of the table that it marks, and returns that table's position.
    fn note_marks(
        &mut self,
        written: &ast::Expr,
        input: &Input,
        tables: &[Input],
        optional: &mut [Optional],
    ) -> Result<Option<usize>> {
        let frame = Frame { input: input.clone(), ..Frame::default() };
        let (condition, frame) =
            self.in_frame(frame, |binder| binder.condition(written, "WHERE"))?;
        let reads = |expr: &Expr, table: usize| {
            expr.column_refs().iter().any(|column| tables[table].plan.schema().has_column(column))
        };
        let marked = (0..tables.len())
            .filter(|table| frame.marked.iter().any(|column| reads(column, *table)));
        let marked = marked
            .at_most_one()
            .map_err(|_| EngineError::syntax("a condition may mark only one table with (+)"))?;
        let Some(marked) = marked else { return Ok(None) };
        let is_choice = |node: &Expr| match node {
            Expr::BinaryExpr(binary) => binary.op == datafusion::logical_expr::Operator::Or,
            node => {
                matches!(node, Expr::InList(_)) || super::decorrelate::subquery_of(node).is_some()
            }
        };
        if contains(&condition, is_choice) {
            return Err(EngineError::syntax(
                "outer join operator (+) not allowed in operand of OR or IN",
            ));
        }
        for partner in
            (0..tables.len()).filter(|table| *table != marked && reads(&condition, *table))
        {
            if *optional[marked].partner.get_or_insert(partner) != partner {
                return Err(EngineError::syntax(
                    "a table may be outer joined to at most one other table",
                ));
            }
        }
        optional[marked].conditions.push(condition);
        Ok(Some(marked))
    }

    pub fn marked(&mut self, column: &ast::Expr) -> Result<Typed> {
        let value = self.expr(column)?;
        self.frame().marked.push(value.expr.clone());
        Ok(value)
    }
}

/// Each optional table comes after its partner.
fn in_join_order(tables: Vec<Input>, optional: Vec<Optional>) -> Result<LogicalPlan> {
    let mut waiting: Vec<_> = tables.into_iter().zip(optional).map(Some).collect();
    let mut joined = None;
    for _ in 0..waiting.len() {
        let is_ready = |table: &Option<(Input, Optional)>| {
            table.as_ref().is_some_and(|(_, how)| {
                how.partner.is_none_or(|partner| waiting[partner].is_none())
            })
        };
        let next = waiting.iter().position(is_ready).and_then(|position| waiting[position].take());
        let (table, how) = next.ok_or_else(|| {
            EngineError::syntax("two tables cannot be outer joined to each other")
        })?;
        joined = Some(match (joined, how.partner) {
            (None, _) => table.plan,
            (Some(left), None) => join(left, table.plan, JoinType::Inner, Vec::new())?,
            (Some(left), Some(_)) => join(left, table.plan, JoinType::Left, how.conditions)?,
        });
    }
    Ok(joined.unwrap_or_default())
}
