//! The evidence, added up for each table.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use terashift_ir::{ColumnOrigin, ObjectId};

use crate::evidence::{Evidence, Usage, Write};
use crate::model::{Block, Filter, Inputs, Scan, members};
use crate::schema::Schema;

/// A job runs once a batch, and what it loads is read many times: a write that only the repository
/// shows counts this much against a read that only the repository shows.
const UNLOGGED_WRITE_RUNS: f64 = 0.01;
/// However little a write changes, it writes a block.
const BLOCK_BYTES: f64 = (1 << 20) as f64;

#[derive(Default)]
pub(crate) struct Uses {
    /// By object id.
    tables: Vec<TableUse>,
    /// Columns on whose values rows meet, for a join or a grouping. The heaviest come first.
    pub meetings: Vec<Meeting>,
}

#[derive(Clone, Default)]
pub(crate) struct TableUse {
    pub reads: f64,
    pub logged_reads: f64,
    pub bytes_scanned: f64,
    /// Counting one that only the repository shows as [`UNLOGGED_WRITE_RUNS`].
    pub writes: f64,
    pub logged_writes: f64,
    pub row_writes: f64,
    pub bytes_written: f64,
    pub filters: Vec<FilterUse>,
    pub logged_scans: Vec<LoggedScan>,
    /// Indexes into [`Uses::meetings`], in order.
    pub meetings: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct FilterUse {
    pub column: u32,
    pub runs: f64,
    pub range_runs: f64,
    /// Some filter casts it to a date.
    pub is_cast: bool,
    /// What the filters would not read, were the table sorted by the column.
    pub bytes_skipped: f64,
}

#[derive(Clone)]
pub(crate) struct LoggedScan {
    /// Of all its runs, were nothing skipped.
    pub bytes: f64,
    pub filters: Vec<Filter>,
}

pub(crate) struct Meeting {
    /// In order, and each once.
    pub columns: Vec<ColumnOrigin>,
    pub join_runs: f64,
    /// Runs times the bytes of all but the largest input, or of the only one.
    pub weight: f64,
}

impl Uses {
    pub fn of(evidence: &Evidence, schema: &Schema) -> Uses {
        let mut uses =
            Uses { tables: vec![TableUse::default(); schema.object_count()], ..Uses::default() };
        let mut meetings = IndexMap::<_, (f64, f64), FxBuildHasher>::default();
        for (pattern, usage) in &evidence.patterns {
            pattern.block.for_each_scan(|scan| uses.add_scan(scan, usage, schema));
            if usage.logged_runs > 0.0 {
                for table in pattern.block.tables() {
                    uses.tables[table.0 as usize].logged_reads += usage.logged_runs;
                }
            }
            pattern.write.into_iter().for_each(|write| uses.add_write(write, usage, schema));
            pattern.block.for_each(&mut |block| {
                for class in members(block.meeting_classes()) {
                    let mut columns = block.origins(class, Inputs::MAX);
                    columns.sort_unstable();
                    columns.dedup();
                    let (join_runs, weight) = meetings.entry(columns).or_default();
                    *weight += usage.runs * bytes_at_stake(block, class);
                    if block.classes[class].inputs.count_ones() > 1 {
                        *join_runs += usage.runs;
                    }
                }
            });
        }
        let meeting = |(columns, (join_runs, weight))| Meeting { columns, join_runs, weight };
        uses.meetings = meetings.into_iter().map(meeting).collect();
        uses.meetings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        for (index, meeting) in uses.meetings.iter().enumerate() {
            for columns in meeting.columns.chunk_by(|a, b| a.table == b.table) {
                uses.tables[columns[0].table.0 as usize].meetings.push(index);
            }
        }
        uses
    }

    /// Each of the table's columns in each meeting, the heaviest first.
    pub fn meetings_of(&self, table: ObjectId) -> impl Iterator<Item = (u32, &Meeting)> {
        self[table].meetings.iter().map(|&index| &self.meetings[index]).flat_map(move |meeting| {
            let own = meeting.columns.iter().filter(move |column| column.table == table);
            own.map(move |column| (column.position, meeting))
        })
    }

    fn add_scan(&mut self, scan: &Scan, usage: &Usage, schema: &Schema) {
        let table = &mut self.tables[scan.table.0 as usize];
        let of_runs = |runs: f64| runs * schema[scan.table].rows * f64::from(scan.width);
        let (runs, bytes) = (usage.runs, of_runs(usage.runs));
        if usage.logged_runs > 0.0 {
            let (bytes, filters) = (of_runs(usage.logged_runs), scan.filters.clone());
            table.logged_scans.push(LoggedScan { bytes, filters });
        }
        table.reads += runs;
        table.bytes_scanned += bytes;
        for filter in &scan.filters {
            let at = table.filters.iter().position(|seen| seen.column == filter.column);
            let at = at.unwrap_or_else(|| {
                table.filters.push(FilterUse { column: filter.column, ..FilterUse::default() });
                table.filters.len() - 1
            });
            let seen = &mut table.filters[at];
            seen.runs += runs;
            seen.range_runs += if filter.is_range { runs } else { 0.0 };
            seen.bytes_skipped += bytes * (1.0 - schema[scan.table].kept_by(filter));
            seen.is_cast |= filter.is_cast;
        }
    }

    fn add_write(&mut self, write: Write, usage: &Usage, schema: &Schema) {
        let (table, profile) = (&mut self.tables[write.table.0 as usize], &schema[write.table]);
        let bytes =
            (write.rows as f64 / profile.rows * profile.bytes).max(BLOCK_BYTES.min(profile.bytes));
        let runs = usage.logged_runs + (usage.runs - usage.logged_runs) * UNLOGGED_WRITE_RUNS;
        table.bytes_written += runs * bytes;
        table.writes += runs;
        table.logged_writes += usage.logged_runs;
        table.row_writes += if write.rows <= 1 && profile.rows > 1.0 { usage.runs } else { 0.0 };
    }
}

impl std::ops::Index<ObjectId> for Uses {
    type Output = TableUse;

    fn index(&self, id: ObjectId) -> &TableUse {
        &self.tables[id.0 as usize]
    }
}

impl Meeting {
    pub fn others(&self, table: ObjectId) -> impl Iterator<Item = ColumnOrigin> {
        self.columns.iter().copied().filter(move |column| column.table != table)
    }
}

fn bytes_at_stake(block: &Block, class: usize) -> f64 {
    let class = block.classes[class];
    let inputs = members(class.inputs.into()).map(|at| &block.inputs[at]);
    let bytes = inputs.map(|input| input.rows as f64 * f64::from(input.width + class.width));
    let (sum, largest) =
        bytes.fold((0.0, 0.0_f64), |(sum, largest), each| (sum + each, largest.max(each)));
    match class.inputs.count_ones() {
        1 => largest.min(class.distinct as f64 * f64::from(class.width)),
        _ => sum - largest,
    }
}
