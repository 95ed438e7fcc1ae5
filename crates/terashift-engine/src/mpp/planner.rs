//! Places DataFusion's operators on the cluster, from the scans up.

use std::sync::Arc;

use datafusion::error::Result;
use datafusion::physical_expr::LexOrdering;
use datafusion::physical_plan::aggregates::AggregateExec;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::execution_plan::replace_children_if_necessary;
use datafusion::physical_plan::filter::{FilterExec, FilterExecBuilder};
use datafusion::physical_plan::limit::{GlobalLimitExec, LocalLimitExec};
use datafusion::physical_plan::projection::ProjectionExec;
use datafusion::physical_plan::scalar_subquery::ScalarSubqueryExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::sorts::sort_preserving_merge::SortPreservingMergeExec;
use datafusion::physical_plan::union::UnionExec;
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowAggExec};
use datafusion::physical_plan::{ExecutionPlanProperties, WindowExpr};
use itertools::Itertools;

use super::estimate::{Estimate, guessed_selectivity, sampled_selectivity};
use super::exchange::{ExchangeExec, Route};
use super::join::Join;
use super::node::Node;
use super::placement::{Placement, hashed_columns};
use super::short_strings::with_word_tests;
use super::{Expression, Meter, Plan};
use crate::catalog::{Distribution, SortStyle};
use crate::storage::ScanExec;

/// Redshift merges only tables with less than this share unsorted.
const MERGE_UNSORTED_SHARE: f64 = 0.2;

pub struct Planner {
    pub meter: Arc<Meter>,
    /// Otherwise every table is read as one stream, and joined in the order written.
    pub distributed: bool,
}

impl Planner {
    pub fn place(&self, plan: &Plan) -> Result<Node> {
        if let Some(scan) = plan.downcast_ref::<ScanExec>() {
            Ok(self.scan(plan, scan))
        } else if let Some(projection) = plan.downcast_ref::<ProjectionExec>() {
            self.projection(plan, projection)
        } else if let Some(filter) = plan.downcast_ref::<FilterExec>() {
            self.filter(plan, filter)
        } else if let Some(join) = Join::of(plan) {
            self.joins(plan, join)
        } else if let Some(aggregate) = plan.downcast_ref::<AggregateExec>() {
            self.aggregate(plan, aggregate)
        } else if let Some(sort) = plan.downcast_ref::<SortExec>() {
            self.sort(sort)
        } else if let Some(window) = plan.downcast_ref::<BoundedWindowAggExec>() {
            self.window(plan, window.window_expr())
        } else if let Some(window) = plan.downcast_ref::<WindowAggExec>() {
            self.window(plan, window.window_expr())
        } else if let Some(limit) = plan.downcast_ref::<GlobalLimitExec>() {
            self.limit(plan, limit)
        } else if plan.is::<UnionExec>() {
            self.union(plan)
        } else if plan.is::<LocalLimitExec>()
            || plan.is::<CoalescePartitionsExec>() && plan.fetch().is_none()
        {
            // Each only prepares for the global limit above it.
            self.place(plan.children()[0])
        } else {
            self.on_leader(plan)
        }
    }

    pub fn exchange(&self, input: Plan, route: Route) -> Plan {
        ExchangeExec::plan(input, route, self.meter.clone())
    }

    pub fn gathered(&self, node: Node) -> Node {
        if !node.placement.is_sliced() {
            return node;
        }
        let plan = self.exchange(node.plan.clone(), Route::Leader);
        node.under(plan, Placement::Single, "Network").with_detail("Send to leader", Vec::new())
    }

    /// Brings together the rows that agree on `key`, unless they already are. With no key that means all.
    pub fn grouped(&self, node: Node, key: Vec<Expression>) -> Node {
        let columns = hashed_columns(&key, &node.plan.schema());
        if !node.placement.is_sliced() || key.is_empty() {
            return self.gathered(node);
        } else if node.placement.aligned_on(&columns).is_some() {
            return node;
        }
        let plan = self.exchange(node.plan.clone(), Route::Hash(key.clone()));
        node.under(plan, Placement::hashed(columns.into_iter()), "Network")
            .with_detail("Distribute", key)
    }

    fn scan(&self, plan: &Plan, scan: &ScanExec) -> Node {
        let estimate = Estimate::of_scan(scan, self.distributed);
        let operation = format!("Seq Scan on {}", scan.source.name);
        if !self.distributed {
            return Node::new(plan.clone(), Placement::Single, estimate, operation, Vec::new());
        }
        let output = |stored: usize| scan.columns.iter().position(|&column| column == Some(stored));
        let sort_key = &scan.source.table.sort_key;
        let mut merge_key = None;
        let placement = match scan.source.placement() {
            Distribution::All | Distribution::Auto => Placement::Everywhere,
            Distribution::Even => Placement::SCATTERED,
            Distribution::Key(column) => {
                let leads = sort_key.style == SortStyle::Compound
                    && sort_key.columns.first() == Some(&column);
                merge_key = output(column).filter(|_| {
                    leads && scan.source.rows().unsorted_share() < MERGE_UNSORTED_SHARE
                });
                Placement::hashed([output(column)].into_iter())
            }
        };
        let streams = if placement.is_sliced() { self.meter.cluster.slices() } else { 1 };
        self.meter.pruned(scan.source.pruning);
        let plan = Arc::new(scan.in_streams(streams, self.meter.clone()));
        Node { merge_key, ..Node::new(plan, placement, estimate, operation, Vec::new()) }
    }

    fn projection(&self, plan: &Plan, projection: &ProjectionExec) -> Result<Node> {
        let input = self.place(projection.input())?;
        let exprs = projection.expr().iter().map(|item| &item.expr);
        let sources = hashed_columns(exprs.clone(), &input.plan.schema());
        let schema = plan.schema();
        let columns = exprs
            .zip(schema.fields())
            .map(|(expr, field)| input.estimate.of_expr(expr, field))
            .collect();
        let estimate = Estimate { rows: input.estimate.rows, columns };
        let plan = rebuilt(plan, vec![input.plan.clone()])?;
        Ok(input.reshaped(plan, &sources, estimate))
    }

    fn filter(&self, plan: &Plan, filter: &FilterExec) -> Result<Node> {
        let input = self.place(filter.input())?;
        let scan = filter.input().downcast_ref::<ScanExec>().filter(|_| self.distributed);
        let sampled = scan.and_then(|scan| sampled_selectivity(scan, filter.predicate()));
        let rows = input.estimate.rows
            * sampled.unwrap_or_else(|| guessed_selectivity(filter.predicate()));
        let kept = match filter.projection() {
            Some(kept) => kept.to_vec(),
            None => (0..input.estimate.columns.len()).collect(),
        };
        let estimate = Estimate {
            rows,
            columns: kept.iter().map(|&column| input.estimate.columns[column]).collect(),
        };
        let plan = if self.distributed {
            let predicate = with_word_tests(filter.predicate(), &input.plan.schema())?;
            let filter = FilterExecBuilder::from(filter).with_input(input.plan.clone());
            Arc::new(filter.with_predicate(predicate).build()?)
        } else {
            rebuilt(plan, vec![input.plan.clone()])?
        };
        let node = input.reshaped(plan, &kept.into_iter().map(Some).collect_vec(), estimate);
        Ok(node.with_rows(rows).with_detail("Filter", vec![filter.predicate().clone()]))
    }

    /// Each slice sorts its rows, and the leader merges them.
    fn sort(&self, sort: &SortExec) -> Result<Node> {
        let input = self.place(sort.input())?;
        let key = sort.expr().iter().map(|part| part.expr.clone()).collect_vec();
        let rows =
            sort.fetch().map_or(input.estimate.rows, |fetch| input.estimate.rows.min(fetch as f64));
        let plan =
            Arc::new(sorted(input.plan.clone(), sort.expr().clone()).with_fetch(sort.fetch()));
        let placement = input.placement.clone();
        let node = input
            .under(plan.clone(), placement, "Sort")
            .with_detail("Sort Key", key.clone())
            .with_rows(rows);
        if !node.placement.is_sliced() {
            return Ok(node);
        }
        let merge = SortPreservingMergeExec::new(sort.expr().clone(), plan)
            .with_round_robin_repartition(false);
        let merge = Arc::new(merge.with_fetch(sort.fetch()));
        Ok(node.under(merge, Placement::Single, "Merge").with_detail("Merge Key", key))
    }

    fn window(&self, plan: &Plan, functions: &[Arc<dyn WindowExpr>]) -> Result<Node> {
        let partition =
            functions.iter().map(|function| function.partition_by()).min_by_key(|key| key.len());
        let partition = partition.unwrap_or_default().to_vec();
        let input = self.grouped(self.place(plan.children()[0])?, partition.clone());
        let mut estimate = Estimate::unknown(input.estimate.rows, &plan.schema());
        estimate.columns[..input.estimate.columns.len()].copy_from_slice(&input.estimate.columns);
        let plan = rebuilt(plan, vec![input.plan])?;
        let node =
            Node::new(plan, input.placement, estimate, "Window".to_owned(), vec![input.step]);
        Ok(node.with_detail("Partition", partition))
    }

    fn limit(&self, plan: &Plan, limit: &GlobalLimitExec) -> Result<Node> {
        let mut input = self.place(limit.input())?;
        let mut rows = input.estimate.rows;
        if let Some(fetch) = limit.fetch() {
            input.plan =
                Arc::new(LocalLimitExec::new(input.plan, fetch.saturating_add(limit.skip())));
            rows = rows.min(fetch as f64);
        }
        let input = self.gathered(input);
        let plan = rebuilt(plan, vec![input.plan.clone()])?;
        Ok(input.under(plan, Placement::Single, "Limit").with_rows(rows))
    }

    fn union(&self, plan: &Plan) -> Result<Node> {
        let branches: Vec<Node> =
            plan.children().into_iter().map(|branch| self.place(branch)).try_collect()?;
        let placement = branches
            .iter()
            .map(|branch| branch.placement.clone())
            .reduce(united)
            .unwrap_or(Placement::Single);
        let streams = branches
            .iter()
            .flat_map(|branch| 0..branch.plan.output_partitioning().partition_count());
        let route =
            if placement.is_sliced() { Route::Stay(streams.collect()) } else { Route::Leader };
        let mut estimate = Estimate::unknown(
            branches.iter().map(|branch| branch.estimate.rows).sum(),
            &plan.schema(),
        );
        if let Some(largest) =
            branches.iter().max_by(|a, b| a.estimate.rows.total_cmp(&b.estimate.rows))
        {
            estimate.columns.clone_from(&largest.estimate.columns);
        }
        let (plans, steps) = branches.into_iter().map(|branch| (branch.plan, branch.step)).unzip();
        let plan = self.exchange(rebuilt(plan, plans)?, route);
        Ok(Node::new(plan, placement, estimate, "Append".to_owned(), steps))
    }

    /// Any other operator gets each input as one stream, which is always right.
    pub fn on_leader(&self, plan: &Plan) -> Result<Node> {
        let inputs = plan.children().into_iter().map(|input| Ok(self.gathered(self.place(input)?)));
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let rows = inputs.iter().map(|input| input.estimate.rows).fold(1.0, f64::max);
        let (plans, steps) = inputs.into_iter().map(|input| (input.plan, input.step)).unzip();
        let mut plan = rebuilt(plan, plans)?;
        let operation = match plan.name() {
            "RecursiveQueryExec" => "Recursive Union",
            "WorkTableExec" => "WorkTable Scan",
            _ if plan.is::<ScalarSubqueryExec>() => "InitPlan",
            _ => "Result",
        };
        if plan.output_partitioning().partition_count() != 1 {
            plan = self.exchange(plan, Route::Leader);
        }
        let estimate = Estimate::unknown(rows, &plan.schema());
        Ok(Node::new(plan, Placement::Single, estimate, operation.to_owned(), steps))
    }
}

/// The placement of two branches' rows taken together.
fn united(first: Placement, second: Placement) -> Placement {
    match (&first, &second) {
        (Placement::Sliced(ours), Placement::Sliced(theirs)) if ours.len() == theirs.len() => {
            let shared = |(a, b): (&Vec<usize>, &Vec<usize>)| {
                a.iter().copied().filter(|c| b.contains(c)).collect()
            };
            Placement::keyed(ours.iter().zip(theirs).map(shared).collect())
        }
        _ if first.is_sliced() || second.is_sliced() => Placement::SCATTERED,
        _ if first == second => first,
        _ => Placement::Single,
    }
}

/// `plan` over new inputs, each sorted if `plan` needs that.
pub fn rebuilt(plan: &Plan, inputs: Vec<Plan>) -> Result<Plan> {
    let inputs = inputs.into_iter().zip(plan.required_input_ordering()).map(|(input, required)| {
        match required {
            Some(required) => in_order(input, required.into_single().into()),
            None => Ok(input),
        }
    });
    replace_children_if_necessary(plan.clone(), inputs.collect::<Result<_>>()?)
}

pub fn in_order(input: Plan, order: LexOrdering) -> Result<Plan> {
    let already = input.equivalence_properties().ordering_satisfy(order.clone())?;
    Ok(if already { input } else { Arc::new(sorted(input, order)) })
}

fn sorted(input: Plan, order: LexOrdering) -> SortExec {
    SortExec::new(order, input).with_preserve_partitioning(true)
}
