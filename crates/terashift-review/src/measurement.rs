//! What the mechanical and the optimized design did on the engine, over scaled-down rows.

use serde::{Deserialize, Serialize};
use terashift_ir::tuning::BeforeAndAfter;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// In all tables together.
    pub rows: usize,
    /// The share of each large table's rows that was generated.
    pub scale: f64,
    /// Like `blocks_read`, summed over all the queries, each as often as it runs.
    pub bytes_moved: BeforeAndAfter,
    pub blocks_read: BeforeAndAfter,
    pub queries: Vec<QueryMeasurement>,
    /// Why nothing could be measured.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct QueryMeasurement {
    /// A view, a file and line, or a place in the inventory.
    pub source: String,
    pub runs: u64,
    pub results: Agreement,
    pub rows: usize,
    /// For one run, like `blocks_read`.
    pub bytes_moved: BeforeAndAfter,
    pub blocks_read: BeforeAndAfter,
}

/// How a query's results under the two designs compare.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agreement {
    Equal,
    Different,
    /// They differ, in a query that leaves ties or rounding to the order of its rows.
    Unrepeatable,
    /// With the engine's error.
    NotRun(String),
}

impl Measurement {
    pub fn count(&self, test: impl Fn(&Agreement) -> bool) -> usize {
        self.queries.iter().filter(|query| test(&query.results)).count()
    }

    pub fn is_clean(&self) -> bool {
        self.count(|results| *results == Agreement::Different) == 0
    }
}
