//! Branch and bound over one small group.

use itertools::Itertools;

use super::{Group, is_better};

struct Search<'a> {
    group: &'a Group<'a>,
    /// The tables in the order that they are decided.
    order: Vec<usize>,
    /// By depth, the demands whose last table is decided there.
    completed: Vec<Vec<usize>>,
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
            for &demand in &self.completed[depth] {
                if !is_better(cost, self.best.0) {
                    break;
                }
                cost += self.group.cost(demand, &self.picks);
            }
            if is_better(cost, self.best.0) {
                self.descend(depth + 1, cost);
            }
        }
    }
}
