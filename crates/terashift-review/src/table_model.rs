//! The manifest's model of a converted table.

use serde::{Deserialize, Serialize};
use terashift_ir::{CaseRule, Charset, DataType, Encoding, Text};

use crate::manifest::is_default;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableModel {
    pub columns: Vec<ColumnModel>,
    pub is_set: bool,
    /// The keys that Teradata enforces. Converted writes keep them true, and other writers must.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unique_keys: Vec<Vec<Text>>,
    /// For each CHECK that converted writes keep true, the Redshift condition of a row that breaks it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub offences: Vec<String>,
    /// Those whose parents are in the repository.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub foreign_keys: Vec<ForeignKeyModel>,
    /// Each session has its own rows, so there are none to migrate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_global_temporary: bool,
    pub design: DesignModel,
    /// The mechanical pass's design, where the optimizer changed it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mechanical_design: Option<DesignModel>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DesignModel {
    /// `auto`, `even`, `all`, or `key` with `dist_key`.
    pub dist_style: Text,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dist_key: Option<Text>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sort_key: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub interleaved: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub skips_backup: bool,
}

/// A Redshift column, with the Teradata type whose values it must hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnModel {
    pub name: Text,
    #[serde(rename = "type")]
    pub ty: Text,
    /// Absent if Teradata has the column under the same name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<SourceColumn>,
    pub source_type: DataType,
    #[serde(default, skip_serializing_if = "is_default")]
    pub charset: Charset,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub collation: Option<CaseRule>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub not_null: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Encoding>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub identity: Option<IdentityModel>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdentityModel {
    pub by_default: bool,
    pub seed: i64,
    pub step: i64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceColumn {
    pub name: Text,
    pub bound: Option<PeriodBound>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PeriodBound {
    Begin,
    End,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ForeignKeyModel {
    pub columns: Vec<Text>,
    pub parent: u32,
    pub parent_columns: Vec<Text>,
}

impl TableModel {
    /// Each set of columns in which no two rows may agree. A unique key keeps whole rows apart too.
    pub fn distinct_columns(&self) -> Vec<Vec<Text>> {
        if self.is_set && self.unique_keys.is_empty() {
            return vec![self.columns.iter().map(|column| column.name.clone()).collect()];
        }
        self.unique_keys.clone()
    }
}
