//! A table's rows: Arrow batches cut into blocks, each block on one slice.
//!
//! Stored rows never change. A write makes a new [`Rows`] that shares every untouched segment with the old one, which
//! is all that snapshots, rollback and forks need.

mod external;
mod hash;
mod load;
mod scan;
mod segment;
mod statistics;
mod zone;

use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, BooleanBufferBuilder, RecordBatch};
use datafusion::arrow::compute::interleave;
use itertools::Itertools;

pub use external::{External, ExternalTable, Pruning};
pub use hash::{hash_rows, slice_of};
pub use scan::{ROW_ID, ScanExec, StoredTable};
pub use segment::bytes_of;

use self::load::Load;
use self::segment::Segment;
use self::statistics::Statistics;
use crate::catalog::{Column, Distribution, SortKey};
use crate::error::Result;
use crate::{Cluster, Options};

/// The most rows in a batch, and so in a segment unless one block holds more.
pub const BATCH_ROWS: usize = 8192;
/// How many blocks' worth of rows a table of style AUTO holds before it changes from ALL to EVEN.
const AUTO_ALL_BLOCKS: usize = 32;

/// Whether the function of this name makes a string's comparison key, and if so whether that ignores case.
pub fn is_comparison_key(function: &str) -> Option<bool> {
    match function {
        "key" => Some(false),
        "caseless_key" => Some(true),
        _ => None,
    }
}

/// What decides where a row goes.
#[derive(Clone, Copy)]
pub struct Design<'a> {
    pub distribution: Distribution,
    pub sort_key: &'a SortKey,
    pub columns: &'a [Column],
    pub options: &'a Options,
}

#[derive(Clone, Debug, Default)]
pub struct Rows {
    segments: Vec<Segment>,
    /// The style that the rows are placed by. AUTO means that none has been stored yet.
    placement: Distribution,
    /// Where EVEN puts the next row.
    next_slice: usize,
    statistics: Arc<Statistics>,
    /// Rows added or deleted since the statistics were gathered.
    changed: usize,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.segments.iter().map(Segment::live_rows).sum()
    }

    /// Counts deleted rows too, until VACUUM.
    pub fn stored(&self) -> usize {
        self.segments.iter().map(Segment::rows).sum()
    }

    /// The share of stored rows that lie outside the sorted region.
    pub fn unsorted_share(&self) -> f64 {
        let unsorted: usize =
            self.segments.iter().filter(|segment| !segment.sorted).map(Segment::rows).sum();
        unsorted as f64 / self.stored().max(1) as f64
    }

    /// The style in force, which is never AUTO.
    pub fn placement(&self, declared: Distribution) -> Distribution {
        match (declared, self.placement) {
            (Distribution::Auto, Distribution::Even) => Distribution::Even,
            (Distribution::Auto, _) => Distribution::All,
            _ => declared,
        }
    }

    /// The size of one copy.
    pub fn bytes(&self) -> usize {
        self.segments.iter().flat_map(Segment::columns).map(|column| bytes_of(column)).sum()
    }

    /// Stored rows and blocks of one column, by slice.
    pub fn by_slice(&self, cluster: Cluster) -> Vec<(usize, usize)> {
        let mut totals = vec![(0, 0); cluster.slices()];
        for block in self.segments.iter().flat_map(Segment::blocks) {
            totals[block.slice].0 += block.rows.len();
            totals[block.slice].1 += 1;
        }
        totals
    }

    /// The rows that are not deleted, in storage order.
    pub fn batches(&self) -> Result<Vec<RecordBatch>> {
        self.segments.iter().map(Segment::live).collect()
    }

    /// Sorts the new rows among themselves. They join the sorted region only if the table was empty.
    pub fn append(&mut self, mut batches: Vec<RecordBatch>, design: Design) -> Result<()> {
        batches.retain(|batch| batch.num_rows() > 0);
        let added: usize = batches.iter().map(RecordBatch::num_rows).sum();
        if added == 0 {
            return Ok(());
        }
        self.placement = self.placement(design.distribution);
        let outgrown =
            self.count() + added > design.options.block_rows.saturating_mul(AUTO_ALL_BLOCKS);
        if design.distribution == Distribution::Auto
            && self.placement == Distribution::All
            && outgrown
        {
            batches.splice(0..0, self.batches()?);
            (self.placement, self.segments) = (Distribution::Even, Vec::new());
        }
        let load = Load::new(batches, self.placement, self.next_slice, design)?;
        self.segments
            .extend(load.into_segments(self.segments.is_empty(), design.options.block_rows)?);
        self.next_slice = (self.next_slice + added) % design.options.cluster.slices();
        self.merge_tail(design.options.block_rows)?;
        self.note_changes(added);
        design.options.check_memory("table", self.bytes())
    }

    /// Marks rows as deleted, by the ids that a scan of these same rows gave.
    pub fn delete(&mut self, ids: &[i64]) {
        let places = ids.iter().map(|&id| scan::place_of(id)).into_group_map();
        for (index, rows) in places {
            let segment = &mut self.segments[index];
            let mut visible = BooleanBufferBuilder::new(segment.rows());
            visible.append_buffer(&segment.visibility());
            rows.into_iter().for_each(|row| visible.set_bit(row, false));
            segment.visible = Some(visible.finish());
        }
        self.note_changes(ids.len());
    }

    /// The values that a column has in these rows.
    pub fn values(&self, column: usize, ids: &[i64]) -> Result<ArrayRef> {
        let parts =
            self.segments.iter().map(|segment| segment.columns()[column].as_ref()).collect_vec();
        Ok(interleave(&parts, &ids.iter().map(|&id| scan::place_of(id)).collect_vec())?)
    }

    /// Places and sorts every row afresh, and frees the space of deleted ones.
    pub fn rewrite(&mut self, design: Design) -> Result<()> {
        let batches = self.batches()?;
        *self = Self::default();
        self.append(batches, design)
    }

    /// Frees the space of deleted rows, and leaves the others in their order.
    pub fn reclaim(&mut self, block_rows: usize) -> Result<()> {
        let kept = self.segments.iter().filter(|segment| segment.live_rows() > 0);
        self.segments = kept.map(|segment| segment.compacted(block_rows)).try_collect()?;
        Ok(())
    }

    /// Adds or drops columns in every segment; `change` also gets the number of rows.
    pub fn change_columns(
        &mut self,
        change: impl Fn(&mut Vec<ArrayRef>, usize) -> Result<()>,
    ) -> Result<()> {
        for segment in &mut self.segments {
            let mut columns = segment.columns().to_vec();
            change(&mut columns, segment.rows())?;
            *segment = segment.with_columns(columns);
        }
        self.statistics = Arc::default();
        Ok(())
    }

    /// Single-row inserts would leave a segment each. Joining neighbours of like size keeps their number logarithmic.
    fn merge_tail(&mut self, block_rows: usize) -> Result<()> {
        while let [.., earlier, later] = self.segments.as_slice()
            && !earlier.sorted
            && earlier.rows() <= 2 * later.rows()
            && earlier.rows() + later.rows() <= BATCH_ROWS
        {
            let merged = earlier.followed_by(later, block_rows)?;
            self.segments.truncate(self.segments.len() - 2);
            self.segments.push(merged);
        }
        Ok(())
    }
}
