//! A statement that moves data under some design, with the estimates made of it so far.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use terashift_ir::ObjectId;

use crate::Cluster;
use crate::model::{Block, Estimator, Layout};

pub(crate) struct Demand<'a> {
    pub block: &'a Block,
    pub runs: f64,
    pub tables: Vec<ObjectId>,
    /// For each table, the columns that the block joins or groups on. Any other key is as good as none.
    keys: Vec<Vec<u32>>,
    cluster: Cluster,
    /// By [`Demand::code`]. The search, and then the reasons, ask about the same few designs many times.
    estimates: Mutex<FxHashMap<u64, f64>>,
}

impl<'a> Demand<'a> {
    pub fn new(block: &'a Block, runs: f64, cluster: Cluster) -> Demand<'a> {
        let tables = block.tables();
        let mut keys = vec![Vec::new(); tables.len()];
        block.for_each_scan(|scan| {
            let own = &mut keys[tables.partition_point(|&table| table < scan.table)];
            for link in &scan.links {
                if !own.contains(&link.from) {
                    own.push(link.from);
                }
            }
        });
        Demand { block, runs, tables, keys, cluster, estimates: Mutex::default() }
    }

    /// In all of its runs.
    pub fn bytes_moved(&self, layout: impl Fn(ObjectId) -> Layout) -> f64 {
        let estimate =
            || self.runs * Estimator::new(self.cluster, &layout, |_| {}).bytes_moved(self.block);
        let Some(code) = self.code(&layout) else { return estimate() };
        let mut estimates = self.estimates.lock().unwrap_or_else(PoisonError::into_inner);
        *estimates.entry(code).or_insert_with(estimate)
    }

    /// A number for the design, as far as the block can tell designs apart; unless there are too many.
    fn code(&self, layout: impl Fn(ObjectId) -> Layout) -> Option<u64> {
        self.tables.iter().zip(&self.keys).try_fold(0_u64, |code, (&table, keys)| {
            let digit = match layout(table) {
                Layout::Scattered => 0,
                Layout::Everywhere => 1,
                Layout::Key(key) => keys.iter().position(|&own| own == key).map_or(0, |at| at + 2),
            };
            code.checked_mul(keys.len() as u64 + 2)?.checked_add(digit as u64)
        })
    }
}
