//! Rids a subquery of its references to the outer query, leaving conditions on which the two can be joined.

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, TableReference};
use datafusion::logical_expr::utils::split_conjunction_owned;
use datafusion::logical_expr::{BinaryExpr, Expr, LogicalPlan, LogicalPlanBuilder, Operator, lit};
use itertools::Itertools;

use super::binder::FreshNames;
use super::rows::{columns_of, filter, project};
use crate::error::Result;

pub fn is_correlated(plan: &LogicalPlan) -> bool {
    plan.exists(|node| Ok(node.contains_outer_reference())).unwrap_or(true)
}

/// A subquery whose plan is free of outer references. Its conditions and outputs may hold them.
#[derive(Clone)]
pub struct Lifted {
    pub plan: LogicalPlan,
    pub conditions: Vec<Expr>,
    pub outputs: Vec<Expr>,
}

impl Lifted {
    /// Succeeds where only filters and projections lie between the references and the top.
    pub fn of(plan: &LogicalPlan) -> Result<Option<Self>> {
        if !is_correlated(plan) {
            return Ok(Some(Self {
                plan: plan.clone(),
                conditions: Vec::new(),
                outputs: columns_of(plan),
            }));
        }
        let input = match plan {
            LogicalPlan::Projection(_)
            | LogicalPlan::Filter(_)
            | LogicalPlan::SubqueryAlias(_)
            | LogicalPlan::Sort(_) => plan.inputs()[0],
            _ => return Ok(None),
        };
        let Some(mut lifted) = Self::of(input)? else { return Ok(None) };
        let rebased = |expr: &Expr| substitute(expr.clone().unalias(), input, &lifted.outputs);
        match plan {
            LogicalPlan::Projection(projection) => {
                lifted.outputs = projection.expr.iter().map(rebased).try_collect()?
            }
            LogicalPlan::Filter(filter) => {
                let predicate = rebased(&filter.predicate)?;
                lifted = lifted.and(predicate)?;
            }
            _ => {}
        }
        Ok(Some(lifted))
    }

    pub fn and(mut self, predicate: Expr) -> Result<Self> {
        let (correlated, own): (Vec<_>, _) =
            split_conjunction_owned(predicate).into_iter().partition(Expr::contains_outer);
        self.conditions.extend(correlated);
        Ok(Self { plan: filter(self.plan, own)?, ..self })
    }

    /// The outer side, operator and inner side of each condition, if all are equalities.
    pub fn equalities(&self) -> Option<Vec<(Expr, Operator, Expr)>> {
        let sides = |condition: &Expr| {
            let Expr::BinaryExpr(BinaryExpr {
                left,
                op: op @ (Operator::Eq | Operator::IsNotDistinctFrom),
                right,
            }) = condition
            else {
                return None;
            };
            let is_split = |(outer, inner): &(&Expr, &Expr)| {
                !outer.any_column_refs() && !inner.contains_outer()
            };
            let (outer, inner) = [(&**left, &**right), (right, left)].into_iter().find(is_split)?;
            Some((outer.clone(), *op, inner.clone()))
        };
        self.conditions.iter().map(sides).collect()
    }

    /// Puts the plan under a qualifier of its own.
    pub fn aliased(self, alias: &TableReference, fresh: &FreshNames) -> Result<Self> {
        let used = self
            .conditions
            .iter()
            .chain(&self.outputs)
            .flat_map(Expr::column_refs)
            .sorted()
            .dedup();
        let used: Vec<(Column, String)> =
            used.map(|column| (column.clone(), fresh.like("key"))).collect();
        let items = used.iter().map(|(column, name)| Expr::Column(column.clone()).alias(name));
        let plan = project(self.plan, items.chain([lit(true).alias(fresh.like("found"))]))?;
        let plan = LogicalPlanBuilder::from(plan).alias(alias.clone())?.build()?;
        let requalified = |exprs: Vec<Expr>| -> Result<Vec<Expr>> {
            let column = |node: &Expr| {
                let (_, name) =
                    used.iter().find(|(column, _)| node.try_as_col() == Some(column))?;
                Some(Expr::Column(Column::new(Some(alias.clone()), name)))
            };
            exprs.into_iter().map(|expr| replace(expr, column)).collect()
        };
        Ok(Self {
            plan,
            conditions: requalified(self.conditions)?,
            outputs: requalified(self.outputs)?,
        })
    }
}

pub fn replace(expr: Expr, replacement: impl Fn(&Expr) -> Option<Expr>) -> Result<Expr> {
    Ok(expr
        .transform_up(
            |node| Ok(replacement(&node).map_or(Transformed::no(node), Transformed::yes)),
        )?
        .data)
}

/// Replaces each column of `plan` by the value at its position.
pub fn substitute(expr: Expr, plan: &LogicalPlan, values: &[Expr]) -> Result<Expr> {
    replace(expr, |node| {
        Some(
            values.get(plan.schema().maybe_index_of_column(node.try_as_col()?)?)?.clone().unalias(),
        )
    })
}
