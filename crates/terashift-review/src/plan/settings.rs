//! AWS's figures and the plan's assumptions: the built-in ones, under the project's own.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const BUILT_IN: &str = include_str!("../../conversion-rules/platform.toml");

/// The `[plan]` table of `terashift.toml`, known to fit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub struct PlanSettings(Map<String, Value>);

/// Each key is described in `platform.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Figures {
    pub as_of: String,
    pub s3_prefix: String,
    pub iam_role: String,
    pub cold_before: Option<String>,
    pub assume: Assumptions,
    pub rates: Rates,
    pub quotas: Quotas,
    pub serverless: Serverless,
    pub nodes: BTreeMap<String, NodeType>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Assumptions {
    pub compression: f64,
    pub memory_share: f64,
    pub reserved_discount: f64,
    pub busy_hours: f64,
    pub short_query_rows: f64,
    pub cold_gb: f64,
    pub cold_read_share: f64,
    pub hot_years: u16,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Rates {
    pub storage_gb_month: f64,
    pub s3_gb_month: f64,
    pub rpu_hour: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Quotas {
    pub schemas: usize,
    pub procedures: usize,
    pub queues_characters: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Serverless {
    pub rpu_memory_gb: f64,
    pub min_rpus: u32,
    pub max_rpus: u32,
    pub step_rpus: NonZeroU32,
    pub large_tb: f64,
    pub large_rpus: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct NodeType {
    pub memory_gb: f64,
    pub storage_tb: f64,
    pub min_nodes: u32,
    pub max_nodes: u32,
    pub tables: usize,
    pub hourly: f64,
}

impl TryFrom<Map<String, Value>> for PlanSettings {
    type Error = String;

    fn try_from(own: Map<String, Value>) -> Result<PlanSettings, String> {
        let figures = merged(&own)?;
        if figures.year().is_none() {
            return Err("as_of must start with a year, as 2025-07 does".into());
        }
        let Figures { assume, .. } = figures;
        if assume.compression == 0.0 || assume.reserved_discount > 1.0 {
            return Err("compression must be above 0, and reserved_discount at most 1".into());
        }
        Ok(PlanSettings(own))
    }
}

impl Figures {
    /// The first day whose rows stay in Redshift.
    pub fn cut_off(&self) -> String {
        let year = self.year().unwrap_or_default().saturating_sub(self.assume.hot_years).max(1);
        self.cold_before.clone().unwrap_or_else(|| format!("{year:04}-01-01"))
    }

    fn year(&self) -> Option<u16> {
        self.as_of.get(..4)?.parse().ok()
    }
}

impl PlanSettings {
    pub(super) fn figures(&self) -> Figures {
        merged(&self.0).expect("settings are checked when they are read")
    }
}

fn merged(own: &Map<String, Value>) -> Result<Figures, String> {
    let mut all = toml::from_str(BUILT_IN).map_err(|error| error.to_string())?;
    overlay(&mut all, own)?;
    serde_path_to_error::deserialize(Value::Object(all)).map_err(|error| error.to_string())
}

fn overlay(base: &mut Map<String, Value>, own: &Map<String, Value>) -> Result<(), String> {
    for (key, value) in own {
        match (base.entry(key).or_insert_with(|| Map::new().into()), value) {
            (Value::Object(base), Value::Object(own)) => overlay(base, own)?,
            _ if value.as_f64() < Some(0.0) && value.is_number() => {
                return Err(format!("{key} may not be negative"));
            }
            (slot, _) => *slot = value.clone(),
        }
    }
    Ok(())
}
