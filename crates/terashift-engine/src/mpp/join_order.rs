//! Orders a tree of inner joins by estimated work and movement. Sets of inputs are bit masks.

use std::rc::Rc;

use datafusion::arrow::datatypes::{FieldRef, Schema};
use datafusion::physical_expr::utils::collect_columns;
use itertools::Itertools;

use super::Expression;
use super::estimate::{ColumnEstimate, Estimate, UNKNOWN_SELECTIVITY, join_selectivity};
use super::join_tree::Flattened;
use super::movement::{Side, choose};
use super::node::Node;
use super::placement::{Placement, hashed_column};

pub type Inputs = u64;

/// Up to this many inputs every order is tried. Beyond it the cheapest join is taken each time.
const EXHAUSTIVE_INPUTS: usize = 9;

/// One side of an equality.
pub struct Term {
    pub expr: Expression,
    pub inputs: Inputs,
    column: Option<usize>,
    estimate: ColumnEstimate,
    /// Terms that are equal to one another, if only through others, share a class.
    class: usize,
}

pub struct Graph {
    pub columns: Vec<(usize, FieldRef)>,
    bytes: Vec<f64>,
    /// The inputs that must be joined before each column is done with; all of them and more for an output.
    wanted_by: Vec<(Inputs, bool)>,
    pub terms: Vec<Term>,
    /// Pairs of terms, as written.
    pub equalities: Vec<(usize, usize)>,
    pub filters: Vec<(Expression, Inputs)>,
    nodes: usize,
}

/// A way to join some of the inputs.
pub struct Order {
    pub inputs: Inputs,
    pub rows: f64,
    bytes: f64,
    placement: Placement,
    cost: f64,
    pub halves: Option<(Rc<Order>, Rc<Order>)>,
}

fn within(part: Inputs, whole: Inputs) -> bool {
    part & !whole == 0
}

impl Graph {
    pub fn new(tree: Flattened, inputs: &[Node], outputs: &[usize], nodes: usize) -> Self {
        let schema = Schema::new(tree.columns.iter().map(|(_, field)| field.clone()).collect_vec());
        let all = Estimate {
            rows: inputs.iter().map(|input| input.estimate.rows).fold(1.0, f64::max),
            columns: inputs
                .iter()
                .flat_map(|input| input.estimate.columns.iter().copied())
                .collect(),
        };
        let inputs_of = |expr: &Expression| {
            collect_columns(expr)
                .iter()
                .fold(0, |inputs: Inputs, column| inputs | 1 << tree.columns[column.index()].0)
        };
        let mut terms: Vec<Term> = Vec::new();
        let mut equalities = Vec::new();
        for (left, right) in &tree.equalities {
            let [left, right] = [left, right].map(|expr| {
                terms.iter().position(|term| term.expr.eq(expr)).unwrap_or_else(|| {
                    let (column, estimate) = (hashed_column(expr, &schema), all.of_key(expr));
                    terms.push(Term {
                        expr: expr.clone(),
                        inputs: inputs_of(expr),
                        column,
                        estimate,
                        class: terms.len(),
                    });
                    terms.len() - 1
                })
            });
            let (kept, merged) = (terms[left].class, terms[right].class);
            terms.iter_mut().filter(|term| term.class == merged).for_each(|term| term.class = kept);
            equalities.push((left, right));
        }
        let filters =
            tree.filters.iter().map(|filter| (filter.clone(), inputs_of(filter))).collect_vec();

        let mut wanted_by =
            (0..tree.columns.len()).map(|column| (0, outputs.contains(&column))).collect_vec();
        let class_inputs = |class| {
            terms.iter().filter(|term| term.class == class).fold(0, |all, term| all | term.inputs)
        };
        let uses = terms.iter().map(|term| (&term.expr, class_inputs(term.class)));
        for (expr, inputs) in uses.chain(filters.iter().map(|(filter, inputs)| (filter, *inputs))) {
            collect_columns(expr).iter().for_each(|column| wanted_by[column.index()].0 |= inputs);
        }
        let bytes = all.columns.iter().map(|column| column.bytes).collect();
        Self { columns: tree.columns, bytes, wanted_by, terms, equalities, filters, nodes }
    }

    /// The columns of `inputs` that are still needed once those are joined.
    pub fn carried(&self, inputs: Inputs) -> impl Iterator<Item = usize> {
        (0..self.columns.len()).filter(move |&column| {
            let (wanted_by, is_output) = self.wanted_by[column];
            within(1 << self.columns[column].0, inputs) && (is_output || !within(wanted_by, inputs))
        })
    }

    /// The pairs of terms to hash on: those written across the split, and one implied for each other class.
    pub fn keys(&self, left: Inputs, right: Inputs) -> Vec<(usize, usize)> {
        let on = |term: usize, side| {
            self.terms[term].inputs != 0 && within(self.terms[term].inputs, side)
        };
        let written = self.equalities.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
        let mut keys = written.filter(|&(a, b)| on(a, left) && on(b, right)).collect_vec();
        for ours in (0..self.terms.len()).filter(|&term| on(term, left)) {
            let class = self.terms[ours].class;
            if keys.iter().all(|&(term, _)| self.terms[term].class != class) {
                let theirs = (0..self.terms.len())
                    .find(|&term| self.terms[term].class == class && on(term, right));
                keys.extend(theirs.map(|theirs| (ours, theirs)));
            }
        }
        keys
    }

    /// Whether a condition on `inputs` is first decided by this join. One on a single input waits for its first join.
    pub fn falls_to(inputs: Inputs, left: Inputs, right: Inputs) -> bool {
        let decided_in = |side: Inputs| side.count_ones() > 1 && within(inputs, side);
        within(inputs, left | right) && !decided_in(left) && !decided_in(right)
    }

    /// `None` for a cross join, unless those are allowed.
    fn joined(&self, left: &Rc<Order>, right: &Rc<Order>, allow_cross: bool) -> Option<Order> {
        let keys = self.keys(left.inputs, right.inputs);
        if keys.is_empty() && !allow_cross {
            return None;
        }
        let pairs = keys.iter().map(|&(ours, theirs)| (&self.terms[ours], &self.terms[theirs]));
        let estimates =
            pairs.clone().unique_by(|(ours, _)| ours.class).map(|(a, b)| (a.estimate, b.estimate));
        let matches = left.rows * right.rows * join_selectivity(&estimates.collect_vec());
        let filters = self
            .filters
            .iter()
            .filter(|(_, inputs)| Self::falls_to(*inputs, left.inputs, right.inputs));
        let rows = (matches * UNKNOWN_SELECTIVITY.powf((filters.count() as f64).sqrt())).max(1.0);
        let (left_keys, right_keys) =
            pairs.map(|(ours, theirs)| (ours.column, theirs.column)).unzip();
        let choice = choose(&left.side(left_keys), &right.side(right_keys), self.nodes);
        let inputs = left.inputs | right.inputs;
        Some(Order {
            inputs,
            rows,
            bytes: rows * self.carried(inputs).map(|column| self.bytes[column]).sum::<f64>(),
            placement: choice.placement,
            cost: left.cost + right.cost + choice.cost + matches,
            halves: Some((left.clone(), right.clone())),
        })
    }

    pub fn best_order(&self, nodes: &[Node]) -> Rc<Order> {
        let offsets = nodes.iter().scan(0, |next, node| {
            Some(std::mem::replace(next, *next + node.estimate.columns.len()))
        });
        let alone = nodes.iter().zip(offsets).enumerate().map(|(input, (node, offset))| {
            let rows = node.estimate.rows.max(1.0);
            let (bytes, placement) = (rows * node.estimate.width(), node.placement.shifted(offset));
            Rc::new(Order { inputs: 1 << input, rows, bytes, placement, cost: 0.0, halves: None })
        });
        let alone = alone.collect_vec();
        Some(&alone)
            .filter(|alone| alone.len() <= EXHAUSTIVE_INPUTS)
            .and_then(|alone| self.exhaustive(alone))
            .unwrap_or_else(|| self.greedy(alone))
    }

    /// `None` if the inputs cannot all be joined on equalities.
    fn exhaustive(&self, alone: &[Rc<Order>]) -> Option<Rc<Order>> {
        let mut best: Vec<Option<Rc<Order>>> = vec![None; 1 << alone.len()];
        alone.iter().for_each(|order| best[order.inputs as usize] = Some(order.clone()));
        for set in (1..best.len()).filter(|set| set.count_ones() > 1) {
            let parts = std::iter::successors(Some(set), |part| Some((part - 1) & set)).skip(1);
            let splits = parts.take_while(|&part| part > set ^ part);
            let orders = splits.filter_map(|part| {
                self.joined(best[set ^ part].as_ref()?, best[part].as_ref()?, false)
            });
            best[set] = orders.min_by(|a, b| a.cost.total_cmp(&b.cost)).map(Rc::new);
        }
        best.pop().flatten()
    }

    fn greedy(&self, mut orders: Vec<Rc<Order>>) -> Rc<Order> {
        let cheapest = |orders: &[Rc<Order>], allow_cross| {
            let pairs = orders
                .iter()
                .enumerate()
                .flat_map(|(at, a)| orders[at + 1..].iter().map(move |b| (a, b)));
            pairs
                .filter_map(|(a, b)| self.joined(a, b, allow_cross))
                .min_by(|a, b| a.cost.total_cmp(&b.cost))
        };
        while let Some(next) = cheapest(&orders, false).or_else(|| cheapest(&orders, true)) {
            orders.retain(|order| !within(order.inputs, next.inputs));
            orders.push(Rc::new(next));
        }
        orders.swap_remove(0)
    }
}

impl Order {
    fn side(&self, keys: Vec<Option<usize>>) -> Side<'_> {
        Side {
            placement: &self.placement,
            rows: self.rows,
            bytes: self.bytes,
            keys,
            tracked: false,
            padded: false,
        }
    }
}
