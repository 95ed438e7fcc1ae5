//! Branch and bound over one small group.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Group, is_better};

struct Search<'a> {
    group: &'a Group<'a>,
    /// The tables in the order that they are decided.
    order: Vec<usize>,
    /// By depth, the demands whose last table is decided there.
    completed: Vec<Vec<usize>>,
    /// By demand and its own tables' picks, since most of it stays the same from branch to branch.
    costs: FxHashMap<(usize, usize), f64>,
    picks: Vec<usize>,
    best: (f64, Vec<usize>),
}

/// The best picks there are. Of equal ones, `incumbent` stays.
pub(super) fn search(group: &Group, incumbent: Vec<usize>) -> Vec<usize> {
    // Deciding the busiest tables first completes demands, and so prunes, soonest.
    let demands = 0..group.demands.len();
    let busyness = demands.clone().flat_map(|demand| group.tables_of(demand)).counts();
    let order =
        group.numbers().sorted_by_key(|table| std::cmp::Reverse(busyness.get(table))).collect_vec();
    let mut completed = vec![Vec::new(); order.len()];
    for demand in demands {
        let is_own = |table: &usize| group.tables_of(demand).contains(table);
        completed[order.iter().rposition(is_own).unwrap_or_default()].push(demand);
    }
    let mut search = Search {
        group,
        order,
        completed,
        costs: FxHashMap::default(),
        picks: incumbent.clone(),
        best: (group.total(&incumbent), incumbent),
    };
    search.descend(0, 0.0);
    search.best.1
}

impl Search<'_> {
    fn descend(&mut self, depth: usize, so_far: f64) {
        let Some(&table) = self.order.get(depth) else {
            self.best = (so_far, self.picks.clone());
            return;
        };
        for (pick, choice) in self.group.choices(table).iter().enumerate() {
            self.picks[table] = pick;
            let mut cost = so_far + choice.price;
            for index in 0..self.completed[depth].len() {
                if !is_better(cost, self.best.0) {
                    break;
                }
                cost += self.cost(self.completed[depth][index]);
            }
            if is_better(cost, self.best.0) {
                self.descend(depth + 1, cost);
            }
        }
    }

    fn cost(&mut self, demand: usize) -> f64 {
        let (group, picks) = (self.group, &self.picks);
        let code = group
            .tables_of(demand)
            .fold(0, |code, table| code * group.choices(table).len() + picks[table]);
        *self.costs.entry((demand, code)).or_insert_with(|| group.cost(demand, picks))
    }
}
