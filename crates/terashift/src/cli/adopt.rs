//! `terashift adopt`.

use std::path::PathBuf;

use terashift::{Project, Result};

use super::convert::Settings;
use super::{Exit, print};

/// Keep the edits in an output folder as overrides beside the sources, and convert again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  terashift adopt warehouse/ -o out")]
pub(super) struct Args {
    /// The sources, as given to `convert`
    #[arg(required = true, value_name = "SRC")]
    sources: Vec<PathBuf>,
    /// The output folder that was edited
    #[arg(short, long = "output", visible_alias = "out", value_name = "OUT")]
    out: PathBuf,
    #[command(flatten)]
    settings: Settings,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let adopted = Project::open(self.settings.request(&self.sources))?.adopt(&self.out, &())?;
        let lines: String =
            adopted.written.iter().map(|path| format!("Wrote {}\n", path.display())).collect();
        print(if lines.is_empty() { "No statement was edited.\n" } else { &lines })?;
        Ok(Exit::CLEAN)
    }
}
