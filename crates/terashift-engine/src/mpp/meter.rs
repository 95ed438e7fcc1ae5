//! Counts what one query reads and moves.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::storage::Pruning;
use crate::{Cluster, QueryMetrics};

#[derive(Debug)]
pub struct Meter {
    pub cluster: Cluster,
    bytes_moved: AtomicU64,
    blocks_read: AtomicU64,
    blocks_skipped: AtomicU64,
    partitions_read: AtomicU64,
    partitions_skipped: AtomicU64,
    /// The rows that each slice scanned or received.
    rows: Vec<AtomicU64>,
}

impl Meter {
    pub fn new(cluster: Cluster) -> Self {
        let zero = || AtomicU64::new(0);
        let rows = std::iter::repeat_with(zero).take(cluster.slices()).collect();
        Self {
            cluster,
            bytes_moved: zero(),
            blocks_read: zero(),
            blocks_skipped: zero(),
            partitions_read: zero(),
            partitions_skipped: zero(),
            rows,
        }
    }

    pub fn read(&self, slice: usize, blocks: usize, rows: usize) {
        self.blocks_read.fetch_add(blocks as u64, Relaxed);
        self.rows[slice].fetch_add(rows as u64, Relaxed);
    }

    pub fn skipped(&self, blocks: usize) {
        self.blocks_skipped.fetch_add(blocks as u64, Relaxed);
    }

    pub fn pruned(&self, Pruning { read, skipped }: Pruning) {
        self.partitions_read.fetch_add(read as u64, Relaxed);
        self.partitions_skipped.fetch_add(skipped as u64, Relaxed);
    }

    /// Rows that go to another slice of the same node cross no network.
    pub fn sent(&self, from: usize, to: usize, rows: usize, bytes: usize) {
        self.rows[to].fetch_add(rows as u64, Relaxed);
        if self.cluster.node_of(from) != self.cluster.node_of(to) {
            self.bytes_moved.fetch_add(bytes as u64, Relaxed);
        }
    }

    pub fn broadcast(&self, bytes: usize) {
        self.bytes_moved.fetch_add((bytes * (self.cluster.nodes() - 1)) as u64, Relaxed);
    }

    pub fn metrics(&self) -> QueryMetrics {
        let rows = self.rows.iter().map(|rows| rows.load(Relaxed));
        QueryMetrics {
            bytes_moved: self.bytes_moved.load(Relaxed),
            blocks_read: self.blocks_read.load(Relaxed),
            blocks_skipped: self.blocks_skipped.load(Relaxed),
            partitions_read: self.partitions_read.load(Relaxed),
            partitions_skipped: self.partitions_skipped.load(Relaxed),
            busiest_slice_share: rows.clone().max().unwrap_or(0) as f64
                / rows.sum::<u64>().max(1) as f64,
        }
    }
}
