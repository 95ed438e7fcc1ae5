//! Writes the collector, and turns its dumps into an inventory and one file for each object.

use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use terashift_optimize::discovery::{Discovery, DumpError, Dumps, Sheet, collector};

use crate::exports::{Grid, ValueKind};
use crate::project::INVENTORY_FILE;
use crate::{Error, Result, text, threads};

pub const COLLECTOR_FILE: &str = "collect.bteq";
const DEFINITIONS_FOLDER: &str = "ddl";

/// Where discovery's files go.
pub struct Destination<'a> {
    pub folder: &'a Path,
    /// Otherwise a file that exists, and would change, stops everything.
    pub overwrites: bool,
}

pub struct Discovered {
    pub discovery: Discovery,
    /// Files that hold something, and are no dump.
    pub unread: Vec<PathBuf>,
}

/// Returns the script's path.
pub fn write_collector(databases: &[String], log_days: u16, to: &Destination) -> Result<PathBuf> {
    if let Some(name) = databases.iter().find(|name| name.contains(char::is_control)) {
        return Err(Error::Refused(format!("{name:?} is not the name of a database")));
    }
    let path = to.folder.join(COLLECTOR_FILE);
    to.write(&[(path.clone(), &collector(databases, log_days))])?;
    Ok(path)
}

/// `dumps` are files, or folders whose own files are read.
pub fn read_dumps(dumps: &[PathBuf], masks_literals: bool, to: &Destination) -> Result<Discovered> {
    let (discovery, unread) = threads::run(|| {
        let (mut all, mut unread) = (Dumps::default(), Vec::new());
        for path in files(dumps)? {
            let text = text::read_text(&path)?;
            let malformed = |DumpError { line, message }| Error::Malformed {
                path: path.clone(),
                line,
                message,
            };
            if Sheet::is_in(&text) {
                all.add_sheet(&sheet(&path)?).map_err(malformed)?;
            } else if !all.add_definitions(&text) && !text.trim().is_empty() {
                unread.push(path);
            }
        }
        Ok((all.finish(masks_literals), unread))
    })?;
    let has_inventory = discovery.inventory != Default::default();
    if !has_inventory && discovery.definitions.is_empty() {
        return Err(Error::Refused(
            "nothing to read: a dump needs rows under a header with the dictionary's column names, \
             such as DatabaseName, TableName and CurrentPerm"
                .to_owned(),
        ));
    }
    let inventory = format!("{:#}\n", serde_json::json!(discovery.inventory));
    let definitions = discovery.definitions.iter();
    let definitions = definitions
        .map(|object| (to.folder.join(DEFINITIONS_FOLDER).join(&object.path), &object.sql));
    let inventory = has_inventory.then(|| (to.folder.join(INVENTORY_FILE), &inventory));
    to.write(&definitions.chain(inventory).collect::<Vec<_>>())?;
    Ok(Discovered { discovery, unread })
}

fn sheet(path: &Path) -> Result<Sheet> {
    let mut grid = Grid::read(path, Sheet::knows)?;
    let is_header =
        |cells: &[Option<String>]| cells.iter().flatten().map(|cell| cell.trim()).eq(&grid.header);
    grid.rows.retain(|(_, cells)| !is_header(cells));
    let kind = |title: &String| {
        if Sheet::holds_counts(title) { ValueKind::Number { scale: 0 } } else { ValueKind::Text }
    };
    grid.normalize(&grid.header.iter().map(kind).collect::<Vec<_>>())?;
    Ok(Sheet::new(grid.header, grid.rows))
}

fn files(dumps: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let is_own = |path: &Path| {
        [COLLECTOR_FILE, INVENTORY_FILE, "show_objects.tmp"].iter().any(|name| path.ends_with(name))
    };
    let mut files = Vec::new();
    for top in dumps {
        top.metadata().map_err(Error::io("read", top))?;
        let mut walk = WalkBuilder::new(top);
        walk.standard_filters(false).hidden(true).max_depth(Some(1)).sort_by_file_path(Path::cmp);
        for entry in walk.build() {
            let entry = entry.map_err(std::io::Error::other).map_err(Error::io("read", top))?;
            if entry.path().is_file() && (entry.depth() == 0 || !is_own(entry.path())) {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

impl Destination<'_> {
    fn write(&self, files: &[(PathBuf, &String)]) -> Result<()> {
        let differs = |(path, text): &&(PathBuf, &String)| {
            !text::read_text(path).is_ok_and(|now| now == **text)
        };
        let changed: Vec<_> = files.iter().filter(differs).collect();
        if let Some((path, _)) =
            changed.iter().find(|(path, _)| !self.overwrites && path.symlink_metadata().is_ok())
        {
            let path = path.display();
            return Err(Error::Refused(format!(
                "nothing was written, because {path} exists and would change; pass --overwrite, or choose another folder"
            )));
        }
        changed.into_iter().try_for_each(|(path, text)| crate::write_file(path, text))
    }
}
