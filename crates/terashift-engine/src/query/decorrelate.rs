//! Turns subqueries into joins. DataFusion's own rules take only some shapes of correlation, and Redshift runs more.

use std::ops::Not;
use std::sync::Arc;

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, JoinType, ScalarValue, TableReference};
use datafusion::functions_aggregate::count::count;
use datafusion::functions_aggregate::first_last::first_value;
use datafusion::logical_expr::expr::SetComparison;
use datafusion::logical_expr::expr_rewriter::{NamePreserver, strip_outer_reference};
use datafusion::logical_expr::utils::split_conjunction_owned;
use datafusion::logical_expr::{
    Aggregate, BinaryExpr, Case, Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, Operator,
    Subquery, binary_expr, lit, when,
};
use itertools::Itertools;

use super::binder::FreshNames;
use super::compare::pairwise;
use super::domain::{Lifted, over_domain, substitute, with_empty_default};
use super::expr::negated_if;
use super::joins::join;
use super::kernels::only_row;
use super::rows::{aggregate, columns_of, contains, filter, has_more_steps, project};
use super::subquery::unsupported_pattern;
use crate::error::{EngineError, Result};
use crate::types::{SqlType, Typed};

pub fn subquery_of(expr: &Expr) -> Option<&Subquery> {
    match expr {
        Expr::ScalarSubquery(subquery) => Some(subquery),
        Expr::Exists(exists) => Some(&exists.subquery),
        Expr::SetComparison(comparison) => Some(&comparison.subquery),
        _ => None,
    }
}

pub fn has_subquery(expr: &Expr) -> bool {
    contains(expr, |node| subquery_of(node).is_some())
}

/// Joins each subquery that it meets to the rows that its expression reads.
pub struct Subqueries<'a> {
    fresh: &'a FreshNames,
    rows: LogicalPlan,
    /// The rows before any join, which hold every value that a correlation can take.
    origin: LogicalPlan,
    joined: Vec<(Expr, Expr)>,
}

impl<'a> Subqueries<'a> {
    pub fn new(fresh: &'a FreshNames) -> Self {
        Self {
            fresh,
            rows: LogicalPlan::default(),
            origin: LogicalPlan::default(),
            joined: Vec::new(),
        }
    }

    fn start(&mut self, rows: LogicalPlan) {
        self.origin = rows.clone();
        self.rows = rows;
    }

    /// A node with one input, without the subqueries of its own expressions.
    pub fn remove(mut self, node: LogicalPlan) -> Result<LogicalPlan> {
        let exprs = node.expressions();
        let (&[input], true) = (node.inputs().as_slice(), exprs.iter().any(has_subquery)) else {
            return Ok(node);
        };
        let columns = columns_of(&node);
        if let LogicalPlan::Filter(old) = &node {
            return self.filter(input.clone(), old.predicate.clone());
        }
        self.start(input.clone());
        let names = NamePreserver::new(&node);
        let exprs = exprs.into_iter().map(|expr| {
            let name = names.save(&expr);
            Ok(name.restore(self.replace(expr)?))
        });
        let exprs = exprs.collect::<Result<_>>()?;
        match node.with_new_exprs(exprs, vec![self.rows])? {
            window @ LogicalPlan::Window(_) => project(window, columns),
            other => Ok(other),
        }
    }

    /// A join whose condition may hold subqueries.
    pub fn join(
        mut self,
        left: LogicalPlan,
        right: LogicalPlan,
        kind: JoinType,
        on: Expr,
    ) -> Result<LogicalPlan> {
        if kind != JoinType::Inner
            && contains(&on, |node| {
                matches!(node, Expr::OuterReferenceColumn(..))
                    || subquery_of(node)
                        .is_some_and(|subquery| !subquery.outer_ref_columns.is_empty())
            })
        {
            return Err(unsupported_pattern("it is in the ON clause of an outer join"));
        }
        if !has_subquery(&on) {
            return join(left, right, kind, vec![on]);
        }
        if kind == JoinType::Inner {
            return self.filter(join(left, right, kind, Vec::new())?, on);
        }
        let columns = [columns_of(&left), columns_of(&right)].concat();
        let mut sides = [left, right];
        let on = on.transform_up(|node| {
            if subquery_of(&node).is_none() {
                return Ok(Transformed::no(node));
            }
            let operands = node.column_refs();
            let side = sides
                .iter_mut()
                .find(|side| operands.iter().all(|column| side.schema().has_column(column)));
            let side = side.ok_or_else(|| {
                EngineError::not_modelled("a subquery compared with both sides of an outer join")
            })?;
            self.start(std::mem::take(side));
            let value = self.value_of(&node)?;
            *side = std::mem::take(&mut self.rows);
            Ok(Transformed::yes(value))
        })?;
        let [left, right] = sides;
        project(join(left, right, kind, vec![on.data])?, columns)
    }

    /// Plain conditions go below the joins. Those that an enclosing query will lift stay on top.
    pub fn filter(mut self, input: LogicalPlan, predicate: Expr) -> Result<LogicalPlan> {
        let columns = columns_of(&input);
        let conditions = split_conjunction_owned(predicate).into_iter();
        let (later, plain): (Vec<_>, Vec<_>) =
            conditions.partition(|part| has_subquery(part) || part.contains_outer());
        self.start(filter(input, plain)?);
        let mut remaining = Vec::new();
        for condition in later {
            remaining.extend(self.require(condition, false)?);
        }
        project(filter(self.rows, remaining)?, columns)
    }

    /// Keeps the rows that meet a condition by a semi or anti join, if it can. Returns what is left to test.
    fn require(&mut self, condition: Expr, negated: bool) -> Result<Option<Expr>> {
        let kind = if negated { JoinType::LeftAnti } else { JoinType::LeftSemi };
        match condition {
            Expr::Not(inner) => self.require(*inner, !negated),
            Expr::Exists(exists) => {
                self.probe(self.lift(&exists.subquery)?, kind, |_| Ok(None)).map(|_| None)
            }
            Expr::SetComparison(any) if !negated || is_large(&any) => {
                self.single_probe(&any, negated, kind).map(|_| None)
            }
            Expr::SetComparison(any) => {
                let (operands, lifted) = self.operands(&any)?;
                self.probe(lifted.clone(), kind, |keys| {
                    matching(&operands, any.op, keys).map(Some)
                })?;
                Ok(self.unknown(&operands, any.op, lifted)?.map(Expr::not))
            }
            other => self.truth(other, negated).map(Some),
        }
    }

    /// What is true exactly when a condition, or its negation, is. Nothing here has to tell false from NULL.
    fn truth(&mut self, condition: Expr, negated: bool) -> Result<Expr> {
        Ok(match condition {
            plain if !has_subquery(&plain) => negated_if(negated, plain),
            Expr::Not(inner) => self.truth(*inner, !negated)?,
            Expr::BinaryExpr(BinaryExpr {
                left,
                op: op @ (Operator::And | Operator::Or),
                right,
            }) => {
                let join = if (op == Operator::And) == negated { Expr::or } else { Expr::and };
                join(self.truth(*left, negated)?, self.truth(*right, negated)?)
            }
            Expr::SetComparison(any) if !negated || is_large(&any) => {
                let test = negated_if(negated, Expr::SetComparison(any.clone())).is_true();
                let mark = |this: &mut Self| this.single_probe(&any, negated, JoinType::LeftMark);
                negated_if(negated, self.once(&test, mark)?)
            }
            other => negated_if(negated, self.replace(other)?),
        })
    }

    /// Looks for a comparison that is true, or with `or_unknown` for one that is not false.
    fn single_probe(
        &mut self,
        any: &SetComparison,
        or_unknown: bool,
        kind: JoinType,
    ) -> Result<Expr> {
        let (operands, lifted) = self.operands(any)?;
        self.probe(lifted, kind, |keys| {
            let test = matching(&operands, any.op, keys)?;
            Ok(Some(if or_unknown { test.is_not_false() } else { test }))
        })
    }

    fn replace(&mut self, expr: Expr) -> Result<Expr> {
        let tested = expr.transform_down(|mut node| {
            if let Expr::Case(Case { expr: None, when_then_expr, .. }) = &mut node {
                for (test, _) in when_then_expr {
                    **test = self.truth(std::mem::take(test), false)?;
                }
            }
            Ok(Transformed::yes(node))
        })?;
        let replaced = tested.data.transform_up(|node| match subquery_of(&node) {
            Some(_) => Ok(Transformed::yes(self.once(&node, |this| this.value_of(&node))?)),
            None => Ok(Transformed::no(node)),
        })?;
        Ok(replaced.data)
    }

    /// The value that `join` gives for `written`, which is joined only the first time that it is met.
    fn once(
        &mut self,
        written: &Expr,
        join: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        if let Some((_, value)) = self.joined.iter().find(|(earlier, _)| earlier == written) {
            return Ok(value.clone());
        }
        let value = join(self)?;
        self.joined.push((written.clone(), value.clone()));
        Ok(value)
    }

    fn value_of(&mut self, node: &Expr) -> Result<Expr> {
        match node {
            Expr::ScalarSubquery(subquery) => self.scalar(subquery),
            Expr::Exists(exists) => {
                self.probe(self.lift(&exists.subquery)?, JoinType::LeftMark, |_| Ok(None))
            }
            Expr::SetComparison(any) => {
                let (operands, lifted) = self.operands(any)?;
                let test = |keys: &[Expr]| matching(&operands, any.op, keys).map(Some);
                let found = self.probe(lifted.clone(), JoinType::LeftMark, test)?;
                Ok(match self.unknown(&operands, any.op, lifted)? {
                    Some(unknown) => found
                        .or(when(unknown, lit(ScalarValue::Boolean(None))).otherwise(lit(false))?),
                    None => found,
                })
            }
            other => Ok(other.clone()),
        }
    }

    fn operands(&mut self, any: &SetComparison) -> Result<(Vec<Expr>, Lifted)> {
        let operands = match self.replace(any.expr.as_ref().clone())? {
            Expr::ScalarFunction(row) => row.args,
            other => vec![other],
        };
        let mut subquery = any.subquery.clone();
        if let (LogicalPlan::Projection(row), [_, _, ..]) =
            (any.subquery.subquery.as_ref(), operands.as_slice())
        {
            subquery.subquery = row.input.clone();
        }
        Ok((operands, self.lift(&subquery)?))
    }

    /// Whether some comparison of ANY is NULL, unless none can be.
    fn unknown(&mut self, operands: &[Expr], op: Operator, lifted: Lifted) -> Result<Option<Expr>> {
        let ([operand], [key]) = (operands, lifted.outputs.as_slice()) else {
            let test = |keys: &[Expr]| Ok(Some(matching(operands, op, keys)?.is_null()));
            return self.probe(lifted, JoinType::LeftMark, test).map(Some);
        };
        let mut causes = Vec::new();
        if key.nullable(lifted.plan.schema())? {
            causes.push(self.probe(
                lifted.clone().and(key.clone().is_null())?,
                JoinType::LeftMark,
                |_| Ok(None),
            )?);
        }
        if operand.nullable(self.rows.schema())? {
            causes.push(operand.clone().is_null().and(self.probe(
                lifted,
                JoinType::LeftMark,
                |_| Ok(None),
            )?));
        }
        Ok(causes.into_iter().reduce(Expr::or))
    }

    fn lift(&self, subquery: &Subquery) -> Result<Lifted> {
        Lifted::of(&subquery.subquery)?
            .map_or_else(|| over_domain(subquery, &self.origin, self.fresh), Ok)
    }

    /// A semi, anti or mark join on the correlation and on `test` of the subquery's outputs. Returns the mark.
    fn probe(
        &mut self,
        lifted: Lifted,
        kind: JoinType,
        test: impl FnOnce(&[Expr]) -> Result<Option<Expr>>,
    ) -> Result<Expr> {
        let alias = TableReference::bare(self.fresh.like("subquery"));
        let Lifted { mut plan, conditions, outputs } = lifted.aliased(&alias, self.fresh)?;
        let outputs: Vec<_> = outputs.into_iter().map(strip_outer_reference).collect();
        let conditions: Vec<_> =
            conditions.into_iter().map(strip_outer_reference).chain(test(&outputs)?).collect();
        if conditions.is_empty() {
            plan = LogicalPlanBuilder::from(plan).limit(0, Some(1))?.build()?;
        }
        self.rows = join(std::mem::take(&mut self.rows), plan, kind, conditions)?;
        Ok(Expr::Column(Column::new(Some(alias), "mark")))
    }

    fn scalar(&mut self, subquery: &Subquery) -> Result<Expr> {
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

/// NOT IN by hash joins reads its subquery up to three times. A large one is read once, by a nested loop.
fn is_large(any: &SetComparison) -> bool {
    const MAX_REPEATED_STEPS: usize = 200;
    has_more_steps(&any.subquery.subquery, MAX_REPEATED_STEPS)
}

fn matching(operands: &[Expr], op: Operator, keys: &[Expr]) -> Result<Expr> {
    pairwise(operands.iter().cloned().zip(keys.iter().cloned()).collect(), op)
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
