//! What the project tells the optimizer: its cluster, its options and its pins.

use std::collections::BTreeMap;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use terashift_ir::{Distribution, Encoding, Name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster {
    pub nodes: usize,
    pub slices_per_node: usize,
}

impl Cluster {
    pub(crate) fn slices(self) -> f64 {
        (self.nodes * self.slices_per_node).max(2) as f64
    }

    /// How many nodes a row can be sent to. One node is designed as two, so that it can grow.
    pub(crate) fn other_nodes(self) -> f64 {
        (self.nodes.max(2) - 1) as f64
    }
}

/// The `[optimize]` table of `terashift.toml`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Narrow VARCHARs to what the inventory shows that they hold.
    pub narrow_varchars: bool,
    /// Tables too large for the usual guidance are replicated only while all copies add no more
    /// than this to the schema's storage.
    pub replica_budget_percent: u8,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { narrow_varchars: false, replica_budget_percent: 10 }
    }
}

/// By Teradata's name for a table, or by a pattern such as `stg.*`.
pub type Pins = BTreeMap<String, Pin>;

/// The parts of a table's design that are already decided, under dbt's names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pin {
    /// `all`, `even`, `auto`, or a column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dist: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort: Option<Columns>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sort_type: Option<SortType>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<bool>,
    /// When present, the optimizer chooses no encodings for the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encode: Option<BTreeMap<String, Encoding>>,
    /// VARCHAR widths in bytes. When present, the optimizer narrows no other column of the table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub widths: Option<BTreeMap<String, u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a column, or a list of columns")]
pub enum Columns {
    /// `auto` leaves sorting to Redshift, like an empty list.
    One(String),
    List(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SortType {
    Compound,
    Interleaved,
}

/// A pin that cannot be followed.
#[derive(Debug, thiserror::Error)]
#[error("tables.\"{table}\": {message}")]
pub struct PinError {
    /// The pin's key.
    pub table: String,
    /// Starts with the name of the setting at fault and a colon, if it is one setting's fault.
    pub message: String,
}

impl PinError {
    /// Such as `dist`.
    pub fn setting(&self) -> Option<&str> {
        self.message.split_once(": ").map(|(setting, _)| setting)
    }
}

impl Pin {
    pub(crate) fn distribution(&self) -> Option<Distribution> {
        Some(match Name::new(self.dist.as_deref()?) {
            style if style.is("all") => Distribution::All,
            style if style.is("even") => Distribution::Even,
            style if style.is("auto") => Distribution::Auto,
            // Quotes tell a column called ALL from the style.
            column => Distribution::Key(column.as_str().trim_matches('"').into()),
        })
    }

    pub(crate) fn sort_key(&self) -> Option<&[String]> {
        Some(match self.sort.as_ref()? {
            Columns::One(column) if column.eq_ignore_ascii_case("auto") => &[],
            Columns::One(column) => std::slice::from_ref(column),
            Columns::List(columns) => columns,
        })
    }

    /// This pin, with what it leaves open taken from `weaker`.
    pub(crate) fn over(self, weaker: &Pin) -> Pin {
        let weaker = weaker.clone();
        Pin {
            dist: self.dist.or(weaker.dist),
            sort: self.sort.or(weaker.sort),
            sort_type: self.sort_type.or(weaker.sort_type),
            backup: self.backup.or(weaker.backup),
            encode: self.encode.or(weaker.encode),
            widths: self.widths.or(weaker.widths),
        }
    }
}

pub(crate) fn is_pattern(key: &str) -> bool {
    key.contains('*')
}

/// Matches names against keys in which `*` stands for any text.
pub fn patterns<'k>(keys: impl Iterator<Item = &'k str>) -> Result<GlobSet, PinError> {
    let refusal = |key: &str, error: globset::Error| PinError {
        table: key.to_owned(),
        message: error.kind().to_string(),
    };
    let mut set = GlobSetBuilder::new();
    for key in keys {
        let pattern = key.split('*').map(globset::escape).collect::<Vec<_>>().join("*");
        let glob = GlobBuilder::new(&pattern).case_insensitive(true).build();
        set.add(glob.map_err(|error| refusal(key, error))?);
    }
    set.build().map_err(|error| refusal("*", error))
}
