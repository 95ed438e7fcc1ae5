//! Local search. It changes one table at a time, and also puts all the tables of a join on that
//! join's columns at once, since a key pays only when the other side has it too.

use itertools::Itertools;
use rayon::prelude::*;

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
    /// What [`Search::attempt`] works in, kept for the next: the picks that it replaced, and each
    /// demand that it affects with its new cost.
    replaced: Vec<Change>,
    affected: Vec<(usize, f64)>,
}

pub(super) fn search(group: &Group) -> Vec<usize> {
    let mut demands = vec![Vec::new(); group.tables.len()];
    for demand in 0..group.demands.len() {
        group.tables_of(demand).for_each(|table| demands[table].push(demand));
    }
    let picks = vec![0; group.tables.len()];
    let first_cost = |demand| group.cost(demand, &picks);
    let mut search = Search {
        group,
        effort_left: BASE_EFFORT + EFFORT * demands.iter().map(Vec::len).sum::<usize>(),
        demands,
        costs: (0..group.demands.len()).into_par_iter().map(first_cost).collect(),
        is_stale: vec![true; picks.len()],
        picks,
        replaced: Vec::new(),
        affected: Vec::new(),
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
        let Search { group, picks, costs, replaced, affected, .. } = self;
        replaced.clear();
        affected.clear();
        for &(table, pick) in changes {
            replaced.push((table, std::mem::replace(&mut picks[table], pick)));
            affected.extend(self.demands[table].iter().map(|&demand| (demand, costs[demand])));
        }
        affected.sort_by_key(|&(demand, _)| demand);
        affected.dedup_by_key(|&mut (demand, _)| demand);

        let price = |&(table, pick): &Change| group.choices(table)[pick].price;
        let before = replaced.iter().map(price).chain(affected.iter().map(|own| own.1)).sum();
        let (mut after, mut estimates) = (changes.iter().map(price).sum::<f64>(), 0);
        for (demand, cost) in affected.iter_mut() {
            if !is_better(after, before) {
                break;
            }
            *cost = group.cost(*demand, picks);
            (after, estimates) = (after + *cost, estimates + 1);
        }
        self.effort_left = self.effort_left.saturating_sub(estimates + affected.len() / 16);
        if !is_better(after, before) {
            replaced.iter().for_each(|&(table, pick)| picks[table] = pick);
            return false;
        }
        for &(demand, cost) in affected.iter() {
            costs[demand] = cost;
            group.tables_of(demand).for_each(|table| self.is_stale[table] = true);
        }
        true
    }
}
