//! A project: where its sources are, and the files that say how to convert them.

use std::path::{Path, PathBuf};

use terashift_optimize::Inventory;

use crate::gate::{BASELINE_FILE, Baseline};
use crate::overrides::Overrides;
use crate::tuning::{FROZEN_FILE, Frozen};
use crate::{Config, Error, Result, text};

pub(crate) const INVENTORY_FILE: &str = "inventory.json";

/// What to convert, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Files and folders.
    pub sources: Vec<PathBuf>,
    /// By default, `terashift.toml` at the top of the first source folder that has one.
    pub config: Option<PathBuf>,
    /// By default, `inventory.json` found likewise.
    pub inventory: Option<PathBuf>,
    /// By default, `terashift-baseline.json` found likewise.
    pub baseline: Option<PathBuf>,
    /// Keeps the mechanical pass's keys.
    pub no_optimize: bool,
    /// Also writes a dbt-redshift project.
    pub emits_dbt: bool,
}

/// A request, with its configuration and inventory read and checked.
pub struct Project {
    pub(crate) request: Request,
    pub(crate) config: Config,
    pub(crate) config_file: Option<SettingsFile>,
    pub(crate) inventory: Inventory,
    pub(crate) frozen: Frozen,
    pub(crate) overrides: Overrides,
    pub(crate) baseline: Option<Baseline>,
    pub(crate) config_hash: Option<String>,
    pub(crate) inventory_hash: Option<String>,
}

impl Project {
    pub fn open(request: Request) -> Result<Project> {
        let config_file = request.read(&request.config, Config::FILE_NAME)?;
        let inventory_file = request.read(&request.inventory, INVENTORY_FILE)?;
        let config = config_file.as_ref().map(|file| Config::parse(&file.text, &file.path));
        let frozen =
            request.read(&None, FROZEN_FILE)?.map(|file| Frozen::parse(&file.text, &file.path));
        Ok(Project {
            config: config.transpose()?.unwrap_or_default(),
            config_hash: config_file.as_ref().map(SettingsFile::hash),
            inventory_hash: inventory_file.as_ref().map(SettingsFile::hash),
            inventory: inventory_file.map(SettingsFile::inventory).transpose()?.unwrap_or_default(),
            frozen: frozen.transpose()?.unwrap_or_default(),
            overrides: Overrides::read(&request)?,
            baseline: request
                .read(&request.baseline, BASELINE_FILE)?
                .map(Baseline::parse)
                .transpose()?,
            config_file,
            request,
        })
    }
}

pub(crate) struct SettingsFile {
    pub path: PathBuf,
    pub text: String,
}

impl SettingsFile {
    fn inventory(self) -> Result<Inventory> {
        let malformed = |line, message| Error::Malformed { path: self.path.clone(), line, message };
        Inventory::parse(&self.text).map_err(|error| malformed(error.line, error.to_string()))
    }

    fn hash(&self) -> String {
        text::hash(self.text.as_bytes())
    }
}

impl Request {
    /// Reads the `given` file, or else the one called `name` at the top of a source folder.
    pub(crate) fn read(&self, given: &Option<PathBuf>, name: &str) -> Result<Option<SettingsFile>> {
        let found = || self.sources.iter().map(|top| top.join(name)).find(|path| path.is_file());
        let read = |path: PathBuf| Ok(SettingsFile { text: text::read_text(&path)?, path });
        given.clone().or_else(found).map(read).transpose()
    }
}

/// The path with its links resolved, as far as it exists.
pub(crate) fn resolved(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).map_err(Error::io("find", path))?;
    let existing = path.ancestors().find_map(|ancestor| {
        let rest = path.strip_prefix(ancestor).ok()?;
        Some(ancestor.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    Ok(existing.unwrap_or(path))
}
