//! One join: its sides, its method and the exchanges that feed it.

use std::sync::Arc;

use datafusion::arrow::compute::SortOptions;
use datafusion::common::{JoinSide, JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::Operator;
use datafusion::physical_expr::expressions::BinaryExpr;
use datafusion::physical_expr::{LexOrdering, PhysicalSortExpr};
use datafusion::physical_plan::joins::utils::{ColumnIndex, JoinFilter, build_join_schema};
use datafusion::physical_plan::joins::{
    CrossJoinExec, HashJoinExec, HashJoinExecBuilder, NestedLoopJoinExec, PartitionMode,
    SortMergeJoinExec,
};
use itertools::Itertools;

use super::estimate::{Estimate, UNKNOWN_SELECTIVITY, guessed_selectivity, join_selectivity};
use super::exchange::Route;
use super::movement::{Choice, Movement, Side, choose};
use super::node::Node;
use super::placement::{Placement, hashed_columns};
use super::planner::{Planner, in_order};
use super::{Expression, Plan};

/// A join apart from its inputs. DataFusion hashes the left one, which Redshift calls the inner.
#[derive(Clone)]
pub struct Join {
    pub kind: JoinType,
    pub equalities: Vec<(Expression, Expression)>,
    pub filter: Option<JoinFilter>,
    pub nulls: NullEquality,
    pub outputs: Vec<ColumnIndex>,
}

impl Join {
    /// `None` also for DataFusion's own form of NOT IN, which must see both inputs whole.
    pub fn of(plan: &Plan) -> Option<Self> {
        let [left, right] = plan.children()[..] else { return None };
        let nulls = NullEquality::NullEqualsNothing;
        let mut join = Self {
            kind: JoinType::Inner,
            equalities: Vec::new(),
            filter: None,
            nulls,
            outputs: Vec::new(),
        };
        let mut projection = None;
        if let Some(hash) = plan.downcast_ref::<HashJoinExec>().filter(|hash| !hash.null_aware) {
            (join.kind, join.filter, join.nulls) =
                (hash.join_type, hash.filter.clone(), hash.null_equality);
            (join.equalities, projection) = (hash.on.clone(), hash.projection.clone());
        } else if let Some(nested) = plan.downcast_ref::<NestedLoopJoinExec>() {
            (join.kind, join.filter) = (*nested.join_type(), nested.filter().cloned());
            projection.clone_from(nested.projection());
        } else if !plan.is::<CrossJoinExec>() {
            return None;
        }
        let (_, all) = build_join_schema(&left.schema(), &right.schema(), &join.kind);
        join.outputs = projection
            .map(|kept| kept.iter().map(|&column| all[column].clone()).collect())
            .unwrap_or(all);
        Some(join)
    }

    fn swapped(self) -> Self {
        let outputs = self
            .outputs
            .into_iter()
            .map(|column| ColumnIndex { side: column.side.negate(), ..column });
        Self {
            kind: self.kind.swap(),
            equalities: self.equalities.into_iter().map(|(left, right)| (right, left)).collect(),
            filter: self.filter.as_ref().map(JoinFilter::swap),
            nulls: self.nulls,
            outputs: outputs.collect(),
        }
    }

    fn keys(&self, side: JoinSide) -> impl Iterator<Item = &Expression> {
        self.equalities
            .iter()
            .map(move |(left, right)| if side == JoinSide::Left { left } else { right })
    }

    /// The left input as [`choose`] sees it, or the right one with its columns numbered from `offset`.
    fn side<'a>(
        &self,
        side: JoinSide,
        node: &Node,
        placement: &'a Placement,
        offset: usize,
    ) -> Side<'a> {
        use JoinType::{Full, Left, LeftAnti, LeftMark, LeftSemi, Right};
        let kind = if side == JoinSide::Left { self.kind } else { self.kind.swap() };
        let keys = hashed_columns(self.keys(side), &node.plan.schema());
        Side {
            placement,
            rows: node.estimate.rows,
            bytes: node.estimate.rows * node.estimate.width(),
            keys: keys.into_iter().map(|column| Some(column? + offset)).collect(),
            tracked: matches!(kind, Left | Full | LeftSemi | LeftAnti | LeftMark),
            padded: matches!(kind, Right | Full),
        }
    }

    /// The share of `kept`'s rows that find a match in `other`.
    pub fn matched_share(&self, side: JoinSide, kept: &Estimate, other: &Estimate) -> f64 {
        let share = |(ours, theirs): (&Expression, &Expression)| {
            let (ours, theirs) = (kept.of_key(ours).distinct, other.of_key(theirs).distinct);
            theirs.min(other.rows) / ours.max(theirs)
        };
        self.keys(side).zip(self.keys(side.negate())).map(share).fold(1.0, f64::min)
    }

    fn rows(&self, left: &Estimate, right: &Estimate) -> f64 {
        let keys = self
            .equalities
            .iter()
            .map(|(ours, theirs)| (left.of_key(ours), right.of_key(theirs)))
            .collect_vec();
        let passing =
            self.filter.as_ref().map_or(1.0, |filter| guessed_selectivity(filter.expression()));
        let pairs = left.rows * right.rows * join_selectivity(&keys) * passing;
        let unmatched = |share: f64| (1.0 - share).max(UNKNOWN_SELECTIVITY);
        match self.kind {
            JoinType::Inner => pairs,
            JoinType::Left => pairs.max(left.rows),
            JoinType::Right => pairs.max(right.rows),
            JoinType::Full => pairs.max(left.rows).max(right.rows),
            JoinType::LeftSemi => left.rows * self.matched_share(JoinSide::Left, left, right),
            JoinType::RightSemi => right.rows * self.matched_share(JoinSide::Right, right, left),
            JoinType::LeftAnti => {
                left.rows * unmatched(self.matched_share(JoinSide::Left, left, right))
            }
            JoinType::RightAnti => {
                right.rows * unmatched(self.matched_share(JoinSide::Right, right, left))
            }
            JoinType::LeftMark => left.rows,
            JoinType::RightMark => right.rows,
        }
    }

    /// The method's name and its operator.
    fn operator(
        &self,
        inner: Plan,
        outer: Plan,
        merges: bool,
        mode: PartitionMode,
    ) -> Result<(&'static str, Plan)> {
        let (_, all) = build_join_schema(&inner.schema(), &outer.schema(), &self.kind);
        let kept = self
            .outputs
            .iter()
            .filter_map(|output| all.iter().position(|column| column == output))
            .collect_vec();
        let kept = Some(kept).filter(|kept| !kept.iter().copied().eq(0..all.len()));
        let (on, filter) = (self.equalities.clone(), self.filter.clone());
        if on.is_empty() {
            return Ok((
                "Nested Loop",
                Arc::new(NestedLoopJoinExec::try_new(inner, outer, filter, &self.kind, kept)?),
            ));
        }
        if !merges {
            let join = HashJoinExecBuilder::new(inner, outer, on, self.kind)
                .with_filter(filter)
                .with_projection(kept);
            return Ok((
                "Hash",
                join.with_partition_mode(mode).with_null_equality(self.nulls).build_exec()?,
            ));
        }
        let options = SortOptions { descending: false, nulls_first: false };
        let ordered = |input: Plan, side| match LexOrdering::new(
            self.keys(side).map(|key| PhysicalSortExpr::new(key.clone(), options)),
        ) {
            Some(order) => in_order(input, order),
            None => Ok(input),
        };
        let (inner, outer) = (ordered(inner, JoinSide::Left)?, ordered(outer, JoinSide::Right)?);
        let options = vec![options; on.len()];
        let join =
            SortMergeJoinExec::try_new(inner, outer, on, filter, self.kind, options, self.nulls)?;
        Ok(("Merge", Arc::new(join.with_projection(kept)?)))
    }

    /// As Redshift names it, from the outer side.
    fn operation(&self, method: &str, movement: Movement) -> String {
        let kind = match self.kind {
            JoinType::Inner if self.equalities.is_empty() => return format!("{method} {movement}"),
            JoinType::Inner => "",
            JoinType::Right | JoinType::RightMark => "Left ",
            JoinType::Left | JoinType::LeftMark => "Right ",
            JoinType::Full => "Full ",
            JoinType::LeftSemi | JoinType::RightSemi => "IN ",
            JoinType::LeftAnti | JoinType::RightAnti => "NOT IN ",
        };
        format!("{method} {kind}Join {movement}")
    }
}

impl Planner {
    pub fn join(&self, join: Join, left: Node, right: Node) -> Result<Node> {
        let offset = left.estimate.columns.len();
        let right_placement = right.placement.shifted(offset);
        let first = join.side(JoinSide::Left, &left, &left.placement, 0);
        let second = join.side(JoinSide::Right, &right, &right_placement, offset);
        let choice = choose(&first, &second, self.meter.cluster.nodes());

        let numbered = |column: &ColumnIndex| match column.side {
            JoinSide::Left => Some(column.index),
            JoinSide::Right => Some(column.index + offset),
            JoinSide::None => None,
        };
        let sources = join.outputs.iter().map(numbered).collect_vec();
        let rows = join.rows(&left.estimate, &right.estimate);
        let known = [left.estimate.columns.as_slice(), &right.estimate.columns].concat();
        let merge_keys = left
            .merge_key
            .zip(right.merge_key)
            .map(|(ours, theirs)| (Some(ours), Some(theirs + offset)));
        let merges = matches!(
            join.kind,
            JoinType::Inner | JoinType::Left | JoinType::Right | JoinType::Full
        ) && matches!((&first.keys[..], &second.keys[..]), (&[ours], &[theirs]) if merge_keys == Some((ours, theirs)));

        let (join, inner, outer) =
            if choice.swapped { (join.swapped(), right, left) } else { (join, left, right) };
        let (inner_plan, outer_plan) = self.moved(&join, &choice, &inner, &outer);
        let mode = if choice.hashed_on.is_empty() {
            PartitionMode::CollectLeft
        } else {
            PartitionMode::Partitioned
        };
        let (method, plan) = join.operator(inner_plan, outer_plan, merges, mode)?;

        let mut estimate = Estimate::unknown(rows, &plan.schema());
        for (column, source) in estimate.columns.iter_mut().zip(&sources) {
            *column = source.map_or(*column, |source| known[source]);
        }
        let operation = join.operation(method, choice.movement);
        let node = Node::new(
            plan,
            choice.placement.through(&sources),
            estimate,
            operation,
            vec![outer.step, inner.step],
        );
        let equal =
            |(inner, outer)| Arc::new(BinaryExpr::new(outer, Operator::Eq, inner)) as Expression;
        let condition = if merges { "Merge Cond" } else { "Hash Cond" };
        let filter = join.filter.iter().map(|filter| filter.expression().clone()).collect();
        Ok(node
            .with_detail(condition, join.equalities.into_iter().map(equal).collect())
            .with_detail("Join Filter", filter))
    }

    /// The inner and outer inputs, behind the exchanges that were chosen.
    fn moved(&self, join: &Join, choice: &Choice, inner: &Node, outer: &Node) -> (Plan, Plan) {
        let route = |side| match choice.hashed_on.as_slice() {
            [] => Route::OneSlice,
            pairs => {
                let keys = join.keys(side).collect_vec();
                Route::Hash(pairs.iter().map(|&pair| keys[pair].clone()).collect())
            }
        };
        let (for_inner, for_outer) = match choice.movement {
            Movement::None | Movement::AllNone => (None, None),
            Movement::BroadcastInner => (Some(Route::Broadcast), None),
            Movement::Inner | Movement::AllInner => (Some(route(JoinSide::Left)), None),
            Movement::Outer => (None, Some(route(JoinSide::Right))),
            Movement::Both => (Some(route(JoinSide::Left)), Some(route(JoinSide::Right))),
        };
        let sent = |node: &Node, route: Option<Route>| match route {
            Some(route) => self.exchange(node.plan.clone(), route),
            None => node.plan.clone(),
        };
        (sent(inner, for_inner), sent(outer, for_outer))
    }
}
