//! Finds a column with so few values that it can stand before a sort key at almost no cost.
//!
//! Within each of its values the rows are still in the key's order, so the key's filters read only
//! a block or two more for each, and the queries that filter on it alone no longer read everything.

use itertools::Itertools;

use super::{BLOCK_ROWS, is_flag};
use crate::Facts;
use crate::model::Filter;
use crate::schema::Profile;
use crate::usage::LoggedScan;

/// On each slice, each of the column's values must fill this many blocks.
const MIN_BLOCKS_A_VALUE: f64 = 20.0;
/// Of all that the log reads of the table.
const MIN_SAVING: f64 = 0.1;
/// VACUUM leaves a table alone until this much of it is unsorted.
const UNSORTED_SHARE: f64 = 0.05;

pub(super) struct Prefix {
    pub column: u32,
    /// The share that it saves of all that the log reads of the table.
    pub saving: f64,
}

/// The best column to put before `leading`, if any is worth it.
pub(super) fn prefix(table: &Profile, leading: u32, facts: &Facts) -> Option<Prefix> {
    let usage = &facts.uses[table.id];
    let blocks = table.rows / facts.cluster.slices() / BLOCK_ROWS;
    let has_few_values = |&column: &u32| {
        table.distinct(column).is_some_and(|values| values * MIN_BLOCKS_A_VALUE <= blocks)
    };
    let filtered = usage.filters.iter().map(|filter| filter.column).filter(has_few_values);
    let usable =
        |&column: &u32| column != leading && table.can_be_key(column) && !is_flag(table, column);
    let read =
        |key: &[u32], scan: &LoggedScan| scan.bytes * share_read(table, key, blocks, &scan.filters);
    let saved = |column: u32| {
        let of_scan = |scan: &LoggedScan| {
            let saved = read(&[leading], scan) - read(&[column, leading], scan);
            // Two filters of one query may well pick the same rows, as open orders are recent ones.
            let is_served = scan.filters.iter().any(|filter| filter.column == leading);
            if is_served { saved.min(0.0) } else { saved }
        };
        (column, usage.logged_scans.iter().map(of_scan).sum::<f64>())
    };
    let (column, saved) = filtered.filter(usable).map(saved).max_by(|a, b| a.1.total_cmp(&b.1))?;
    // New rows no longer sort after the old, so each vacuum rewrites the whole table.
    let vacuumed = (usage.bytes_written / UNSORTED_SHARE).min(usage.writes * table.bytes);
    let all = usage.logged_scans.iter().map(|scan| read(&[leading], scan)).sum1::<f64>()?;
    (saved - vacuumed >= MIN_SAVING * all).then_some(Prefix { column, saving: saved / all })
}

/// The share of a slice's `blocks` that zone maps cannot rule out, under a compound key.
fn share_read(table: &Profile, key: &[u32], blocks: f64, filters: &[Filter]) -> f64 {
    // `runs` counts the stretches of kept rows within which the next column is in order.
    let (mut read, mut kept, mut runs) = (1.0_f64, 1.0, 1.0);
    for &column in key {
        let mut values = table.distinct(column).unwrap_or(table.rows);
        if let Some(filter) = filters.iter().find(|filter| filter.column == column) {
            kept *= table.kept_by(filter);
            values = (values * f64::from(filter.percent_kept) / 100.0).max(1.0);
            // Each run, and each stretch that passes within it, ends in the middle of a block.
            let stretches = if filter.is_range { 1.0 } else { values };
            read = read.min(kept + runs * (stretches + 1.0) / blocks);
        }
        runs *= values;
    }
    read
}
