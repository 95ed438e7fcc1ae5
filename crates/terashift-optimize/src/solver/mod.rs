//! Chooses one distribution for each table, so that the whole workload moves least.
//!
//! The problem is NP-complete. Tables that share no query are solved apart; each group gets a local
//! search, and a small one then gets a branch and bound that proves or betters the result.

mod exact;
mod local;

use petgraph::unionfind::UnionFind;
use rayon::prelude::*;
use terashift_ir::ObjectId;

use crate::candidates::{Candidates, Choice};
use crate::demand::Demand;
use crate::usage::Meeting;

/// A group with no more combinations than this is solved exactly.
const MAX_EXACT_COMBINATIONS: f64 = 200_000.0;

pub(crate) struct Problem<'a> {
    /// By object id.
    pub candidates: &'a [Candidates],
    pub demands: &'a [Demand<'a>],
    pub meetings: &'a [Meeting],
}

pub(crate) struct Solution {
    /// By object id, an index into its choices.
    pub picks: Vec<usize>,
    pub is_exact: bool,
}

/// Tables with a choice, joined to one another. Within it, they are numbered from 0.
struct Group<'a> {
    problem: &'a Problem<'a>,
    /// By object id, the number of each table that has a choice, within its own group.
    numbers: &'a [Option<usize>],
    tables: Vec<ObjectId>,
    demands: Vec<&'a Demand<'a>>,
    meetings: Vec<&'a Meeting>,
}

impl Problem<'_> {
    pub fn solve(&self) -> Solution {
        self.solve_up_to(MAX_EXACT_COMBINATIONS)
    }

    fn solve_up_to(&self, exact_combinations: f64) -> Solution {
        let mut numbers = vec![None; self.candidates.len()];
        let groups = self.groups(&mut numbers);
        let solve = |group: &Group| {
            let combinations: f64 =
                group.numbers().map(|table| group.choices(table).len() as f64).product();
            let picks = local::search(group);
            let is_exact = combinations <= exact_combinations;
            (if is_exact { exact::search(group, picks) } else { picks }, is_exact)
        };
        let solved: Vec<_> = groups.par_iter().map(solve).collect();
        let mut solution = Solution { picks: vec![0; self.candidates.len()], is_exact: true };
        for (group, (picks, is_exact)) in groups.iter().zip(solved) {
            solution.is_exact &= is_exact;
            for (table, pick) in group.tables.iter().zip(picks) {
                solution.picks[table.0 as usize] = pick;
            }
        }
        solution
    }

    fn groups<'a>(&'a self, numbers: &'a mut [Option<usize>]) -> Vec<Group<'a>> {
        let has_choice = |table: &ObjectId| self.candidates[table.0 as usize].choices.len() > 1;
        let mut linked = UnionFind::new(self.candidates.len());
        for demand in self.demands {
            let free = demand.tables.iter().copied().filter(has_choice);
            free.reduce(|first, other| {
                linked.union(first.0, other.0);
                first
            });
        }
        let mut members: Vec<Vec<ObjectId>> = Vec::new();
        let mut group_of_root = vec![None; self.candidates.len()];
        for table in (0..self.candidates.len() as u32).map(ObjectId).filter(has_choice) {
            let group =
                *group_of_root[linked.find_mut(table.0) as usize].get_or_insert_with(|| {
                    members.push(Vec::new());
                    members.len() - 1
                });
            numbers[table.0 as usize] = Some(members[group].len());
            members[group].push(table);
        }
        let numbers = &*numbers;
        let group = |tables| Group {
            problem: self,
            numbers,
            tables,
            demands: Vec::new(),
            meetings: Vec::new(),
        };
        let mut groups: Vec<_> = members.into_iter().map(group).collect();
        let group_of = |table: Option<ObjectId>| group_of_root[linked.find(table?.0) as usize];
        for demand in self.demands {
            if let Some(group) = group_of(demand.tables.iter().copied().find(has_choice)) {
                groups[group].demands.push(demand);
            }
        }
        for meeting in self.meetings.iter().filter(|meeting| meeting.columns.len() > 1) {
            if let Some(group) =
                group_of(meeting.columns.iter().map(|column| column.table).find(has_choice))
            {
                groups[group].meetings.push(meeting);
            }
        }
        groups
    }
}

impl Group<'_> {
    fn numbers(&self) -> std::ops::Range<usize> {
        0..self.tables.len()
    }

    fn choices(&self, table: usize) -> &[Choice] {
        &self.problem.candidates[self.tables[table].0 as usize].choices
    }

    /// The tables of a demand that have a choice.
    fn tables_of(&self, demand: usize) -> impl Iterator<Item = usize> {
        self.demands[demand].tables.iter().filter_map(|table| self.numbers[table.0 as usize])
    }

    fn cost(&self, demand: usize, picks: &[usize]) -> f64 {
        self.demands[demand].bytes_moved(|ObjectId(table)| {
            let pick = self.numbers[table as usize].map_or(0, |number| picks[number]);
            self.problem.candidates[table as usize].choices[pick].layout
        })
    }

    fn total(&self, picks: &[usize]) -> f64 {
        let prices = self.numbers().map(|table| self.choices(table)[picks[table]].price);
        prices.chain((0..self.demands.len()).map(|demand| self.cost(demand, picks))).sum()
    }
}

/// Sums in another order differ in their last digits, and that must not pass for a gain.
fn is_better(cost: f64, than: f64) -> bool {
    cost < than * (1.0 - 1e-13)
}

#[cfg(test)]
mod tests;
