//! Puts new rows on their slices, in sort key order.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, RecordBatch, UInt32Array, UInt64Array};
use datafusion::arrow::compute::{
    SortColumn, SortOptions, concat, interleave, lexsort_to_indices, rank,
};
use itertools::Itertools;

use super::segment::Segment;
use super::zone::comparable;
use super::{BATCH_ROWS, Design, hash_rows, slice_of};
use crate::catalog::{Distribution, SortStyle};
use crate::error::Result;

const NULLS_LAST: SortOptions = SortOptions { descending: false, nulls_first: false };

pub struct Load {
    batches: Vec<RecordBatch>,
    /// The slice of each row, counting through the batches.
    slices: Vec<u32>,
    /// The rows by slice and sort key.
    order: Vec<u32>,
}

impl Load {
    pub fn new(
        batches: Vec<RecordBatch>,
        placement: Distribution,
        first_slice: usize,
        design: Design,
    ) -> Result<Self> {
        let rows = batches.iter().map(RecordBatch::num_rows).sum();
        let count = design.options.cluster.slices();
        let whole = |column: usize| concat(&arrays(&batches, column));
        let slices: Vec<u32> = match placement {
            Distribution::Key(column) => hash_rows(&[whole(column)?], rows)?
                .into_iter()
                .map(|hash| slice_of(hash, count) as u32)
                .collect(),
            Distribution::Even => {
                (0..rows).map(|row| ((first_slice + row) % count) as u32).collect()
            }
            // The nodes' copies are all alike, so one is kept.
            Distribution::All | Distribution::Auto => vec![0; rows],
        };
        let mut order = (0..rows as u32).collect_vec();
        if rows > 1 && !design.sort_key.columns.is_empty() {
            let key = |&column: &usize| {
                Ok(comparable(whole(column)?, design.columns[column].ty.is_case_insensitive()))
            };
            let keys = design.sort_key.columns.iter().map(key).collect::<Result<_>>()?;
            order = sorted(keys, design.sort_key.style)?.values().to_vec();
        }
        order.sort_by_key(|&row| slices[row as usize]);
        Ok(Self { batches, slices, order })
    }

    pub fn into_segments(self, sorted: bool, block_rows: usize) -> Result<Vec<Segment>> {
        let slice = |row: &u32| self.slices[*row as usize] as usize;
        let whole_blocks = (BATCH_ROWS / block_rows.max(1)).max(1) * block_rows.max(1);
        let runs = match self.order.len() {
            ..=BATCH_ROWS => vec![self.order.as_slice()],
            _ => self
                .order
                .chunk_by(|a, b| slice(a) == slice(b))
                .flat_map(|run| run.chunks(whole_blocks))
                .collect(),
        };
        let starts = self
            .batches
            .iter()
            .scan(0, |next, batch| Some(std::mem::replace(next, *next + batch.num_rows())));
        let starts = starts.collect_vec();
        let locate = |&row: &u32| {
            let batch = starts.partition_point(|&start| start <= row as usize) - 1;
            (batch, row as usize - starts[batch])
        };
        let width = self.batches.first().map_or(0, RecordBatch::num_columns);
        let sources = (0..width).map(|column| arrays(&self.batches, column)).collect_vec();
        let segment = |run: &[u32]| {
            let places = run.iter().map(locate).collect_vec();
            let columns = sources.iter().map(|source| interleave(source, &places)).try_collect()?;
            Ok(Segment::new(columns, run.iter().map(slice), sorted, block_rows))
        };
        runs.into_iter().map(segment).collect()
    }
}

fn arrays(batches: &[RecordBatch], column: usize) -> Vec<&dyn Array> {
    batches.iter().map(|batch| batch.column(column).as_ref()).collect()
}

fn sorted(keys: Vec<ArrayRef>, style: SortStyle) -> Result<UInt32Array> {
    let keys = match style {
        SortStyle::Compound => keys,
        SortStyle::Interleaved => vec![z_order(&keys)?],
    };
    let columns = keys
        .into_iter()
        .map(|values| SortColumn { values, options: Some(NULLS_LAST) })
        .collect_vec();
    Ok(lexsort_to_indices(&columns, None)?)
}

/// Interleaves the bits of each key's rank, so that every column narrows a scan about equally.
fn z_order(keys: &[ArrayRef]) -> Result<ArrayRef> {
    let bits = (64 / keys.len()).min(32);
    let ranks: Vec<Vec<u32>> = keys.iter().map(|key| rank(key, Some(NULLS_LAST))).try_collect()?;
    let rows = ranks.first().map_or(0, Vec::len);
    let code = |row: usize| {
        let scaled =
            ranks.iter().map(move |ranks| (u64::from(ranks[row] - 1) << bits) / rows as u64);
        let digits =
            (0..bits).rev().flat_map(|bit| scaled.clone().map(move |rank| rank >> bit & 1));
        digits.fold(0, |code, digit| code << 1 | digit)
    };
    Ok(Arc::new(UInt64Array::from_iter_values((0..rows).map(code))))
}
