//! Runs a plan on a cluster. A DataFusion partition is a slice, and rows pass between slices only through exchanges.
//!
//! DataFusion optimizes the logical plan and turns it into operators. One pass over those then orders the joins, and
//! adds the exchanges and sorts that each operator needs, given where its input's rows already lie.

mod aggregate;
mod estimate;
mod exchange;
mod executor;
mod explain;
mod join;
mod join_order;
mod join_tree;
mod meter;
mod movement;
mod placement;
mod planner;
mod reduction;

use std::sync::Arc;

use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::tree_node::{TreeNode, TreeNodeRecursion};
use datafusion::error::Result;
use datafusion::physical_expr::EquivalenceProperties;
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::{ExecutionPlan, Partitioning, PhysicalExpr, PlanProperties};

pub use executor::Executor;
pub use meter::Meter;

use crate::storage::ScanExec;

type Plan = Arc<dyn ExecutionPlan>;
type Expression = Arc<dyn PhysicalExpr>;

/// The properties of an operator that promises nothing about its rows.
pub fn unordered(schema: SchemaRef, streams: usize) -> Arc<PlanProperties> {
    Arc::new(PlanProperties::new(
        EquivalenceProperties::new(schema),
        Partitioning::UnknownPartitioning(streams),
        EmissionType::Incremental,
        Boundedness::Bounded,
    ))
}

fn rows_scanned(plan: &Plan) -> Result<usize> {
    let mut rows = 0;
    plan.apply(|operator| {
        rows += operator.downcast_ref::<ScanExec>().map_or(0, |scan| scan.source.rows().stored());
        Ok(TreeNodeRecursion::Continue)
    })?;
    Ok(rows)
}
