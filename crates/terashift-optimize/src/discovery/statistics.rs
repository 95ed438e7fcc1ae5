//! Gathers sizes, row counts and column statistics into one record for each table.

use std::collections::BTreeMap;

use terashift_ir::Name;

use super::DumpError;
use super::sheet::{FIGURES, Field, Sheet};
use crate::{ColumnStatistics, TableStatistics};

type TableName = (Option<Name>, Name);

#[derive(Default)]
pub(super) struct Statistics {
    tables: BTreeMap<TableName, Table>,
}

#[derive(Default)]
struct Table {
    rows: Option<u64>,
    bytes: Option<u64>,
    columns: BTreeMap<Name, ColumnStatistics>,
}

impl Statistics {
    pub fn add(&mut self, sheet: &Sheet) -> Result<(), DumpError> {
        let mut sizes = BTreeMap::<TableName, BTreeMap<_, u64>>::new();
        for row in &sheet.rows {
            // A row of totals names no table.
            let Some(table) = sheet.text(row, Field::Table) else { continue };
            let name = (sheet.text(row, Field::Database).map(Name::new), Name::new(table));
            let mut figures = [None; FIGURES.len()];
            for (figure, field) in figures.iter_mut().zip(FIGURES) {
                *figure = sheet.count(row, field)?;
            }
            let [bytes, rows, distinct, nulls, top_frequency, max_bytes] = figures;
            let column = sheet.text(row, Field::Column);
            let amp = sheet.text(row, Field::Amp);
            if let Some(bytes) = bytes
                && sizes.entry(name.clone()).or_default().insert(amp, bytes).is_some()
                && amp.is_none()
                && !sheet.has(Field::Column)
            {
                let message = format!(
                    "{table} has a second size: the file holds two runs, or each AMP's rows without Vproc"
                );
                return Err(DumpError { line: row.0, message });
            }
            let table = self.tables.entry(name).or_default();
            table.rows = table.rows.max(rows);
            // Statistics on several columns, or on an expression, say nothing of one column.
            if let Some(name) = column.filter(|name| !name.contains([',', '('])) {
                let own = table.columns.entry(Name::new(name)).or_default();
                *own = ColumnStatistics {
                    name: name.to_owned(),
                    distinct: distinct.or(own.distinct),
                    nulls: nulls.or(own.nulls),
                    top_frequency: top_frequency.or(own.top_frequency),
                    max_bytes: max_bytes.or(own.max_bytes),
                    ascii_only: None,
                };
            }
        }
        for (name, amps) in sizes {
            let bytes = amps.into_values().fold(0, u64::saturating_add);
            self.tables.entry(name).or_default().bytes = Some(bytes);
        }
        Ok(())
    }

    pub fn finish(self) -> Vec<TableStatistics> {
        let describe = |((database, name), table): (TableName, Table)| TableStatistics {
            database: database.map(|name| name.to_string()),
            table: name.to_string(),
            row_count: table.rows,
            current_perm_bytes: table.bytes,
            columns: table.columns.into_values().collect(),
        };
        self.tables.into_iter().map(describe).collect()
    }
}
