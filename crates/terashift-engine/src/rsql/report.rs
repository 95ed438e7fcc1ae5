//! Results that go to a file. Cells are set apart by the separator: widths and titles are not modelled.

use std::fs::File;
use std::io::{BufWriter, Write};

use itertools::Itertools;

use super::condition::boolean;
use crate::ResultSet;
use crate::error::{EngineError, Result, sqlstate};

#[derive(Default)]
pub struct Report {
    pub file: Option<File>,
    separator: Option<String>,
    null: String,
    omits_headings: bool,
    has_dashes: bool,
}

impl Report {
    /// A switch without a value is turned over.
    pub fn set(&mut self, option: &str, value: Option<&str>) {
        let switch = |now: bool| value.and_then(boolean).unwrap_or(!now);
        match option {
            "fieldsep" => self.separator = value.map(str::to_owned),
            "null" => self.null = value.unwrap_or_default().to_owned(),
            "tuples_only" | "t" => self.omits_headings = switch(self.omits_headings),
            "titledashes" => self.has_dashes = switch(self.has_dashes),
            _ => {}
        }
    }

    /// Writes the rows if a file is open, and says whether one is.
    pub fn export(&self, result: &ResultSet) -> Result<bool> {
        let Some(file) = &self.file else { return Ok(false) };
        let failed = |error| {
            EngineError::rejected(sqlstate::INTERNAL_ERROR, format!("export failed: {error}"))
        };
        self.write(result, BufWriter::new(file)).map(|()| true).map_err(failed)
    }

    fn write(&self, result: &ResultSet, mut out: impl Write) -> std::io::Result<()> {
        let separator = self.separator.as_deref().unwrap_or("|");
        let names = || result.columns.iter().map(|column| &column.name);
        if !self.omits_headings {
            writeln!(out, "{}", names().format(separator))?;
            if self.has_dashes {
                writeln!(out, "{}", names().map(|name| "-".repeat(name.len())).format(separator))?;
            }
        }
        for row in &result.rows {
            let cells = row.iter().map(|cell| cell.as_ref().unwrap_or(&self.null));
            writeln!(out, "{}", cells.format(separator))?;
        }
        out.flush()
    }
}
