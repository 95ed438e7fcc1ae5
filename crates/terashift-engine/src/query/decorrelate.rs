//! Turns subqueries into joins. DataFusion's own rules take only some shapes of correlation, and Redshift runs more.

use std::ops::Not;

use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, JoinType, ScalarValue, TableReference};
use datafusion::logical_expr::expr::SetComparison;
use datafusion::logical_expr::expr_rewriter::{NamePreserver, strip_outer_reference};
use datafusion::logical_expr::utils::split_conjunction_owned;
use datafusion::logical_expr::{
    BinaryExpr, Case, Expr, ExprSchemable, LogicalPlan, LogicalPlanBuilder, Operator, Subquery,
    lit, when,
};

use super::binder::FreshNames;
use super::compare::pairwise;
use super::domain::over_domain;
use super::expr::negated_if;
use super::joins::join;
use super::lifted::Lifted;
use super::rows::{columns_of, contains, filter, has_more_steps, project};
use super::subquery::unsupported_pattern;
use crate::error::{EngineError, Result};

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
    pub fresh: &'a FreshNames,
    pub rows: LogicalPlan,
    /// The rows before any join, which hold every value that a correlation can take.
    pub origin: LogicalPlan,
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
}

/// NOT IN by hash joins reads its subquery up to three times. A large one is read once, by a nested loop.
fn is_large(any: &SetComparison) -> bool {
    const MAX_REPEATED_STEPS: usize = 200;
    has_more_steps(&any.subquery.subquery, MAX_REPEATED_STEPS)
}

fn matching(operands: &[Expr], op: Operator, keys: &[Expr]) -> Result<Expr> {
    pairwise(operands.iter().cloned().zip(keys.iter().cloned()).collect(), op)
}
