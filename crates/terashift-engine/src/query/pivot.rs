//! PIVOT and UNPIVOT.

use datafusion::logical_expr::{Operator, when};
use datafusion::sql::sqlparser::ast::{
    self, ExprWithAlias, NullInclusion, PivotValueSource, TableFactor,
};

use super::binder::{Binder, foreign};
use super::block::Block;
use super::calls::argument;
use super::compare::compare;
use super::grouping::Grouping;
use super::names::{Frame, Named};
use super::rows::{Rows, filter};
use crate::error::{EngineError, Result};
use crate::functions::{self, AggregateCall};
use crate::syntax;
use crate::types::Typed;

const PIVOT_AGGREGATES: [&str; 5] = ["avg", "count", "max", "min", "sum"];

impl Binder<'_> {
    pub fn rotated(&mut self, factor: &TableFactor) -> Result<Rows> {
        let (TableFactor::Pivot { table, .. } | TableFactor::Unpivot { table, .. }) = factor else {
            return Err(foreign(factor));
        };
        if !matches!(**table, TableFactor::Table { .. } | TableFactor::Derived { .. }) {
            return Err(EngineError::not_in_redshift(
                "PIVOT and UNPIVOT apply only to a table or a subquery",
            ));
        }
        let frame = Frame { input: self.table_factor(table)?, ..Frame::default() };
        let rotate = |binder: &mut Self| match factor {
            TableFactor::Pivot {
                aggregate_functions,
                value_column,
                value_source: PivotValueSource::List(values),
                default_on_null: None,
                ..
            } => match (aggregate_functions.as_slice(), value_column.as_slice()) {
                ([aggregate], [column]) => binder.pivot(aggregate, column, values),
                _ => Err(foreign("PIVOT of several aggregates or columns")),
            },
            TableFactor::Unpivot {
                value: ast::Expr::Identifier(value),
                name,
                columns,
                null_inclusion,
                ..
            } => {
                let keeps_nulls = *null_inclusion == Some(NullInclusion::IncludeNulls);
                binder.unpivot([syntax::name(name)?, syntax::name(value)?], columns, keeps_nulls)
            }
            _ => Err(foreign(format_args!("FROM item such as {factor}"))),
        };
        Ok(self.in_frame(frame, rotate)?.0)
    }

    /// Groups by the columns that it does not mention, with one aggregate for each value.
    fn pivot(
        &mut self,
        aggregate: &ExprWithAlias,
        column: &ast::Expr,
        values: &[ExprWithAlias],
    ) -> Result<Rows> {
        let (name, operand, distinct) = self.pivot_call(&aggregate.expr)?;
        let column = self.expr(column)?;
        let mut items = self.unmentioned(&[operand.clone(), column.clone()]);
        let grouping = Grouping::by(items.iter().map(|item| item.value.clone()).collect());
        for value in values {
            let matches =
                compare(column.clone(), Operator::IsNotDistinctFrom, self.constant(&value.expr)?)?;
            let args = vec![Typed::new(when(matches, operand.expr.clone()).end()?, operand.ty)];
            let total = functions::aggregate(
                &name,
                AggregateCall { args, distinct, ..AggregateCall::default() },
            )?;
            let mut heading = heading(value)?;
            if let Some(suffix) = &aggregate.alias {
                heading = format!("{heading}_{}", syntax::name(suffix)?);
            }
            items.push(Named::new(&heading, total));
        }
        let input = self.frame().input.plan.clone();
        Block { items, grouping, ..Block::default() }.plan(input, &self.fresh)
    }

    /// The aggregate's name, its operand, and whether it is DISTINCT.
    fn pivot_call(&mut self, written: &ast::Expr) -> Result<(String, Typed, bool)> {
        if let ast::Expr::Function(ast::Function {
            name,
            args: ast::FunctionArguments::List(list),
            over: None,
            ..
        }) = written
            && let (name, [arg]) = (name.to_string(), list.args.as_slice())
            && PIVOT_AGGREGATES.contains(&name.as_str())
        {
            let operand = match arg {
                ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Wildcard) if name == "count" => {
                    Typed::integer(1)
                }
                arg => self.expr(argument(arg)?)?.resolved(),
            };
            return Ok((
                name,
                operand,
                list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct),
            ));
        }
        Err(EngineError::not_in_redshift("PIVOT takes one call of COUNT, SUM, MIN, MAX or AVG"))
    }

    /// One branch of a UNION ALL for each listed column.
    fn unpivot(
        &mut self,
        [label, value]: [&str; 2],
        listed: &[ExprWithAlias],
        keeps_nulls: bool,
    ) -> Result<Rows> {
        if !listed.iter().all(|item| {
            matches!(item.expr, ast::Expr::Identifier(_) | ast::Expr::CompoundIdentifier(_))
        }) {
            return Err(EngineError::not_in_redshift("the IN list of UNPIVOT takes only columns"));
        }
        let cells = self.exprs(listed.iter().map(|item| &item.expr))?;
        let kept = self.unmentioned(&cells);
        let input = self.frame().input.plan.clone();
        let branches = listed.iter().zip(cells).map(|(item, cell)| {
            let present = (!keeps_nulls).then(|| cell.expr.clone().is_not_null());
            let added = [
                Named::new(label, Typed::quoted(heading(item)?).resolved()),
                Named::new(value, cell),
            ];
            let items = kept.iter().cloned().chain(added).collect();
            Rows::project(filter(input.clone(), present.into_iter().collect())?, items, &self.fresh)
        });
        self.union(branches.collect::<Result<_>>()?, false)
    }

    fn unmentioned(&mut self, mentions: &[Typed]) -> Vec<Named> {
        let is_mentioned = |column: &Named| {
            mentions
                .iter()
                .any(|value| super::rows::contains(&value.expr, |node| *node == column.value.expr))
        };
        let columns = self.frame().input.columns.iter();
        columns.filter(|column| !column.is_hidden() && !is_mentioned(column)).cloned().collect()
    }
}

/// What an item of an IN list is called: its alias, or else its own text.
fn heading(item: &ExprWithAlias) -> Result<String> {
    Ok(match (&item.alias, &item.expr) {
        (Some(alias), _) => syntax::name(alias)?.to_owned(),
        (_, ast::Expr::Identifier(name)) => name.value.clone(),
        (_, ast::Expr::CompoundIdentifier(parts)) => {
            parts.last().map(|name| name.value.clone()).unwrap_or_default()
        }
        (_, ast::Expr::Value(literal)) => syntax::fold_name(
            &literal.value.clone().into_string().unwrap_or_else(|| literal.to_string()),
        ),
        _ => "?column?".to_owned(),
    })
}
