//! What the optimizer found, as the manifest keeps it. Every figure here is an estimate for one run
//! of the whole workload. Objects are named by their index in the catalog and the manifest.

use serde::{Deserialize, Serialize};

use crate::Text;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    /// Between nodes, by joins, groupings and windows.
    pub bytes_moved: BeforeAndAfter,
    /// Of the tables whose size is known, counting each node's copy of a replicated one.
    pub bytes_stored: BeforeAndAfter,
    pub logged_queries: usize,
    /// Logged queries that could not be parsed, or that name no table of the repository.
    pub unused_queries: usize,
    /// The inventory's tables and columns that the repository lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unmatched: Vec<String>,
    /// Every group of joined tables was small enough to be solved exactly.
    pub is_exact: bool,
    /// Those that the inventory, the workload or the configuration says something of.
    pub tables: Vec<TableTuning>,
    /// The join graph, with the joins that move most under the mechanical design first.
    pub joins: Vec<JoinEdge>,
    /// By kind, and the weightiest of a kind first.
    pub advice: Vec<Advice>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub load: Vec<LoadBand>,
    /// Those that the repository's jobs set, by name.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub query_groups: Vec<QueryGroup>,
}

/// The logged statements of about one size. Rows are rounded up to one significant digit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadBand {
    pub writes: bool,
    /// Of all their tables, after their filters and before them.
    pub rows_kept: u64,
    pub rows_read: u64,
    pub runs: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryGroup {
    pub name: String,
    /// Some job that sets it writes, or calls a routine.
    pub writes: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BeforeAndAfter {
    pub mechanical: u64,
    pub optimized: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TableTuning {
    pub object: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rows: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    /// How many of the log's runs read it.
    #[serde(skip_serializing_if = "is_zero")]
    pub logged_reads: u64,
    /// By the repository or in the log.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_written: bool,
    /// How many more bytes would move if this table alone kept its mechanical distribution.
    pub saving: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runner_up: Option<RunnerUp>,
    /// Each distribution that was ruled out, with the reason.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ruled_out: Vec<String>,
    /// The VARCHARs that were narrowed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub narrowed: Vec<Text>,
    /// The evidence that would make the choice surer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunnerUp {
    /// As in Redshift's DDL, such as `DISTKEY (store_id)`.
    pub distribution: String,
    /// How many more bytes it moves, with every other table as it is. Below zero, it lost on
    /// storage, writes or skew.
    pub extra_bytes: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinEdge {
    pub left: JoinEnd,
    pub right: JoinEnd,
    pub runs: u64,
    pub bytes_moved: BeforeAndAfter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JoinEnd {
    pub object: u32,
    pub column: Text,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Advice {
    pub kind: AdviceKind,
    /// The tables that it concerns.
    pub objects: Vec<u32>,
    /// Whole sentences.
    pub text: String,
    /// Redshift SQL that follows the advice. Nothing runs it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sql: Option<String>,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
pub enum AdviceKind {
    #[strum(to_string = "A better design for a frozen table")]
    BetterDesign,
    #[strum(to_string = "Materialized view")]
    MaterializedView,
    #[strum(to_string = "Product join")]
    ProductJoin,
    #[strum(to_string = "Row-at-a-time writes")]
    RowAtATime,
    #[strum(to_string = "Outside automatic tuning")]
    AutomaticTuning,
    #[strum(to_string = "Outside concurrency scaling")]
    ConcurrencyScaling,
    #[strum(to_string = "After the load")]
    AfterLoad,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}
