//! `terashift init`.

use std::fs::{self, File};
use std::io::Write;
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
        fs::create_dir_all(&self.folder)
            .and_then(|()| File::create_new(&path)?.write_all(Config::STARTER.as_bytes()))
            .map_err(Error::io("create", &path))?;
        print(&format!("Wrote {}\n", path.display()))?;
        Ok(Exit::CLEAN)
    }
}
