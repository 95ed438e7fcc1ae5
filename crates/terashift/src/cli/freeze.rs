//! `terashift freeze`.

use std::path::PathBuf;

use terashift::{Project, Result};

use super::convert::Settings;
use super::progress::Meter;
use super::{Exit, counted, print};

/// Keep today's table designs in terashift.lock, for tables that are already loaded
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terashift freeze warehouse/
  terashift freeze warehouse/ --table dw.sales --table 'stg.*'")]
pub(super) struct Args {
    /// The folders that `convert` is given. The file goes at the top of the first
    #[arg(default_value = ".", value_name = "SRC")]
    sources: Vec<PathBuf>,
    /// Only this table; `*` stands for any text [default: every table]
    #[arg(long = "table", value_name = "NAME")]
    tables: Vec<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let project = Project::open(self.settings.request(&self.sources))?;
        let meter = Meter::new();
        let (path, count) = terashift::tuning::freeze(&project, &self.tables, &meter)?;
        meter.finish();
        print(&format!("Froze {} in {}\n", counted(count, "table"), path.display()))?;
        Ok(Exit::CLEAN)
    }
}
