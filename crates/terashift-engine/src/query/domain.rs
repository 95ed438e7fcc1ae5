//! A subquery whose correlation cannot be lifted out is evaluated once for each distinct value of its outer references,
//! as in Neumann and Kemper's "Unnesting Arbitrary Queries".

use std::sync::Arc;

use datafusion::common::{Column, JoinType};
use datafusion::functions_window::row_number::row_number;
use datafusion::logical_expr::expr_rewriter::{NamePreserver, strip_outer_reference};
use datafusion::logical_expr::{
    Aggregate, Expr, ExprFunctionExt, ExprSchemable, FetchType, Join, Limit, LogicalPlan,
    LogicalPlanBuilder, Operator, SkipType, SortExpr, Subquery, Union, binary_expr, lit, when,
};
use itertools::Itertools;

use super::binder::FreshNames;
use super::joins::join;
use super::lifted::{Lifted, is_correlated, replace};
use super::rows::{aggregate, columns_of, filter, project};
use crate::error::{EngineError, Result};

/// An aggregate's result after an outer join: where no group matched, what the aggregate gives for no rows.
pub fn with_empty_default(result: Expr, call: &Expr, plan: &LogicalPlan) -> Result<Expr> {
    let Expr::AggregateFunction(call) = call.clone().unalias() else { return Ok(result) };
    let default = call.func.default_value(&result.get_type(plan.schema())?)?;
    if default.is_null() {
        return Ok(result);
    }
    Ok(when(result.clone().is_null(), lit(default)).otherwise(result)?)
}

/// Evaluates a subquery for each combination of its outer references that `outer` holds.
pub fn over_domain(subquery: &Subquery, outer: &LogicalPlan, fresh: &FreshNames) -> Result<Lifted> {
    let references = &subquery.outer_ref_columns;
    let columns =
        references.iter().cloned().map(strip_outer_reference).unique().collect::<Vec<_>>();
    let values = LogicalPlan::Aggregate(aggregate(outer.clone(), columns.clone(), Vec::new())?);
    let domain = Domain { columns, values, fresh };
    let Extended { plan, keys } = domain.extend(&subquery.subquery)?;
    let conditions = references.iter().map(|reference| {
        Ok(binary_expr(
            reference.clone(),
            Operator::IsNotDistinctFrom,
            domain.bind(reference.clone(), &keys)?,
        ))
    });
    Ok(Lifted {
        plan,
        conditions: conditions.collect::<Result<_>>()?,
        outputs: columns_of(&subquery.subquery),
    })
}

struct Domain<'a> {
    /// The outer columns that the subquery reads.
    columns: Vec<Expr>,
    values: LogicalPlan,
    fresh: &'a FreshNames,
}

/// A plan with the columns that it had, and `keys` that tell for which outer values each row is.
struct Extended {
    plan: LogicalPlan,
    keys: Vec<Expr>,
}

impl Domain<'_> {
    fn copy(&self) -> Result<Extended> {
        let keys = self.columns.iter().map(|column| column.clone().alias(self.fresh.like("outer")));
        let plan = project(self.values.clone(), keys)?;
        Ok(Extended { keys: columns_of(&plan), plan })
    }

    fn bind(&self, expr: Expr, keys: &[Expr]) -> Result<Expr> {
        replace(expr, |node| {
            let Expr::OuterReferenceColumn(_, column) = node else { return None };
            Some(
                keys[self.columns.iter().position(|own| own.try_as_col() == Some(column))?].clone(),
            )
        })
    }

    /// Binds expressions whose names their node's parent knows.
    fn bind_named(&self, exprs: &[Expr], keys: &[Expr]) -> Result<Vec<Expr>> {
        let names = NamePreserver::new_for_projection();
        exprs
            .iter()
            .map(|expr| Ok(names.save(expr).restore(self.bind(expr.clone(), keys)?)))
            .collect()
    }

    fn extend(&self, plan: &LogicalPlan) -> Result<Extended> {
        if !is_correlated(plan) {
            let domain = self.copy()?;
            return Ok(Extended {
                plan: join(plan.clone(), domain.plan, JoinType::Inner, Vec::new())?,
                ..domain
            });
        }
        match plan {
            LogicalPlan::Filter(node) => {
                let Extended { plan, keys } = self.extend(&node.input)?;
                Ok(Extended {
                    plan: filter(plan, vec![self.bind(node.predicate.clone(), &keys)?])?,
                    keys,
                })
            }
            LogicalPlan::Projection(node) => {
                let Extended { plan, keys } = self.extend(&node.input)?;
                let exprs = self.bind_named(&node.expr, &keys)?;
                Ok(Extended { plan: project(plan, exprs.into_iter().chain(keys.clone()))?, keys })
            }
            LogicalPlan::SubqueryAlias(node) => {
                let input = self.extend(&node.input)?;
                let ordered = self.in_order(input, &node.input)?;
                let plan = LogicalPlanBuilder::from(ordered).alias(node.alias.clone())?.build()?;
                Ok(Extended { keys: columns_of(&plan).split_off(node.schema.fields().len()), plan })
            }
            LogicalPlan::Union(node) => {
                let inputs = node
                    .inputs
                    .iter()
                    .map(|input| Ok(Arc::new(self.in_order(self.extend(input)?, input)?)));
                let plan = LogicalPlan::Union(Union::try_new(inputs.collect::<Result<_>>()?)?);
                Ok(Extended { keys: columns_of(&plan).split_off(node.schema.fields().len()), plan })
            }
            LogicalPlan::Sort(node) => self.extend(&node.input),
            LogicalPlan::Limit(node) => self.limit(node),
            LogicalPlan::Aggregate(node)
                if !matches!(node.group_expr.first(), Some(Expr::GroupingSet(_))) =>
            {
                self.aggregate(node)
            }
            LogicalPlan::Join(node) => self.join(node),
            _ => Err(EngineError::not_modelled("an outer reference at this place in a subquery")),
        }
    }

    /// The columns of `original`, then the keys.
    fn in_order(&self, extended: Extended, original: &LogicalPlan) -> Result<LogicalPlan> {
        project(extended.plan, columns_of(original).into_iter().chain(extended.keys))
    }

    fn aggregate(&self, node: &Aggregate) -> Result<Extended> {
        let Extended { plan, keys } = self.extend(&node.input)?;
        let groups = [self.bind_named(&node.group_expr, &keys)?, keys.clone()].concat();
        let plan = LogicalPlan::Aggregate(aggregate(
            plan,
            groups,
            self.bind_named(&node.aggr_expr, &keys)?,
        )?);
        if !node.group_expr.is_empty() {
            return Ok(Extended { plan, keys });
        }
        // Without GROUP BY there is a row even for outer values that no row matches.
        let domain = self.copy()?;
        let plan = join(domain.plan, plan, JoinType::Left, same_values(&domain.keys, &keys))?;
        let results = node.schema.iter().zip(&node.aggr_expr).map(|(field, call)| {
            Ok(with_empty_default(Expr::from(field), call, &plan)?.alias(field.1.name()))
        });
        let items = [results.collect::<Result<_>>()?, domain.keys.clone()].concat();
        Ok(Extended { plan: project(plan, items)?, keys: domain.keys })
    }

    fn join(&self, node: &Join) -> Result<Extended> {
        let left = self.extend(&node.left)?;
        let mut conditions: Vec<_> =
            node.filter.iter().map(|on| self.bind(on.clone(), &left.keys)).try_collect()?;
        let keeps_right = matches!(node.join_type, JoinType::Right | JoinType::Full);
        if !keeps_right && !is_correlated(&node.right) {
            let plan = join(left.plan, node.right.as_ref().clone(), node.join_type, conditions)?;
            return Ok(Extended { plan, keys: left.keys });
        }
        let right = self.extend(&node.right)?;
        conditions.extend(same_values(&left.keys, &right.keys));
        let keys = match node.join_type {
            JoinType::Full => {
                return Err(EngineError::not_modelled("an outer reference below a full join"));
            }
            JoinType::Right => right.keys,
            _ => left.keys,
        };
        Ok(Extended { plan: join(left.plan, right.plan, node.join_type, conditions)?, keys })
    }

    /// Numbers the rows of each outer value.
    fn limit(&self, node: &Limit) -> Result<Extended> {
        let (SkipType::Literal(skip), FetchType::Literal(fetch)) =
            (node.get_skip_type()?, node.get_fetch_type()?)
        else {
            return Err(EngineError::not_modelled("a correlated subquery with a computed LIMIT"));
        };
        let Extended { plan, keys } = self.extend(&node.input)?;
        let order: Vec<SortExpr> = match node.input.as_ref() {
            LogicalPlan::Sort(sort) => sort.expr.clone(),
            _ => Vec::new(),
        };
        let name = self.fresh.like("position");
        let mut numbered = row_number().partition_by(keys.clone());
        if !order.is_empty() {
            numbered = numbered.order_by(order);
        }
        let numbered = numbered.build()?.alias(&name);
        let position = || Expr::Column(Column::new_unqualified(&name));
        let last = fetch.map(|fetch| position().lt_eq(lit((skip + fetch) as u64)));
        let kept = last.into_iter().chain([position().gt(lit(skip as u64))]).collect();
        Ok(Extended {
            plan: filter(LogicalPlanBuilder::from(plan).window([numbered])?.build()?, kept)?,
            keys,
        })
    }
}

fn same_values(left: &[Expr], right: &[Expr]) -> Vec<Expr> {
    let same = |(left, right): (&Expr, &Expr)| {
        binary_expr(left.clone(), Operator::IsNotDistinctFrom, right.clone())
    };
    left.iter().zip(right).map(same).collect()
}
