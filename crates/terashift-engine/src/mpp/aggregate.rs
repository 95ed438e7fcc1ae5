//! Aggregates: in one step where each group is already on one slice, and otherwise on both sides of an exchange.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::physical_plan::aggregates::{AggregateExec, AggregateMode, PhysicalGroupBy};

use super::Plan;
use super::estimate::Estimate;
use super::node::Node;
use super::placement::{Placement, hashed_columns};
use super::planner::{Planner, rebuilt};
use super::short_strings::PackedKeys;

impl Planner {
    /// DataFusion plans each aggregate as a final step over a partial one.
    pub fn aggregate(&self, plan: &Plan, last: &AggregateExec) -> Result<Node> {
        let first = last.input().downcast_ref::<AggregateExec>();
        let Some(first) = first.filter(|first| *first.mode() == AggregateMode::Partial) else {
            return self.on_leader(plan);
        };
        let mut input = self.place(first.input())?;
        let groups = first.group_expr();
        let key = groups.input_exprs();
        let count = group_count(&input.estimate, groups);
        // With few rows to a group on each slice, a partial step would only add work.
        let reduces = count * self.meter.cluster.slices() as f64 <= input.estimate.rows;
        let is_plain = groups.is_single() && !key.is_empty();
        if is_plain && !reduces {
            input = self.grouped(input, key.clone());
        }
        let columns = hashed_columns(&key, &input.plan.schema());
        if !input.placement.is_sliced()
            || is_plain && input.placement.aligned_on(&columns).is_some()
        {
            let placement = input.placement.through(&columns);
            return step(first, AggregateMode::Single, input, placement, count);
        }
        let partial_count = input.estimate.rows.min(count * self.meter.cluster.slices() as f64);
        let partial =
            step(first, AggregateMode::Partial, input, Placement::SCATTERED, partial_count)?;
        let together = self.grouped(partial, last.group_expr().input_exprs());
        let placement = together.placement.clone();
        step(last, AggregateMode::Final, together, placement, count)
    }
}

fn group_count(input: &Estimate, groups: &PhysicalGroupBy) -> f64 {
    let combinations: f64 =
        groups.expr().iter().map(|(expr, _)| input.of_key(expr).distinct).product();
    combinations.min(input.rows).max(1.0) * groups.groups().len().max(1) as f64
}

fn step(
    like: &AggregateExec,
    mode: AggregateMode,
    input: Node,
    placement: Placement,
    rows: f64,
) -> Result<Node> {
    let groups = like.group_expr();
    let (functions, filters) = (like.aggr_expr().to_vec(), like.filter_expr().to_vec());
    let packed =
        PackedKeys::of(groups, &input.plan.schema()).filter(|_| mode == AggregateMode::Partial);
    let keys = packed.as_ref().map(|packed| packed.groups(&input.plan.schema())).transpose()?;
    let aggregate = AggregateExec::try_new(
        mode,
        keys.unwrap_or_else(|| groups.clone()),
        functions,
        filters,
        input.plan.clone(),
        like.input_schema(),
    )?;
    let mut plan = rebuilt(&(Arc::new(aggregate) as Plan), vec![input.plan])?;
    if let Some(packed) = packed {
        plan = packed.unpacked(plan)?;
    }
    let schema = plan.schema();
    let mut estimate = Estimate::unknown(rows, &schema);
    for (position, (expr, _)) in groups.expr().iter().enumerate() {
        estimate.columns[position] = input.estimate.of_expr(expr, schema.field(position));
    }
    let operation = if groups.is_true_no_grouping() { "Aggregate" } else { "HashAggregate" };
    Ok(Node::new(plan, placement, estimate, operation.to_owned(), vec![input.step]))
}
