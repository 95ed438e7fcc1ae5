//! What the tables take on Redshift.

use serde_json::json;
use terashift_ir::ObjectKind;
use terashift_ir::figures::bytes;

use super::{Facts, Item, SizedTable};

/// A smaller sample says little of how a column compresses.
const FEWEST_SAMPLED_ROWS: usize = 100;
const BLOCK_BYTES: f64 = (1 << 20) as f64;
const HIDDEN_COLUMNS: usize = 3;

/// A sample of one table, encoded.
#[derive(Clone, Copy, Debug)]
pub struct Sampled {
    pub rows: usize,
    pub bytes: usize,
}

pub(super) struct Storage {
    pub bytes: f64,
    /// One copy of each table that is not cold.
    pub bytes_in_use: f64,
    pub item: Item,
    pub collect: Vec<String>,
}

impl Facts<'_> {
    /// One copy of a table on Redshift.
    pub(super) fn encoded_bytes(&self, table: &SizedTable) -> f64 {
        self.sampled_bytes(table).unwrap_or(table.teradata_bytes / self.figures.assume.compression)
    }

    fn sampled_bytes(&self, table: &SizedTable) -> Option<f64> {
        let sample =
            self.samples.get(&table.tuning.object).filter(|own| own.rows >= FEWEST_SAMPLED_ROWS)?;
        Some(table.tuning.rows? as f64 * sample.bytes as f64 / sample.rows as f64)
    }
}

pub(super) fn estimate(facts: &Facts) -> Storage {
    let (nodes, compression) =
        (facts.manifest.inputs.nodes as f64, facts.figures.assume.compression);
    let (mut total, mut copies, mut bytes_in_use) = (0.0, 0.0, 0.0);
    for table in &facts.tables {
        let encoded = facts.encoded_bytes(table);
        let is_replicated = table.model.design.dist_style == "all";
        let slices =
            if is_replicated { 1.0 } else { nodes * facts.manifest.inputs.slices_per_node as f64 };
        let filled = slices.min(table.tuning.rows.unwrap_or_default() as f64);
        let least = (table.model.columns.len() + HIDDEN_COLUMNS) as f64 * filled * BLOCK_BYTES;
        total += encoded.max(least);
        copies += if is_replicated { encoded.max(least) * (nodes - 1.0) } else { 0.0 };
        bytes_in_use += if facts.is_cold(table) { 0.0 } else { encoded };
    }
    total += copies;

    let teradata: f64 = facts.tables.iter().map(|table| table.teradata_bytes).sum();
    let (sized, sampled) = (
        facts.tables.len(),
        facts.tables.iter().filter_map(|table| facts.sampled_bytes(table)).count(),
    );
    let mut evidence = vec![
        format!("The inventory sizes {sized} of the tables, at {} in Teradata.", bytes(teradata)),
        format!(
            "Copies of DISTSTYLE ALL tables add {} on the {nodes} nodes of [cluster]; for another shape, set that and convert again.",
            bytes(copies)
        ),
    ];
    let mut assumptions =
        vec!["Each column takes at least a 1 MB block on each slice with rows.".to_owned()];
    let mut collect = Vec::new();
    if sampled > 0 {
        evidence.push(format!("Samples give the encoded size of a row for {sampled} of them."));
        assumptions.push("An encoded column is as large as its sample is under Deflate.".into());
    }
    if sampled < sized {
        assumptions.push(format!(
            "A table with no sample is {compression} times smaller than in Teradata (assume.compression)."
        ));
        collect.push(format!(
            "Samples of at least {FEWEST_SAMPLED_ROWS} rows from the largest tables, for --data."
        ));
    }
    let tables = facts.manifest.objects.iter().filter(|own| own.kind == ObjectKind::Table);
    let stored = tables.filter(|own| own.table.as_ref().is_none_or(|own| !own.is_global_temporary));
    let uncounted = stored.count().saturating_sub(sized);
    if uncounted > 0 {
        collect.push(format!("Sizes for {uncounted} of the tables, which count as empty here."));
    }
    let item = Item {
        name: "Storage".into(),
        summary: format!("{} after encoding and replication", bytes(total)),
        figures: json!({
            "bytes": total as u64,
            "replica_bytes": copies as u64,
            "teradata_bytes": teradata as u64,
            "sampled_tables": sampled,
        }),
        evidence,
        assumptions,
        ..Item::default()
    };
    Storage { bytes: total, bytes_in_use, item, collect }
}
