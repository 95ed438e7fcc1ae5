//! `inventory.json`: the file that AWS's discovery writes, and terashift's additions to it.

use schemars::JsonSchema;
use serde::de::{self, Deserializer};
use serde::{Deserialize, Serialize};

/// What is known of a Teradata system's data and use. Every figure is optional, names match in any
/// case, and other keys are ignored.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Inventory {
    /// Sizes as AWS's discovery writes them. A size under `tables` takes precedence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub storage: Option<Storage>,
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Option<Vec<TableStatistics>>")]
    pub tables: Vec<TableStatistics>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workload: Option<Workload>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Storage {
    #[serde(default, deserialize_with = "or_empty")]
    #[schemars(with = "Option<Vec<TableStatistics>>")]
    pub top_tables: Vec<TableStatistics>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object that describes a table")]
pub struct TableStatistics {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub database: Option<String>,
    pub table: String,
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub row_count: Option<u64>,
    /// CurrentPerm, summed over all AMPs.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub current_perm_bytes: Option<u64>,
    #[serde(default, deserialize_with = "or_empty", skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "Option<Vec<ColumnStatistics>>")]
    pub columns: Vec<ColumnStatistics>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object that describes a column")]
pub struct ColumnStatistics {
    pub name: String,
    /// How many different values it holds.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub distinct: Option<u64>,
    /// How many rows hold NULL.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub nulls: Option<u64>,
    /// How many rows hold its commonest value.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub top_frequency: Option<u64>,
    /// The length of its longest value, in bytes.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub max_bytes: Option<u64>,
    /// Whether every value is plain ASCII.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ascii_only: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object")]
pub struct Workload {
    #[serde(default, deserialize_with = "or_empty")]
    #[schemars(with = "Option<Vec<LoggedQuery>>")]
    pub queries: Vec<LoggedQuery>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(expecting = "an object that describes a query")]
pub struct LoggedQuery {
    /// One Teradata request.
    pub sql: String,
    /// The database of its unqualified names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_database: Option<String>,
    /// How often it ran. Once, if absent.
    #[serde(default, deserialize_with = "figure", skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// Lines and columns count from 1.
#[derive(Debug, thiserror::Error)]
#[error("{}{message}", if key.is_empty() { String::new() } else { format!("{key}: ") })]
pub struct InventoryError {
    pub line: usize,
    pub column: usize,
    /// Such as `tables[2].row_count`. Empty at the top level.
    pub key: String,
    pub message: String,
}

impl Inventory {
    pub fn parse(text: &str) -> Result<Inventory, InventoryError> {
        // Serde would read a list as the fields in order.
        if text.trim_start().starts_with('[') {
            let message = "expected an object, not a list".to_owned();
            return Err(InventoryError { line: 1, column: 1, key: String::new(), message });
        }
        // Keeping track of the path is slow, so it waits for a failure.
        serde_json::from_str(text).map_err(|error| {
            let mut reader = serde_json::Deserializer::from_str(text);
            let tracked = serde_path_to_error::deserialize::<_, Inventory>(&mut reader);
            let key = tracked.err().map(|error| error.path().to_string()).unwrap_or_default();
            let (line, column) = (error.line().max(1), error.column().max(1));
            let message = error.to_string();
            InventoryError {
                line,
                column,
                key: key.trim_end_matches(['.', '?']).to_owned(),
                message: message.split(" at line ").next().unwrap_or_default().to_owned(),
            }
        })
    }

    pub fn json_schema() -> serde_json::Value {
        schemars::schema_for!(Inventory).to_value()
    }

    pub fn queries(&self) -> &[LoggedQuery] {
        self.workload.as_ref().map_or(&[], |workload| &workload.queries)
    }

    /// A table may come more than once, with the better source first.
    pub(crate) fn all_tables(&self) -> impl Iterator<Item = &TableStatistics> {
        self.tables.iter().chain(self.storage.iter().flat_map(|storage| &storage.top_tables))
    }
}

impl LoggedQuery {
    pub fn runs(&self) -> u64 {
        self.count.unwrap_or(1)
    }
}

fn or_empty<'de, D: Deserializer<'de>, T: Deserialize<'de>>(reader: D) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(reader)?.unwrap_or_default())
}

/// Teradata keeps its statistics as FLOAT, so `9.0e8` is a count too.
fn figure<'de, D: Deserializer<'de>>(reader: D) -> Result<Option<u64>, D::Error> {
    struct Figure;
    impl de::Visitor<'_> for Figure {
        type Value = Option<u64>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a number that is not negative")
        }

        fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
            Ok(None)
        }

        fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
            Ok(Some(value))
        }

        fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
            if value < 0.0 {
                return Err(E::invalid_value(de::Unexpected::Float(value), &self));
            }
            Ok(Some(value.round() as u64))
        }
    }
    reader.deserialize_any(Figure)
}
