//! Generates a trial's rows. Every table shrinks by the same factor, so joins keep their proportions.

use chrono::NaiveDate;
use itertools::Itertools;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxHashSet;

use super::{Domain, Trial, TrialColumn, TrialTable};
use crate::sorting::BLOCK_ROWS;

/// A table or key keeps this many rows or values, if it has them, however far the rest shrinks.
const MIN_ROWS: f64 = 32.0;
/// A column that is no key keeps this many, so that its filters stay as selective as they are.
const MIN_VALUES: f64 = 2500.0;
/// Smaller blocks would be ruled out by chance, whatever the order of the rows.
const MIN_BLOCK_ROWS: usize = 8;
/// A row that repeats a unique key is drawn again this many times, and then left out.
const ATTEMPTS: usize = 8;

/// Each cell is an index into its domain's values.
type Row = Vec<Option<u32>>;

/// The rows of all of a trial's tables.
pub struct Rows<'t> {
    trial: &'t Trial,
    /// The share of each large table's rows that is kept.
    pub scale: f64,
    /// By domain.
    values: Vec<Vec<String>>,
    tables: Vec<Vec<Row>>,
}

impl Trial {
    /// About `total` rows in all, and the same ones on every call.
    pub fn rows(&self, total: usize, today: NaiveDate) -> Rows<'_> {
        let scale = (total as f64 / self.tables.iter().map(|table| table.rows as f64).sum::<f64>())
            .min(1.0);
        let mut random = StdRng::seed_from_u64(0);
        let values = |domain: &Domain| {
            // A key's values shrink with its table, and so do those of a column nearly as varied.
            let floor = if domain.is_key { MIN_ROWS } else { MIN_VALUES };
            let mut values = domain.values(scaled(domain.distinct, scale, floor).min(total), today);
            let sought = domain.sought.len().min(values.len());
            values[sought..].shuffle(&mut random);
            values
        };
        let mut rows = Rows {
            trial: self,
            scale,
            values: self.domains.iter().map(values).collect(),
            tables: Vec::new(),
        };
        for table in &self.tables {
            let generated = rows.generate(table, &mut random);
            rows.tables.push(generated);
        }
        rows
    }
}

fn scaled(count: u64, scale: f64, floor: f64) -> usize {
    (count as f64 * scale).max(floor.min(count as f64)).round() as usize
}

impl Rows<'_> {
    pub fn count(&self) -> usize {
        self.tables.iter().map(Vec::len).sum()
    }

    /// Blocks shrink with the data, as far as they can.
    pub fn block_rows(&self) -> usize {
        ((BLOCK_ROWS * self.scale) as usize).max(MIN_BLOCK_ROWS)
    }

    /// The rows of the trial's table at `index`, with a cell for each of Redshift's columns.
    pub fn of(&self, index: usize) -> Vec<Vec<Option<String>>> {
        let cells = |(cell, column): (&Option<u32>, &TrialColumn)| {
            let value = cell.and_then(|at| self.values[column.domain?].get(at as usize).cloned());
            std::iter::repeat_n(value, column.stored)
        };
        let columns = &self.trial.tables[index].columns;
        self.tables[index]
            .iter()
            .map(|row| row.iter().zip(columns).flat_map(cells).collect())
            .collect()
    }

    fn generate(&self, table: &TrialTable, random: &mut StdRng) -> Vec<Row> {
        let mut seen = vec![FxHashSet::default(); table.unique_keys.len()];
        let mut is_new = |row: &Row| {
            let keys = table
                .unique_keys
                .iter()
                .map(|key| key.iter().map(|&column| row[column]).collect_vec());
            let keys = keys.collect_vec();
            let is_new = seen.iter().zip(&keys).all(|(seen, key)| !seen.contains(key));
            is_new && seen.iter_mut().zip(keys).all(|(seen, key)| seen.insert(key))
        };
        let row = |number| {
            // A witness whose key is taken gives way to an ordinary row.
            let witness = |attempt| table.witnesses.get(number).filter(|_| attempt < ATTEMPTS / 2);
            (0..ATTEMPTS)
                .map(|attempt| self.draw(table, number, witness(attempt), random))
                .find(&mut is_new)
        };
        (0..scaled(table.rows, self.scale, MIN_ROWS)).filter_map(row).collect()
    }

    fn draw(
        &self,
        table: &TrialTable,
        number: usize,
        witness: Option<&Vec<(usize, u32)>>,
        random: &mut StdRng,
    ) -> Row {
        let cell = |(position, column): (usize, &TrialColumn)| {
            let domain = column.domain?;
            let (values, sought) =
                (self.values[domain].len(), self.trial.domains[domain].sought.len());
            let held = ((values as f64 * column.coverage).ceil() as usize)
                .max(sought.max(MIN_ROWS as usize))
                .min(values.max(1));
            let chance: f64 = random.random();
            let index = if table.unique_keys.iter().any(|key| key[..] == [position]) {
                number % values.max(1)
            } else if chance < column.nulls {
                return None;
            } else if chance < column.nulls + column.commonest {
                // A value that most rows hold is likely the one that queries look for.
                if sought > 0 && column.commonest > 0.5 { 0 } else { held - 1 }
            } else {
                random.random_range(0..held)
            };
            Some(index as u32)
        };
        let mut row = table.columns.iter().enumerate().map(cell).collect_vec();
        // However few rows are left, each query's filters let one through.
        for &(column, value) in witness.into_iter().flatten() {
            row[column] = Some(value);
        }
        for reference in &table.references {
            let parents = &self.tables[reference.parent];
            if let Some(parent) = parents.get(random.random_range(0..parents.len().max(1))) {
                reference
                    .columns
                    .iter()
                    .for_each(|&(own, theirs)| row[own] = parent[theirs].or(row[own]));
            }
        }
        row
    }
}
