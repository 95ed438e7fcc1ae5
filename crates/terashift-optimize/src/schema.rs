//! The repository's permanent tables, each with what the inventory says of it.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terashift_bind::Catalog;
use terashift_convert::{can_be_key, redshift_column_name, redshift_type, table_design};
use terashift_ir::{
    ColumnOrigin, DataType, Distribution, Lifetime, Name, ObjectId, ObjectName, PrimaryIndex,
    RedshiftType, Table, TableDesign,
};

use crate::inventory::{ColumnStatistics, Inventory, TableStatistics};
use crate::model::{Filter, Layout};

/// For a table that the inventory does not size.
pub(crate) const ASSUMED_ROWS: f64 = 1e6;
/// Nobody partitions a small table.
const ASSUMED_PARTITIONED_ROWS: f64 = 1e8;
/// Teradata's row header and reference array entry.
const ROW_OVERHEAD: f64 = 14.0;

pub(crate) struct Schema<'a> {
    pub catalog: &'a Catalog,
    /// By object id.
    profiles: Vec<Option<Profile<'a>>>,
}

pub(crate) struct Profile<'a> {
    pub id: ObjectId,
    pub name: &'a ObjectName,
    pub table: &'a Table,
    pub mechanical: TableDesign,
    pub mechanical_layout: Layout,
    /// Counted, worked out from the size, or assumed. At least 1, like `bytes`.
    pub rows: f64,
    pub bytes: f64,
    /// The inventory gives its rows or its bytes.
    pub is_sized: bool,
    /// The inventory gives its rows.
    pub is_counted: bool,
    /// What the inventory says of it, the better source first.
    entries: Vec<&'a TableStatistics>,
    /// By position. Empty if the inventory describes no column.
    statistics: Vec<Option<&'a ColumnStatistics>>,
    /// The columns that are unique on their own.
    unique: Vec<u32>,
}

type Entries<'a> = FxHashMap<Name, Vec<&'a TableStatistics>>;

impl<'a> Schema<'a> {
    pub fn new(catalog: &'a Catalog, inventory: &'a Inventory) -> Schema<'a> {
        let mut entries = Entries::default();
        for entry in inventory.all_tables() {
            entries.entry(trimmed(&entry.table)).or_default().push(entry);
        }
        let profile = |index: usize| {
            let id = ObjectId(index as u32);
            let table = catalog.relation(id)?.table()?;
            let name = &catalog.object(id).name;
            (table.lifetime == Lifetime::Permanent && table.external.is_empty())
                .then(|| Profile::new(id, name, table, entries_for(name, &entries)))
        };
        let profiles = (0..catalog.objects().len()).into_par_iter().map(profile).collect();
        Schema { catalog, profiles }
    }

    pub fn get(&self, id: ObjectId) -> Option<&Profile<'a>> {
        self.profiles[id.0 as usize].as_ref()
    }

    pub fn tables(&self) -> impl Iterator<Item = &Profile<'a>> {
        self.profiles.iter().flatten()
    }

    /// The inventory's tables, and the columns of its other tables, that the repository lacks.
    pub fn unmatched(&self, inventory: &Inventory) -> Vec<String> {
        let entries =
            self.tables().flat_map(|table| table.entries.iter().map(move |own| (own, table)));
        let tables: FxHashMap<_, _> =
            entries.map(|(&own, table)| (std::ptr::from_ref(own), table)).collect();
        let of_entry = |entry: &TableStatistics| {
            let name =
                entry.database.iter().chain([&entry.table]).map(|part| part.trim()).join(".");
            let Some(table) = tables.get(&std::ptr::from_ref(entry)) else { return vec![name] };
            let own: FxHashSet<_> = table.table.columns.iter().map(|column| &column.name).collect();
            let listed = entry.columns.iter().map(|column| trimmed(&column.name));
            listed
                .filter(|column| !own.contains(column))
                .map(|column| format!("{name}.{column}"))
                .collect()
        };
        inventory.all_tables().flat_map(of_entry).unique_by(|name| name.to_lowercase()).collect()
    }

    pub fn object_count(&self) -> usize {
        self.profiles.len()
    }

    pub fn column_name(&self, column: ColumnOrigin) -> &'a Name {
        self[column.table].column_name(column.position)
    }
}

impl<'a> std::ops::Index<ObjectId> for Schema<'a> {
    type Output = Profile<'a>;

    fn index(&self, id: ObjectId) -> &Profile<'a> {
        self.get(id).expect("evidence names only tables that have a profile")
    }
}

/// The dictionary pads names with blanks.
fn trimmed(name: &str) -> Name {
    Name::new(name.trim())
}

/// Where either side gives no database, or a placeholder, the table's name must be enough.
fn entries_for<'a>(name: &ObjectName, entries: &Entries<'a>) -> Vec<&'a TableStatistics> {
    let namesakes = entries.get(&name.name).map_or(&[][..], Vec::as_slice);
    let database = |entry: &TableStatistics| entry.database.as_deref().map(trimmed);
    let wanted = match name.database.as_ref().filter(|database| !database.templated) {
        Some(own) => Some(own.clone()),
        None => {
            let mut databases = namesakes.iter().filter_map(|entry| database(entry));
            databases.next().filter(|first| databases.all(|other| other == *first))
        }
    };
    let matches = |entry: &&TableStatistics| entry.database.is_none() || database(entry) == wanted;
    namesakes.iter().copied().filter(matches).collect()
}

impl<'a> Profile<'a> {
    fn new(
        id: ObjectId,
        name: &'a ObjectName,
        table: &'a Table,
        entries: Vec<&'a TableStatistics>,
    ) -> Profile<'a> {
        let mut profile = Profile {
            id,
            name,
            table,
            mechanical: table_design(table),
            mechanical_layout: Layout::Scattered,
            rows: ASSUMED_ROWS,
            bytes: 1.0,
            is_sized: false,
            is_counted: false,
            entries: Vec::new(),
            statistics: Vec::new(),
            unique: Vec::new(),
        };
        profile.mechanical_layout = profile.layout(&profile.mechanical.distribution);
        let alone = table.unique_keys().filter(|key| key.len() == 1);
        profile.unique = alone.filter_map(|key| profile.position(&key[0])).collect();
        let columns = entries.iter().flat_map(|entry| &entry.columns).rev();
        let columns: FxHashMap<_, _> =
            columns.map(|column| (trimmed(&column.name), column)).collect();
        if !columns.is_empty() {
            let find = |column: &terashift_ir::ColumnDefinition| columns.get(&column.name).copied();
            profile.statistics = table.columns.iter().map(find).collect();
        }

        let bytes = entries.iter().find_map(|entry| entry.current_perm_bytes).map(|n| n as f64);
        let rows = entries.iter().find_map(|entry| entry.row_count).map(|n| n as f64);
        let row_bytes = ROW_OVERHEAD + profile.positions().map(|c| profile.width(c)).sum::<f64>();
        let assumed =
            if table.partitioning.is_empty() { ASSUMED_ROWS } else { ASSUMED_PARTITIONED_ROWS };
        let counted = profile.positions().filter_map(|c| profile.statistics(c)?.distinct).max();
        let estimated = bytes.map_or(assumed, |bytes| bytes / row_bytes);
        profile.rows = rows.unwrap_or(estimated.max(counted.unwrap_or(0) as f64)).max(1.0);
        profile.bytes = bytes.unwrap_or(profile.rows * row_bytes).max(1.0);
        (profile.is_sized, profile.is_counted) = (rows.or(bytes).is_some(), rows.is_some());
        Profile { entries, ..profile }
    }

    pub fn positions(&self) -> std::ops::Range<u32> {
        0..self.table.columns.len() as u32
    }

    /// By Teradata's name for the column, or by Redshift's where they differ.
    pub fn position(&self, name: &Name) -> Option<u32> {
        let own = self.positions().find(|&column| self.column_name(column) == name);
        own.or_else(|| {
            self.positions().find(|&column| redshift_column_name(self.column_name(column)) == *name)
        })
    }

    /// AUTO is costed as EVEN, which is what it is for any table large enough to matter.
    pub fn layout(&self, distribution: &Distribution) -> Layout {
        match distribution {
            Distribution::Auto | Distribution::Even => Layout::Scattered,
            Distribution::All => Layout::Everywhere,
            Distribution::Key(name) => self.position(name).map_or(Layout::Scattered, Layout::Key),
        }
    }

    pub fn column_name(&self, column: u32) -> &'a Name {
        &self.table.columns[column as usize].name
    }

    /// A column's name as the table writes it.
    pub fn spelling(&self, name: &Name) -> Name {
        self.position(name).map_or(name, |column| self.column_name(column)).clone()
    }

    pub fn data_type(&self, column: u32) -> DataType {
        self.table.columns[column as usize].ty.data
    }

    pub fn redshift_type(&self, column: u32) -> Option<RedshiftType> {
        redshift_type(&self.table.columns[column as usize].ty)
    }

    pub fn can_be_key(&self, column: u32) -> bool {
        self.redshift_type(column).is_some_and(can_be_key)
    }

    pub fn statistics(&self, column: u32) -> Option<&'a ColumnStatistics> {
        self.statistics.get(column as usize).copied().flatten()
    }

    pub fn is_unique(&self, column: u32) -> bool {
        self.unique.contains(&column)
    }

    /// From the inventory, or from a unique key of a table whose size is known.
    pub fn distinct(&self, column: u32) -> Option<f64> {
        let counted = self.statistics(column).and_then(|statistics| statistics.distinct);
        let implied = || (self.is_sized && self.is_unique(column)).then_some(self.rows);
        counted.map(|count| (count as f64).max(1.0)).or_else(implied)
    }

    /// The share of rows that a filter keeps. A value is taken to be sought as often as rows hold it.
    pub fn kept_by(&self, filter: &Filter) -> f64 {
        let top = self.statistics(filter.column).and_then(|known| known.top_frequency);
        let top = (top.filter(|_| !filter.is_range).unwrap_or(0) as f64 / self.rows).min(1.0);
        (f64::from(filter.percent_kept) / 100.0).max(top * top)
    }

    /// The bytes that a value is expected to take in a query.
    pub fn width(&self, column: u32) -> f64 {
        let declared = typical_width(self.data_type(column));
        let longest = self.statistics(column).and_then(|statistics| statistics.max_bytes);
        longest.map_or(declared, |longest| declared.min(TEXT_OVERHEAD + longest as f64))
    }

    pub fn primary_index(&self) -> &'a [Name] {
        match &self.table.primary_index {
            PrimaryIndex::Columns(index) => &index.columns,
            PrimaryIndex::Unspecified => self.table.unique_keys().next().unwrap_or_default(),
            PrimaryIndex::None => &[],
        }
    }
}

pub(crate) const TEXT_OVERHEAD: f64 = 4.0;

/// Text is taken to fill the first 16 characters of a VARCHAR, and half of the rest up to a point.
pub(crate) fn typical_width(ty: DataType) -> f64 {
    match ty {
        DataType::ByteInt | DataType::SmallInt => 2.0,
        DataType::Integer | DataType::Date => 4.0,
        DataType::Decimal { precision: 19.., .. } | DataType::Number { .. } => 16.0,
        DataType::Char(length) | DataType::Byte(length) => TEXT_OVERHEAD + f64::from(length),
        DataType::VarChar(length) | DataType::VarByte(length) => {
            TEXT_OVERHEAD + f64::from(length.min(8 + length.min(512) / 2))
        }
        DataType::Clob(_) | DataType::Blob(_) | DataType::Json(_) | DataType::Xml => 1024.0,
        _ => 8.0,
    }
}
