//! The query log by the size of its statements, which is all that a plan of the platform needs of it.

use std::collections::BTreeMap;

use terashift_ir::tuning::LoadBand;

use crate::evidence::Evidence;
use crate::model::Source;

pub(crate) fn bands(evidence: &Evidence) -> Vec<LoadBand> {
    let mut runs = BTreeMap::<_, f64>::new();
    for (pattern, usage) in evidence.patterns.iter().filter(|(_, own)| own.logged_runs > 0.0) {
        let (mut kept, mut read) = (0_u64, 0_u64);
        pattern.block.for_each(&mut |block| {
            for scan in block.inputs.iter().filter(|own| matches!(own.source, Source::Table(_))) {
                kept = kept.saturating_add(scan.rows);
                read = read.saturating_add(scan.unfiltered_rows);
            }
        });
        let key = (pattern.write.is_some(), rounded_up(kept), rounded_up(read));
        *runs.entry(key).or_default() += usage.logged_runs;
    }
    let band = |((writes, rows_kept, rows_read), runs): (_, f64)| LoadBand {
        writes,
        rows_kept,
        rows_read,
        runs: runs as u64,
    };
    runs.into_iter().map(band).collect()
}

/// To one significant digit.
fn rounded_up(rows: u64) -> u64 {
    let step = 10_u64.pow(rows.checked_ilog10().unwrap_or(0));
    rows.div_ceil(step).saturating_mul(step)
}
