//! Turns a tree of joins into operators, in the order that was chosen for it.

use std::sync::Arc;

use datafusion::arrow::datatypes::Schema;
use datafusion::common::{JoinSide, JoinType, NullEquality};
use datafusion::error::Result;
use datafusion::logical_expr::Operator;
use datafusion::physical_expr::expressions::{BinaryExpr, Column};
use datafusion::physical_expr::utils::{collect_columns, conjunction_opt};
use datafusion::physical_plan::joins::utils::{ColumnIndex, JoinFilter};
use itertools::Itertools;

use super::join::Join;
use super::join_order::{Graph, Inputs, Order};
use super::join_tree::{Flattened, named_like, renumbered};
use super::node::Node;
use super::planner::Planner;
use super::{Expression, Plan};

impl Planner {
    pub fn joins(&self, plan: &Plan, join: Join) -> Result<Node> {
        if self.distributed
            && let Some(node) = self.reordered(plan, &join)?
        {
            return Ok(node);
        }
        let (left, right) = self.inputs_of(plan, &join)?;
        self.join(join, left, right)
    }

    /// `None` where there is no order to choose. An IN over the tree first narrows the one input that it tests.
    fn reordered(&self, plan: &Plan, join: &Join) -> Result<Option<Node>> {
        let is_in = join.kind == JoinType::LeftSemi && join.filter.is_none();
        let mut tree = Flattened::default();
        let mut outputs = tree.absorb(if is_in { plan.children()[0] } else { plan })?;
        let narrowing = if is_in { tree.on_one_input(join, &outputs)? } else { None };
        let count = tree.inputs.len() + usize::from(is_in);
        if !(3..=Inputs::BITS as usize).contains(&count) || is_in && narrowing.is_none() {
            return Ok(None);
        }
        let mut nodes: Vec<_> = tree.inputs.iter().map(|input| self.place(input)).try_collect()?;
        if let Some((input, semi)) = narrowing {
            let narrowed = self.join(semi, nodes.remove(input), self.place(plan.children()[1])?)?;
            nodes.insert(input, narrowed);
            outputs = join.outputs.iter().map(|column| outputs[column.index]).collect();
        }
        let graph = Graph::new(tree, &nodes, &outputs, self.meter.cluster.nodes());
        let best = graph.best_order(&nodes);
        let mut nodes = nodes.into_iter().map(Some).collect_vec();
        let (node, _) = graph.build(self, &best, &mut nodes, Some(outputs))?;
        Ok(Some(Node { plan: named_like(node.plan, &plan.schema())?, ..node }))
    }
}

impl Graph {
    /// The operators for `order`, and the numbers of their output columns.
    fn build(
        &self,
        planner: &Planner,
        order: &Order,
        nodes: &mut [Option<Node>],
        outputs: Option<Vec<usize>>,
    ) -> Result<(Node, Vec<usize>)> {
        let Some((left, right)) = &order.halves else {
            let input = order.inputs.trailing_zeros() as usize;
            let node = nodes[input].take().ok_or_else(|| {
                datafusion::common::internal_datafusion_err!("input joined twice")
            })?;
            return Ok((
                node,
                self.columns.iter().positions(|(owner, _)| *owner == input).collect(),
            ));
        };
        let (left_node, left_columns) = self.build(planner, left, nodes, None)?;
        let (right_node, right_columns) = self.build(planner, right, nodes, None)?;
        let locate = |number: usize| match left_columns.iter().position(|&column| column == number)
        {
            Some(index) => ColumnIndex { index, side: JoinSide::Left },
            None => ColumnIndex {
                index: right_columns.iter().take_while(|&&c| c != number).count(),
                side: JoinSide::Right,
            },
        };
        let local = |term: usize| {
            renumbered(&self.terms[term].expr, |c| Column::new(c.name(), locate(c.index()).index))
        };
        let keys = self.keys(left.inputs, right.inputs);
        let outputs = outputs.unwrap_or_else(|| self.carried(order.inputs).collect());
        let join = Join {
            kind: JoinType::Inner,
            equalities: keys
                .iter()
                .map(|&(ours, theirs)| Ok((local(ours)?, local(theirs)?)))
                .collect::<Result<_>>()?,
            filter: self
                .condition(left.inputs, right.inputs, &keys)
                .map(|c| self.join_filter(&c, locate))
                .transpose()?,
            nulls: NullEquality::NullEqualsNothing,
            outputs: outputs.iter().map(|&number| locate(number)).collect(),
        };
        Ok((planner.join(join, left_node, right_node)?.with_rows(order.rows), outputs))
    }

    /// All that this join decides other than by `keys`.
    fn condition(
        &self,
        left: Inputs,
        right: Inputs,
        keys: &[(usize, usize)],
    ) -> Option<Expression> {
        let unhashed = self
            .equalities
            .iter()
            .filter(|&&(a, b)| !keys.contains(&(a, b)) && !keys.contains(&(b, a)));
        let equalities = unhashed.map(|&(a, b)| (&self.terms[a], &self.terms[b])).map(|(a, b)| {
            (
                Arc::new(BinaryExpr::new(a.expr.clone(), Operator::Eq, b.expr.clone()))
                    as Expression,
                a.inputs | b.inputs,
            )
        });
        let conditions = equalities.chain(self.filters.iter().cloned());
        conjunction_opt(
            conditions
                .filter(|(_, inputs)| Self::falls_to(*inputs, left, right))
                .map(|(expr, _)| expr),
        )
    }

    fn join_filter(
        &self,
        condition: &Expression,
        locate: impl Fn(usize) -> ColumnIndex,
    ) -> Result<JoinFilter> {
        let numbers = collect_columns(condition).iter().map(Column::index).sorted().collect_vec();
        let schema =
            Schema::new(numbers.iter().map(|&number| self.columns[number].1.clone()).collect_vec());
        let expr = renumbered(condition, |c| {
            Column::new(c.name(), numbers.partition_point(|&number| number < c.index()))
        })?;
        Ok(JoinFilter::new(expr, numbers.into_iter().map(locate).collect(), Arc::new(schema)))
    }
}
