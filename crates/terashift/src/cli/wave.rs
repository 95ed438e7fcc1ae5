//! `terashift wave`.

use std::path::PathBuf;

use terashift::Result;

use super::{Exit, print};

/// Print the part of deploy.sql for some databases, folders or objects, with all that they need
#[derive(clap::Args)]
#[command(after_help = "Example:\n  terashift wave out finance_db views/risk > wave1.sql")]
pub(super) struct Args {
    /// The output folder of `convert`
    out: PathBuf,
    /// A database, a source folder or file, or DATABASE.OBJECT
    #[arg(required = true)]
    selectors: Vec<String>,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let manifest = terashift::read_manifest(&self.out)?;
        let wave = terashift::select_wave(&manifest, &self.selectors)?;
        print(&terashift::wave_script(
            &manifest,
            &wave,
            &terashift::read_text(&self.out.join("support.sql"))?,
        ))?;
        Ok(Exit::clean_if(
            manifest
                .objects
                .iter()
                .zip(&wave.objects)
                .all(|(object, is_taken)| !is_taken || object.is_deployed()),
        ))
    }
}
