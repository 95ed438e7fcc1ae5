//! Subqueries in expressions, and the patterns of correlation that Redshift refuses.

use std::sync::Arc;

use datafusion::common::Spans;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::functions::core::expr_fn::r#struct;
use datafusion::logical_expr::expr::{Exists, SetComparison, SetQuantifier};
use datafusion::logical_expr::{Expr, LogicalPlan, Operator, Subquery};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator};

use super::binder::{Binder, foreign};
use super::compare::{check_row_widths, comparable, comparison};
use super::expr::negated_if;
use super::rows::{columns_of, project};
use crate::error::{EngineError, Result};
use crate::types::Typed;

pub fn unsupported_pattern(reason: &str) -> EngineError {
    EngineError::not_in_redshift(format!(
        "this type of correlated subquery pattern is not supported: {reason}"
    ))
}

impl Binder<'_> {
    pub fn scalar_subquery(&mut self, query: &ast::Query) -> Result<Typed> {
        let rows = self.query(query)?.resolved(&self.fresh)?;
        match rows.columns.as_slice() {
            [column] => Ok(Typed::new(Expr::ScalarSubquery(subquery(rows.plan)), column.ty)),
            _ => Err(EngineError::syntax("subquery must return only one column")),
        }
    }

    pub fn exists(&mut self, query: &ast::Query) -> Result<Expr> {
        Ok(Expr::Exists(Exists::new(subquery(self.query(query)?.plan), false)))
    }

    /// `x op ALL (...)` is the negation of `ANY` with the opposite operator.
    pub fn quantified(
        &mut self,
        left: &ast::Expr,
        op: &BinaryOperator,
        right: &ast::Expr,
        all: bool,
    ) -> Result<Expr> {
        let compared = comparison(op).and_then(|op| if all { op.negate() } else { Some(op) });
        match (compared, right) {
            (Some(op), ast::Expr::Subquery(query)) => {
                Ok(negated_if(all, self.any(left, op, query)?))
            }
            _ => Err(foreign("ANY or ALL but for a comparison with a subquery")),
        }
    }

    /// The operands travel as a struct, and the subquery gives what each is compared with.
    pub fn any(&mut self, left: &ast::Expr, op: Operator, query: &ast::Query) -> Result<Expr> {
        let operands = self.row(left)?;
        let rows = self.query(query)?;
        check_row_widths(operands.len(), rows.columns.len())?;
        let pairs = operands.into_iter().zip(rows.with_literals()).map(|(left, right)| {
            let (left, right) = comparable(left, op, right.value)?;
            Ok((left, right.alias(self.fresh.like("key"))))
        });
        let (operands, keys): (Vec<_>, Vec<_>) = pairs.collect::<Result<_>>()?;
        let mut plan = project(rows.plan, keys)?;
        if operands.len() > 1 {
            // DataFusion lets such a subquery have only one column.
            let row = r#struct(columns_of(&plan)).alias(self.fresh.like("row"));
            plan = project(plan, [row])?;
        }
        let subquery = subquery(plan);
        if op == Operator::Eq
            && !subquery.outer_ref_columns.is_empty()
            && sums_by_group(&subquery.subquery)
        {
            return Err(unsupported_pattern(
                "under IN it has GROUP BY and an aggregate other than MIN or MAX",
            ));
        }
        Ok(Expr::SetComparison(SetComparison::new(
            Box::new(r#struct(operands)),
            subquery,
            op,
            SetQuantifier::Any,
        )))
    }
}

fn subquery(plan: LogicalPlan) -> Subquery {
    Subquery {
        outer_ref_columns: plan.all_out_ref_exprs(),
        subquery: Arc::new(plan),
        spans: Spans::new(),
    }
}

/// Whether the outermost block groups, with an aggregate other than MIN or MAX.
fn sums_by_group(plan: &LogicalPlan) -> bool {
    let is_other = |node: &Expr| matches!(node, Expr::AggregateFunction(call) if !["min", "max"].iter().any(|name| call.func.name().contains(name)));
    let mut found = false;
    let walked = plan.apply(|node| {
        if let LogicalPlan::Aggregate(aggregate) = node {
            found |= !aggregate.group_expr.is_empty() && aggregate.aggr_expr.iter().any(is_other);
        }
        Ok(if matches!(node, LogicalPlan::SubqueryAlias(_)) {
            TreeNodeRecursion::Jump
        } else {
            TreeNodeRecursion::Continue
        })
    });
    walked.is_ok() && found
}
