//! What the planner knows of a table's values.

use std::sync::{Arc, OnceLock};

use datafusion::arrow::array::{Array, ArrayRef, BooleanBufferBuilder};
use datafusion::arrow::compute::interleave;
use itertools::Itertools;

use super::{Rows, bytes_of, hash_rows};
use crate::error::Result;

const SAMPLE_ROWS: usize = 4096;
/// Redshift analyzes a table by itself once this share of its rows has changed.
const STALE_SHARE: f64 = 0.1;

/// Gathered by ANALYZE, or column by column when the planner first asks.
#[derive(Debug, Default)]
pub struct Statistics {
    columns: OnceLock<Vec<OnceLock<Option<ColumnStatistics>>>>,
}

#[derive(Clone, Debug)]
pub struct ColumnStatistics {
    pub distinct: f64,
    pub average_bytes: f64,
    /// The same rows for every column, spread evenly through the table.
    pub sample: ArrayRef,
}

impl Rows {
    /// `None` for an empty table.
    pub fn statistics(&self, column: usize) -> Option<&ColumnStatistics> {
        let width = self.segments.first()?.columns().len();
        let columns = self.statistics.columns.get_or_init(|| vec![OnceLock::new(); width]);
        columns.get(column)?.get_or_init(|| self.gather(column).ok()).as_ref()
    }

    pub fn analyze(&mut self, columns: impl Iterator<Item = usize>) {
        (self.statistics, self.changed) = (Arc::default(), 0);
        columns.for_each(|column| _ = self.statistics(column));
    }

    /// The share of the rows that changed since the statistics were gathered.
    pub fn staleness(&self) -> f64 {
        (self.changed as f64 / self.count().max(1) as f64).min(1.0)
    }

    pub(super) fn note_changes(&mut self, rows: usize) {
        self.changed += rows;
        if self.staleness() >= STALE_SHARE {
            self.analyze(std::iter::empty());
        }
    }

    fn gather(&self, column: usize) -> Result<ColumnStatistics> {
        let parts = self.segments.iter().map(|segment| &segment.columns()[column]).collect_vec();
        let rows = self.stored();
        let places = parts
            .iter()
            .enumerate()
            .flat_map(|(index, part)| (0..part.len()).map(move |row| (index, row)));
        let places = places.step_by(rows.div_ceil(SAMPLE_ROWS).max(1)).collect_vec();
        Ok(ColumnStatistics {
            distinct: count_distinct(&parts, rows)?,
            average_bytes: parts.iter().map(|part| bytes_of(part)).sum::<usize>() as f64
                / rows as f64,
            sample: interleave(&parts.iter().map(|part| part.as_ref()).collect_vec(), &places)?,
        })
    }
}

/// Linear counting: the share of a bitmap that the hashes leave unset tells how many were different.
fn count_distinct(parts: &[&ArrayRef], rows: usize) -> Result<f64> {
    let size = rows.max(1024).next_power_of_two();
    let mut seen = BooleanBufferBuilder::new(size);
    seen.append_n(size, false);
    for &part in parts {
        for hash in hash_rows(std::slice::from_ref(part), part.len())? {
            seen.set_bit(hash as usize & (size - 1), true);
        }
    }
    let unset = (size - seen.finish().count_set_bits()).max(1);
    Ok((size as f64 * (size as f64 / unset as f64).ln()).clamp(1.0, rows.max(1) as f64))
}
