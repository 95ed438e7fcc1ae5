//! Spares an aggregate the groups that the join above it would throw away.
//!
//! A correlated subquery becomes an aggregate over a whole table, joined to the rows that ask for it. Where those rows
//! are few, a semi-join with them goes under the aggregate.

use std::sync::Arc;

use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::common::{JoinSide, JoinType};
use datafusion::error::Result;
use datafusion::physical_expr::expressions::Column;
use datafusion::physical_expr_common::physical_expr::is_volatile;
use datafusion::physical_plan::aggregates::AggregateExec;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::filter::FilterExec;
use datafusion::physical_plan::joins::HashJoinExecBuilder;
use datafusion::physical_plan::projection::ProjectionExec;

use super::join::Join;
use super::node::Node;
use super::planner::Planner;
use super::{Expression, Plan, rows_scanned};
use crate::storage::ScanExec;

/// The largest share of the groups that may find a match.
const MATCHED_SHARE: f64 = 0.1;
/// The left side runs twice, so it may scan at most this many rows for each that the aggregate does.
const SCAN_RATIO: usize = 2;

/// Pairs of a key of the left side and the column that it must equal.
type Keys = Vec<(Expression, usize)>;

impl Planner {
    /// Places the two inputs of a join.
    pub fn inputs_of(&self, plan: &Plan, join: &Join) -> Result<(Node, Node)> {
        let [asking, asked] = [0, 1].map(|side| plan.children()[side]);
        let (left, right) = (self.place(asking)?, self.place(asked)?);
        let keys = join
            .equalities
            .iter()
            .filter_map(|(ours, theirs)| Some((ours.clone(), column_of(theirs)?)));
        if self.distributed
            && matches!(
                join.kind,
                JoinType::Inner | JoinType::Left | JoinType::LeftSemi | JoinType::LeftAnti
            )
            && join.matched_share(JoinSide::Right, &right.estimate, &left.estimate) < MATCHED_SHARE
            && let Some(reduced) = reduced(asked, keys.collect(), asking, join, false)?
            && rows_scanned(asking)? <= SCAN_RATIO * rows_scanned(asked)?
            && is_repeatable(asking)?
        {
            return Ok((left, self.place(&reduced)?));
        }
        Ok((left, right))
    }
}

/// `plan` without the rows whose keys `asking` lacks. `None` unless they can be dropped below an aggregate.
fn reduced(
    plan: &Plan,
    keys: Keys,
    asking: &Plan,
    join: &Join,
    under_aggregate: bool,
) -> Result<Option<Plan>> {
    let below: Keys = keys
        .iter()
        .filter_map(|(key, column)| Some((key.clone(), source_of(plan, *column)?)))
        .collect();
    if !below.is_empty() && (!under_aggregate || plan.is::<AggregateExec>()) {
        let input = reduced(plan.children()[0], below, asking, join, plan.is::<AggregateExec>())?;
        return input
            .map(|input| replace_children_if_necessary(plan.clone(), vec![input]))
            .transpose();
    } else if !under_aggregate || plan.is::<AggregateExec>() {
        return Ok(None);
    }
    let schema = plan.schema();
    let on = keys
        .into_iter()
        .map(|(key, at)| (key, Arc::new(Column::new(schema.field(at).name(), at)) as Expression));
    let semi =
        HashJoinExecBuilder::new(asking.clone(), plan.clone(), on.collect(), JoinType::RightSemi);
    semi.with_null_equality(join.nulls).build_exec().map(Some)
}

/// The input column that an output column repeats, through the operators that a filter on it may pass.
fn source_of(plan: &Plan, column: usize) -> Option<usize> {
    if let Some(projection) = plan.downcast_ref::<ProjectionExec>() {
        column_of(&projection.expr()[column].expr)
    } else if let Some(filter) = plan.downcast_ref::<FilterExec>() {
        Some(filter.projection().as_ref().map_or(column, |kept| kept[column]))
    } else {
        let groups = plan.downcast_ref::<AggregateExec>()?.group_expr();
        column_of(&groups.expr().get(column).filter(|_| groups.is_single())?.0)
    }
}

fn column_of(expr: &Expression) -> Option<usize> {
    expr.downcast_ref::<Column>().map(Column::index)
}

/// Whether running it twice gives the same rows.
fn is_repeatable(plan: &Plan) -> Result<bool> {
    let varies = |operator: &Plan| {
        let is_plain = operator.is::<ScanExec>()
            || operator.is::<FilterExec>()
            || operator.is::<ProjectionExec>()
            || Join::of(operator).is_some();
        let mut stop_if_volatile = |expr: &Expression| {
            Ok(if is_volatile(expr) {
                TreeNodeRecursion::Stop
            } else {
                TreeNodeRecursion::Continue
            })
        };
        Ok(!is_plain
            || operator.apply_expressions(&mut stop_if_volatile)? == TreeNodeRecursion::Stop)
    };
    Ok(!plan.exists(varies)?)
}
