//! Picks values that make each statement's filters true, so that queries return rows.
//!
//! Row n of every table holds the same generated values, and so joins with row n of every other. A
//! statement's constants all go into one such row, the first in which they clash with nothing.

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use terashift_engine::syntax::{Comparison, comparisons};
use terashift_review::Manifest;

use super::job::Job;

pub(super) const ROWS: usize = 12;

#[derive(Default)]
pub(super) struct Witnesses {
    /// By column name, whatever the table.
    columns: FxHashMap<String, [Option<Comparison>; ROWS]>,
}

impl Witnesses {
    pub fn of(jobs: &[Job], manifest: &Manifest) -> Witnesses {
        let scripts = jobs.par_iter().flat_map_iter(|job| &job.scripts);
        let statements: Vec<_> =
            scripts.flat_map_iter(|(_, script)| comparisons(&without_commands(script))).collect();
        let mut witnesses = Witnesses::default();
        // CHECKs come first, so that most rows pass them.
        let tables = manifest.objects.iter().filter_map(|object| object.table.as_ref());
        let checks = tables.flat_map(|table| &table.offences).flat_map(|own| comparisons(own));
        checks.chain(statements).for_each(|statement| witnesses.place(statement));
        witnesses
    }

    /// Conditions on one column are alternatives, as in a CASE, and go into different rows.
    fn place(&mut self, mut conditions: Vec<Comparison>) {
        for _ in 0..ROWS {
            let mut columns = rustc_hash::FxHashSet::default();
            let (together, later): (Vec<_>, _) = conditions
                .into_iter()
                .partition(|condition| columns.insert(condition.column.clone()));
            let fits = |row: &usize| {
                together.iter().all(|condition| {
                    self.exact(&condition.column, *row).is_none_or(|taken| taken == condition)
                })
            };
            if let Some(row) = (0..ROWS).find(fits) {
                for condition in together {
                    let rows = self.columns.entry(condition.column.clone()).or_default();
                    rows[row] = Some(condition);
                }
            }
            conditions = later;
        }
    }

    fn exact(&self, column: &str, row: usize) -> Option<&Comparison> {
        self.columns.get(column)?[row].as_ref()
    }

    /// A row that no statement claims for this column takes the first row's value, for the sake of
    /// the views underneath; but not in a key, where it would be a duplicate.
    pub fn value(&self, column: &str, row: usize, is_key: bool) -> Option<&Comparison> {
        self.exact(column, row)
            .or_else(|| self.exact(column, 0).filter(|_| !is_key && row + 1 < ROWS))
    }
}

fn without_commands(script: &str) -> String {
    script.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('\\')).collect()
}
