//! What statements and scripts give back.

use crate::catalog::{Column, Constraint, Distribution, QualifiedName, RelationKind, SortKey};
use crate::error::Result;
use crate::types::SqlType;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The command's name, such as `SELECT`, `INSERT` or `CREATE TABLE`.
    pub tag: &'static str,
    /// The rows returned or changed, for the commands that count them.
    pub row_count: Option<u64>,
    pub result: Option<ResultSet>,
    pub notices: Vec<String>,
    /// Set for a statement that ran a query, when [`Options::measure`](crate::Options::measure) is on.
    pub metrics: Option<QueryMetrics>,
}

impl Outcome {
    pub fn done(tag: &'static str) -> Self {
        Self { tag, ..Self::default() }
    }

    pub fn counted(tag: &'static str, rows: usize) -> Self {
        Self { row_count: Some(rows as u64), ..Self::done(tag) }
    }

    pub fn rows(tag: &'static str, result: ResultSet) -> Self {
        let counted = Self::counted(tag, result.rows.len());
        Self { result: Some(result), ..counted }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ResultSet {
    pub columns: Vec<ResultColumn>,
    /// Cells as psql shows them, except that booleans read `true` and `false`.
    pub rows: Vec<Vec<Option<String>>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ResultColumn {
    pub name: String,
    pub ty: SqlType,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct QueryMetrics {
    /// Bytes broadcast or redistributed from one compute node to another.
    pub bytes_moved: u64,
    /// Each column has its own blocks.
    pub blocks_read: u64,
    /// Blocks that their zone maps ruled out.
    pub blocks_skipped: u64,
    /// Of external tables.
    pub partitions_read: u64,
    /// Partitions that a filter on their keys ruled out.
    pub partitions_skipped: u64,
    /// The part, from 0 to 1, of all rows scanned or received that fell to the busiest slice.
    pub busiest_slice_share: f64,
}

/// Something that happened in a script.
#[derive(Debug)]
pub enum ScriptEvent<'a> {
    /// A statement ran. Lines count from 1.
    Statement { line: usize, sql: &'a str, result: Result<Outcome> },
    /// A meta-command such as `\echo` printed this.
    Output(&'a str),
}

/// A table or view. Keys name columns by position.
#[derive(Clone, Debug)]
pub struct TableDescription {
    pub name: QualifiedName,
    pub kind: RelationKind,
    /// Empty for a late-binding view.
    pub columns: Vec<Column>,
    pub distribution: Distribution,
    pub sort_key: SortKey,
    pub constraints: Vec<Constraint>,
    pub rows: usize,
    /// Uncompressed, and counting each node's copy of a replicated table.
    pub stored_bytes: usize,
}
