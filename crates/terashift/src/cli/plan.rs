//! `terashift plan`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use terashift::{Config, Result};
use terashift_review::Plan;

use super::{Exit, Format, print, print_json};

/// Plan capacity, workload management, cold data and sharing
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terashift plan out
  terashift plan out --data samples/ --config rates.toml --format json")]
pub(super) struct Args {
    /// The output folder of `convert`
    out: PathBuf,
    /// Where the plan and its scripts go [default: OUT/plan]
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Measure compression on these CSV or Parquet samples, each named after a table
    #[cfg(feature = "engine")]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
    /// Take [plan] from this file, instead of from the conversion's configuration
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// How to print the plan
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let mut manifest = terashift::read_manifest(&self.out)?;
        if let Some(path) = &self.config {
            manifest.inputs.plan = Config::parse(&terashift::read_text(path)?, path)?.plan;
        }
        let samples = BTreeMap::new();
        #[cfg(feature = "engine")]
        let samples =
            self.data.map_or(Ok(samples), |folder| terashift::sample_sizes(&folder, &manifest))?;
        let plan = Plan::new(&manifest, &samples);
        let folder = self.output.unwrap_or_else(|| self.out.join("plan"));
        terashift::write_plan(&plan, &folder)?;
        match self.format {
            Format::Text => print(&plan.text(&folder.display().to_string()))?,
            Format::Json => print_json(&plan)?,
        }
        Ok(Exit::CLEAN)
    }
}
