//! `terashift serve`.

use std::env::{self, VarError};
use std::path::PathBuf;

use rand::distr::{Alphanumeric, SampleString};
use terashift::{Error, Result};
use terashift_engine::{Engine, Server};

use super::run::EngineSettings;
use super::{Exit, print, say};

const PASSWORD_VARIABLE: &str = "TERASHIFT_PASSWORD";
const PASSWORD_LENGTH: usize = 24;

/// Serve the engine over the PostgreSQL protocol, on loopback
#[derive(clap::Args)]
#[command(after_help = "\
The password is that in TERASHIFT_PASSWORD, or else a new one that is printed. Rows are held in
memory, and are gone when the server stops.

Examples:
  terashift serve
  terashift serve out --data samples/ --port 5440")]
pub(super) struct Args {
    /// A conversion to deploy first
    out: Option<PathBuf>,
    /// Load these CSV or Parquet samples, each named after a table
    #[arg(long, value_name = "DIR", requires = "out")]
    data: Option<PathBuf>,
    /// 0 takes any free port
    #[arg(long, default_value_t = 5439)]
    port: u16,
    #[command(flatten)]
    engine: EngineSettings,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let (password, shown) = match env::var(PASSWORD_VARIABLE) {
            Ok(given) if !given.is_empty() => (given, format!("the one in {PASSWORD_VARIABLE}")),
            Err(VarError::NotPresent) => {
                let generated = Alphanumeric.sample_string(&mut rand::rng(), PASSWORD_LENGTH);
                (generated.clone(), generated)
            }
            _ => return Err(Error::Refused(format!("{PASSWORD_VARIABLE} is empty or not UTF-8"))),
        };
        let options = self.engine.options()?;
        let (user, database) = (options.user.clone(), options.database.clone());
        let engine = match &self.out {
            None => Engine::new(options),
            Some(out) => {
                let manifest = terashift::read_manifest(out)?;
                let staged = terashift::stage(out, &manifest, self.data.as_deref(), options)?;
                staged.troubles.iter().for_each(|trouble| say(&format!("warning: {trouble}\n")));
                staged.engine
            }
        };
        let taken = |cause| Error::Refused(format!("cannot listen on port {}: {cause}", self.port));
        let server = Server::bind(self.port).map_err(taken)?;
        let address = server.address().map_err(taken)?;
        print(&format!(
            "Listening on postgres://{user}@{address}/{database}\nPassword: {shown}\n"
        ))?;
        server.run(&engine, &password)
    }
}
