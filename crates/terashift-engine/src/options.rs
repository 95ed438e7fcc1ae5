//! How an engine is set up.

use std::path::PathBuf;

use datafusion::common::human_readable_size;

use crate::error::{EngineError, Result, sqlstate};

#[derive(Clone, Debug)]
pub struct Options {
    pub cluster: Cluster,
    /// The working memory, in bytes, that all running queries share. It also bounds each table and each result.
    pub memory_limit: usize,
    /// How many rows a block holds. Scale it down with the data, so that tables keep their number of blocks.
    pub block_rows: usize,
    /// Runs every query across the slices and reports its [`QueryMetrics`](crate::QueryMetrics). Otherwise a query
    /// over few rows runs as one stream, which is quicker, and nothing is measured.
    pub measure: bool,
    /// The folders under which COPY and scripts may read files.
    pub readable: Vec<PathBuf>,
    /// The folders under which UNLOAD and scripts may write files.
    pub writable: Vec<PathBuf>,
    /// The folder that stands for every S3 bucket: `s3://any/a/b` is its `a/b`. It is readable and writable.
    pub bucket: Option<PathBuf>,
    pub database: String,
    pub user: String,
}

impl Options {
    pub(crate) fn check_memory(&self, what: &str, bytes: usize) -> Result<()> {
        if bytes > self.memory_limit { Err(self.out_of_memory(what)) } else { Ok(()) }
    }

    pub(crate) fn out_of_memory(&self, what: &str) -> EngineError {
        let limit = human_readable_size(self.memory_limit);
        EngineError::rejected(
            sqlstate::OUT_OF_MEMORY,
            format!("the {what} needs more than the memory limit of {limit}"),
        )
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            cluster: Cluster::default(),
            memory_limit: 2 << 30,
            block_rows: 8192,
            measure: false,
            readable: Vec::new(),
            writable: Vec::new(),
            bucket: None,
            database: "dev".to_owned(),
            user: "awsuser".to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    nodes: usize,
    slices_per_node: usize,
}

impl Cluster {
    /// As many as the largest RA3 cluster has.
    pub const MAX_SLICES: usize = 2048;
    /// Each RA3 node type with its slices.
    pub const NODE_TYPES: [(&str, usize); 4] =
        [("ra3.large", 2), ("ra3.xlplus", 2), ("ra3.4xlarge", 4), ("ra3.16xlarge", 16)];

    /// `None` unless there are 1 to [`Self::MAX_SLICES`] slices in all.
    pub fn new(nodes: usize, slices_per_node: usize) -> Option<Self> {
        (1..=Self::MAX_SLICES)
            .contains(&nodes.checked_mul(slices_per_node)?)
            .then_some(Self { nodes, slices_per_node })
    }

    /// `None` also for a type that is not in [`Self::NODE_TYPES`].
    pub fn ra3(node_type: &str, nodes: usize) -> Option<Self> {
        let (_, slices) =
            Self::NODE_TYPES.iter().find(|(name, _)| name.eq_ignore_ascii_case(node_type))?;
        Self::new(nodes, *slices)
    }

    pub fn nodes(self) -> usize {
        self.nodes
    }

    pub fn slices(self) -> usize {
        self.nodes * self.slices_per_node
    }

    pub fn node_of(self, slice: usize) -> usize {
        slice / self.slices_per_node
    }
}

/// Four ra3.4xlarge nodes.
impl Default for Cluster {
    fn default() -> Self {
        Self { nodes: 4, slices_per_node: 4 }
    }
}
