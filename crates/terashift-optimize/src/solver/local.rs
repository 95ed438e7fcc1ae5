//! Local search. It changes one table at a time, and also puts all the tables of a join on that
//! join's columns at once, since a key pays only when the other side has it too.

use itertools::Itertools;

use super::{Group, is_better};
use crate::model::Layout;
use crate::usage::Meeting;

/// How many estimates the search may make for each table of each demand, before its last round.
const EFFORT: usize = 12;
const BASE_EFFORT: usize = 20_000;

/// A table and a pick for it.
type Change = (usize, usize);

struct Search<'a> {
    group: &'a Group<'a>,
    /// By table.
    demands: Vec<Vec<usize>>,
    picks: Vec<usize>,
    /// By demand, under `picks`.
    costs: Vec<f64>,
    /// By table: something that it shares a demand with has changed since it was last tried.
    is_stale: Vec<bool>,
    effort_left: usize,
}

pub(super) fn search(group: &Group) -> Vec<usize> {
    let mut demands = vec![Vec::new(); group.tables.len()];
    for demand in 0..group.demands.len() {
        group.tables_of(demand).for_each(|table| demands[table].push(demand));
    }
    let picks = vec![0; group.tables.len()];
    let mut search = Search {
        group,
        effort_left: BASE_EFFORT + EFFORT * demands.iter().map(Vec::len).sum::<usize>(),
        demands,
        costs: (0..group.demands.len()).map(|demand| group.cost(demand, &picks)).collect(),
        is_stale: vec![true; picks.len()],
        picks,
    };
    search.change_each_table();
    while search.effort_left > 0 && search.align_each_join() | search.change_each_table() {}
    search.picks
}

impl Search<'_> {
    fn change_each_table(&mut self) -> bool {
        let mut improved = false;
        for table in self.group.numbers() {
            if self.is_stale[table] {
                for pick in 0..self.group.choices(table).len() {
                    improved |= pick != self.picks[table] && self.attempt(&[(table, pick)]);
                }
                self.is_stale[table] = false;
            }
        }
        improved
    }

    fn align_each_join(&mut self) -> bool {
        let mut improved = false;
        for meeting in &self.group.meetings {
            if self.effort_left == 0 {
                break;
            }
            // Replicated tables are first left as they are, and then given the key as well.
            let all = self.alignment(meeting);
            let layout = |table: usize| self.group.choices(table)[self.picks[table]].layout;
            let sliced = all
                .iter()
                .copied()
                .filter(|&(table, _)| layout(table) != Layout::Everywhere)
                .collect_vec();
            improved |= sliced.len() > 1 && self.attempt(&sliced)
                || all.len() > sliced.len().max(1) && self.attempt(&all);
        }
        improved
    }

    fn alignment(&self, meeting: &Meeting) -> Vec<Change> {
        let change = |column: &terashift_ir::ColumnOrigin| {
            let table = self.group.numbers[column.table.0 as usize]?;
            let is_key = |choice: &super::Choice| choice.layout == Layout::Key(column.position);
            Some((table, self.group.choices(table).iter().position(is_key)?))
        };
        let changes = meeting.columns.iter().filter_map(change).dedup_by(|a, b| a.0 == b.0);
        changes.filter(|&(table, pick)| self.picks[table] != pick).collect()
    }

    /// Makes the changes if together they lower the total.
    fn attempt(&mut self, changes: &[Change]) -> bool {
        let price = |&(table, pick): &Change| self.group.choices(table)[pick].price;
        let undo = changes.iter().map(|&(table, _)| (table, self.picks[table])).collect_vec();
        let affected = changes
            .iter()
            .map(|&(table, _)| &self.demands[table])
            .kmerge()
            .dedup()
            .copied()
            .collect_vec();
        let before =
            undo.iter().map(price).chain(affected.iter().map(|&demand| self.costs[demand])).sum();

        changes.iter().for_each(|&(table, pick)| self.picks[table] = pick);
        let mut after: f64 = changes.iter().map(price).sum();
        let mut costs = Vec::new();
        for &demand in &affected {
            if !is_better(after, before) {
                break;
            }
            costs.push(self.group.cost(demand, &self.picks));
            after += costs[costs.len() - 1];
        }
        self.effort_left = self.effort_left.saturating_sub(costs.len() + affected.len() / 16);
        if !is_better(after, before) {
            undo.into_iter().for_each(|(table, pick)| self.picks[table] = pick);
            return false;
        }
        for (demand, cost) in affected.into_iter().zip(costs) {
            self.costs[demand] = cost;
            self.group.tables_of(demand).for_each(|table| self.is_stale[table] = true);
        }
        true
    }
}
