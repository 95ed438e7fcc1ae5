//! Solves the schema within the storage budget, and weighs each table's alternatives.

use itertools::Itertools;
use rayon::prelude::*;
use terashift_ir::ObjectId;

use crate::Facts;
use crate::candidates::{Candidates, Choice, is_small};
use crate::model::Layout;
use crate::pins::TablePins;
use crate::solver::{Problem, Solution};

/// Each table's distribution, with what it was chosen from.
pub(crate) struct Placement {
    /// By object id.
    pub candidates: Vec<Candidates>,
    pub solution: Solution,
}

impl Placement {
    pub fn solve(facts: &Facts, pins: &TablePins) -> Placement {
        let candidates =
            (0..facts.schema.object_count() as u32).into_par_iter().map(ObjectId).map(|id| {
                facts
                    .schema
                    .get(id)
                    .map(|table| Candidates::of(table, pins.get(&id), facts))
                    .unwrap_or_default()
            });
        let mut candidates: Vec<_> = candidates.collect();
        // Each round rules out at least one replica, and a third is seldom needed.
        loop {
            let (demands, meetings) = (facts.demands, &facts.uses.meetings);
            let solution = Problem { candidates: &candidates, demands, meetings }.solve();
            let placement = Placement { candidates, solution };
            let unaffordable = placement.over_budget(facts);
            if unaffordable.is_empty() {
                return placement;
            }
            candidates = placement.candidates;
            for ObjectId(table) in unaffordable {
                let table = &mut candidates[table as usize];
                table.choices.retain(|choice| choice.layout != Layout::Everywhere);
                table.ruled_out.push("ALL: its copies would pass the storage budget".to_owned());
            }
        }
    }

    pub fn of(&self, table: ObjectId) -> &Candidates {
        &self.candidates[table.0 as usize]
    }

    pub fn choice(&self, table: ObjectId) -> &Choice {
        &self.of(table).choices[self.solution.picks[table.0 as usize]]
    }

    /// How many more bytes would move if this table alone had `layout`.
    pub fn extra_bytes(&self, table: ObjectId, layout: Layout, facts: &Facts) -> f64 {
        if layout == self.choice(table).layout {
            return 0.0;
        }
        let extra = |&demand: &usize| {
            let moved = |own| {
                let layout = |id| if id == table { own } else { self.choice(id).layout };
                facts.demands[demand].bytes_moved(layout)
            };
            moved(layout) - moved(self.choice(table).layout)
        };
        facts.demands_by_table[table.0 as usize].iter().map(extra).sum()
    }

    /// The best of the other choices, with how many more bytes it moves.
    pub fn runner_up(&self, table: ObjectId, facts: &Facts) -> Option<(&Choice, f64)> {
        let others =
            self.of(table).choices.iter().filter(|other| !std::ptr::eq(*other, self.choice(table)));
        let weighed = others.map(|other| (other, self.extra_bytes(table, other.layout, facts)));
        weighed.min_by(|a, b| (a.1 + a.0.price).total_cmp(&(b.1 + b.0.price)))
    }

    /// The replicas beyond AWS's guidance that the budget has no room for, once those that save
    /// most for their size have theirs.
    fn over_budget(&self, facts: &Facts) -> Vec<ObjectId> {
        let sized = || facts.schema.tables().filter(|table| table.is_sized);
        let replicas = sized().filter(|table| self.choice(table.id).layout == Layout::Everywhere);
        let (settled, stretched): (Vec<_>, Vec<_>) =
            replicas.partition(|table| is_small(table) || self.of(table.id).choices.len() == 1);
        let share = f64::from(facts.settings.replica_budget_percent) / 100.0;
        let budget = share * sized().map(|table| table.bytes).sum::<f64>();
        let mut room = budget / facts.cluster.other_nodes()
            - settled.iter().map(|table| table.bytes).sum::<f64>();
        let worth = stretched.into_iter().map(|table| {
            (self.runner_up(table.id, facts).map_or(0.0, |(_, saved)| saved) / table.bytes, table)
        });
        let best_first = worth.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, table)| table);
        let mut refused = Vec::new();
        for table in best_first {
            if table.bytes <= room { room -= table.bytes } else { refused.push(table.id) }
        }
        refused
    }
}
