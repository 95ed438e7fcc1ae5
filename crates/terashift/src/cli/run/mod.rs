//! `terashift run`.

mod prompt;
mod render;

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use terashift::{Error, Result};
use terashift_engine::{Cluster, Engine, Options, Rsql, ScriptEvent, Session};

use self::render::ResultFormat;
use super::{Exit, print, say};

/// Run Redshift SQL or RSQL on an empty engine
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  terashift run out/deploy.sql checks.sql
  terashift convert - < query.sql | terashift run - --format json
  terashift run            # on a terminal, an interactive prompt")]
pub(super) struct Args {
    /// Scripts, run in order in one session; `-` is standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// How to print rows
    #[arg(long, value_enum, default_value_t)]
    format: ResultFormat,
    /// Report each query's bytes moved, blocks read and skipped, and busiest slice
    #[arg(long)]
    metrics: bool,
    #[command(flatten)]
    engine: EngineSettings,
}

/// The options of every command that starts an engine for the user's own SQL.
#[derive(clap::Args)]
pub(super) struct EngineSettings {
    /// The folder that stands for S3: s3://any/a/b is DIR/a/b
    #[arg(long, value_name = "DIR")]
    bucket: Option<PathBuf>,
    /// How many nodes the modelled cluster has
    #[arg(long, default_value_t = 4)]
    nodes: usize,
    /// Their type, which sets their slices
    #[arg(long, default_value = "ra3.4xlarge", value_parser = Cluster::NODE_TYPES.map(|(name, _)| name))]
    node_type: String,
    /// Slices a node, instead of the node type's
    #[arg(long, conflicts_with = "node_type")]
    slices: Option<usize>,
    /// Working memory for queries
    #[arg(long, value_name = "MIB", default_value_t = 2048)]
    memory_limit: usize,
}

impl EngineSettings {
    pub fn options(&self) -> Result<Options> {
        let cluster = match self.slices {
            Some(slices) => Cluster::new(self.nodes, slices),
            None => Cluster::ra3(&self.node_type, self.nodes),
        };
        let no_cluster =
            || Error::Refused(format!("a cluster has 1 to {} slices in all", Cluster::MAX_SLICES));
        Ok(Options {
            cluster: cluster.ok_or_else(no_cluster)?,
            memory_limit: self.memory_limit.saturating_mul(1 << 20),
            bucket: self.bucket.clone(),
            ..Options::default()
        })
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let is_interactive = self.files.is_empty() && io::stdin().is_terminal();
        let files = if self.files.is_empty() && !is_interactive {
            &[PathBuf::from("-")][..]
        } else {
            &self.files
        };
        let scripts: Vec<_> = files.iter().map(|path| read(path)).collect::<Result<_>>()?;

        let mut options = Options { measure: self.metrics, ..self.engine.options()? };
        // The user's own script names each file that it reads.
        options.readable.extend([".".into(), std::path::MAIN_SEPARATOR_STR.into()]);
        options.writable.push(".".into());
        let mut session = Engine::new(options).session();
        if is_interactive {
            let mut client = Rsql::default();
            return prompt::run(|text| {
                self.run_script(&mut client, &mut session, Path::new("input"), text)
            });
        }
        let mut exit = Exit::CLEAN;
        for (path, script) in files.iter().zip(&scripts) {
            exit =
                exit.max(self.run_script(&mut Rsql::default(), &mut session, path, script)?.exit());
        }
        Ok(exit)
    }

    fn run_script(
        &self,
        client: &mut Rsql,
        session: &mut Session,
        path: &Path,
        script: &str,
    ) -> Result<Ending> {
        let (mut has_failed, mut printed) = (false, Ok(()));
        let code = client.run(session, script, |event| {
            has_failed |= matches!(event, ScriptEvent::Statement { result: Err(_), .. });
            let rendered = self.format.render(&event, path);
            say(&rendered.messages);
            if printed.is_ok() {
                printed = print(&rendered.results);
            }
        });
        printed.map(|()| Ending { code, has_failed })
    }
}

struct Ending {
    /// Set if the script ended the client, by `\exit` or ON_ERROR_STOP.
    code: Option<i32>,
    has_failed: bool,
}

impl Ending {
    /// Schedulers depend on a script's own exit code. Without one, any error makes it 1.
    fn exit(&self) -> Exit {
        self.code.map_or(Exit::clean_if(!self.has_failed), |code| Exit(code as u8))
    }
}

fn read(path: &Path) -> Result<String> {
    if path != Path::new("-") {
        return terashift::read_text(path);
    }
    let (mut bytes, name) = (Vec::new(), Path::new("standard input"));
    io::stdin().read_to_end(&mut bytes).map_err(Error::io("read", name))?;
    terashift::unicode_text(&bytes, name)
}
