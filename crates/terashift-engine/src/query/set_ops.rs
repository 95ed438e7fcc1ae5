//! UNION, INTERSECT and EXCEPT.

use std::sync::Arc;

use datafusion::common::JoinType;
use datafusion::logical_expr::{LogicalPlan, Operator, Union, binary_expr};
use datafusion::sql::sqlparser::ast::{SetExpr, SetOperator, SetQuantifier};

use super::Output;
use super::binder::{Binder, foreign};
use super::joins::join;
use super::rows::{Rows, columns_of, project};
use crate::error::{EngineError, Result};
use crate::functions::comparison_key;
use crate::types::Typed;

impl Binder<'_> {
    /// A query body without ORDER BY. A run of UNIONs becomes one wide node, however long it is.
    pub fn branch(&mut self, mut body: &SetExpr) -> Result<Rows> {
        let mut later = Vec::new();
        while let SetExpr::SetOperation { left, op, set_quantifier, right } = body {
            later.push((*op, *set_quantifier, right));
            body = left;
        }
        let mut run = vec![self.operand(body)?];
        let mut distinct = false;
        for (op, quantifier, right) in later.into_iter().rev() {
            let right = self.branch(right)?;
            check_width(&run[0], &right, op)?;
            let keeps_duplicates = match (op, quantifier) {
                (_, SetQuantifier::None | SetQuantifier::Distinct) => false,
                (SetOperator::Union, SetQuantifier::All) => true,
                _ => {
                    return Err(EngineError::not_in_redshift(format!(
                        "{op} {quantifier} is not supported"
                    )));
                }
            };
            if op != SetOperator::Union {
                run = vec![self.semi_join(self.union(run, false)?, op, right)?];
            } else if distinct && keeps_duplicates {
                run = vec![self.union(run, true)?, right];
            } else {
                run.push(right);
            }
            distinct = op == SetOperator::Union && !keeps_duplicates;
        }
        self.union(run, distinct)
    }

    fn operand(&mut self, body: &SetExpr) -> Result<Rows> {
        match body {
            SetExpr::Select(select) => self.select(select, &[], None),
            SetExpr::Query(query) => self.query_in_place(query),
            SetExpr::Values(_) => Err(foreign("VALUES list as a table")),
            _ => Err(foreign(format_args!("query such as {body}"))),
        }
    }

    pub fn union(&self, mut branches: Vec<Rows>, distinct: bool) -> Result<Rows> {
        let rows = if branches.len() == 1 {
            branches.remove(0)
        } else {
            let (inputs, columns) = self.unified(branches, true)?;
            Rows {
                plan: LogicalPlan::Union(Union::try_new(
                    inputs.into_iter().map(Arc::new).collect(),
                )?),
                columns,
            }
        };
        if distinct { rows.distinct(&self.fresh) } else { Ok(rows) }
    }

    /// INTERSECT or EXCEPT, where NULL matches NULL.
    fn semi_join(&self, left: Rows, op: SetOperator, right: Rows) -> Result<Rows> {
        let (mut sides, columns) = self.unified(vec![left, right], false)?;
        let (right, left) = (sides.remove(1), sides.remove(0));
        let pairs = columns_of(&left).into_iter().zip(columns_of(&right)).zip(&columns);
        let conditions = pairs.map(|((left, right), column)| {
            let key = |expr| comparison_key(Typed::new(expr, column.ty));
            binary_expr(key(left), Operator::IsNotDistinctFrom, key(right))
        });
        let conditions = conditions.collect();
        let kind =
            if op == SetOperator::Intersect { JoinType::LeftSemi } else { JoinType::LeftAnti };
        Rows { plan: join(left, right, kind, conditions)?, columns }.distinct(&self.fresh)
    }

    /// Converts the branches to their common types. The first one names the columns.
    fn unified(
        &self,
        branches: Vec<Rows>,
        same_fields: bool,
    ) -> Result<(Vec<LogicalPlan>, Vec<Output>)> {
        let mut items: Vec<_> =
            branches.iter().map(|branch| branch.with_literals().into_iter()).collect();
        let mut exprs = vec![Vec::new(); branches.len()];
        let mut columns = Vec::new();
        for Output { name, .. } in &branches[0].columns {
            let values = items.iter_mut().filter_map(Iterator::next).map(|item| item.value);
            let (converted, ty) = Typed::unify(values.collect())?;
            let shared = self.fresh.like(name);
            for (branch, expr) in exprs.iter_mut().zip(converted) {
                let field = if same_fields { shared.clone() } else { self.fresh.like(name) };
                branch.push(expr.alias_with_metadata(field, Some(ty.metadata().into())));
            }
            columns.push(Output { name: name.clone(), ty });
        }
        let plans =
            branches.into_iter().zip(exprs).map(|(branch, exprs)| project(branch.plan, exprs));
        Ok((plans.collect::<Result<_>>()?, columns))
    }
}

pub fn check_width(left: &Rows, right: &Rows, op: SetOperator) -> Result<()> {
    if left.columns.len() == right.columns.len() {
        return Ok(());
    }
    Err(EngineError::syntax(format!("each {op} query must have the same number of columns")))
}
