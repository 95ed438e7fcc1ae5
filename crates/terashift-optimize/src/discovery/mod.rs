//! Discovery: a collector to run on Teradata, and the reading of what it or a person exports.

mod definitions;
mod log;
mod masking;
mod sheet;
mod stand_ins;
mod statistics;

use itertools::Itertools;

pub use self::definitions::Definition;
use self::definitions::Definitions;
use self::log::Log;
use self::sheet::Field;
pub use self::sheet::{Row, Sheet};
use self::statistics::Statistics;
use crate::{Inventory, Workload};

/// Teradata's own databases.
const SYSTEM_DATABASES: [&str; 24] = [
    "All",
    "Crashdumps",
    "DBC",
    "dbcmngr",
    "Default",
    "External_AP",
    "EXTUSER",
    "LockLogShredder",
    "PDCRADM",
    "PDCRDATA",
    "PDCRINFO",
    "PUBLIC",
    "SQLJ",
    "Sys_Calendar",
    "SysAdmin",
    "SYSBAR",
    "SYSJDBC",
    "SYSLIB",
    "SYSSPATIAL",
    "SystemFe",
    "SYSUDTLIB",
    "SYSUIF",
    "SYSXML",
    "tdwm",
];

/// A read-only BTEQ script. With no `databases`, it covers all but Teradata's own.
pub fn collector(databases: &[String], log_days: u16) -> String {
    let quoted = |name: &str| format!("'{}'", name.replace('\'', "''"));
    let condition = match databases {
        [] => {
            let names = SYSTEM_DATABASES
                .chunks(6)
                .map(|line| line.iter().map(|name| quoted(name)).join(", "));
            let names = names.collect_vec().join(",\n    ");
            format!(
                "NOT LIKE ALL (\n    {names},\n    'TD!_%', 'TDMaps', 'TDPUSER', 'TDQCD', 'TDStats') ESCAPE '!'"
            )
        }
        _ => format!("IN ({})", databases.iter().map(|name| quoted(name)).join(", ")),
    };
    include_str!("collect.bteq")
        .replace("{days}", &log_days.to_string())
        .replace("{databases}", &condition)
}

/// What is wrong with a dump. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct DumpError {
    pub line: usize,
    pub message: String,
}

/// Dumps are told apart by what they hold, whatever they are called.
#[derive(Default)]
pub struct Dumps {
    statistics: Statistics,
    log: Log,
    definitions: Definitions,
}

pub struct Discovery {
    pub inventory: Inventory,
    pub definitions: Vec<Definition>,
    /// Logged requests that did not parse, or that neither read nor write rows.
    pub requests_left_out: u64,
}

impl Dumps {
    pub fn add_sheet(&mut self, sheet: &Sheet) -> Result<(), DumpError> {
        if sheet.has(Field::Sql) { self.log.add(sheet) } else { self.statistics.add(sheet) }
    }

    /// Takes the output of SHOW, and returns whether it defines anything.
    pub fn add_definitions(&mut self, text: &str) -> bool {
        self.definitions.add(text)
    }

    pub fn finish(self, masks_literals: bool) -> Discovery {
        let definitions = self.definitions.finish();
        let (queries, requests_left_out) = self.log.finish(masks_literals, &definitions);
        let inventory = Inventory {
            storage: None,
            tables: self.statistics.finish(),
            workload: (!queries.is_empty()).then_some(Workload { queries }),
        };
        Discovery { inventory, definitions, requests_left_out }
    }
}
