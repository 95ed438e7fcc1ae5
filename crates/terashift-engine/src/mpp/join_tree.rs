//! A tree of inner joins, flattened into its inputs and its conditions. Every input's columns are numbered in one series.

use std::sync::Arc;

use datafusion::arrow::datatypes::{FieldRef, Schema};
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{JoinSide, JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr::utils::{collect_columns, split_conjunction};
use datafusion::physical_plan::joins::utils::ColumnIndex;
use datafusion::physical_plan::projection::ProjectionExec;
use itertools::Itertools;

use super::join::Join;
use super::{Expression, Plan};

#[derive(Default)]
pub struct Flattened {
    pub inputs: Vec<Plan>,
    /// Each column, with the input that it belongs to.
    pub columns: Vec<(usize, FieldRef)>,
    pub equalities: Vec<(Expression, Expression)>,
    pub filters: Vec<Expression>,
}

impl Flattened {
    /// Takes in `plan`, and gives the numbers of its output columns.
    pub fn absorb(&mut self, plan: &Plan) -> Result<Vec<usize>> {
        if let Some(join) = inner_join(plan) {
            let inputs = plan.children();
            let (left, right) = (self.absorb(inputs[0])?, self.absorb(inputs[1])?);
            let number = |column: &ColumnIndex| if column.side == JoinSide::Left { &left } else { &right }[column.index];
            for (ours, theirs) in &join.equalities {
                let equality = (self.numbered(ours, &left)?, self.numbered(theirs, &right)?);
                self.equalities.push(equality);
            }
            if let Some(filter) = &join.filter {
                let columns = filter.column_indices().iter().map(number).collect_vec();
                let condition = self.numbered(filter.expression(), &columns)?;
                self.filters.extend(split_conjunction(&condition).into_iter().cloned());
            }
            return Ok(join.outputs.iter().map(number).collect());
        }
        if let Some((input, picked)) = picked_from_join(plan) {
            let columns = self.absorb(input)?;
            return Ok(picked.into_iter().map(|column| columns[column]).collect());
        }
        let first = self.columns.len();
        self.columns
            .extend(plan.schema().fields().iter().map(|field| (self.inputs.len(), field.clone())));
        self.inputs.push(plan.clone());
        Ok((first..self.columns.len()).collect())
    }

    /// A semi-join over the columns `numbers`, restated for the only input whose columns it tests.
    pub fn on_one_input(&self, join: &Join, numbers: &[usize]) -> Result<Option<(usize, Join)>> {
        let tested = join.equalities.iter().flat_map(|(ours, _)| collect_columns(ours));
        let Ok(input) =
            tested.map(|column| self.columns[numbers[column.index()]].0).all_equal_value()
        else {
            return Ok(None);
        };
        let first = self.columns.partition_point(|(owner, _)| *owner < input);
        let local = |column: &Column| {
            let number = numbers[column.index()];
            Column::new(self.columns[number].1.name(), number - first)
        };
        let equalities = join
            .equalities
            .iter()
            .map(|(ours, theirs)| Ok((renumbered(ours, local)?, theirs.clone())));
        let width = self.inputs[input].schema().fields().len();
        let outputs = (0..width).map(|index| ColumnIndex { index, side: JoinSide::Left }).collect();
        Ok(Some((
            input,
            Join { equalities: equalities.collect::<Result<_>>()?, outputs, ..join.clone() },
        )))
    }

    fn numbered(&self, expr: &Expression, numbers: &[usize]) -> Result<Expression> {
        renumbered(expr, |column| {
            Column::new(self.columns[numbers[column.index()]].1.name(), numbers[column.index()])
        })
    }
}

fn inner_join(plan: &Plan) -> Option<Join> {
    Join::of(plan).filter(|join| {
        join.kind == JoinType::Inner && join.nulls == NullEquality::NullEqualsNothing
    })
}

/// The input and columns of a projection that only picks from an inner join.
fn picked_from_join(plan: &Plan) -> Option<(&Plan, Vec<usize>)> {
    let projection = plan.downcast_ref::<ProjectionExec>()?;
    let picked =
        projection.expr().iter().map(|item| item.expr.downcast_ref::<Column>().map(Column::index));
    let picked = picked.collect::<Option<_>>()?;
    let input = projection.input();
    (inner_join(input).is_some() || picked_from_join(input).is_some()).then_some((input, picked))
}

pub fn renumbered(expr: &Expression, new: impl Fn(&Column) -> Column) -> Result<Expression> {
    let changed = expr.clone().transform_up(|expr| {
        Ok(match expr.downcast_ref::<Column>() {
            Some(column) => Transformed::yes(Arc::new(new(column)) as Expression),
            None => Transformed::no(expr),
        })
    });
    Ok(changed?.data)
}

/// Gives back the names that the tree's projections gave its columns.
pub fn named_like(plan: Plan, wanted: &Schema) -> Result<Plan> {
    let schema = plan.schema();
    let names =
        schema.fields().iter().zip(wanted.fields()).map(|(own, new)| (own.name(), new.name()));
    if names.clone().all(|(own, new)| own == new) {
        return Ok(plan);
    }
    let renamed = names
        .enumerate()
        .map(|(at, (own, new))| (Arc::new(Column::new(own, at)) as Expression, new.clone()));
    Ok(Arc::new(ProjectionExec::try_new(renamed, plan)?))
}
