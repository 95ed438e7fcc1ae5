//! `terashift init`.

use std::path::PathBuf;

use terashift::{Config, Error, Result};

use super::{Exit, print};

/// Write a starter terashift.toml
#[derive(clap::Args)]
#[command(after_help = "Example:\n  terashift init warehouse/")]
pub(super) struct Args {
    /// The top of the Teradata repository
    #[arg(default_value = ".")]
    folder: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let path = self.folder.join(Config::FILE_NAME);
        if path.symlink_metadata().is_ok() {
            return Err(Error::Refused(format!("{} exists, and was left alone", path.display())));
        }
        terashift::write_file(&path, Config::STARTER)?;
        print(&format!("Wrote {}\n", path.display()))?;
        Ok(Exit::CLEAN)
    }
}
