//! Joins, and the names that they leave in sight.

use std::sync::Arc;

use datafusion::common::{JoinType, NullEquality};
use datafusion::logical_expr::{self, Expr, Join, LogicalPlan, lit};
use datafusion::sql::sqlparser::ast::{self, JoinConstraint, JoinOperator, TableWithJoins};

use super::binder::{Binder, foreign, refuse_if};
use super::compare::compare;
use super::decorrelate::Subqueries;
use super::grouping::refuse_aggregates;
use super::names::{Frame, Input, Named, find, undefined_column};
use super::rows::all;
use super::seal::Sealer;
use super::unnest::Iteration;
use crate::error::{EngineError, Result, reject};
use crate::types::Typed;
use crate::{functions, syntax};

impl Binder<'_> {
    pub fn input(&mut self, from: &[TableWithJoins]) -> Result<Input> {
        let joined =
            from.iter().try_fold(None, |earlier, item| self.joined(earlier, item).map(Some))?;
        Ok(joined.unwrap_or_default())
    }

    /// One item between commas, crossed with those before it, which its own joins cannot see.
    pub fn joined(&mut self, earlier: Option<Input>, item: &TableWithJoins) -> Result<Input> {
        let iteration = earlier.as_ref().and_then(|earlier| Iteration::of(&item.relation, earlier));
        let (earlier, first) = match (earlier, iteration) {
            (Some(earlier), Some(iteration)) => (None, self.unnest(earlier, &iteration, false)?),
            (earlier, _) => (earlier, self.table_factor(&item.relation)?),
        };
        let joined = item.joins.iter().try_fold(first, |left, next| self.join_next(left, next))?;
        match earlier {
            Some(earlier) => side_by_side(earlier, joined),
            None => Ok(joined),
        }
    }

    fn join_next(&mut self, left: Input, next: &ast::Join) -> Result<Input> {
        if let Some(iteration) = Iteration::of(&next.relation, &left) {
            return self.unnest(left, &iteration, keeps_empty(&next.join_operator)?);
        }
        let right = self.table_factor(&next.relation)?;
        let (kind, constraint) = match &next.join_operator {
            JoinOperator::Join(constraint) | JoinOperator::Inner(constraint) => {
                (JoinType::Inner, constraint)
            }
            JoinOperator::Left(constraint) | JoinOperator::LeftOuter(constraint) => {
                (JoinType::Left, constraint)
            }
            JoinOperator::Right(constraint) | JoinOperator::RightOuter(constraint) => {
                (JoinType::Right, constraint)
            }
            JoinOperator::FullOuter(constraint) => (JoinType::Full, constraint),
            JoinOperator::CrossJoin(JoinConstraint::None) => return side_by_side(left, right),
            _ => return Err(foreign(format_args!("join such as {next}"))),
        };
        refuse_if(next.global, "GLOBAL JOIN")?;
        let sides = (left.plan.clone(), right.plan.clone());
        let (condition, input) = match constraint {
            JoinConstraint::On(condition) => {
                let frame = Frame { input: side_by_side(left, right)?, ..Frame::default() };
                let (condition, frame) =
                    self.in_frame(frame, |binder| binder.condition(condition, "JOIN/ON"))?;
                refuse_aggregates(&condition, "JOIN conditions")?;
                (Sealer::new(frame.input.plan.schema()).seal(condition)?, frame.input)
            }
            JoinConstraint::Using(names) => {
                let names = names.iter().map(|name| Ok(syntax::name_parts(name)?.join(".")));
                self.using(left, right, kind, &names.collect::<Result<Vec<_>>>()?)?
            }
            JoinConstraint::Natural => {
                let is_shared = |column: &&Named| {
                    !column.is_hidden()
                        && right.columns.iter().any(|other| other.name == column.name)
                };
                let names: Vec<_> = left
                    .columns
                    .iter()
                    .filter(is_shared)
                    .map(|column| column.name.clone())
                    .collect();
                self.using(left, right, kind, &names)?
            }
            JoinConstraint::None => return Err(foreign("JOIN without ON or USING")),
        };
        let plan = Subqueries::new(&self.fresh).join(sides.0, sides.1, kind, condition)?;
        Ok(Input { plan, ..input })
    }

    /// The columns of USING come first and once.
    fn using(
        &self,
        left: Input,
        right: Input,
        kind: JoinType,
        names: &[String],
    ) -> Result<(Expr, Input)> {
        let mut conditions = Vec::new();
        let mut columns = Vec::new();
        for name in names {
            let value = |side: &Input| -> Result<Typed> {
                Ok(find(&side.columns, name)?.ok_or_else(|| undefined_column(name))?.value.clone())
            };
            let (left, right) = (value(&left)?, value(&right)?);
            conditions.push(compare(left.clone(), logical_expr::Operator::Eq, right.clone())?);
            let merged = match kind {
                JoinType::Full => {
                    functions::scalar("coalesce", vec![left, right], self.context.environment)?
                }
                JoinType::Right => right,
                _ => left,
            };
            columns.push(Named::new(name, merged));
        }
        let mut input = side_by_side(left, right)?;
        columns.extend(input.columns.into_iter().filter(|column| !names.contains(&column.name)));
        input.columns = columns;
        Ok((all(conditions).unwrap_or(lit(true)), input))
    }
}

/// The cross join.
pub fn side_by_side(mut left: Input, right: Input) -> Result<Input> {
    for range in &right.ranges {
        // Two tables of one name may meet if their schemas differ.
        let clashes = |other: &super::names::Range| {
            other.path.last() == range.path.last()
                && (other.path.len() != range.path.len() || other.path == range.path)
        };
        if let Some(name) = range.path.last().filter(|_| left.ranges.iter().any(clashes)) {
            reject!(DUPLICATE_ALIAS, "table name \"{name}\" specified more than once");
        }
    }
    left.ranges.extend(right.ranges);
    left.columns.extend(right.columns);
    Ok(Input { plan: join(left.plan, right.plan, JoinType::Inner, Vec::new())?, ..left })
}

/// DataFusion's optimizer finds the keys among the conditions.
pub fn join(
    left: LogicalPlan,
    right: LogicalPlan,
    kind: JoinType,
    conditions: Vec<Expr>,
) -> Result<LogicalPlan> {
    let filter = all(conditions).or_else(|| (kind != JoinType::Inner).then(|| lit(true)));
    Ok(LogicalPlan::Join(Join::try_new(
        Arc::new(left),
        Arc::new(right),
        Vec::new(),
        filter,
        kind,
        logical_expr::JoinConstraint::On,
        NullEquality::NullEqualsNothing,
        false,
    )?))
}

/// Whether a join to the members of a SUPER value keeps a row that has none.
fn keeps_empty(operator: &JoinOperator) -> Result<bool> {
    let is_true = |on: &ast::Expr| matches!(on, ast::Expr::Value(literal) if literal.value == ast::Value::Boolean(true));
    match operator {
        JoinOperator::CrossJoin(_) => Ok(false),
        JoinOperator::Join(JoinConstraint::On(on))
        | JoinOperator::Inner(JoinConstraint::On(on))
            if is_true(on) =>
        {
            Ok(false)
        }
        JoinOperator::Left(JoinConstraint::On(on))
        | JoinOperator::LeftOuter(JoinConstraint::On(on))
            if is_true(on) =>
        {
            Ok(true)
        }
        _ => Err(EngineError::not_modelled("a join to a SUPER array on anything but TRUE")),
    }
}
