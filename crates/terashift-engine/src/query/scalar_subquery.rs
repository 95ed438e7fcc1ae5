//! A subquery that gives one value, as a join to its totals for each outer row.

use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::functions_aggregate::count::count;
use datafusion::functions_aggregate::first_last::first_value;
use datafusion::logical_expr::expr_rewriter::strip_outer_reference;
use datafusion::logical_expr::{
    Aggregate, Expr, LogicalPlan, Operator, Subquery, binary_expr, lit,
};
use itertools::Itertools;

use super::decorrelate::Subqueries;
use super::domain::{over_domain, with_empty_default};
use super::joins::join;
use super::kernels::only_row;
use super::lifted::{Lifted, substitute};
use super::rows::{aggregate, columns_of, project};
use crate::error::Result;
use crate::types::{SqlType, Typed};

impl Subqueries<'_> {
    pub fn scalar(&mut self, subquery: &Subquery) -> Result<Expr> {
        if let Some((value, totals)) = single_total(&subquery.subquery)?
            && let Some(lifted) = Lifted::of(&totals.input)?
            && let Some(keys) = lifted.equalities()
        {
            let calls = totals
                .aggr_expr
                .iter()
                .map(|call| substitute(call.clone(), &totals.input, &lifted.outputs));
            let calls: Vec<_> = calls.try_collect()?;
            if !calls.iter().any(Expr::contains_outer) {
                let results = self.totals(lifted.plan, keys, calls)?;
                let value = substitute(value, &LogicalPlan::Aggregate(totals.clone()), &results)?;
                return Ok(strip_outer_reference(value));
            }
        }
        let lifted = match Lifted::of(&subquery.subquery)? {
            Some(lifted)
                if lifted.equalities().is_some()
                    && !lifted.outputs.iter().any(Expr::contains_outer) =>
            {
                lifted
            }
            _ => over_domain(subquery, &self.origin, self.fresh)?,
        };
        let keys = lifted.equalities().unwrap_or_default();
        let calls = vec![count(lit(1)), first_value(lifted.outputs[0].clone(), Vec::new())];
        let mut results = self.totals(lifted.plan, keys, calls)?;
        let ty = SqlType::from_field(subquery.subquery.schema().field(0))?;
        Ok(only_row(results.remove(0), Typed::new(results.remove(0), ty)))
    }

    /// Joins the aggregates of each group of `inner` to the rows that match its keys.
    fn totals(
        &mut self,
        inner: LogicalPlan,
        keys: Vec<(Expr, Operator, Expr)>,
        calls: Vec<Expr>,
    ) -> Result<Vec<Expr>> {
        let named = |expr: &Expr| expr.clone().unalias().alias(self.fresh.like("total"));
        let groups: Vec<_> = keys.iter().map(|(_, _, inner)| inner.clone()).unique().collect();
        let items = groups.iter().map(named).chain(columns_of(&inner));
        let inner = project(inner.clone(), items.collect::<Vec<_>>())?;
        let group_columns = columns_of(&inner).into_iter().take(groups.len()).collect::<Vec<_>>();
        let grouped = aggregate(inner, group_columns.clone(), calls.iter().map(named).collect())?;
        let grouped = LogicalPlan::Aggregate(grouped);
        let results = columns_of(&grouped).split_off(groups.len());

        let condition = |(outer, op, inner): (Expr, Operator, Expr)| {
            let position = groups.iter().position(|group| *group == inner)?;
            Some(binary_expr(strip_outer_reference(outer), op, group_columns[position].clone()))
        };
        let kind = if keys.is_empty() { JoinType::Inner } else { JoinType::Left };
        self.rows = join(
            std::mem::take(&mut self.rows),
            grouped,
            kind,
            keys.into_iter().filter_map(condition).collect(),
        )?;
        if kind == JoinType::Inner {
            return Ok(results);
        }
        results
            .into_iter()
            .zip(&calls)
            .map(|(result, call)| with_empty_default(result, call, &self.rows))
            .collect()
    }
}

/// A subquery that computes one value from aggregates without GROUP BY: that value, and the aggregation.
fn single_total(plan: &Arc<LogicalPlan>) -> Result<Option<(Expr, &Aggregate)>> {
    let mut value = columns_of(plan).swap_remove(0);
    let mut plan = plan.as_ref();
    while let LogicalPlan::Projection(projection) = plan {
        value = substitute(value, plan, &projection.expr)?;
        plan = &projection.input;
    }
    Ok(match plan {
        LogicalPlan::Aggregate(totals) if totals.group_expr.is_empty() => Some((value, totals)),
        _ => None,
    })
}
